// The list of lines. It holds a bounded window of them, pages as it scrolls, and follows new lines from the end.
/** @import { VirtualList } from '../../blocks/virtual-list.js' */
/** @import { Anchor, Screen } from '../../lib/timeline-rows.js' */
/** @import { LogLine } from './lines.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { View } from '../../blocks/view.js';
import '../../blocks/virtual-list.js';
import { RowWindow, compareMoments } from '../../lib/timeline-rows.js';
import { Query } from '../../state/query.js';
import { selectedWorldIds } from '../../state/selection.js';
import { session } from '../../state/session.js';
import { cursorNs } from '../../state/time.js';
import { copyLine, openLineMenu } from './actions.js';
import { deselect, getLines, isFiltered, logFilter, resetFilters, selectLine, selectedSeq } from './filters.js';
import { Fold, asTimeline, parentSeqs } from './lines.js';
import { detailPane, listHeader, rowCells } from './row.js';

const ROW_PX = 24;

/** @typedef {{ window: RowWindow, lines: LogLine[], offset: number, parents: Set<number> }} Loaded */

class LogList extends View {
  static properties = { icons: { attribute: false }, clearedLines: { type: Number } };

  #loaded = new Query(this, () => this.#readArgs(), (args) => this.#load(args), { everyMs: 100 });
  /** @type {{ key: string, window: RowWindow } | undefined} */
  #newest;
  /** @type {Loaded | undefined} */
  #drawn;
  /** @type {Map<number, Fold>} */
  #folds = new Map();
  /** @type {LogLine | undefined} */
  #selected;
  /** @type {LogLine | undefined} */
  #revealed;
  /**
   * Where the list is on its way to. Without that it stays at the end, or keeps its top line in place.
   * @type {{ anchor: Anchor, selects?: boolean } | null}
   */
  #destination = null;
  #jumps = 0;
  #follows = true;
  #scrollTopPx = 0;
  /** @type {number | null} */
  #visitedNs = null;
  /** @type {string | undefined} */
  #sessionId;

  constructor() {
    super();
    /** @type {Map<string, string>} */
    this.icons = new Map();
    this.clearedLines = 0;
  }

