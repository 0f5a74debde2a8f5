// The list of rows. It holds a bounded window of them, pages as it scrolls, and follows new rows from the end.
/** @import { Anchor as MenuAnchor } from '../../blocks/popover.js' */
/** @import { VirtualList } from '../../blocks/virtual-list.js' */
/** @import { Filter, Get } from '../../lib/timeline-filter.js' */
/** @import { Anchor, Screen } from '../../lib/timeline-rows.js' */
/** @import { EventRow } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { queryError } from '../../blocks/layout.js';
import { View } from '../../blocks/view.js';
import '../../blocks/virtual-list.js';
import { get } from '../../lib/api.js';
import { RowWindow, compareMoments } from '../../lib/timeline-rows.js';
import { Query } from '../../state/query.js';
import { isMerged } from '../../state/selection.js';
import { session } from '../../state/session.js';
import { cursorNs } from '../../state/time.js';
import {
  clearings, isSearchCancelled, listFilter, range, searchProgress, selectRow, selectedSeq, untilPause,
} from './filters.js';
import { openRowMenu } from './menus.js';
import { emptyList, listHeader, rowCells } from './row.js';
import { showsRunningWorld, zoomToRow } from './zoom.js';

const ROW_PX = 24;

/** @typedef {{ window: RowWindow, rows: EventRow[], offset: number }} Loaded a window, and what it held after a load */

/** @type {Get} */
const getUntilPause = (path, params) => get(path, untilPause(params));

class TimelineList extends View {
  static properties = { selected: { attribute: false } };

  #loaded = new Query(this, () => (
    { filter: listFilter(), cleared: clearings(), jumps: this.#jumps, session: session.value?.session_id }),
  (args) => this.#load(args), { everyMs: () => (showsRunningWorld() ? 100 : 1000) });

  /** @type {{ key: string, window: RowWindow } | null} */
  #newest = null;
  /** @type {Loaded | undefined} */
  #drawn;
  /** @type {Anchor | null} */
  #jumpTo = null;
  #jumps = 0;
  #selectsOnArrival = false;
  #follows = false;
  #scrollTopPx = 0;
  /** The selection and the time cursor that the list last went to. */
  #visited = { seq: /** @type {number | null} */ (null), timeNs: cursorNs() };
  #resizing = new ResizeObserver(() => this.#onResize());

  constructor() {
    super();
    /** @type {EventRow | undefined} */
    this.selected = undefined;
  }

  connectedCallback() {
    super.connectedCallback();
    this.#resizing.observe(this);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#resizing.disconnect();
    searchProgress.list.value = null;
  }

  get #list() {
    return /** @type {VirtualList} */ (this.querySelector('ph-virtual-list'));
  }

