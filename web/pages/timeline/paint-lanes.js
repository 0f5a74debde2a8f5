// Paints the lanes: dots for events, rings for problems, and bars for spans.
/** @import { Pen } from '../../blocks/track-paint.js' */
/** @import { Bar, Dot, Series, TrackLane } from '../../lib/timeline-lanes.js' */
/** @import { Scene } from './paint.js' */
import { clipped } from '../../blocks/track-paint.js';
import { colorToken } from '../../lib/colors.js';
import { worstSeverity } from '../../lib/format.js';
import { DOT_ROW_PX } from '../../lib/timeline-lanes.js';
import { themeValue } from '../../state/theme.js';

const DOT_PX = 5;
const MAX_SWELL_PX = DOT_ROW_PX - 4;
/** A lane swells fully only where a bucket holds at least this many rows. */
const MIN_PEAK_COUNT = 64;
/** An error's ring is larger and heavier than a warning's, so that colour alone does not tell them apart. */
const RINGS = { warning: { radiusPx: 5, linePx: 1.5 }, error: { radiusPx: 6, linePx: 2.5 } };
/** At most one ring is drawn in this many buckets, so that dense problems do not become a smear. */
const RING_BUCKETS = 4;
const PICKED_RADIUS_PX = 9;
const MIN_LABELLED_PX = { width: 28, height: 12 };
/** A tall bar is pale enough for its text, and a thin one strong enough to be seen. */
const BAR_ALPHAS = { tall: { ended: '58', running: '30' }, thin: { ended: '90', running: '58' } };
const MIN_CHARACTER_PX = 3;

/**
 * @param {Pen} pen
 * @param {number} xPx
 * @param {number} yPx
 * @param {number} radiusPx
 */
function circle(pen, xPx, yPx, radiusPx) {
  pen.beginPath();
  pen.arc(xPx, yPx, radiusPx, 0, 2 * Math.PI);
}

/**
 * @param {Scene} scene
 * @param {Dot} dot
 */
const xOfDot = ({ axis, layout }, dot) => axis.xOf(dot.timeNs + layout.bucketNs / 2);

/**
 * @param {Scene} scene
 * @param {Dot[]} dots
 */
const inView = (scene, dots) => dots.filter((dot) => {
  const xPx = xOfDot(scene, dot);
  return xPx > -PICKED_RADIUS_PX && xPx < scene.widthPx + PICKED_RADIUS_PX;
});

/**
 * Dots that touch become one line with round ends, and the lane swells around it with the logarithm of the count.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Series} series
 * @param {number} yPx
 */
function paintDots(pen, scene, { source, dots }, yPx) {
  const color = themeValue(colorToken(source));
  const halfBucketPx = Math.max(scene.layout.bucketNs / scene.axis.nsPerPx, 1) / 2;
  const swellPx = (MAX_SWELL_PX - DOT_PX) / Math.ceil(Math.log2(Math.max(scene.layout.peakCount, MIN_PEAK_COUNT)));
  let [runStartPx, runEndPx, swollenToPx] = [-Infinity, -Infinity, -Infinity];
  const endRun = () => {
    pen.moveTo(runStartPx, yPx);
    // A canvas leaves out a line of no length, so a lone dot is given a little.
    pen.lineTo(runEndPx + 0.01, yPx);
  };
  pen.fillStyle = `${color}70`;
  pen.beginPath();
  for (const dot of inView(scene, dots)) {
    const xPx = xOfDot(scene, dot);
    if (xPx - runEndPx > DOT_PX / 2) {
      endRun();
      runStartPx = xPx;
    }
    runEndPx = xPx;
    if (dot.count === 1) continue;
    const heightPx = DOT_PX + swellPx * Math.log2(dot.count);
    const leftPx = Math.max(Math.round(xPx - halfBucketPx), swollenToPx);
    swollenToPx = Math.round(xPx + halfBucketPx);
    pen.fillRect(leftPx, yPx - heightPx / 2, swollenToPx - leftPx, heightPx);
  }
  endRun();
  Object.assign(pen, { strokeStyle: color, lineWidth: DOT_PX, lineCap: 'round' }).stroke();
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Series} series
 * @param {number} yPx
 * @param {'warning' | 'error'} severity
 */
