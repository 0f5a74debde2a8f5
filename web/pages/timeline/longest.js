// The list when it is sorted by duration: the longest spans that pass the filters.
/** @import { Anchor } from '../../blocks/popover.js' */
/** @import { Filter } from '../../lib/timeline-filter.js' */
import { html, nothing } from '/vendor/lit.js';
import { ColumnWidths } from '../../blocks/column-widths.js';
import { banner, emptyHint, queryError } from '../../blocks/layout.js';
import { View } from '../../blocks/view.js';
import '../../blocks/virtual-list.js';
import { get } from '../../lib/api.js';
import { plural } from '../../lib/format.js';
import { Query } from '../../state/query.js';
import { selectRow, selectedSeq } from '../../state/time.js';
import { listFilter, untilPause } from './filters.js';
import { openRowMenu } from './menus.js';
import { fitColumns, listHeader, rowCells } from './row.js';
import { zoomToRow } from './zoom.js';

const MAX_SPANS = 500;

/** @param {Filter} filter */
export async function loadLongest(filter) {
  const { spans, spans_unread } = await get('/longest-spans', { ...filter, limit: MAX_SPANS });
  // Each file's spans come in turn.
  const longest = spans.toSorted((a, b) => (b.duration_ns ?? 0) - (a.duration_ns ?? 0));
  return { spans: longest.slice(0, MAX_SPANS), hasUnread: spans_unread };
}

class LongestSpans extends View {
  #columnWidths = new ColumnWidths(this);
  #longest = new Query(this, () => untilPause(listFilter()), loadLongest, { everyMs: 1000 });

  #note() {
    const { spans = [], hasUnread = false } = this.#longest.data ?? {};
    if (hasUnread) {
      return banner('warning', 'There are too many spans to sort them all, so some longer ones may be missing. '
        + 'Choose a range or a least duration.');
    }
    if (spans.length < MAX_SPANS) return nothing;
    return banner('info', `These are the ${plural(MAX_SPANS, 'longest span')} that have ended.`);
  }

  render() {
    const spans = this.#longest.data?.spans ?? [];
    fitColumns(this.#columnWidths, spans);
    /** @param {CustomEvent<{ index: number, event: Event }>} pick */
    const select = ({ detail }) => selectRow(spans[detail.index], { replace: detail.event instanceof KeyboardEvent });
    /** @param {CustomEvent<{ index: number, anchor: Anchor }>} menu */
    const openMenu = ({ detail }) => openRowMenu(detail.anchor, spans[detail.index]);
    const isEmpty = this.#longest.data && !spans.length;
    return html`
      ${queryError(this.#longest)}${listHeader()}
      <div class="paged-list">
        <ph-virtual-list label="Rows" .grid=${true} .count=${spans.length}
          .selected=${spans.findIndex(({ seq }) => seq === selectedSeq())}
          .renderRow=${(/** @type {number} */ index) => rowCells(spans[index], false)} @pick=${select} @menu=${openMenu}
          @activate=${(/** @type {CustomEvent} */ event) => zoomToRow(spans[event.detail.index])}></ph-virtual-list>
        ${isEmpty ? html`<div class="list-empty">${emptyHint('No span that has ended matches')}</div>` : nothing}
      </div>
      ${this.#note()}`;
  }
}
customElements.define('ph-timeline-longest', LongestSpans);
