// The track: a ruler and lanes on a canvas, with the plots below on the same axis.
/** @import { Point } from '../../blocks/track-gestures.js' */
/** @import { LaneKey, LaneOf, Layout } from '../../lib/timeline-lanes.js' */
/** @import { Marker } from '../../lib/timeline-markers.js' */
/** @import { Summary, Wanted } from '../../lib/timeline-summary.js' */
/** @import { EventRow } from '../../lib/types.js' */
/** @import { Hit } from './preview.js' */
import { guard, html, nothing } from '/vendor/lit.js';
import { ColumnWidths } from '../../blocks/column-widths.js';
import { queryError } from '../../blocks/layout.js';
import { zoomButtons } from '../../blocks/track-keys.js';
import { RULER_PX } from '../../blocks/track-paint.js';
import { TrackView } from '../../blocks/track-view.js';
import { get } from '../../lib/api.js';
import { formatThread, formatTime } from '../../lib/format.js';
import { withoutScan } from '../../lib/timeline-filter.js';
import { fillLanes, hitTest, layOutLanes, threadLane, threadOfLane } from '../../lib/timeline-lanes.js';
import { distinctMarkers } from '../../lib/timeline-markers.js';
import { advanceSummary } from '../../lib/timeline-summary.js';
import { fetchWindow } from '../../lib/timeline-viewport.js';
import { compareNames } from '../../lib/util.js';
import { attempt } from '../../state/notices.js';
import { Query, query } from '../../state/query.js';
import { param } from '../../state/route.js';
import { historyVersion, isMerged, selectedWorldIds, showsRunningWorld } from '../../state/selection.js';
import { worldName, worlds } from '../../state/session.js';
import { cursorNs, peekNowNs, selectRow, setCursor } from '../../state/time.js';
import { clearRange } from '../../state/zoom.js';
import { search, trackFilter } from './filters.js';
import { expandedLanes, laneLabel, laneNames } from './gutter.js';
import { HELP } from './keys.js';
import { lanesBy } from './layout.js';
import { openRowMenu } from './menus.js';
import { notePins } from './note-pins.js';
import { HEAD_PX, markerAt, paintTrack } from './paint.js';
import { lookupOf, rowsOf } from './preview.js';
import './track-plots.js';
import { viewport, zoom } from './zoom.js';

/** A game can start a thread for each task, so lanes of threads that are out of view are kept only up to this many. */
const MAX_KEPT_THREADS = 64;

/** @type {LaneOf} */
function laneOf(row) {
  if (lanesBy() === 'thread') return threadLane(row);
  return lanesBy() === 'world' ? row.world_id : row.source;
}

/**
 * The past changes only where a span ends, so it is asked for less often than the present.
 * @param {Summary} [summary]
 */
const refreshMs = (summary) => (summary && summary.to_ns < summary.askedAtNs ? 1000 : 100);

class TimelineTrack extends TrackView {
  static properties = { selected: { attribute: false } };

  #columnWidths = new ColumnWidths(this);

  /** Lanes come from the whole session, so that they stay in place while the viewport moves. */
  #sources = query(this, '/sources', () => ({ ...withoutScan(trackFilter()) }), { everyMs: 1000 });

  /** @type {Query<Wanted, Summary>} */
  #summary = new Query(this, () => this.#wanted(), (wanted) => this.#load(wanted),
    { everyMs: () => refreshMs(this.#summary.data) });

  /** @type {Layout} */
  #layout = { lanes: [], bucketNs: 1, peakCount: 1 };
  /** @type {Marker[]} */
  #markers = [];
  /** @type {unknown[]} */
  #layoutInputs = [];
  /**
   * The name of each thread's lane.
   * @type {Map<LaneKey, string>}
   */
  #threadNames = new Map();
  /** What `#revealPicked` last saw, so that it moves the view only after a change. */
  #seen = { cursorNs: param('zoom')?.includes(',') ? cursorNs() : null, zoom: param('zoom'), picked: '' };

  constructor() {
    super(zoom);
    /** @type {EventRow | undefined} */
    this.selected = undefined;
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    search.report('track', null);
  }

  #window() {
    return this.sizePx.width ? fetchWindow(viewport(), this.axis.widthPx) : null;
  }

  /** @returns {Wanted | null} */
  #wanted() {
    const window = this.#window();
    const filter = lanesBy() === 'thread' ? { ...trackFilter(), by_thread: true } : trackFilter();
    return window && { filter, window, version: historyVersion() };
  }

