// The flame chart: a lane of nested zones for each thread, under that time's frames, events and log lines.
/** @import { Point } from '../../blocks/track-gestures.js' */
/** @import { Bar, Lane } from '../../lib/profile-flame.js' */
/** @import { FetchWindow, Stretch } from '../../lib/timeline-viewport.js' */
/** @import { FrameBucket } from '../../lib/types.js' */
/** @import { Happening } from './happenings.js' */
import { guard, html, nothing } from '/vendor/lit.js';
import { icon } from '../../blocks/icon.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { sourceChip } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { zoomButtons } from '../../blocks/track-keys.js';
import { TrackView, placeTooltip } from '../../blocks/track-view.js';
import { get } from '../../lib/api.js';
import { formatDuration, formatName, formatTime, plural } from '../../lib/format.js';
import {
  ROW_PX, barAt, barOf, inPools, layOutThreads, neighbourOf, outermostNear, rowTopPx, rowsByThread, threadsToFetch,
} from '../../lib/profile-flame.js';
import { setIfDifferent } from '../../lib/reactivity.js';
import { fetchWindow } from '../../lib/timeline-viewport.js';
import { clamp, toggled } from '../../lib/util.js';
import { framesOverlapping } from '../../state/frames.js';
import { Query } from '../../state/query.js';
import { param, setParams } from '../../state/route.js';
import { chosenRun } from '../../state/runs.js';
import { mainWorld, selectedWorldIds } from '../../state/selection.js';
import { cursorNs, setCursor } from '../../state/time.js';
import { clearRange } from '../../state/zoom.js';
import {
  chooseFrame, deselect, endingOf, overBudgetNs, recording, searchText, selectZone, selectedName, selectedPlace,
  shownFrame, shownThreads, threadFilter, zoom,
} from './choices.js';
import { happeningText, happeningsInView, loadHappenings } from './happenings.js';
import { HELP } from './keys.js';
import { FRAMES_END_PX, HEAD_PX, paintFlame } from './paint-flame.js';

const PICK_RADIUS_PX = 6;
/** Frames are drawn singly from about this width on. */
const PX_PER_FRAME = 3;
/** @type {Record<string, 'left' | 'right' | 'up' | 'down' | undefined>} */
const DIRECTIONS = { ArrowLeft: 'left', ArrowRight: 'right', ArrowUp: 'up', ArrowDown: 'down' };

/**
 * @typedef {object} Wanted
 * @property {number[]} worlds the first has the frames
 * @property {FetchWindow} window
 * @property {number[]} threadIds
 * @property {Stretch | null} followed the viewport, while that follows now
 */
/** @typedef {{ bar?: Bar, frames?: FrameBucket, happening?: Happening }} Hit has one of them at most */

/** @param {Wanted} wanted */
async function load({ worlds, window, threadIds }) {
  const pixels = (window.toNs - window.fromNs) / window.bucketNs;
  const place = { world: worlds[0], from: window.fromNs, to: window.toNs };
  const [flame, strip, happenings] = await Promise.all([
    threadIds.length ? get('/profile/flame', { ...place, pixels, thread: threadIds }) : null,
    framesOverlapping({ ...place, buckets: Math.ceil(pixels / PX_PER_FRAME), worst: 0 }),
    loadHappenings(worlds, window),
  ]);
  const rows = flame ? rowsByThread(flame) : new Map();
  return { rows, gaps: flame?.gaps ?? [], unknowns: flame?.unknowns ?? [], frames: strip.buckets, happenings };
}

function noZonesHint() {
  if (chosenRun()?.switches?.profile === false) return emptyHint('Zones are switched off', 'See Recording, above.');
  return emptyHint('No zones yet', 'Put a zone at the top of each function or block that you want to time.',
    'PH_ZONE("physics");   /* or PH_ZONE_FUNCTION(); */');
}

class FlameChart extends TrackView {
  /** @type {Lane[]} */
  #lanes = [];
  /** @type {unknown[]} */
  #layoutInputs = [];
  /**
   * By thread. At one zoom a lane only grows, so that panning does not shake it.
   * @type {Map<number, number>}
   */
  #rowCounts = new Map();
  #countedBucketNs = 0;
  /** @type {number[]} */
  #collapsedIds = [];
  /**
   * A chart that follows a game stands still under the pointer, or nothing in it could be pointed at.
   * @type {{ stretch: Stretch, zoom: string | null } | null}
   */
  #held = null;
  #revealed = '';

