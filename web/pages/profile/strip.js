// The strip of all frames against the budget, between their figures and the list of the worst.
/** @import { Pen, TrackScene } from '../../blocks/track-paint.js' */
/** @import { Axis, Extent, Stretch } from '../../lib/timeline-viewport.js' */
/** @import { FrameBucket, FrameStrip, ProfileFrame } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { queryError } from '../../blocks/layout.js';
import { RULER_PX, clipped, paintRange, paintRuler, paintTags } from '../../blocks/track-paint.js';
import { TrackView, placeTooltip } from '../../blocks/track-view.js';
import { get } from '../../lib/api.js';
import { formatCount, formatDuration, formatTime } from '../../lib/format.js';
import { MIN_WIDTH_NS } from '../../lib/timeline-viewport.js';
import { clamp } from '../../lib/util.js';
import { framesOverlapping } from '../../state/frames.js';
import { Query } from '../../state/query.js';
import { param } from '../../state/route.js';
import { chosenRun } from '../../state/runs.js';
import { mainWorld } from '../../state/selection.js';
import { themeValue } from '../../state/theme.js';
import { cursorNs, setCursor } from '../../state/time.js';
import { Zoom } from '../../state/zoom.js';
import { budgetNs, chooseFrame, isRunning, overBudgetNs, recording, shownFrame, zoom } from './choices.js';
import { unknownsNote } from './table.js';

const PX_PER_BUCKET = 2;
const WORST_COUNT = 20;
/** A click takes the longest frame within this distance, so that a spike of one pixel is easy to hit. */
const PICK_RADIUS_PX = 4;
const TOP_PX = RULER_PX + 5;
/** One frame of a minute would flatten all others, so the scale ends at this many budgets or typical frames. */
const MAX_SCALE = 8;

/** @returns {Extent} */
function extent() {
  const world = mainWorld();
  const fromNs = Math.max(world?.begin_ns ?? 0, chosenRun()?.begin_ns ?? -Infinity);
  const toNs = Math.max(world?.end_ns ?? recording.value?.nowNs ?? 0, fromNs + MIN_WIDTH_NS);
  return { fromNs, toNs, isLive: isRunning() && world?.end_ns === null, maxFollowNs: Infinity };
}

export const stripZoom = new Zoom('strip', extent);

/**
 * The theme's colour for a frame that is over the budget, or null.
 * @param {number} durationNs
 * @param {number} limitNs
 */
export function lateToken(durationNs, limitNs) {
  if (durationNs > 2 * limitNs) return '--error';
  return durationNs > limitNs ? '--warning' : null;
}

/**
 * @typedef {object} Contents
 * @property {FrameStrip} [strip]
 * @property {number} budgetNs
 * @property {number} limitNs
 * @property {Stretch} flameView
 * @property {ProfileFrame | null} hovered
 */

/**
 * @param {Pen} pen
 * @param {TrackScene & Contents} scene
 */
