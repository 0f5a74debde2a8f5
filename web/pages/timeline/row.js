// How the list looks: its header, a row's cells, and what stands in for rows when there are none.
/** @import { ColumnWidths } from '../../blocks/column-widths.js' */
/** @import { EventRow } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { clearedWorlds } from '../../blocks/cleared.js';
import { button } from '../../blocks/controls.js';
import { icon } from '../../blocks/icon.js';
import { emptyHint } from '../../blocks/layout.js';
import { severityIcon, sourceChip } from '../../blocks/marks.js';
import { formatObject, formatTime } from '../../lib/format.js';
import { isRunning, rowDuration, rowText } from '../../lib/timeline-rows.js';
import { objectHref } from '../../state/links.js';
import { showsCleared } from '../../state/problems.js';
import { isMerged, selectedWorldIds } from '../../state/selection.js';
import { worldName } from '../../state/session.js';
import { hasEnded, isFiltered, resetFilters } from './filters.js';
import { hasNote } from './note-pins.js';

/** A row shows less than this. A text may be 256 KiB long, and only the details pane gets all of it. */
const MAX_TEXT_LENGTH = 400;

/**
 * @param {ColumnWidths} widths
 * @param {EventRow[]} rows
 */
export function fitColumns(widths, rows) {
  widths.fit('world', selectedWorldIds().map(worldName));
  widths.fit('source', rows.map((row) => row.source));
  widths.fit('category', rows.map((row) => row.category));
  widths.fit('object', rows.map(formatObject));
}

export const listHeader = () => html`
  <div class="list-header" aria-hidden="true">
    <span class="tl-time">Time</span>
    ${isMerged() ? html`<span class="tl-world">World</span>` : nothing}
    <span class="tl-source">Source</span>
    <span class="tl-category">Category</span>
    <span class="tl-text">Text</span>
    <span class="tl-duration">Duration</span>
    <span class="tl-object">Object</span>
  </div>`;

/** @param {EventRow} row */
export function rowMark({ kind, severity }) {
  if (severity !== 'info') return severityIcon(severity);
  return kind === 'marker' ? icon('marker') : nothing;
}

/** @param {EventRow} row to the microsecond, whose digits are fainter */
const timeOf = ({ time_ns }) => html`${formatTime(time_ns)}<small>${formatTime(time_ns, 6).slice(-3)}</small>`;

/** @param {string} name */
const worldCell = (name) => html`<span role="gridcell" class="tl-world clip" title=${name}>${name}</span>`;

/** @param {EventRow} row */
const stateLink = (row) => (row.object === null ? nothing : html`
  <a class="link clip" tabindex="-1" href=${objectHref(row, row.time_ns)}
    title="Show the state of ${formatObject(row)} at this moment">${formatObject(row)}</a>`);

/**
 * @param {EventRow} row
 * @param {boolean} isAfterCursor it is the first row past the time cursor
 */
export const rowCells = (row, isAfterCursor) => html`
  <span role="gridcell" class="tl-time ${isAfterCursor ? 'after-cursor' : ''}">${timeOf(row)}</span>
  ${isMerged() ? worldCell(worldName(row.world_id)) : nothing}
  <span role="gridcell" class="tl-source">${sourceChip(row.source)}</span>
  <span role="gridcell" class="tl-category clip" title=${row.category}>${row.category}</span>
  <span role="gridcell" class="tl-text tl-${row.kind}">
    ${rowMark(row)}<span class="clip">${rowText(row).slice(0, MAX_TEXT_LENGTH)}</span>
    ${hasNote(row) ? html`<span class="tl-noted" role="img" aria-label="Has a note">${icon('note')}</span>` : nothing}
  </span>
  <span role="gridcell" class="tl-duration ${isRunning(row) ? 'faint' : ''}">${rowDuration(row, hasEnded)}</span>
  <span role="gridcell" class="tl-object">${stateLink(row)}</span>`;

export function emptyList() {
  const isCleared = clearedWorlds().length > 0 && !showsCleared();
  if (isFiltered()) {
    return emptyHint('Nothing matches', button({ label: 'Reset the filters', icon: 'reset', onClick: resetFilters }));
  }
  return emptyHint(isCleared ? 'Nothing since the timeline was cleared' : 'No events yet',
    'Events, spans and markers show here as the game records them.',
    'PH_EVENT(ph_in(world), "Combat", "Hit", PH_INFO, "%d damage", amount);');
}
