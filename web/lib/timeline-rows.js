// The timeline's rows: the window that loads them, and their plain text for a bug report or a chat.
/** @import { Params } from './api.js' */
/** @import { Anchor, Screen } from './row-window.js' */
/** @import { Filter, Get } from './timeline-filter.js' */
/** @import { EventRow } from './types.js' */
import { formatDuration, formatObject, formatTime } from './format.js';
import { PAGE_ROWS, RowWindow, compareMoments } from './row-window.js';
import { ALL_KINDS, needsScan, withoutScan } from './timeline-filter.js';

/** @typedef {(worldId: number) => boolean} HasEnded */

/** @param {EventRow} row */
export const isRunning = (row) => row.kind === 'span' && row.end_ns === null;

/** @extends {RowWindow<EventRow>} */
export class TimelineWindow extends RowWindow {
  #get;
  #filter;

  /**
   * @param {Get} get
   * @param {Filter} filter
   * @param {Anchor} anchor
   */
  constructor(get, filter, anchor) {
    /** @param {Params} params */
    const getPage = async (params) => {
      const { events, ...page } = await get('/events', { kind: ALL_KINDS, ...params });
      return { ...page, rows: events };
    };
    super(getPage, filter, anchor, (screen) => this.#reviseSpans(screen));
    this.#get = get;
    this.#filter = filter;
  }

  /**
   * When a span ends it may also become a problem, and so appear among earlier rows.
   * @param {Screen} screen
   */
  async #reviseSpans({ first, last }) {
    const shown = this.rows.slice(Math.max(first - this.offset, 0), Math.max(last - this.offset, 0));
    // Under a severity filter, a span that has ended as a problem may have to be inserted anywhere on screen.
    const mayInsert = Boolean(this.#filter.severity) && !needsScan(this.#filter);
    const watched = mayInsert ? shown : shown.filter(isRunning);
    if (!watched.length) return;
    const showsFirstRow = !this.hasOlder && shown[0] === this.rows[0];
    const end = watched[watched.length - 1];
    // A span that crosses into the range began before it. Asking from its begin would bring spans that do not cross.
    const rangeFromNs = this.#filter.from ?? -Infinity;
    const startsAtRange = (mayInsert && showsFirstRow) || watched[0].time_ns < rangeFromNs;
    const start = startsAtRange ? {} : { from: watched[0].time_ns, crossing: null };
    const to = Math.max(end.time_ns + 1, rangeFromNs);
    const { events } = await this.#get('/events',
      { ...withoutScan(this.#filter), ...start, to, kind: 'span', limit: PAGE_ROWS });
    const bySeq = new Map(this.rows.map((row) => [row.seq, row]));
    for (const row of events) {
      if (bySeq.has(row.seq) || (mayInsert && compareMoments(row, end) < 0)) bySeq.set(row.seq, row);
    }
    // A running span passes any least duration, until it ends too soon.
    const leastNs = this.#filter.min_duration ?? 0;
    this.rows = [...bySeq.values()].filter((row) => (row.duration_ns ?? Infinity) >= leastNs).sort(compareMoments);
  }
}

const MAX_PADDED_LENGTH = 32;

/**
 * What a row says: for a span, how it began and how it ended.
 * @param {EventRow} row
 */
export const rowText = (row) => (row.end_text ? `${row.text} → ${row.end_text}` : row.text);

/**
 * @param {EventRow} row
 * @param {HasEnded} hasEnded
 */
export function rowDuration({ kind, duration_ns, world_id }, hasEnded) {
  if (kind !== 'span') return '';
  if (typeof duration_ns === 'number') return formatDuration(duration_ns);
  return hasEnded(world_id) ? 'unfinished' : 'running';
}

/**
 * Control characters are spelled out, so that pasted text cannot start a line, a cell or a terminal sequence.
 * @param {string} text
 */
const oneLine = (text) => text.replace(/\p{Cc}/gu, (character) => JSON.stringify(character).slice(1, -1));

/**
 * One line for each row, in columns.
 * @param {EventRow[]} rows
 * @param {boolean} withWorld
 * @param {HasEnded} hasEnded
 */
export function rowsAsText(rows, withWorld, hasEnded) {
  const heads = rows.map(({ time_ns, world, severity, source, category }) =>
    [formatTime(time_ns, 6), ...(withWorld ? [world] : []), severity, source, category].map(oneLine));
  const widths = (heads[0] ?? []).map((_, column) =>
    Math.min(heads.reduce((most, cells) => Math.max(most, cells[column].length), 0), MAX_PADDED_LENGTH));
  return rows.map((row, i) => {
    const [duration, object] = [rowDuration(row, hasEnded), formatObject(row)];
    const tail = [rowText(row), duration && `(${duration})`, object && `[${object}]`].filter(Boolean).map(oneLine);
    return `${[...heads[i].map((cell, column) => cell.padEnd(widths[column])), ...tail].join('  ').trimEnd()}\n`;
  }).join('');
}
