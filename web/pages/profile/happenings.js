// The events and log lines of the time that the flame chart shows: loading them, and their list.
/** @import { Stretch } from '../../lib/timeline-viewport.js' */
/** @import { EventRow, LogLine } from '../../lib/types.js' */
/** @import { Column } from './table.js' */
import { html, nothing } from '/vendor/lit.js';
import { signal } from '/vendor/signals.js';
import { banner, emptyHint } from '../../blocks/layout.js';
import { severityIcon, sourceChip } from '../../blocks/marks.js';
import { View } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { formatTime } from '../../lib/format.js';
import { ALL_KINDS } from '../../lib/timeline-filter.js';
import { pageHref } from '../../state/route.js';
import { worldById } from '../../state/session.js';
import { cursorNs, selectRow, selectedSeq } from '../../state/time.js';
import { objectCell, table } from './table.js';

const MAX_ROWS = 400;
const MAX_TEXT_LENGTH = 400;

/** @typedef {(EventRow | LogLine) & { source: string, isLog: boolean }} Happening */

/** What is in view. The flame chart keeps it fresh. */
export const happeningsInView = signal({ rows: /** @type {Happening[]} */ ([]), isPartial: false });

/**
 * Where there are too many, only the warnings and errors are kept.
 * @param {number[]} world
 * @param {Stretch} stretch
 */
export async function loadHappenings(world, { fromNs, toNs }) {
  const params = { world, from: fromNs, to: toNs, limit: MAX_ROWS };
  const problems = { ...params, severity: 'warning,error' };
  // An import's spans are its zones, which the chart has already.
  const kind = worldById(world[0])?.state === 'imported' ? 'event,marker' : ALL_KINDS;
  const [allEvents, allLogs] = await Promise.all([get('/events', { ...params, kind }), get('/logs', params)]);
  const { events } = allEvents.next ? await get('/events', { ...problems, kind }) : allEvents;
  const { logs } = allLogs.next ? await get('/logs', problems) : allLogs;
  // Some log lines have a copy among the events.
  const channels = new Set(logs.map(({ channel }) => channel));
  const ownEvents = events.filter((row) => row.source !== 'Log' || !channels.has(row.category));
  /** @type {Happening[]} */
  const rows = [
    ...ownEvents.map((row) => ({ ...row, isLog: false })),
    ...logs.map((line) => ({ ...line, source: line.channel, isLog: true })),
  ];
  return { rows: rows.sort((a, b) => a.time_ns - b.time_ns), isPartial: Boolean(allEvents.next || allLogs.next) };
}

/** @param {Happening} row */
export const happeningText = ({ severity, text }) => html`
  ${severity === 'info' ? nothing : severityIcon(severity)}<span class="clip">${text.slice(0, MAX_TEXT_LENGTH)}</span>`;

/** @param {Happening} row */
const hrefOf = ({ isLog, seq, time_ns }) => pageHref(isLog ? 'logs' : 'timeline', { seq, t: time_ns });

/** @type {Column<Happening>[]} */
const COLUMNS = [
  { key: 'time', label: 'Time', kind: 'time', cell: (row) => formatTime(row.time_ns, 6) },
  { key: 'source', label: 'Source', kind: 'short', cell: (row) => sourceChip(row.source) },
  { key: 'text', label: 'Text', kind: 'name', cell: happeningText },
  { key: 'object', label: 'Object', kind: 'short', cell: (row) => objectCell(row, row.time_ns) },
  {
    key: 'page',
    label: 'Page',
    cell: (row) => html`<a class="link" tabindex="-1" href=${hrefOf(row)}>${row.isLog ? 'Logs' : 'Timeline'}</a>`,
  },
];

class HappeningList extends View {
  render() {
    const { rows, isPartial } = happeningsInView.value;
    return html`
      ${table({
        label: 'Events and log lines',
        columns: COLUMNS,
        rows,
        // Events and log lines are numbered apart.
        isSelected: (row) => row.seq === selectedSeq() && row.time_ns === cursorNs(),
        onPick: selectRow,
        onActivate: (row) => location.assign(hrefOf(row)),
        empty: emptyHint(isPartial ? 'No warnings or errors in view' : 'No events or log lines in view'),
      })}
      ${isPartial ? banner('info', 'There are too many, so some are left out. Zoom in to see them all.') : nothing}`;
  }
}
customElements.define('ph-profile-happenings', HappeningList);
