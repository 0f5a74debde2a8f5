// A bounded stretch of the timeline's rows, which pages both ways to stay around what is on screen.
/** @import { Params } from './api.js' */
/** @import { Filter, Get } from './timeline-filter.js' */
/** @import { EventRow, Paged } from './types.js' */
import { ALL_KINDS, needsScan, withoutScan } from './timeline-filter.js';

export const PAGE_ROWS = 200;
export const MAX_ROWS = 2000;
/** The next page is asked for when the screen comes this near an end. */
const MARGIN_ROWS = 80;

/** @typedef {{ time_ns: number, seq?: number, cursor?: string }} Moment a row, or just a time */
/** @typedef {'start' | 'end' | Moment} Anchor */

/**
 * The rows on screen, by positions that count from `offset`, and so hold while rows come and go at the ends.
 * @typedef {{ first: number, last: number, follows: boolean }} Screen
 */

/**
 * @param {Moment} a
 * @param {Moment} b
 */
export const compareMoments = (a, b) => a.time_ns - b.time_ns || (a.seq ?? -1) - (b.seq ?? -1);

/** @param {EventRow} row */
export const isRunning = (row) => row.kind === 'span' && row.end_ns === null;

export class RowWindow {
  /**
   * Replaced on each change, never changed in place.
   * @type {EventRow[]}
   */
  rows = [];
  /** The position of the first row. */
  offset = 0;
  hasOlder = true;
  hasNewer = true;
  /**
   * How far a search has come, while one is under way.
   * @type {number | null}
   */
  progress = null;

  #get;
  #filter;
  #isOpen = false;
  /** @type {string | undefined} */
  #olderCursor;
  /** @type {string | undefined} */
  #newerCursor;

  /**
   * @param {Get} get
   * @param {Filter} filter
   * @param {Anchor} anchor where it opens
   */
  constructor(get, filter, anchor) {
    this.#get = get;
    this.#filter = filter;
    this.anchor = anchor;
  }

  /**
   * Whether the screen is near an end with more beyond it.
   * @param {Screen} screen
   */
  wantsMore(screen) {
    return (this.hasOlder && this.#isNearStart(screen)) || (this.hasNewer && this.#isNearEnd(screen));
  }

  /**
   * Loads at most a page at each end, and brings the spans on screen up to date.
   * @param {Screen | null} screen null while this window is not shown yet
   */
  async advance(screen) {
    /** @type {(number | null)[]} */
    const progresses = [];
    if (!this.#isOpen) {
      progresses.push(...await this.#open(this.anchor));
    } else if (screen) {
      if (this.hasOlder && this.#isNearStart(screen)) progresses.push(await this.#loadOlder());
      if (this.#isNearEnd(screen)) progresses.push(await this.#loadNewer());
      else this.hasNewer = true;
      const isOutrun = screen.follows && this.hasNewer && !needsScan(this.#filter);
      if (isOutrun) await this.#open('end');
      else await this.#refreshSpans(screen);
    }
    const unfinished = progresses.filter((progress) => progress !== null);
    this.progress = unfinished.length ? Math.min(...unfinished) : null;
  }

  /** @param {Screen} screen */
  #isNearStart({ first }) {
    return first - this.offset < MARGIN_ROWS;
  }

  /** @param {Screen} screen */
  #isNearEnd({ last }) {
    return this.offset + this.rows.length - last < MARGIN_ROWS;
  }

  /**
   * @param {Params} params
   * @returns {Promise<Paged & { events: EventRow[] }>}
   */
  #ask(params) {
    return this.#get('/events', { kind: ALL_KINDS, limit: PAGE_ROWS, ...params });
  }

  /**
   * One row of these worlds, whatever the filter, for the sake of its cursor.
   * @param {Params} params
   */
  async #probe(params) {
    return (await this.#ask({ world: this.#filter.world, limit: 1, ...params })).events.at(0);
  }

  /** @param {Anchor} anchor */
  async #open(anchor) {
    /** @type {string | undefined} */
    let cursor;
    if (typeof anchor === 'object') cursor = anchor.cursor ?? (await this.#probe({ from: anchor.time_ns }))?.cursor;
    const previous = anchor === 'start' ? undefined : await this.#probe({ order: 'desc', after: cursor });
    this.offset += this.rows.length;
    this.rows = [];
    this.#olderCursor = cursor;
    this.#newerCursor = previous?.cursor;
    this.hasOlder = anchor !== 'start';
    this.hasNewer = anchor === 'start' || cursor !== undefined;
    const progresses = [this.hasOlder ? await this.#loadOlder() : null, this.hasNewer ? await this.#loadNewer() : null];
    this.#isOpen = true;
    return progresses;
  }

  /** @param {Paged & { events: EventRow[] }} page */
  #progressOf({ next, progress = 1, events }) {
    return next && progress < 1 && events.length < PAGE_ROWS ? progress : null;
  }

  async #loadOlder() {
    const page = await this.#ask({ ...this.#filter, order: 'desc', after: this.#olderCursor });
    this.hasOlder = page.next !== null;
    this.#olderCursor = page.next ?? undefined;
    this.offset -= page.events.length;
    this.rows = [...page.events.toReversed(), ...this.rows];
    if (this.rows.length > MAX_ROWS) {
      this.rows = this.rows.slice(0, MAX_ROWS);
      this.hasNewer = true;
      this.#newerCursor = this.rows[MAX_ROWS - 1].cursor;
    }
    return this.#progressOf(page);
  }

  async #loadNewer() {
    // A search goes on from the newest row that it has read, and not from its last match, which may be far back.
    const newest = needsScan(this.#filter) ? await this.#probe({ order: 'desc' }) : undefined;
    const page = await this.#ask({ ...this.#filter, after: this.#newerCursor });
    this.hasNewer = page.next !== null;
    this.#newerCursor = page.next ?? (newest ?? page.events.at(-1))?.cursor ?? this.#newerCursor;
    const known = new Set(this.rows.map((row) => row.seq));
    const added = page.events.filter((row) => !known.has(row.seq));
    if (added.length) this.rows = [...this.rows, ...added];
    if (this.rows.length > MAX_ROWS) {
      this.offset += this.rows.length - MAX_ROWS;
      this.rows = this.rows.slice(-MAX_ROWS);
      this.hasOlder = true;
      this.#olderCursor = this.rows[0].cursor;
    }
    return this.#progressOf(page);
  }

  /**
   * A span's row changes when it ends. With that it may also become a problem, and so appear among earlier rows.
   * @param {Screen} screen
   */
  async #refreshSpans({ first, last }) {
    const shown = this.rows.slice(Math.max(first - this.offset, 0), Math.max(last - this.offset, 0));
    const admits = Boolean(this.#filter.severity) && !needsScan(this.#filter);
    const watched = admits ? shown : shown.filter(isRunning);
    if (!watched.length) return;
    const from = admits && !this.hasOlder && shown[0] === this.rows[0] ? this.#filter.from : watched[0].time_ns;
    const end = watched[watched.length - 1];
    const { events } = await this.#ask({ ...withoutScan(this.#filter), kind: 'span', from, to: end.time_ns + 1 });
    const bySeq = new Map(this.rows.map((row) => [row.seq, row]));
    for (const row of events) {
      if (bySeq.has(row.seq) || (admits && compareMoments(row, end) < 0)) bySeq.set(row.seq, row);
    }
    this.rows = [...bySeq.values()].sort(compareMoments);
  }
}
