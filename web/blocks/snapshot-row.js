// A snapshot row's name and value, drawn as its kind asks.
/** @import { SnapshotRow } from '../lib/types.js' */
/** @import { RowHistory } from '../lib/value-history.js' */
import { html, keyed, nothing } from '/vendor/lit.js';
import { formatName, formatNumber, formatValue } from '../lib/format.js';
import { GLOW_MS } from '../lib/value-history.js';
import { icon } from './icon.js';
import { chip, meter, severityIcon, sparkline, stateDot } from './marks.js';
import { NODE_ROW_KINDS } from './node-tree.js';
import { assetLink } from './object-actions.js';
import { avatar } from './people.js';

/** @param {string} text */
const plainText = (text) => html`<span class="clip" title=${text}>${formatValue(text)}</span>`;

/**
 * How each kind draws its value, and what it puts before its name. A kind that is not here shows its text.
 * @type {Record<string, { value: (row: SnapshotRow, worldId: number) => unknown,
 *   lead?: (row: SnapshotRow) => unknown }>}
 */
const ROW_KINDS = {
  ...NODE_ROW_KINDS,
  number: { value: (row) => html`<span class="clip" title=${row.text}>${formatNumber(Number(row.value))}</span>` },
  bool: { value: (row) => html`<span class="mark">${icon(row.value ? 'check' : 'close')}</span>${row.text}` },
  status: { value: (row) => [stateDot(row.state ?? 'off'), plainText(row.text)] },
  ratio: { value: (row) => [meter(Number(row.value), row.severity), plainText(row.text)] },
  asset: { value: (row, worldId) => assetLink(worldId, row.path ?? row.text) },
  person: {
    lead: (row) => avatar(row.name, row.person_id),
    value: (row) => [stateDot(row.state ?? 'off'), row.roles?.map((role) => chip(role)),
      html`<span class="faint clip" title=${row.person_id ?? ''}>${formatValue(row.person_id ?? '')}</span>`],
  },
};

/** @param {SnapshotRow} row */
export const rowName = (row) => html`
  <span class="row-name" .style=${`--depth:${row.depth}`}>
    ${ROW_KINDS[row.kind]?.lead?.(row)}<span class="clip" title=${row.name}>${formatName(row.name)}</span>
    ${row.severity === 'info' ? nothing : severityIcon(row.severity)}
  </span>`;

/**
 * @param {SnapshotRow} row
 * @param {number} worldId
 * @param {RowHistory} [history] adds the glow of a change, and the graph of a number
 */
export function rowValue(row, worldId, history) {
  const changedAtMs = history?.changedAtMs ?? -Infinity;
  const graph = history && history.values.length > 1 ? sparkline(history.values) : nothing;
  return html`
    <span class="row-value tone-${row.severity}">
      <span class="row-content">
        ${performance.now() - changedAtMs < GLOW_MS ? keyed(changedAtMs, html`<span class="glow"></span>`) : nothing}
        ${ROW_KINDS[row.kind]?.value(row, worldId) ?? plainText(row.text)}
        ${row.badges?.map(({ text, state }) => chip(text, state))}
      </span>
      ${graph}
    </span>`;
}
