// Says which shapes are missing from the picture, and why.
/** @import { InvalidShapes } from '../../lib/types.js' */
/** @import { Drawn } from './frames.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { banner } from '../../blocks/layout.js';
import { openPopover } from '../../blocks/popover.js';
import { sourceLink } from '../../blocks/source-link.js';
import { formatCount, formatObject, formatTime, plural } from '../../lib/format.js';
import { setCursor } from '../../state/time.js';

const COLUMNS = ['Count', 'Shape', 'Cause', 'Call site', 'Object', 'First'];

/** @param {InvalidShapes} row */
const invalidRow = (row) => html`
  <tr>
    <td class="number">${formatCount(row.count)}</td><td>${row.kind}</td><td>${row.reason}</td>
    <td class="mono">${sourceLink(row.file, row.line)}</td><td>${formatObject(row)}</td>
    <td>${row.time_ns === null ? 'this frame' : html`
      <button type="button" class="link" @click=${() => setCursor(row.time_ns)}>${formatTime(row.time_ns)}</button>`}
    </td>
  </tr>`;

/** @param {Drawn[]} drawn */
export function invalidButton(drawn) {
  const rows = drawn.flatMap(({ invalid }) => invalid);
  const table = () => html`
    <table>
      <thead><tr>${COLUMNS.map((name) => html`<th>${name}</th>`)}</tr></thead>
      <tbody>${rows.map(invalidRow)}</tbody>
    </table>`;
  return rows.length ? html`<span class="drawing-invalid">${button({
    label: plural(rows.reduce((sum, { count }) => sum + count, 0), 'invalid shape'),
    icon: 'warning',
    menu: true,
    onClick: (event) => openPopover(event, 'Invalid shapes', table),
  })}</span>` : nothing;
}

/** @param {Drawn[]} drawn */
export function lossBanner(drawn) {
  if (drawn.some(({ isCut }) => isCut)) return banner('warning', 'This frame has more shapes than can be shown.');
  const unplaced = drawn.reduce((sum, { placed }) => sum + placed.leftOut, 0);
  if (unplaced > 0) {
    return banner('warning', `Not drawn: ${plural(unplaced, 'tracked object')}, with a position that is not `
      + 'finite or past the first 100,000 of a layout.');
  }
  return drawn.some(({ dropped }) => dropped > 0)
    ? banner('warning', 'Shapes were dropped around this frame, because the journal was full.') : nothing;
}
