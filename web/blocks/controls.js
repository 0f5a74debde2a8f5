// Buttons, toggles and fields for toolbars. The last few keep their state in a parameter of the URL.
import { html, live, nothing } from '/vendor/lit.js';
import { formatDuration, parseDuration } from '../lib/format.js';
import { param, setParams } from '../state/route.js';
import { icon } from './icon.js';
import { inputValue } from './view.js';

/**
 * @typedef {object} ButtonOptions
 * @property {string} label
 * @property {string} [icon]
 * @property {boolean} [iconOnly] keeps the label for the tooltip and for screen readers
 * @property {string} [title]
 * @property {boolean} [disabled]
 * @property {boolean} [primary]
 * @property {boolean} [pressed]
 * @property {boolean} [menu] it opens a menu or a popover
 * @property {(event: MouseEvent) => unknown} [onClick]
 */

/** @param {ButtonOptions} options */
export const button = (options) => html`
  <button type="button" class="button ${options.primary ? 'primary' : ''} ${options.iconOnly ? 'icon-only' : ''}"
    title=${options.title ?? (options.iconOnly ? options.label : nothing)}
    aria-label=${options.label} aria-pressed=${options.pressed ?? nothing}
    aria-haspopup=${options.menu ? 'true' : nothing} ?disabled=${options.disabled} @click=${options.onClick}>
    ${options.icon ? icon(options.icon) : nothing}
    ${options.iconOnly ? nothing : html`<span class="label">${options.label}</span>`}
    ${options.menu && !options.iconOnly ? icon('down') : nothing}
  </button>`;

/** @param {Omit<ButtonOptions, 'onClick'> & { pressed: boolean, onChange: (pressed: boolean) => unknown }} options */
export const toggle = (options) => button({ ...options, onClick: () => options.onChange(!options.pressed) });

export const separator = () => html`<span class="separator" role="separator" aria-orientation="vertical"></span>`;

/**
 * Buttons that keep only their icons in a narrow window.
 * @param {unknown[]} buttons
 */
export const compact = (...buttons) => html`<span class="compact">${buttons}</span>`;

/** Pushes what follows to the far end of a toolbar. */
export const spacer = () => html`<span class="spacer"></span>`;

/** @param {unknown[]} children */
export const toolbar = (...children) => html`<div class="toolbar">${children}</div>`;

/**
 * @template T
 * @param {{ label: string, options: { value: T, label: string }[], value: T, onChange: (value: T) => unknown }} control
 */
export const segmented = ({ label, options, value, onChange }) => html`
  <div class="segmented" role="group" aria-label=${label}>
    ${options.map((option) => html`
      <button type="button" aria-pressed=${option.value === value} @click=${() => onChange(option.value)}>
        ${option.label}
      </button>`)}
  </div>`;

/** @param {{ label: string, pressed: boolean, color?: string, onChange: (pressed: boolean) => unknown }} options */
export const toggleChip = ({ label, pressed, color, onChange }) => html`
  <button type="button" class="chip toggle-chip" aria-pressed=${pressed} @click=${() => onChange(!pressed)}>
    ${icon(pressed ? 'check' : 'plus')}
    ${color ? html`<span class="swatch" .style=${`--color:${color}`}></span>` : nothing}${label}
  </button>`;

/**
 * A chip for a filter in force, which a click removes.
 * @param {string} label
 * @param {() => unknown} onRemove
 */
export const filterChip = (label, onRemove) => html`
  <button type="button" class="chip toggle-chip active" title="Remove ${label}" aria-label="Remove ${label}"
    @click=${onRemove}>
    <span class="clip">${label}</span>${icon('close')}
  </button>`;

/**
 * The `/` key focuses a page's first search field.
 * @param {{ label: string, value: string, onInput: (value: string) => unknown }} options
 */
export const searchField = ({ label, value, onInput }) => html`
  <label class="search">
    ${icon('search')}
    <input type="search" aria-label=${label} placeholder=${label} spellcheck="false" .value=${live(value)}
      @input=${(/** @type {Event} */ event) => onInput(inputValue(event))}>
  </label>`;

/**
 * A field for a duration such as `5 ms`, which takes effect on Enter or when it is left. Empty is null.
 * @param {{ label: string, placeholder?: string, valueNs: number | null,
 *   onChange: (valueNs: number | null) => unknown }} options
 */
export function durationField({ label, placeholder = '', valueNs, onChange }) {
  /** @param {Event} event */
  const change = (event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    const typedNs = parseDuration(field.value);
    const isValid = typedNs !== null || !field.value.trim();
    field.setCustomValidity(isValid ? '' : 'Type a duration, such as 5 ms or 200 us.');
    if (field.reportValidity()) onChange(typedNs || null);
  };
  return html`
    <input class="duration-field" aria-label=${label} title="${label}, such as 5 ms or 200 us" spellcheck="false"
      placeholder=${placeholder} .value=${valueNs === null ? '' : formatDuration(valueNs)} @change=${change}>`;
}

/** @param {boolean} checked */
const onOrOff = (checked) => (checked ? 'On' : 'Off');

/**
 * @param {{ label: string, checked: boolean, disabled?: boolean, labelHidden?: boolean,
 *   onChange: (checked: boolean) => unknown }} options
 */
export const switchControl = ({ label, checked, disabled, labelHidden, onChange }) => html`
  <button type="button" class="switch" role="switch" aria-label=${label} aria-checked=${checked} ?disabled=${disabled}
    @click=${() => onChange(!checked)}>
    <span class="track"></span>${labelHidden ? onOrOff(checked) : label}
  </button>`;

/** @param {string} label */
export const urlSearchField = (label) =>
  searchField({ label, value: param('q') ?? '', onInput: (q) => setParams({ q: q || null }, { replace: true }) });

export const showsOnlyProblems = () => param('problems') === 'true';

export const problemsToggle = () => toggle({
  label: 'Problems',
  icon: 'warning',
  title: 'Only warnings and errors',
  pressed: showsOnlyProblems(),
  onChange: (problems) => setParams({ problems }),
});