  get #list() {
    return /** @type {VirtualList} */ (this.querySelector('ph-virtual-list'));
  }

  get #lines() {
    return this.#loaded.data?.lines ?? [];
  }

  get #topLine() {
    return this.#drawn?.lines[Math.floor(this.#scrollTopPx / ROW_PX)];
  }

  #readArgs() {
    const changes = [selectedWorldIds(), this.#sessionId, this.clearedLines, [...this.#folds.keys()], this.#jumps];
    return { filter: logFilter(), changes };
  }

  /** @returns {Screen} */
  #screen() {
    const first = (this.#drawn?.offset ?? 0) + Math.floor(this.#scrollTopPx / ROW_PX);
    return { first, last: first + Math.ceil(this.#list.clientHeight / ROW_PX) + 1, follows: this.#follows };
  }

  /**
   * @param {{ filter: any }} args
   * @returns {Promise<Loaded>}
   */
  async #load(args) {
    const key = JSON.stringify(args);
    if (key !== this.#newest?.key) {
      const anchor = this.#destination?.anchor ?? (this.#follows ? 'end' : this.#topLine ?? 'end');
      const get = asTimeline(getLines, [...this.#folds.values()]);
      this.#newest = { key, window: new RowWindow(get, args.filter, anchor) };
    }
    const { window } = this.#newest;
    await window.advance(window === this.#drawn?.window ? this.#screen() : null);
    const lines = /** @type {LogLine[]} */ (/** @type {unknown} */ (window.rows));
    return { window, lines, offset: window.offset, parents: parentSeqs(lines) };
  }

  /**
   * @param {Anchor} anchor
   * @param {boolean} [selects] the line at that end, once it is there
   */
  #goTo(anchor, selects) {
    const [first, last] = [this.#lines.at(0), this.#lines.at(-1)];
    const isLoaded = typeof anchor === 'object' && first && last
      && compareMoments(first, anchor) <= 0 && compareMoments(last, anchor) >= 0;
    this.#destination = { anchor, selects };
    this.#follows = anchor === 'end' && !selects;
    if (!isLoaded) this.#jumps++;
    this.requestUpdate();
  }

  /**
   * @param {LogLine} line
   * @param {boolean} replace
   */
  #select(line, replace) {
    this.#visitedNs = line.time_ns;
    this.#follows = false;
    selectLine(line, { replace });
  }

  /** @param {LogLine} line */
  #toggleFold(line) {
    if (!this.#folds.delete(line.seq) && this.#drawn?.parents.has(line.seq)) this.#folds.set(line.seq, new Fold(line));
    this.#follows = false;
    this.requestUpdate();
  }

  /** @param {CustomEvent<{ index: number, event: Event }>} pick */
  #onPick({ detail: { index, event } }) {
    const key = event instanceof KeyboardEvent ? event.key : null;
    this.#scrollTopPx = this.#list.scrollTop;
    if (key === 'Home' || key === 'End') this.#goTo(key === 'Home' ? 'start' : 'end', true);
    else this.#select(this.#lines[index], key !== null);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const line = this.#selected;
    if (!line) return;
    const isCopy = event.key === 'c' && (event.ctrlKey || event.metaKey) && !getSelection()?.toString();
    if (isCopy) copyLine(line);
    else if (event.key === (this.#folds.has(line.seq) ? 'ArrowRight' : 'ArrowLeft')) this.#toggleFold(line);
    else if (event.key === 'Escape') deselect();
  }

  /** A scroll position that this element did not set is the user's, who follows by scrolling to the end. */
  #noticeScroll() {
    if (this.#list.scrollTop === this.#scrollTopPx) return;
    this.#scrollTopPx = this.#list.scrollTop;
    this.#follows = this.#list.atEnd && !this.#drawn?.window.hasNewer && cursorNs() === null;
    this.requestUpdate();
  }

  willUpdate() {
    if (this.hasUpdated) this.#noticeScroll();
    if (this.#sessionId !== session.value?.session_id) {
      this.#sessionId = session.value?.session_id;
      this.#folds.clear();
      this.#drawn = this.#selected = undefined;
      this.#follows = true;
    }
    const timeNs = cursorNs();
    if (timeNs !== this.#visitedNs) this.#goTo(timeNs === null ? 'end' : { time_ns: timeNs });
    this.#visitedNs = timeNs;
  }

  #empty() {
    if (isFiltered()) {
      return emptyHint('Nothing matches', button({ label: 'Reset the filters', icon: 'reset', onClick: resetFilters }));
    }
    return emptyHint(this.clearedLines ? 'Nothing since the log was cleared' : 'No log lines yet',
      'Lines show here as the game logs them.', 'PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Loading %s", level);');
  }

  #floatingNote() {
    const progress = this.#loaded.data?.window.progress ?? null;
    if (progress !== null) return html`<div class="logs-floating muted" role="status">Searching…</div>`;
    if (this.#follows || !this.#lines.length || (this.#list.atEnd && !this.#drawn?.window.hasNewer)) return nothing;
    const follow = () => (cursorNs() === null ? this.#goTo('end') : deselect());
    return html`<div class="logs-floating">${button({ label: 'Latest lines', icon: 'down', onClick: follow })}</div>`;
  }

  render() {
    const { lines = [], parents = new Set(), window } = this.#loaded.data ?? {};
    const [seq, timeNs] = [selectedSeq(), cursorNs()];
    const selected = lines.findIndex((line) => line.seq === seq);
    this.#selected = lines[selected] ?? (this.#selected?.seq === seq ? this.#selected : undefined);
    const marksCursor = timeNs !== null && lines[selected]?.time_ns !== timeNs;
    const afterCursor = marksCursor ? lines.findIndex((line) => line.time_ns >= timeNs) : -1;
    /** @param {number} index */
    const renderRow = (index) => {
      const line = lines[index];
      const isFolded = this.#folds.has(line.seq);
      const onFold = isFolded || parents.has(line.seq) ? () => this.#toggleFold(line) : null;
      const icon = this.icons.get(line.channel);
      return rowCells(line, { icon, isAfterCursor: index === afterCursor, isFolded, onFold });
    };
    const isEmpty = window && !lines.length && !window.hasOlder && window.progress === null;
    return html`
      ${queryError(this.#loaded)}${listHeader()}
      <div class="logs-body">
        <ph-virtual-list label="Log lines" .grid=${true} .rowHeightPx=${ROW_PX} .count=${lines.length}
          .selected=${selected} .renderRow=${renderRow} @pick=${this.#onPick} @keydown=${this.#onKey}
          @scroll=${this.#noticeScroll} @range=${() => this.requestUpdate()}
          @menu=${(/** @type {CustomEvent} */ { detail }) => openLineMenu(detail.anchor, lines[detail.index])}
          @activate=${(/** @type {CustomEvent} */ { detail }) => this.#toggleFold(lines[detail.index])}>
        </ph-virtual-list>
        ${isEmpty ? html`<div class="logs-empty">${this.#empty()}</div>` : nothing}
        ${this.hasUpdated ? this.#floatingNote() : nothing}
      </div>
      ${this.#selected ? detailPane(this.#selected, this.icons.get(this.#selected.channel)) : nothing}`;
  }

  /** @param {{ time_ns: number, seq?: number }} moment */
  #topPxOf(moment) {
    const index = this.#lines.findIndex((line) => compareMoments(line, moment) >= 0);
    return (index < 0 ? this.#lines.length : index) * ROW_PX;
  }

  /** @param {{ anchor: Anchor, selects?: boolean }} destination */
  #arrive({ anchor, selects }) {
    this.#destination = null;
    const edge = this.#lines.at(anchor === 'end' ? -1 : 0);
    // A view does not notice state that changes during its own update.
    if (selects && edge) queueMicrotask(() => this.#select(edge, true));
    if (typeof anchor === 'string') return anchor === 'end' ? this.#list.scrollHeight : 0;
    const topPx = this.#topPxOf(anchor);
    const { scrollTop, clientHeight } = this.#list;
    const isOnScreen = topPx >= scrollTop && topPx + ROW_PX <= scrollTop + clientHeight;
    return isOnScreen ? scrollTop : topPx - Math.floor(clientHeight / ROW_PX / 2) * ROW_PX;
  }

  #wantedTopPx() {
    if (this.#destination && !this.#loaded.loading) return this.#arrive(this.#destination);
    if (this.#follows) return this.#list.scrollHeight;
    return this.#topLine ? this.#topPxOf(this.#topLine) + (this.#scrollTopPx % ROW_PX) : 0;
  }

  updated() {
    if (!this.#loaded.data) return;
    // The list needs its new height before it can scroll.
    this.#list.performUpdate();
    const topPx = this.#wantedTopPx();
    if (topPx !== this.#list.scrollTop) this.#list.scrollTop = topPx;
    // The details open below the list, and may cover the line that was just picked.
    const index = this.#selected?.seq === this.#revealed?.seq ? -1 : this.#list.selected;
    if (index >= 0) this.#list.reveal(index);
    this.#revealed = this.#selected;
    this.#scrollTopPx = this.#list.scrollTop;
    this.#drawn = this.#loaded.data;
    this.#list.requestUpdate();
    const isIdle = !this.#loaded.loading && !this.#loaded.error;
    if (isIdle && this.#drawn.window.wantsMore(this.#screen())) this.#loaded.refresh();
  }
}
customElements.define('ph-log-list', LogList);
