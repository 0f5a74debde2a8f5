// The timeline's list of rows.
/** @import { Anchor } from '../../lib/row-window.js' */
/** @import { Get } from '../../lib/timeline-filter.js' */
/** @import { EventRow } from '../../lib/types.js' */
import { html } from '/vendor/lit.js';
import { ColumnWidths } from '../../blocks/column-widths.js';
import { queryError } from '../../blocks/layout.js';
import { PagedList } from '../../blocks/paged-list.js';
import { View } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { TimelineWindow } from '../../lib/timeline-rows.js';
import { historyVersion, showsRunningWorld } from '../../state/selection.js';
import { status } from '../../state/session.js';
import { cursorNs } from '../../state/time.js';
import { range } from '../../state/zoom.js';
import { listFilter, search, untilPause } from './filters.js';
import { openRowMenu } from './menus.js';
import { emptyList, fitColumns, listHeader, rowCells } from './row.js';
import { zoomToRow } from './zoom.js';

/** New rows are fetched at once, but at most for every other frame. Other changes can wait. */
const REFRESH_MS = { newRows: 25, running: 100, ended: 1000 };

/** The newest row of each run, as a text that changes with any of them. */
const newestSeqs = () => String(status.peek()?.runs.map((run) => run.last_seq));

class TimelineList extends View {
  static properties = { selected: { attribute: false } };

  /** What `newestSeqs` gave when the list last asked. */
  #askedAtSeqs = '';
  #columnWidths = new ColumnWidths(this);

  /** @type {Get} */
  #get = (path, params) => {
    if (params.kind !== 'span') this.#askedAtSeqs = newestSeqs();
    return get(path, untilPause(params));
  };

  /** @type {PagedList<EventRow>} */
  #rows = new PagedList(this, {
    readArgs: () => ({ filter: listFilter(), version: historyVersion() }),
    open: ({ filter }, anchor) => new TimelineWindow(this.#get, filter, anchor),
    placeOfInterest: () => this.#placeOfInterest(),
    isGrowing: () => showsRunningWorld() && range().to === null,
    isHeld: () => search.isCancelled,
    selectedRow: () => this.selected,
    everyMs: () => {
      if (!showsRunningWorld()) return REFRESH_MS.ended;
      return newestSeqs() === this.#askedAtSeqs ? REFRESH_MS.running : REFRESH_MS.newRows;
    },
  });

  constructor() {
    super();
    /** @type {EventRow | undefined} */
    this.selected = undefined;
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    search.report('list', null);
  }

  /** @returns {Anchor} */
  #placeOfInterest() {
    const timeNs = cursorNs();
    if (timeNs !== null) return this.selected?.time_ns === timeNs ? this.selected : { time_ns: timeNs };
    return showsRunningWorld() && range().to === null ? 'end' : 'start';
  }

  render() {
    fitColumns(this.#columnWidths, this.#rows.rows);
    search.report('list', this.#rows.query.data?.progress ?? null);
    return html`
      ${queryError(this.#rows.query)}${listHeader()}
      ${this.#rows.render(
        { label: 'Rows', cells: rowCells, empty: emptyList, onActivate: zoomToRow, onMenu: openRowMenu })}`;
  }
}

customElements.define('ph-timeline-list', TimelineList);
