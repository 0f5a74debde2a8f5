// The popover in which a field of the running game is given a new value.
/** @import { Cell, LayoutField } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { signal } from '/vendor/signals.js';
import { closePopover, openPopover } from '../../blocks/popover.js';
import { post } from '../../lib/api.js';
import { readingText } from '../../lib/traced-values.js';
import { notify } from '../../state/notices.js';

/** @param {LayoutField} field */
function hintFor({ is_link, value_names, bit_names }) {
  if (is_link) return 'An object’s id, or null';
  if (bit_names.length) return `Any of ${bit_names.join('|')}`;
  return value_names.length ? `One of ${value_names.join(', ')}` : 'It takes effect in the next tick.';
}

/**
 * The editor holds on to its object, so the table may go on changing and sorting beneath it.
 * @param {MouseEvent} click
 * @param {{ world: number, object?: string, field: LayoutField, cell: Cell, subject: string }} target
 */
export function openEditor(click, { world, object, field, cell, subject }) {
  const refusal = signal('');
  const isSending = signal(false);
  const initial = cell.value_link ?? readingText(cell, 'value');
  /** @param {SubmitEvent} event */
  const send = async (event) => {
    event.preventDefault();
    const value = new FormData(/** @type {HTMLFormElement} */ (event.target)).get('value');
    isSending.value = true;
    try {
      const done = await post('/trace-edit', { world, object, field: field.field, value });
      closePopover();
      notify(`Changed ${subject} from ${done.old} to ${done.new}.`);
    } catch (error) {
      refusal.value = /** @type {Error} */ (error).message;
    }
    isSending.value = false;
  };
  openPopover(click, `Edit ${subject}`, () => html`
    <form class="objects-editor" @submit=${send}>
      <label class="clip" for="objects-new-value">${subject}</label>
      <input id="objects-new-value" name="value" class="mono" autocomplete="off" spellcheck="false" .value=${initial}
        aria-invalid=${refusal.value !== ''}
        @focus=${(/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.target).select()}>
      <button class="button primary" ?disabled=${isSending.value}>Set</button>
      <p class="faint">${hintFor(field)}</p>
      ${refusal.value ? html`<p class="objects-refusal" role="alert">${refusal.value}</p>` : nothing}
    </form>`);
}