function paintRings(pen, scene, { source, problems }, yPx, severity) {
  const { radiusPx, linePx } = RINGS[severity];
  let lastCell = NaN;
  Object.assign(pen, { strokeStyle: themeValue(`--${severity}`), lineWidth: linePx });
  for (const dot of inView(scene, problems)) {
    const cell = Math.floor(dot.timeNs / (RING_BUCKETS * scene.layout.bucketNs));
    if (worstSeverity(dot) !== severity || cell === lastCell) continue;
    lastCell = cell;
    circle(pen, xOfDot(scene, dot), yPx, radiusPx);
    pen.fillStyle = themeValue('--surface');
    pen.fill();
    pen.stroke();
    circle(pen, xOfDot(scene, dot), yPx, DOT_PX / 2);
    pen.fillStyle = themeValue(colorToken(source));
    pen.fill();
  }
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {TrackLane} lane
 * @param {Bar} bar
 */
function paintBar(pen, { axis, widthPx, endNs, hit, selected }, lane, bar) {
  const { seq, source, severity, text, end_ns } = bar.span;
  // A canvas loses precision far outside itself, so a long bar is cut just past the edges.
  const xPx = Math.round(Math.max(axis.xOf(bar.beginNs), -4));
  const rightPx = Math.round(Math.min(axis.xOf(bar.endNs === Infinity ? endNs : bar.endNs), widthPx + 4));
  if (xPx > widthPx || rightPx < 0) return;
  const yPx = lane.topPx + DOT_ROW_PX + bar.row * lane.barRowPx;
  const box = { xPx, yPx, widthPx: Math.max(rightPx - xPx, 2), heightPx: lane.barRowPx - 1 };
  const color = themeValue(colorToken(source));
  const isThin = box.heightPx < MIN_LABELLED_PX.height;
  const alphas = isThin ? BAR_ALPHAS.thin : BAR_ALPHAS.tall;
  pen.fillStyle = color + (end_ns === null ? alphas.running : alphas.ended);
  pen.fillRect(xPx, yPx, box.widthPx, box.heightPx);
  pen.fillStyle = color;
  pen.fillRect(xPx, yPx, 2, box.heightPx);

  const isPicked = seq === selected?.row.seq || bar === hit;
  if (isPicked || severity !== 'info') {
    pen.strokeStyle = themeValue(isPicked ? '--text' : `--${severity}`);
    pen.lineWidth = severity === 'error' && !isThin ? 2 : 1;
    pen.strokeRect(xPx + 0.5, yPx + 0.5, box.widthPx - 1, box.heightPx - 1);
  }
  if (box.widthPx < MIN_LABELLED_PX.width || isThin) return;
  const openState = bar.endNs === Infinity ? 'running' : 'unfinished';
  const label = (end_ns === null ? `${text} (${openState})` : text).slice(0, box.widthPx / MIN_CHARACTER_PX);
  pen.fillStyle = themeValue('--text');
  clipped(pen, { ...box, widthPx: box.widthPx - 3 }, () =>
    pen.fillText(label, Math.max(xPx, 0) + 6, yPx + box.heightPx / 2 + 0.5));
}

/**
 * Circles the dot under the pointer, and that of the selected row.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {TrackLane} lane
 * @param {number} yPx
 */
function paintPicked(pen, scene, lane, yPx) {
  const { hit, selected, axis } = scene;
  /**
   * @param {number} xPx
   * @param {string} token
   */
  const encircle = (xPx, token) => {
    circle(pen, xPx, yPx, PICKED_RADIUS_PX);
    Object.assign(pen, { strokeStyle: themeValue(token), lineWidth: 1.25 }).stroke();
  };
  if (hit && 'dot' in hit && hit.lane === lane) encircle(xOfDot(scene, hit.dot), '--line-strong');
  if (selected?.laneKey !== lane.key || selected.row.kind === 'marker') return;
  if (!lane.bars.some((bar) => bar.span.seq === selected.row.seq)) encircle(axis.xOf(selected.row.time_ns), '--text');
}

/**
 * @param {Pen} pen with the top of the first lane at 0
 * @param {Scene} scene
 */
export function paintLanes(pen, scene) {
  for (const lane of scene.layout.lanes) {
    const bottomPx = lane.topPx + lane.heightPx;
    if (bottomPx < scene.scrollPx || lane.topPx > scene.scrollPx + scene.heightPx) continue;
    const yPx = lane.topPx + (DOT_ROW_PX - 1) / 2;
    for (const bar of lane.bars) paintBar(pen, scene, lane, bar);
    for (const series of lane.series) paintDots(pen, scene, series, yPx);
    for (const series of lane.series) paintRings(pen, scene, series, yPx, 'warning');
    for (const series of lane.series) paintRings(pen, scene, series, yPx, 'error');
    paintPicked(pen, scene, lane, yPx);
  }
}