  get #rows() {
    return this.#loaded.data?.rows ?? [];
  }

  get #selectedIndex() {
    const seq = selectedSeq();
    return this.#rows.findIndex((row) => row.seq === seq);
  }

  /** @returns {Screen} */
  #screen() {
    const first = (this.#drawn?.offset ?? 0) + Math.floor(this.#scrollTopPx / ROW_PX);
    return { first, last: first + Math.ceil(this.#list.clientHeight / ROW_PX) + 1, follows: this.#follows };
  }

  /** @returns {Anchor} where a new filter opens the list */
  #placeOfInterest() {
    const timeNs = cursorNs();
    if (timeNs !== null) return this.selected?.time_ns === timeNs ? this.selected : { time_ns: timeNs };
    return showsRunningWorld() && range().to === null ? 'end' : 'start';
  }

  /**
   * @param {{ filter: Filter }} args
   * @returns {Promise<Loaded>}
   */
  async #load(args) {
    const key = JSON.stringify(args);
    if (key !== this.#newest?.key) {
      const anchor = this.#jumpTo ?? this.#placeOfInterest();
      this.#newest = { key, window: new RowWindow(getUntilPause, args.filter, anchor) };
      this.#jumpTo = null;
    }
    const { window } = this.#newest;
    const isDrawn = window === this.#drawn?.window;
    if (!isDrawn || !isSearchCancelled()) await window.advance(isDrawn ? this.#screen() : null);
    return { window, rows: window.rows, offset: window.offset };
  }

  /**
   * Opens the list anew somewhere else.
   * @param {Anchor} anchor
   */
  #jump(anchor) {
    this.#jumpTo = anchor;
    this.#jumps++;
    this.requestUpdate();
  }

  /** @param {number} topPx */
  #scrollTo(topPx) {
    if (topPx !== this.#list.scrollTop) this.#list.scrollTop = topPx;
    this.#scrollTopPx = this.#list.scrollTop;
    this.#list.requestUpdate();
  }

  /** @param {boolean} follows */
  #setFollows(follows) {
    if (follows !== this.#follows) this.requestUpdate();
    this.#follows = follows;
  }

  /**
   * Scrolls to a place among the rows that are loaded, or as near to it as they come.
   * @param {Anchor} anchor
   */
  #scrollToAnchor(anchor) {
    this.#setFollows(anchor === 'end');
    if (typeof anchor === 'string') return this.#scrollTo(anchor === 'end' ? this.#list.scrollHeight : 0);
    const index = this.#rows.findIndex((row) => compareMoments(row, anchor) >= 0);
    const topPx = (index < 0 ? this.#rows.length : index) * ROW_PX;
    const { scrollTop, clientHeight } = this.#list;
    const isOnScreen = topPx >= scrollTop && topPx + ROW_PX <= scrollTop + clientHeight;
    return this.#scrollTo(isOnScreen ? scrollTop : topPx - Math.floor(clientHeight / ROW_PX / 2) * ROW_PX);
  }

  /** @param {Anchor} anchor */
  #goTo(anchor) {
    const rows = this.#rows;
    const { hasOlder = true, hasNewer = true } = this.#loaded.data?.window ?? {};
    const isLoaded = typeof anchor === 'string'
      ? !(anchor === 'end' ? hasNewer : hasOlder)
      : (!hasOlder || (rows.length > 0 && compareMoments(rows[0], anchor) <= 0))
        && (!hasNewer || (rows.length > 0 && compareMoments(rows[rows.length - 1], anchor) >= 0));
    if (isLoaded) this.#arrive(anchor);
    else this.#jump(anchor);
  }

  /** @param {Anchor} anchor */
  #arrive(anchor) {
    const edge = this.#rows.at(anchor === 'end' ? -1 : 0);
    if (this.#selectsOnArrival && edge) this.#select(edge, true);
    this.#selectsOnArrival = false;
    this.#scrollToAnchor(anchor);
  }

  /**
   * @param {EventRow} row
   * @param {boolean} replace
   */
  #select(row, replace) {
    this.#visited = { seq: row.seq, timeNs: row.time_ns };
    this.#setFollows(false);
    selectRow(row, { replace });
  }

  /** Goes to a row or a moment that was picked outside the list. */
  #visitPicked() {
    const [seq, timeNs] = [selectedSeq(), cursorNs()];
    const row = this.#rows[this.#selectedIndex] ?? this.selected;
    const isNewRow = seq !== null && seq !== this.#visited.seq;
    if (this.#loaded.loading || (isNewRow && !row)) return;
    if (isNewRow) this.#goTo(row);
    else if (timeNs !== this.#visited.timeNs && (timeNs !== null || showsRunningWorld())) {
      this.#goTo(timeNs === null ? 'end' : { time_ns: timeNs });
    }
    this.#visited = { seq, timeNs };
  }

  /** A scroll position that this element did not set is the user's, who follows by scrolling to the end. */
  #noticeScroll() {
    if (this.#list.scrollTop === this.#scrollTopPx) return;
    this.#scrollTopPx = this.#list.scrollTop;
    this.#setFollows(this.#list.atEnd && !this.#drawn?.window.hasNewer);
  }

  #pageIfNeeded() {
    const isIdle = !isSearchCancelled() && !this.#loaded.loading && !this.#loaded.error;
    if (isIdle && this.#drawn?.window.wantsMore(this.#screen())) this.#loaded.refresh();
  }

  #onScroll() {
    this.#noticeScroll();
    this.#pageIfNeeded();
  }

  /** The details open below the list, and may cover the row that was just picked. */
  #onResize() {
    if (!this.hasUpdated) return;
    if (this.#follows) return this.#scrollTo(this.#list.scrollHeight);
    if (this.#selectedIndex >= 0) this.#list.reveal(this.#selectedIndex);
    return this.#scrollTo(this.#list.scrollTop);
  }

  /** @param {CustomEvent<{ index: number, event: Event }>} pick */
  #onPick({ detail: { index, event } }) {
    const key = event instanceof KeyboardEvent ? event.key : null;
    this.#scrollTopPx = this.#list.scrollTop;
    if (key !== 'Home' && key !== 'End') return this.#select(this.#rows[index], key !== null);
    this.#selectsOnArrival = true;
    return this.#goTo(key === 'Home' ? 'start' : 'end');
  }

  /** @param {CustomEvent<{ index: number, anchor: MenuAnchor }>} menu */
  #onMenu({ detail: { index, anchor } }) {
    this.#setFollows(false);
    openRowMenu(anchor, this.#rows[index]);
  }

  willUpdate() {
    if (this.hasUpdated) this.#noticeScroll();
  }

  render() {
    const rows = this.#rows;
    const timeNs = cursorNs();
    const selected = this.#selectedIndex;
    const marksCursor = timeNs !== null && rows[selected]?.time_ns !== timeNs;
    const afterCursor = marksCursor ? rows.findIndex((row) => row.time_ns >= timeNs) : -1;
    const window = this.#loaded.data?.window;
    const isEmpty = window && !rows.length && !window.hasOlder && window.progress === null;
    this.classList.toggle('tl-merged', isMerged());
    return html`
      ${queryError(this.#loaded)}${listHeader()}
      <ph-virtual-list label="Rows" .grid=${true} .rowHeightPx=${ROW_PX} .count=${rows.length} .selected=${selected}
        .renderRow=${(/** @type {number} */ index) => rowCells(rows[index], index === afterCursor)}
        @pick=${this.#onPick} @menu=${this.#onMenu} @scroll=${this.#onScroll}
        @activate=${(/** @type {CustomEvent} */ event) => zoomToRow(rows[event.detail.index])}></ph-virtual-list>
      ${isEmpty ? emptyList() : nothing}
      ${showsRunningWorld() && range().to === null && rows.length && !this.#follows ? html`
        <div class="tl-latest">
          ${button({ label: 'Follow new rows', icon: 'down', onClick: () => this.#goTo('end') })}
        </div>` : nothing}`;
  }

  updated() {
    const [before, loaded] = [this.#drawn, this.#loaded.data];
    this.#drawn = loaded;
    searchProgress.list.value = loaded?.window.progress ?? null;
    if (!loaded) return;
    // The list needs its new height before it can scroll.
    this.#list.performUpdate();
    if (loaded.window !== before?.window) this.#arrive(loaded.window.anchor);
    else if (this.#follows) this.#scrollTo(this.#list.scrollHeight);
    else this.#scrollTo(this.#scrollTopPx + (before.offset - loaded.offset) * ROW_PX);
    this.#visitPicked();
    this.#pageIfNeeded();
  }
}
customElements.define('ph-timeline-list', TimelineList);
