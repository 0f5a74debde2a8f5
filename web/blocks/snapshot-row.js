// Draws a snapshot row's name and value as its kind asks. The rows of a node tree show their weight as a bar.
/** @import { Snapshot, SnapshotRow } from '../lib/types.js' */
/** @import { RowHistory } from '../lib/value-history.js' */
import { html, keyed, nothing } from '/vendor/lit.js';
import { formatName, formatNumber, formatValue } from '../lib/format.js';
import { GLOW_MS } from '../lib/value-history.js';
import { avatar } from './cards.js';
import { icon } from './icon.js';
import { chip, meter, severityIcon, sparkline, stateDot } from './marks.js';
import { assetLink } from './object-actions.js';
import { rowControl } from './row-control.js';

/** A weight below this is shown as 0%, so its node is drawn as inactive. */
const LEAST_ACTIVE = 0.005;

/** @param {unknown} weight */
const asPercent = (weight) => `${Math.round(Number(weight) * 100)}%`;

/** @param {SnapshotRow} row */
const nodeMark = (row) => html`
  <span class="node-mark kind-${row.kind} ${Math.abs(Number(row.weight)) < LEAST_ACTIVE ? 'inactive' : ''}"
    data-name=${row.name}></span>`;

/** @param {SnapshotRow} row */
const weightTitle = ({ branch_weight: own }) =>
  (own === undefined ? 'Effective weight' : `${asPercent(own)} of its parent`);

/**
 * @param {SnapshotRow} row
 * @param {unknown} description
 */
const weightBar = (row, description) => html`
  <span class="node-weight" title=${weightTitle(row)}>
    ${meter(Number(row.weight), row.severity)}<span class="number">${asPercent(row.weight)}</span>
  </span>${description}`;

/** @param {SnapshotRow} row */
const describedNode = (row) =>
  weightBar(row, html`<span class="clip muted" title=${row.description ?? ''}>${row.description}</span>`);

/**
 * Shared subtrees are listed at the end of their tree, so the one meant is the next of that name, or else the last.
 * @param {MouseEvent} event
 * @param {string} name
 */
function goToShared(event, name) {
  const link = /** @type {HTMLElement} */ (event.currentTarget);
  const named = [...link.closest('section')?.querySelectorAll('.node-mark.kind-shared') ?? []]
    .filter((mark) => mark.getAttribute('data-name') === name);
  const found = named.find((mark) => link.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING)
    ?? named.at(-1);
  const row = /** @type {HTMLElement | null | undefined} */ (found?.closest('[role=group]'));
  if (!row) return;
  // Focusing the row scrolls it into view, but only an element with a tab index can take the focus.
  row.tabIndex = -1;
  row.focus();
}

/** @param {SnapshotRow} row */
const subtreeLink = (row) => (row.severity === 'error' ? describedNode(row) : weightBar(row, html`
  <button type="button" class="link clip" title="Go to where ${row.name} is listed"
    @click=${(/** @type {MouseEvent} */ event) => goToShared(event, row.name)}>see subtree</button>`));

const NODE_ROW_KINDS = {
  tree: { lead: nodeMark, value: () => '' },
  node: { lead: nodeMark, value: describedNode },
  shared: { lead: nodeMark, value: describedNode },
  link: { lead: nodeMark, value: subtreeLink },
};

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

/**
 * An owner's id, which tells it from its namesakes.
 * @param {{ object: string | null }} place
 */
export const objectId = ({ object }) => html`<span class="faint object-id" title="Object ${object}">#${object}</span>`;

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
 * @param {Snapshot} [snapshot] that has the row, which makes a button or an editable row usable
 */
export function rowValue(row, worldId, history, snapshot) {
  const content = ROW_KINDS[row.kind]?.value(row, worldId) ?? plainText(row.text);
  const changedAtMs = history?.changedAtMs ?? -Infinity;
  const graph = history && history.values.length > 1 ? sparkline(history.values) : nothing;
  return html`
    <span class="row-value tone-${row.severity}">
      <span class="row-content">
        ${performance.now() - changedAtMs < GLOW_MS ? keyed(changedAtMs, html`<span class="glow"></span>`) : nothing}
        ${snapshot ? rowControl(snapshot, row, content) : content}
        ${row.badges?.map(({ text, state }) => chip(text, state))}
      </span>
      ${graph}
    </span>`;
}
