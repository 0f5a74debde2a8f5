// Arranges a summary into the track's lanes, and finds what lies at a point of them.
/** @import { Axis } from './timeline-viewport.js' */
/** @import { Severity, Timeline } from './types.js' */
import { groupBy, stackBars } from './collections.js';
import { worstSeverity } from './format.js';
import { BUCKET_FIELDS } from './timeline-summary.js';

export const DOT_ROW_PX = 22;
const BAR_GAP_PX = 3;
/** Spans that overlap deeper than this share the last row. */
const MAX_BAR_ROWS = 32;
const REACH_PX = 6;
/** A problem is picked before a nearer plain event, as it is drawn over it. */
const PULL_PX = { info: 0, warning: REACH_PX, error: 2 * REACH_PX };

/** @typedef {string | number} LaneKey a source, or a world's id */
/** @typedef {(row: { world_id: number, source: string }) => LaneKey} LaneOf */
/** @typedef {{ timeNs: number, count: number, warnings: number, errors: number }} Dot a bucket, by its start */
/** @typedef {{ source: string, dots: Dot[], problems: Dot[] }} Series */
/** @typedef {Timeline['spans'][number]} Span */
/** @typedef {{ span: Span, beginNs: number, endNs: number, row: number }} Bar */

/**
 * @typedef {object} TrackLane
 * @property {LaneKey} key
 * @property {Series[]} series
 * @property {Bar[]} bars
 * @property {number} barRows
 * @property {number} barRowPx
 * @property {number} topPx
 * @property {number} heightPx
 */

/** @typedef {{ lanes: TrackLane[], bucketNs: number, heightPx: number, peakCount: number }} Layout */
/** @typedef {{ lane: TrackLane, source: string, dot: Dot, severity: Severity }} DotHit */

/**
 * Adds up one source's buckets. They count spans too, so those that get a bar are taken out.
 * @param {Timeline} summary
 * @param {Timeline['lanes']} parts
 * @param {Span[]} spans
 * @returns {Dot[]}
 */
function dotsOf({ bucket_ns }, parts, spans) {
  /** @type {Map<number, Dot>} */
  const dots = new Map();
  for (const { start_ns, buckets } of parts) {
    for (let i = 0; i < buckets.length; i += BUCKET_FIELDS) {
      const timeNs = start_ns + buckets[i] * bucket_ns;
      const dot = dots.get(timeNs) ?? { timeNs, count: 0, warnings: 0, errors: 0 };
      dot.count += buckets[i + 1];
      dot.warnings += buckets[i + 2];
      dot.errors += buckets[i + 3];
      dots.set(timeNs, dot);
    }
  }
  for (const { begin_ns, severity } of spans) {
    const dot = dots.get(Math.floor(begin_ns / bucket_ns) * bucket_ns);
    if (!dot) continue;
    dot.count--;
    if (severity === 'warning' && dot.warnings) dot.warnings--;
    if (severity === 'error' && dot.errors) dot.errors--;
  }
  return [...dots.values()].filter((dot) => dot.count > 0).sort((a, b) => a.timeNs - b.timeNs);
}

/** @param {Span[]} spans */
const barsOf = (spans) =>
  stackBars(spans.map((span) => ({ span, beginNs: span.begin_ns, endNs: span.end_ns ?? Infinity })))
    .map((bar) => ({ ...bar, row: Math.min(bar.row, MAX_BAR_ROWS - 1) }));

/**
 * @param {Timeline} summary
 * @param {LaneKey[]} keys the lanes, from the top
 * @param {LaneOf} laneOf
 * @param {Layout} [last] at the same zoom, lanes keep the height they had, so that panning does not shake them
 * @returns {Layout}
 */
export function layOutLanes(summary, keys, laneOf, last) {
  const partsByLane = groupBy(summary.lanes, laneOf);
  const spansByLane = groupBy(summary.spans, laneOf);
  const lastLanes = last?.bucketNs === summary.bucket_ns ? last.lanes : [];
  const lastRows = new Map(lastLanes.map((lane) => [lane.key, lane.barRows]));
  let bottomPx = 0;
  let peakCount = 1;
  const lanes = keys.map((key) => {
    const spans = spansByLane.get(key) ?? [];
    const series = [...groupBy(partsByLane.get(key) ?? [], (part) => part.source)].map(([source, parts]) => {
      const dots = dotsOf(summary, parts, spans.filter((span) => span.source === source));
      peakCount = dots.reduce((peak, dot) => Math.max(peak, dot.count), peakCount);
      return { source, dots, problems: dots.filter((dot) => dot.warnings || dot.errors) };
    });
    const bars = barsOf(spans);
    const barRows = bars.reduce((rows, bar) => Math.max(rows, bar.row + 1), lastRows.get(key) ?? 0);
    const barRowPx = barRows <= 5 ? 15 : barRows <= 14 ? 6 : 3;
    const heightPx = DOT_ROW_PX + (barRows && barRows * barRowPx + BAR_GAP_PX);
    bottomPx += heightPx;
    return { key, series, bars, barRows, barRowPx, topPx: bottomPx - heightPx, heightPx };
  });
  return { lanes, bucketNs: summary.bucket_ns, heightPx: bottomPx, peakCount };
}

/**
 * @param {TrackLane} lane
 * @param {number} bucketNs
 * @param {Axis} axis
 * @param {number} xPx
 */
function dotNear(lane, bucketNs, axis, xPx) {
  /** @type {DotHit | null} */
  let best = null;
  let bestScore = Infinity;
  for (const { source, dots } of lane.series) {
    for (const dot of dots) {
      const distancePx = Math.abs(axis.xOf(dot.timeNs + bucketNs / 2) - xPx);
      if (distancePx > REACH_PX) continue;
      const severity = worstSeverity(dot);
      if (distancePx - PULL_PX[severity] >= bestScore) continue;
      bestScore = distancePx - PULL_PX[severity];
      best = { lane, source, dot, severity };
    }
  }
  return best;
}

/**
 * The dot or the bar at a point, or null for empty space.
 * @param {Layout} layout
 * @param {Axis} axis
 * @param {number} xPx
 * @param {number} yPx from the top of the first lane
 * @returns {DotHit | Bar | null}
 */
export function hitTest({ lanes, bucketNs }, axis, xPx, yPx) {
  const lane = lanes.find(({ topPx, heightPx }) => yPx >= topPx && yPx < topPx + heightPx);
  if (!lane) return null;
  const row = Math.floor((yPx - lane.topPx - DOT_ROW_PX) / lane.barRowPx);
  if (row < 0) return dotNear(lane, bucketNs, axis, xPx);
  /** @param {number} slackPx */
  const barWithin = (slackPx) => lane.bars.findLast((bar) =>
    bar.row === row && xPx >= axis.xOf(bar.beginNs) - slackPx && xPx <= axis.xOf(bar.endNs) + slackPx);
  return barWithin(0) ?? barWithin(REACH_PX / 2) ?? null;
}
