// The table that each of the Profile page's views is, and the cells that they share.
/** @import { ObjectPlace } from '../../state/links.js' */
import { html, nothing } from '/vendor/lit.js';
import { icon } from '../../blocks/icon.js';
import { banner } from '../../blocks/layout.js';
import '../../blocks/virtual-list.js';
import { colorOf } from '../../lib/colors.js';
import { formatDuration, formatName, formatObject, percent } from '../../lib/format.js';
import { sortedBy } from '../../lib/profile-tables.js';
import { objectHref } from '../../state/links.js';
import { param, setParams } from '../../state/route.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key as the URL's `sort` has it, where a leading minus means descending
 * @property {string} label
 * @property {string} [title]
 * @property {'name' | 'short' | 'time' | 'share' | 'number'} [kind] its width and alignment. Default: number.
 * @property {boolean} [isOptional] it is left out where the table is narrow
 * @property {(row: Row) => unknown} cell
 * @property {(row: Row) => string | number | null | undefined} [value] what it sorts by, if it does
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} label
 * @property {Column<Row>[]} columns
 * @property {Row[] | undefined} rows undefined while they load
 * @property {string} [sort] the order that `rows` are in already
 * @property {(row: Row) => boolean} isSelected
 * @property {(row: Row, options: { replace: boolean }) => unknown} onPick
 * @property {(row: Row) => unknown} [onActivate]
 * @property {unknown} empty
 */

/**
 * @template Row
 * @param {Column<Row>} column
 */
const classOf = ({ kind = 'number', isOptional }) => `pf-${kind} ${isOptional ? 'pf-optional' : ''}`;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {string} sort
 */
function heading(column, sort) {
  const { key, label, title, kind, value } = column;
  if (!value) return html`<span class=${classOf(column)} title=${title ?? nothing}>${label}</span>`;
  const direction = { [key]: 'ascending', [`-${key}`]: 'descending' }[sort];
  const isText = kind === 'name' || kind === 'short';
  const goesDown = direction ? direction === 'ascending' : !isText;
  return html`
    <button type="button" class=${classOf(column)} title=${title ?? nothing} aria-label="Sort by ${label}"
      aria-pressed=${Boolean(direction)} aria-description=${direction ?? nothing} data-direction=${direction ?? nothing}
      @click=${() => setParams({ sort: goesDown ? `-${key}` : key }, { replace: true })}>
      ${direction ? icon('down') : nothing}${label}
    </button>`;
}

/**
 * @template Row
 * @param {TableOptions<Row>} options
 */
export function table({ label, columns, rows: given, sort: givenSort = '', isSelected, onPick, onActivate, empty }) {
  const wanted = param('sort') ?? '';
  const valueOf = columns.find(({ key }) => key === wanted.replace(/^-/, ''))?.value;
  const rows = valueOf ? sortedBy(given ?? [], valueOf, wanted.startsWith('-')) : given ?? [];
  /** @param {number} index */
  const cells = (index) => columns.map((column) => html`
    <span role="gridcell" class=${classOf(column)} aria-description=${column.label}>
      ${column.cell(rows[index])}
    </span>`);
  /** @param {CustomEvent<{ index: number, event: Event }>} event */
  function pick({ detail }) {
    const isOnControl = /** @type {Element} */ (detail.event.target).closest('a, button');
    if (!isOnControl) onPick(rows[detail.index], { replace: detail.event instanceof KeyboardEvent });
  }
  return html`
    <div class="list-header">${columns.map((column) => heading(column, valueOf ? wanted : givenSort))}</div>
    <div class="paged-list">
      <ph-virtual-list label=${label} .grid=${true} .count=${rows.length} .selected=${rows.findIndex(isSelected)}
        .renderRow=${cells} @pick=${pick}
        @activate=${(/** @type {CustomEvent} */ event) => onActivate?.(rows[event.detail.index])}></ph-virtual-list>
      ${given?.length === 0 ? html`<div class="list-empty">${empty}</div>` : nothing}
    </div>`;
}

/** @param {string} name */
export const nameCell = (name) => html`
  <span class="swatch" .style=${`--color:${colorOf(name)}`}></span>
  <span class="clip" title=${name}>${formatName(name)}</span>`;

/** @param {number | null | undefined} durationNs */
export const durationCell = (durationNs) => (typeof durationNs === 'number' ? formatDuration(durationNs) : '–');

/**
 * A figure in front of a bar that shows its size.
 * @param {unknown} figure
 * @param {number} share
 */
export const shareCell = (figure, share) => html`<span .style=${`--share:${percent(share)}`}>${figure}</span>`;

/**
 * A column of durations that can be sorted.
 * @template Row
 * @param {string} key
 * @param {string} label
 * @param {(row: Row) => number | null | undefined} value
 * @param {Partial<Column<Row>> & { mostNs?: number }} [more] with `mostNs`, a bar shows each as a share of that
 * @returns {Column<Row>}
 */
export function durationColumn(key, label, value, { mostNs, ...more } = {}) {
  if (mostNs === undefined) return { key, label, value, cell: (row) => durationCell(value(row)), ...more };
  /** @param {Row} row */
  const cell = (row) => shareCell(durationCell(value(row)), (value(row) ?? 0) / mostNs);
  return { key, label, value, kind: 'share', cell, ...more };
}

/**
 * A link to an object's state at a moment.
 * @param {{ world_id: number | null, object: string | null, object_name?: string | null } | null} place
 * @param {number} timeNs
 * @param {{ isTabStop?: boolean }} [options] a link in a table's row is not
 */
export function objectCell(place, timeNs, { isTabStop = false } = {}) {
  if (!place || place.object === null || place.world_id === null) return nothing;
  return html`
    <a class="link clip" tabindex=${isTabStop ? 0 : -1} href=${objectHref(/** @type {ObjectPlace} */ (place), timeNs)}
      title="Show the state of ${formatObject(place)} at this moment">${formatObject(place)}</a>`;
}

/** @param {string[]} [sentences] what an answer says that it does not know */
export const unknownsNote = (sentences) => (sentences?.length ? banner('info', sentences.join(' ')) : nothing);