function paintStrip(pen, scene) {
  const { axis, widthPx, heightPx, strip, limitNs, flameView, hovered } = scene;
  paintRuler(pen, scene);
  const ceilingNs = MAX_SCALE * Math.max(scene.budgetNs, strip?.median_ns ?? 0);
  const topNs = clamp(strip?.max_ns ?? 0, 1.5 * scene.budgetNs, ceilingNs);
  /**
   * Heights go by the square root, so that ordinary frames keep their shape beside a spike.
   * @param {number} durationNs
   */
  const yOf = (durationNs) =>
    Math.round(heightPx - Math.max(Math.sqrt(Math.min(durationNs / topNs, 1)) * (heightPx - TOP_PX), 1));
  /** @type {(stretch: FrameBucket | ProfileFrame, durationNs: number, color: string, minPx: number) => void} */
  const column = ({ begin_ns, end_ns }, durationNs, color, minPx) => {
    const [leftPx, rightPx] = [begin_ns, end_ns].map((timeNs) => Math.round(clamp(axis.xOf(timeNs), -9, widthPx + 9)));
    const gapPx = rightPx - leftPx > 3 ? 1 : 0;
    pen.fillStyle = color;
    pen.fillRect(leftPx, yOf(durationNs), Math.max(rightPx - leftPx - gapPx, minPx), heightPx);
  };

  const [fromPx, toPx] = [flameView.fromNs, flameView.toNs].map((timeNs) => clamp(axis.xOf(timeNs), -9, widthPx + 9));
  const viewPx = Math.max(toPx - fromPx, 3);
  pen.fillStyle = `${themeValue('--text')}12`;
  pen.fillRect(fromPx, RULER_PX, viewPx, heightPx);
  pen.fillStyle = themeValue('--line-strong');
  pen.fillRect(fromPx, RULER_PX, viewPx, 2);

  const buckets = strip?.buckets ?? [];
  const budgetYPx = yOf(scene.budgetNs);
  for (const bucket of buckets) {
    column(bucket, Math.min(bucket.longest.duration_ns, limitNs), `${themeValue('--series-9')}58`, 1);
    column(bucket, bucket.mean_ns, `${themeValue('--series-9')}90`, 1);
  }
  // Late frames go on top, so that no neighbour covers one.
  for (const { longest } of buckets) {
    const token = lateToken(longest.duration_ns, limitNs);
    // Of a frame that is only a little late, only the excess is coloured, so that the real spikes stand out.
    const box = { xPx: 0, yPx: 0, widthPx, heightPx: token === '--warning' ? budgetYPx : heightPx };
    if (token) clipped(pen, box, () => column(longest, longest.duration_ns, themeValue(token), 2));
  }
  if (hovered) column(hovered, hovered.duration_ns, themeValue('--text'), 2);

  pen.fillStyle = themeValue('--text-faint');
  for (let xPx = 0; xPx < widthPx; xPx += 6) pen.fillRect(xPx, budgetYPx, 3, 1);
  const label = `Budget ${formatDuration(scene.budgetNs)}`;
  pen.fillStyle = `${themeValue('--surface')}d0`;
  pen.fillRect(0, budgetYPx - 17, pen.measureText(label).width + 12, 13);
  pen.fillStyle = themeValue('--text-muted');
  pen.fillText(label, 8, budgetYPx - 10);
  paintRange(pen, scene);
  paintTags(pen, scene);
}

/**
 * @param {FrameBucket[]} buckets
 * @param {Axis} axis
 * @param {number} xPx
 */
function frameNear(buckets, axis, xPx) {
  /** @param {number} reachPx */
  const within = (reachPx) =>
    buckets.filter((bucket) => axis.xOf(bucket.begin_ns) - reachPx <= xPx && xPx <= axis.xOf(bucket.end_ns) + reachPx);
  const [under] = within(0);
  const isWide = under && (under.end_ns - under.begin_ns) / axis.nsPerPx > 2 * PICK_RADIUS_PX;
  if (isWide) return under.longest;
  return within(PICK_RADIUS_PX).map(({ longest }) => longest).sort((a, b) => b.duration_ns - a.duration_ns)[0] ?? null;
}

/** @param {number | null | undefined} durationNs */
const figure = (durationNs) => (typeof durationNs === 'number' ? formatDuration(durationNs) : '–');

