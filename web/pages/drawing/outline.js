// The list beside the picture: worlds, channels, the objects that have shapes, and providers without an object.
/** @import { DrawChannel, Provider } from '../../lib/types.js' */
/** @import { Drawn } from './frames.js' */
import { html, live, nothing } from '/vendor/lit.js';
import { button, urlSearchField } from '../../blocks/controls.js';
import { sectionHeader } from '../../blocks/layout.js';
import { objectId } from '../../blocks/snapshot-row.js';
import { stateAge } from '../../blocks/state-age.js';
import { inputValue } from '../../blocks/view.js';
import { formatCount, formatName, formatObject } from '../../lib/format.js';
import { providerLabel } from '../../lib/snapshots.js';
import { compareNames, groupBy, toggled } from '../../lib/util.js';
import { param, paramList, setParams } from '../../state/route.js';
import { canControl } from '../../state/runs.js';
import { worldName } from '../../state/session.js';
import { drawnState } from './frames.js';

const MAX_LISTED = 100;

/** @param {string} color */
const swatch = (color) => html`<span class="swatch" .style=${`--color:${color}`}></span>`;

/**
 * @param {Drawn[]} drawn
 * @param {(index: number) => string} colorOf
 */
export const worldList = (drawn, colorOf) => (drawn.length < 2 ? nothing : html`
  ${sectionHeader('Worlds')}
  ${drawn.map((one, index) => html`
    <div class="drawing-item">
      ${index ? swatch(colorOf(index)) : html`<span class="swatch own-colors"></span>`}
      <span class="clip spacer">${worldName(one.worldId)}</span>
      <span class="faint number">frame ${one.frame.frame}</span>
    </div>
    ${stateAge(drawnState(one))}`)}`);

/**
 * @param {DrawChannel[]} channels
 * @param {(channel: DrawChannel) => number} countOf
 * @param {(name: string, on: boolean) => unknown} record
 */
export function channelList(channels, countOf, record) {
  const hidden = paramList('hide');
  return html`
    ${sectionHeader('Channels')}
    ${channels.map((channel) => {
      const { name, color, on } = channel;
      return html`
        <div class="drawing-item">
          <label class="clip">
            <input type="checkbox" .checked=${live(!hidden.includes(name))}
              @change=${() => setParams({ hide: toggled(hidden, name) }, { replace: true })}>
            ${swatch(color)}<span class="clip">${formatName(name)}</span>
          </label>
          <span class="faint number">${on === false ? 'off' : formatCount(countOf(channel))}</span>
          ${on === null || !canControl() ? nothing : button({
            label: `Turn ${formatName(name)} ${on ? 'off' : 'on'} in the game`,
            icon: on ? 'pause' : 'play',
            iconOnly: true,
            onClick: () => record(name, !on),
          })}
        </div>`;
    })}`;
}

/**
 * @param {Drawn} drawn
 * @param {Map<string, { name: string, class: string }>} names
 * @param {Map<string, string>} layouts the layout of each tracked object that has a dot
 * @param {string | null} selected
 * @param {(object: string | null) => unknown} select
 */
export function objectList(drawn, names, layouts, selected, select) {
  const search = param('q') ?? '';
  const ids = new Set(drawn.layers.flatMap((layer) => [...layer.byObject.keys()]));
  if (!ids.size) return nothing;
  const listed = [];
  for (const object of ids) {
    const named = names.get(object);
    const label = formatObject({ object, object_name: named?.name });
    const row = { object, label, kind: named?.class ?? layouts.get(object) };
    if (`${row.label} ${row.kind ?? ''} ${object}`.toLowerCase().includes(search.toLowerCase())) listed.push(row);
    if (listed.length > MAX_LISTED) break;
  }
  const sorted = listed.slice(0, MAX_LISTED).sort((a, b) => compareNames(a.label, b.label));
  const byLabel = groupBy(sorted, ({ label }) => label);
  return html`
    ${sectionHeader('Objects', html`<span class="faint">${formatCount(ids.size)}</span>`)}
    ${urlSearchField('Find an object')}
    ${sorted.map(({ object, label, kind }) => html`
      <button type="button" class="drawing-item" aria-pressed=${object === selected}
        @click=${() => select(object === selected ? null : object)}>
        <span class="clip">${label}</span> ${byLabel.get(label)?.length === 1 ? nothing : objectId({ object })}
        <span class="spacer"></span> <span class="faint clip">${kind}</span>
      </button>`)}
    ${listed.length > MAX_LISTED ? html`<p class="drawing-item faint">Search to see the rest.</p>` : nothing}`;
}

/**
 * A menu of the providers that have no object. An object's providers are shown by selecting the object.
 * @param {Provider[]} providers
 */
export const providerChoice = (providers) => (providers.length ? html`
  ${sectionHeader('Snapshot')}
  <select aria-label="Show a provider and its shapes"
    @change=${(/** @type {Event} */ event) =>
      setParams({ provider: inputValue(event) || null, object: null, node: null })}>
    <option value="" .selected=${live(param('provider') === null)}>None</option>
    ${providers.map((provider) => html`
      <option value=${provider.id} .selected=${live(param('provider') === String(provider.id))}>
        ${formatName(provider.category)} / ${providerLabel(provider)}
      </option>`)}
  </select>` : nothing);
