// The Timeline page: filters, the track with its plots, the list, and the selected row.
/** @import { EventDetails } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { clearedTimelineNotice } from '../../blocks/cleared.js';
import { queryError } from '../../blocks/layout.js';
import { splitter } from '../../blocks/splitter.js';
import { View, loadStyles } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { setIfDifferent } from '../../lib/reactivity.js';
import { ChosenObject } from '../../state/chosen-object.js';
import { markersQuery } from '../../state/markers.js';
import { notesQuery } from '../../state/notes.js';
import { preference } from '../../state/preferences.js';
import { Query, query } from '../../state/query.js';
import { param } from '../../state/route.js';
import { selectedWorldIds } from '../../state/selection.js';
import { selectedSeq } from '../../state/time.js';
import { detailPane } from './detail.js';
import { listFilter, search, sortsByDuration, untilPause } from './filters.js';
import { handleKey } from './keys.js';
import { putLayoutInUrl } from './layout.js';
import './list.js';
import './longest.js';
import { markers } from './menus.js';
import { notes } from './note-pins.js';
import { filterBar, listBar } from './toolbars.js';
import './track.js';

await loadStyles(new URL('page.css', import.meta.url));

const lanesHeightPx = preference('timeline.lanesHeight', Math.round(innerHeight * 0.36));
const detailHeightPx = preference('timeline.detailHeight', 128);

export default class TimelinePage extends View {
  #counts = query(this, '/sources', () => {
    const { world, severity, from, to, crossing, cleared } = untilPause(listFilter());
    return { world, severity, from, to, crossing, cleared };
  }, { everyMs: 500 });

  #markers = markersQuery(this);
  #notes = notesQuery(this, () => ({ world: selectedWorldIds() }));

  #object = new ChosenObject(this, selectedWorldIds);

  /** @type {Query<number, EventDetails>} */
  #selected = new Query(this, selectedSeq, (seq) => get(`/events/${seq}`),
    { everyMs: () => (this.#selected.data?.end_ns === null ? 250 : Infinity) });

  /** @param {KeyboardEvent} event */
  #onKey = (event) => handleKey(event, this.#selected.data);

  connectedCallback() {
    super.connectedCallback();
    search.isCancelled = false;
    addEventListener('keydown', this.#onKey);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    removeEventListener('keydown', this.#onKey);
  }

  #detail() {
    if (selectedSeq() === null) return nothing;
    return html`
      ${splitter({ label: 'Height of the details', sizePx: detailHeightPx, pane: 'below', minPx: 72, maxPx: 600 })}
      <section class="tl-detail" aria-label="Selected row" .style=${`flex-basis:${detailHeightPx.value}px`}>
        ${detailPane(this.#selected)}
      </section>`;
  }

  render() {
    this.style.setProperty('--lanes-height', `${lanesHeightPx.value}px`);
    const counts = this.#counts.data?.sources ?? [];
    const selected = this.#selected.data?.seq === selectedSeq() ? this.#selected.data : undefined;
    const objectName = param('object') ? this.#object.named?.name || `#${param('object')}` : null;
    return html`
      ${filterBar(counts)}
      ${queryError(this.#counts, this.#markers, this.#notes)}${clearedTimelineNotice()}
      <ph-timeline-track .selected=${selected}></ph-timeline-track>
      ${splitter({ label: 'Height of the track', sizePx: lanesHeightPx, pane: 'above', minPx: 80 })}
      ${listBar(counts, objectName)}
      ${sortsByDuration()
        ? html`<ph-timeline-longest class="pane tl-list"></ph-timeline-longest>`
        : html`<ph-timeline-list class="pane tl-list" .selected=${selected}></ph-timeline-list>`}
      ${this.#detail()}`;
  }

  willUpdate() {
    setIfDifferent(markers, this.#markers.data ?? []);
    setIfDifferent(notes, this.#notes.data ?? []);
  }

  updated() {
    putLayoutInUrl();
  }
}
customElements.define('ph-timeline-page', TimelinePage);