  #flame = new Query(this, () => this.#wanted(), load, { everyMs: () => (this.#held ? Infinity : 1000) });

  constructor() {
    super(zoom);
    // A gesture starts from what is on screen, and the viewport has moved on since that was fetched.
    const stopFollowing = (/** @type {Event} */ event) => {
      if (event.target === this.canvas && zoom.viewport().follows) zoom.holdStill(this.shownStretch());
    };
    this.addEventListener('wheel', stopFollowing, { capture: true, passive: true });
    this.addEventListener('pointerdown', stopFollowing, { capture: true });
  }

  /** Another run's zones must not stand in while this one's load. */
  get #data() {
    return this.#flame.args?.worlds[0] === mainWorld()?.id ? this.#flame.data : undefined;
  }

  /** While following, the chart steps on as each answer comes, so that it is never blank. */
  shownStretch() {
    const view = zoom.viewport();
    if (!view.follows) return view;
    return this.#held?.stretch ?? (this.#data && this.#flame.args?.followed) ?? view;
  }

  /** @param {PointerEvent | null} event */
  setPointer(event) {
    if (!event) this.#held = null;
    else if (zoom.viewport().follows) this.#held ??= { stretch: this.shownStretch(), zoom: param('zoom') };
    super.setPointer(event);
  }

  /** @returns {Wanted | null} */
  #wanted() {
    if (this.#held?.zoom !== param('zoom')) this.#held = null;
    this.#updateLanes();
    if (!this.sizePx.width || !mainWorld() || !recording.value) return null;
    const view = zoom.viewport();
    const followed = view.follows ? this.#held?.stretch ?? view : null;
    return {
      worlds: selectedWorldIds(),
      window: fetchWindow(followed ?? view, this.axis.widthPx),
      threadIds: threadsToFetch(this.#lanes, this.scrollPx, this.sizePx.height),
      followed,
    };
  }

  /** Lays the lanes out when their data changes. A frame that only pans or zooms skips this. */
  #updateLanes() {
    const [data, args] = [this.#data, this.#flame.args];
    const inputs = [data, recording.value, JSON.stringify(threadFilter()), this.#collapsedIds];
    if (inputs.every((input, i) => input === this.#layoutInputs[i])) return;
    this.#layoutInputs = inputs;
    if (data && args) {
      const isSameZoom = args.window.bucketNs === this.#countedBucketNs;
      this.#countedBucketNs = args.window.bucketNs;
      for (const id of args.threadIds) {
        const keptCount = isSameZoom ? this.#rowCounts.get(id) ?? 0 : 0;
        this.#rowCounts.set(id, Math.max(data.rows.get(id)?.length ?? 0, keptCount));
      }
    }
    this.#lanes = layOutThreads(inPools(shownThreads()), data?.rows ?? new Map(), this.#rowCounts, this.#collapsedIds);
  }

  /** @param {number[]} ids */
  #collapse(ids) {
    this.#collapsedIds = ids;
    this.requestUpdate();
  }

  /**
   * @param {Point | null} point
   * @returns {Hit}
   */
  #hitAt(point) {
    const { axis } = this;
    if (!point || this.isOnRuler(point) || !this.#data) return {};
    const { xPx, yPx } = point;
    if (yPx >= HEAD_PX) return { bar: barAt(this.#lanes, axis, xPx, yPx - HEAD_PX + this.scrollPx) ?? undefined };
    const distancePx = (/** @type {number} */ timeNs) => Math.abs(axis.xOf(timeNs) - xPx);
    if (yPx < FRAMES_END_PX) {
      const timeNs = axis.timeAt(xPx);
      return { frames: this.#data.frames.find(({ begin_ns, end_ns }) => begin_ns < timeNs && timeNs <= end_ns) };
    }
    const near = this.#data.happenings.rows.filter(({ time_ns }) => distancePx(time_ns) <= PICK_RADIUS_PX)
      .sort((a, b) => distancePx(a.time_ns) - distancePx(b.time_ns));
    return { happening: near.find(({ severity }) => severity !== 'info') ?? near[0] };
  }

  /** @param {Bar} bar */
  #zoomToBar({ beginNs, endNs }) {
    zoom.zoomToRange({ from: beginNs, to: Math.max(endNs, beginNs + 1) });
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const point = this.pointOf(event);
    const timeNs = this.axis.timeAt(point.xPx);
    const { bar, frames, happening } = this.#hitAt(point);
    if (event.detail > 1) return;
    if (this.isOnRuler(point)) setCursor(timeNs);
    else if (frames) chooseFrame(frames.longest, { view: undefined });
    else if (happening) setParams({ view: 'events', seq: happening.seq, t: happening.time_ns });
    else if (bar && bar.count > 1) zoom.zoomAt(1 / 8, timeNs);
    else if (bar) selectZone(bar, { t: clamp(timeNs, bar.beginNs, bar.endNs) });
    else if (selectedName() !== null) deselect();
    else clearRange();
  }

  onDoubleClick() {
    const { bar, frames, happening } = this.#hitAt(this.hover);
    if (bar?.count === 1) this.#zoomToBar(bar);
    else if (!bar && !frames && !happening) zoom.fitEverything();
  }

  #selectedBar() {
    const place = selectedPlace();
    return place && barOf(this.#lanes, place);
  }

  /** @param {KeyboardEvent} event with Shift, an arrow moves the selection from zone to zone */
  #onKey(event) {
    const direction = DIRECTIONS[event.key];
    if (!event.shiftKey || !direction) return;
    event.preventDefault();
    if (zoom.viewport().follows) zoom.holdStill(this.shownStretch());
    const [selected, cursor] = [this.#selectedBar(), cursorNs()];
    const startNs = cursor !== null && zoom.isInView(cursor) ? cursor : zoom.middleOfView();
    const bar = selected ? neighbourOf(this.#lanes, selected, direction) : outermostNear(this.#lanes, startNs);
    if (!bar) return;
    if (bar.count > 1) {
      zoom.zoomAt(1 / 8, clamp(startNs, bar.beginNs, bar.endNs));
      return;
    }
    const t = clamp(startNs, Math.min(bar.beginNs + 1, bar.endNs), bar.endNs);
    zoom.revealMoment(t);
    selectZone(bar, { t }, { replace: true });
  }

  /** @param {Lane} lane */
  #threadName({ thread, isCollapsed, heightPx }) {
    const name = formatName(thread.name);
    const { hidden } = threadFilter();
    /** @param {MouseEvent} event */
    const openThreadMenu = (event) => openMenu(event, name, [
      { label: `Only ${name}`, icon: 'filter', run: () => setParams({ thread: thread.name, hide_thread: null }) },
      { label: `Hide ${name}`, icon: 'close', run: () => setParams({ hide_thread: [...hidden, thread.name] }) },
      'separator',
      { label: 'Collapse all', run: () => this.#collapse(shownThreads().map(({ id }) => id)) },
      { label: 'Expand all', run: () => this.#collapse([]) },
    ]);
    return html`
      <button type="button" aria-expanded=${!isCollapsed} .style=${`height:${heightPx}px`}
        title=${thread.is_track ? `${name}, a track whose times the game gave` : name}
        @click=${() => this.#collapse(toggled(this.#collapsedIds, thread.id))} @contextmenu=${openThreadMenu}>
        <span class="pf-thread">
          ${icon(isCollapsed ? 'right' : 'down')}<span class="clip">${name}</span>
          ${thread.is_track ? html`<span class="faint">track</span>` : nothing}
        </span>
      </button>`;
  }

  /** @param {Hit} hit */
  #tooltip({ bar, frames, happening }) {
    if (frames) {
      const { frame, duration_ns } = frames.longest;
      const among = frames.count > 1 ? `the longest of ${frames.count} here` : nothing;
      return html`Frame ${frame} <b>${formatDuration(duration_ns)}</b> <span class="faint">${among}</span>`;
    }
    if (happening) return html`<div class="pf-line">${sourceChip(happening.source)}${happeningText(happening)}</div>`;
    if (!bar) return null;
    const duration = formatDuration(bar.endNs - bar.beginNs);
    if (bar.count > 1) {
      return html`
        <b>${plural(bar.count, 'zone')}</b> in ${duration}, such as ${formatName(bar.name)}
        <div class="faint">Click to zoom in</div>`;
    }
    return html`
      <b>${formatName(bar.name)}</b> ${endingOf(bar) ? `${endingOf(bar)}, at least ${duration}` : duration}
      <div class="faint">at ${formatTime(bar.beginNs, 9)}</div>`;
  }

  #emptyHint() {
    const isLoading = !recording.value && mainWorld() !== undefined;
    if (isLoading || this.#lanes.length) return nothing;
    const hint = recording.value?.threads.length ? emptyHint('Every thread is hidden') : noZonesHint();
    return html`<div class="pf-flame-empty">${hint}</div>`;
  }

  #note() {
    const notes = [...recording.value?.unknowns ?? [], ...this.#data?.unknowns ?? []];
    if (this.#held) notes.push('Held still under the pointer.');
    return notes.length ? html`<span class="track-note">${notes.join(' ')}</span>` : nothing;
  }

  render() {
    const data = this.#data;
    const hit = this.#hitAt(this.hover);
    const target = hit.bar ?? hit.frames ?? hit.happening;
    this.paintSoon(paintFlame, {
      lanes: this.#lanes,
      gaps: data?.gaps ?? [],
      frames: data?.frames ?? [],
      happenings: data?.happenings.rows ?? [],
      limitNs: overBudgetNs(),
      chosenTick: cursorNs() === null ? null : shownFrame.value?.tick ?? null,
      search: searchText(),
      selectedName: selectedName(),
      selected: this.#selectedBar(),
      hit: target,
    });
    const { fromNs, toNs } = this.shownStretch();
    const tooltip = this.#tooltip(hit);
    return html`
      ${queryError(this.#flame)}
      <div class="pf-flame">
        <div class="track-gutter">
          ${zoomButtons(zoom, 'Profile controls', HELP)}
          <div class="pf-events-name">Events and log</div>
          <div class="track-names" role="group" aria-label="Threads" @scroll=${this.onScroll}>
            ${guard([this.#lanes], () => this.#lanes.map((lane) => this.#threadName(lane)))}
          </div>
        </div>
        <canvas class="track-canvas" tabindex="0" role="application" aria-label="Flame chart"
          aria-description="Arrow keys pan and zoom. With Shift they go from zone to zone."
          aria-busy=${!data || this.#flame.loading} data-from-ns=${fromNs} data-to-ns=${toNs}
          data-points-at=${this.pointerTarget(target)} @click=${this.#onClick} @keydown=${this.#onKey}></canvas>
        ${this.#emptyHint()}${this.#note()}
      </div>
      ${tooltip ? html`<div class="track-tooltip" role="tooltip">${tooltip}</div>` : nothing}`;
  }

  /** Scrolls to the selected zone's row, once for each selection, and again if its lane was not yet that tall. */
  #revealSelected() {
    const place = selectedPlace();
    const lane = this.#lanes.find(({ thread }) => thread.id === place?.threadId);
    const { names } = this;
    if (!place || !lane || !names) return;
    const picked = JSON.stringify(place);
    if (picked === this.#revealed) return;
    if (lane.isCollapsed && place.depth > 0) this.#collapse(toggled(this.#collapsedIds, place.threadId));
    const topPx = Math.min(rowTopPx(lane, place.depth), lane.topPx + lane.heightPx - ROW_PX);
    names.scrollTop = clamp(names.scrollTop, topPx + 2 * ROW_PX - names.clientHeight, topPx - ROW_PX);
    const isSettled = !this.#flame.loading && this.#flame.args?.threadIds.includes(place.threadId) && !lane.isCollapsed;
    if (isSettled || this.#selectedBar()) this.#revealed = picked;
  }

  updated() {
    const tooltip = /** @type {HTMLElement | null} */ (this.querySelector('.track-tooltip'));
    if (tooltip && this.pointer) placeTooltip(tooltip, this.pointer);
    this.#revealSelected();
    const { rows = [], isPartial = false } = this.#data?.happenings ?? {};
    const { fromNs, toNs } = this.shownStretch();
    const inView = rows.filter((row) => row.time_ns >= fromNs && row.time_ns <= toNs);
    setIfDifferent(happeningsInView, { rows: inView, isPartial });
  }
}
customElements.define('ph-profile-flame', FlameChart);