  /** @param {Wanted} wanted */
  async #load(wanted) {
    const last = this.#summary.loading ? undefined : this.#summary.data;
    return last && search.isCancelled ? last : advanceSummary(get, wanted, last, peekNowNs());
  }

  /**
   * @param {Summary} summary
   * @returns {LaneKey[]}
   */
  #threadKeys({ lanes, spans }) {
    const names = this.#threadNames;
    if (names.size > MAX_KEPT_THREADS) names.clear();
    for (const row of [...lanes, ...spans].filter(({ thread }) => thread !== undefined)) {
      names.set(threadLane(row), formatThread(row));
    }
    const isShown = (/** @type {LaneKey} */ key) => selectedWorldIds().includes(threadOfLane(key).worldId);
    return [...names.keys()].filter(isShown).sort((a, b) => compareNames(this.#labelOf(a), this.#labelOf(b)));
  }

  /** @param {LaneKey} key */
  #labelOf = (key) => {
    const name = lanesBy() === 'thread' ? this.#threadNames.get(key) : undefined;
    if (name === undefined) return laneLabel(key);
    return isMerged() ? `${worldName(threadOfLane(key).worldId)}: ${name}` : name;
  };

  /**
   * @param {Summary} summary
   * @returns {LaneKey[]}
   */
  #laneKeys(summary) {
    if (lanesBy() === 'thread') return this.#threadKeys(summary);
    if (lanesBy() === 'world') return selectedWorldIds();
    const counted = (this.#sources.data?.sources ?? []).filter(({ source }) => source !== 'Marker');
    const names = [...counted, ...summary.lanes, ...summary.spans].map(({ source }) => source);
    return [...new Set(names)].sort(compareNames);
  }

  /** Lays the lanes out when their data changes. A frame that only pans or zooms skips this. */
  #updateLayout() {
    const summary = this.#summary.data;
    const inputs = [summary, this.#sources.data, worlds.value, lanesBy(), expandedLanes.value, this.sizePx.height];
    if (inputs.every((input, i) => input === this.#layoutInputs[i])) return;
    this.#layoutInputs = inputs;
    const worldEndsNs = new Map(worlds.value.map(({ id, end_ns }) => [id, end_ns]));
    const contents = summary ? fillLanes(summary, this.#laneKeys(summary), laneOf, this.#layout, worldEndsNs) : [];
    this.#layout = layOutLanes(contents,
      { bucketNs: summary?.bucket_ns ?? 1, roomPx: this.sizePx.height - HEAD_PX, expanded: expandedLanes.value });
    this.#markers = distinctMarkers(summary?.markers ?? []);
  }

  /**
   * @param {Point} point
   * @returns {Hit | null}
   */
  #hitAt({ xPx, yPx }) {
    if (yPx < RULER_PX) return null;
    const axis = this.axis;
    const inLanes = yPx < HEAD_PX ? null : hitTest(this.#layout, axis, xPx, yPx - HEAD_PX + this.scrollPx);
    return inLanes ?? markerAt(this.canvas, this.#markers, axis, { xPx, yPx });
  }

  /** @param {Hit} hit */
  async #rowAt(hit) {
    return (await attempt('Select', rowsOf(lookupOf(hit, this.#layout.bucketNs))))?.[0];
  }

  /** @param {MouseEvent} event */
  async #onClick(event) {
    const point = this.pointOf(event);
    const hit = this.#hitAt(point);
    if (event.detail > 1) return;
    if (this.isOnRuler(point)) setCursor(this.axis.timeAt(point.xPx));
    else if (!hit) clearRange();
    const row = hit && await this.#rowAt(hit);
    if (!row || !this.isConnected) return;
    // A long span may begin out of view, and the track stays where it was clicked.
    this.#seen.cursorNs = row.time_ns;
    if (param('zoom') !== null) zoom.holdStill();
    selectRow(row);
  }

  /** @param {MouseEvent} event */
  async #onMenu(event) {
    const hit = this.#hitAt(this.pointOf(event));
    if (!hit) return;
    event.preventDefault();
    this.setPointer(null);
    const row = await this.#rowAt(hit);
    if (row && this.isConnected) openRowMenu(event, row);
  }

  /** Keeps the time cursor and the selected row's lane in view as they change, unless the URL brought a viewport. */
  #revealPicked() {
    const [timeNs, zoomParam] = [cursorNs(), param('zoom')];
    const hasMoved = timeNs !== this.#seen.cursorNs && zoomParam === this.#seen.zoom;
    if (hasMoved && timeNs !== null) zoom.revealMoment(timeNs);
    if (hasMoved && timeNs === null && showsRunningWorld()) zoom.panToEnd();
    // A width alone means "up to now". It would carry the picked moment out of view, here and in a link.
    const isZoomedAtNow = param('zoom') !== null && viewport().follows;
    if (timeNs !== null && timeNs !== this.#seen.cursorNs && isZoomedAtNow) zoom.holdStillUpTo(timeNs);
    Object.assign(this.#seen, { cursorNs: timeNs, zoom: param('zoom') });

    const { selected } = this;
    const lane = selected ? this.#layout.lanes.findIndex(({ key }) => key === laneOf(selected)) : -1;
    const picked = `${selected?.seq} ${lane} ${this.sizePx.height}`;
    if (picked !== this.#seen.picked) this.names?.children[lane]?.scrollIntoView({ block: 'nearest' });
    this.#seen.picked = picked;
  }

  #omissionNote() {
    const { spans_omitted, lanes_omitted } = this.#summary.data ?? {};
    if (!spans_omitted && !lanes_omitted) return nothing;
    return html`<span class="track-note">Zoom in to see every ${lanes_omitted ? 'lane' : 'span'}</span>`;
  }

  render() {
    this.#updateLayout();
    this.#columnWidths.fit('lane', this.#layout.lanes.map(({ key }) => this.#labelOf(key)));
    const { fromNs, toNs, follows } = viewport();
    const hit = this.hover && this.#hitAt(this.hover);
    const pointsAt = this.pointerTarget(hit);
    const selected = this.selected && { row: this.selected, laneKey: laneOf(this.selected) };
    const endNs = zoom.extent().toNs;
    this.paintSoon(paintTrack, { endNs, layout: this.#layout, markers: this.#markers, hit, selected });
    return html`
      ${queryError(this.#summary)}
      <div class="tl-lanes">
        <div class="track-gutter">
          ${guard([follows, showsRunningWorld()], () => zoomButtons(zoom, 'Timeline controls', HELP))}
          <div class="track-names" @scroll=${this.onScroll}>
            ${guard([this.#layout, worlds.value], () => laneNames(this.#layout, this.#labelOf))}
          </div>
        </div>
        <canvas class="track-canvas" tabindex="0" role="application" aria-label="Track"
          aria-description="From ${formatTime(fromNs, 0)} to ${formatTime(toNs, 0)}. Arrow keys pan and zoom."
          aria-busy=${!this.#summary.data || this.#summary.loading} data-from-ns=${fromNs} data-to-ns=${toNs}
          data-points-at=${pointsAt} @click=${this.#onClick} @contextmenu=${this.#onMenu}></canvas>
        ${notePins(this.axis)}
        ${this.#omissionNote()}
      </div>
      <ph-timeline-plots .window=${this.#window()}></ph-timeline-plots>
      <ph-timeline-preview class="track-tooltip" role="tooltip" .hit=${hit} .bucketNs=${this.#layout.bucketNs}
        .pointer=${this.pointer}></ph-timeline-preview>`;
  }

  updated() {
    const summary = this.#summary.data;
    search.report('track', summary?.next ? summary.progress ?? 0 : null);
    if (summary?.next && !search.isCancelled && !this.#summary.error) this.#summary.loadMore();
    this.#revealPicked();
  }
}
customElements.define('ph-timeline-track', TimelineTrack);