class FrameStripView extends TrackView {
  #strip = new Query(this, () => {
    const world = mainWorld()?.id;
    if (world === undefined || !this.sizePx.width || !recording.value) return null;
    const { fromNs, toNs } = stripZoom.viewport();
    const stretch = param('strip') === null ? null : { from: fromNs, to: toNs + 1 };
    const buckets = clamp(Math.round(this.sizePx.width / PX_PER_BUCKET), 1, 4096);
    return { params: { world, buckets, worst: WORST_COUNT, budget_ns: overBudgetNs() }, stretch };
  }, ({ params, stretch }) => (stretch ? framesOverlapping({ ...params, ...stretch }) : get('/profile/frames', params)),
  { everyMs: 500 });

  constructor() {
    super(stripZoom);
  }

  /** Another world's frames must not stand in while this one's load. */
  get #data() {
    return this.#strip.args?.params.world === mainWorld()?.id ? this.#strip.data : undefined;
  }

  #hovered() {
    const { hover } = this;
    return hover && !this.isOnRuler(hover) ? frameNear(this.#data?.buckets ?? [], this.axis, hover.xPx) : null;
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const point = this.pointOf(event);
    const frame = frameNear(this.#data?.buckets ?? [], this.axis, point.xPx);
    if (event.detail > 1) return;
    if (this.isOnRuler(point)) setCursor(this.axis.timeAt(point.xPx));
    else if (frame) chooseFrame(frame);
  }

  #figures() {
    const { count = 0, median_ns, p99_ns, over_budget } = this.#data ?? {};
    return html`
      <dl class="track-gutter pf-figures">
        <dt>Frames</dt><dd>${formatCount(count)}</dd>
        <dt>Median</dt><dd>${figure(median_ns)}</dd>
        <dt title="The 99th percentile">p99</dt><dd>${figure(p99_ns)}</dd>
        <dt title="Frames that took more than 5% longer than the budget">Over budget</dt>
        <dd>${formatCount(over_budget ?? 0)}</dd>
      </dl>`;
  }

  /** @param {ProfileFrame} frame */
  #worstFrame(frame) {
    const token = lateToken(frame.duration_ns, overBudgetNs());
    const isChosen = cursorNs() !== null && shownFrame.value?.tick === frame.tick;
    return html`
      <button type="button" aria-pressed=${isChosen} @click=${() => chooseFrame(frame)}>
        <span class="clip">Frame ${frame.frame}</span>
        <b .style=${token ? `color:var(${token})` : ''}>${formatDuration(frame.duration_ns)}</b>
      </button>`;
  }

  render() {
    const strip = this.#data;
    const hovered = this.#hovered();
    const flameView = zoom.viewport();
    this.paintSoon(paintStrip, { strip, budgetNs: budgetNs(), limitNs: overBudgetNs(), flameView, hovered });
    const { fromNs, toNs } = stripZoom.viewport();
    const isZoomed = param('strip') !== null;
    const showAll = html`<button type="button" class="link" @click=${stripZoom.fitEverything}>Show all</button>`;
    return html`
      ${queryError(this.#strip)}${unknownsNote(strip?.unknowns)}
      <div class="pf-strip">
        <div class="pf-strip-chart">
          ${this.#figures()}
          <canvas class="track-canvas" tabindex="0" role="application" aria-label="Frame times"
            aria-description="Arrow keys pan and zoom, and , and . step by frames."
            aria-busy=${!strip} data-from-ns=${fromNs} data-to-ns=${toNs} data-points-at=${this.pointerTarget(hovered)}
            @click=${this.#onClick}></canvas>
        </div>
        <section class="pf-worst" aria-label="Worst frames">
          <header>
            <h2>${isZoomed ? 'Worst in view' : 'Worst frames'}</h2>
            ${isZoomed ? showAll : nothing}
          </header>
          <div>${strip?.worst.map((frame) => this.#worstFrame(frame))}</div>
        </section>
      </div>
      ${hovered ? html`
        <div class="track-tooltip" role="tooltip">
          Frame ${hovered.frame} <b>${formatDuration(hovered.duration_ns)}</b>
          <span class="faint">at ${formatTime(hovered.begin_ns)}</span>
        </div>` : nothing}`;
  }

  updated() {
    const tooltip = /** @type {HTMLElement | null} */ (this.querySelector('.track-tooltip'));
    if (tooltip && this.pointer) placeTooltip(tooltip, this.pointer);
  }
}
customElements.define('ph-profile-strip', FrameStripView);
