// Arranges a summary into the track's lanes, and finds what lies at a point of them.
/** @import { Axis } from './timeline-viewport.js' */
/** @import { Severity, Timeline } from './types.js' */
import { worstSeverity } from './format.js';
import { BUCKET, BUCKET_FIELDS } from './timeline-summary.js';
import { groupBy, stackBars } from './util.js';

export const DOT_ROW_PX = 20;
const BAR_GAP_PX = 2;
/** The heights that a row of bars can have. Only the last has room for a span's text. */
const BAR_ROW_SIZES_PX = [2, 3, 5, 14];
/** Spans that overlap deeper than this share the last row. */
const MAX_BAR_ROWS = 32;
const PICK_RADIUS_PX = 6;
/** A problem is picked before a nearer plain event, as it is drawn over it. */
const PICK_BIAS_PX = { info: 0, warning: PICK_RADIUS_PX, error: 2 * PICK_RADIUS_PX };

/** @typedef {string | number} LaneKey a source, a world's id, or what `threadLane` gives */
/** @typedef {(row: { world_id: number, source: string, thread?: number | null }) => LaneKey} LaneOf */
/** @typedef {{ timeNs: number, count: number, warnings: number, errors: number }} Dot a bucket, by its start */
/** @typedef {{ source: string, dots: Dot[], problems: Dot[] }} Series */
/** @typedef {Timeline['spans'][number]} Span */
/** @typedef {{ span: Span, beginNs: number, endNs: number, row: number }} Bar */
/** @typedef {{ key: LaneKey, series: Series[], bars: Bar[], barRows: number }} LaneContent */
/** @typedef {LaneContent & { barRowPx: number, topPx: number, heightPx: number }} TrackLane */
/** @typedef {{ lanes: TrackLane[], bucketNs: number, peakCount: number }} Layout */
/** @typedef {{ lane: TrackLane, source: string, dot: Dot, severity: Severity }} DotHit */

/**
 * Threads are numbered within a process, so a lane is one thread's rows in one world.
 * @param {{ world_id: number, thread?: number | null }} row
 */
export const threadLane = ({ world_id, thread = null }) => JSON.stringify({ worldId: world_id, thread });

/**
 * @param {LaneKey} key
 * @returns {{ worldId: number, thread: number | null }}
 */
export const threadOfLane = (key) => JSON.parse(String(key));

/**
 * Adds up one source's buckets. They count spans too, so those that get a bar are taken out; a problem keeps
 * its ring, which shows better than a thin bar.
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
      const timeNs = start_ns + buckets[i + BUCKET.index] * bucket_ns;
      const dot = dots.get(timeNs) ?? { timeNs, count: 0, warnings: 0, errors: 0 };
      dot.count += buckets[i + BUCKET.count];
      dot.warnings += buckets[i + BUCKET.warnings];
      dot.errors += buckets[i + BUCKET.errors];
      dots.set(timeNs, dot);
    }
  }
  for (const { begin_ns, severity } of spans) {
    const dot = dots.get(Math.floor(begin_ns / bucket_ns) * bucket_ns);
    if (dot && severity === 'info') dot.count--;
  }
  return [...dots.values()].filter((dot) => dot.count > 0).sort((a, b) => a.timeNs - b.timeNs);
}

/**
 * A span that never ended reaches as far as its world.
 * @param {Span[]} spans
 * @param {Map<number, number | null>} worldEndsNs
 */
function barsOf(spans, worldEndsNs) {
  const bars = spans.map((span) => (
    { span, beginNs: span.begin_ns, endNs: span.end_ns ?? worldEndsNs.get(span.world_id) ?? Infinity }));
  return stackBars(bars).map((bar) => ({ ...bar, row: Math.min(bar.row, MAX_BAR_ROWS - 1) }));
}

/**
 * @param {Timeline} summary
 * @param {LaneKey[]} keys the lanes, from the top
 * @param {LaneOf} laneOf
 * @param {Layout} [last] at the same zoom, lanes keep the rows they had, so that panning does not shake them
 * @param {Map<number, number | null>} [worldEndsNs] by world id
 * @returns {LaneContent[]}
 */
export function fillLanes(summary, keys, laneOf, last, worldEndsNs = new Map()) {
  const partsByLane = groupBy(summary.lanes, laneOf);
  const spansByLane = groupBy(summary.spans, laneOf);
  const lastLanes = last?.bucketNs === summary.bucket_ns ? last.lanes : [];
  const lastRows = new Map(lastLanes.map((lane) => [lane.key, lane.barRows]));
  return keys.map((key) => {
    const spans = spansByLane.get(key) ?? [];
    const series = [...groupBy(partsByLane.get(key) ?? [], (part) => part.source)].map(([source, parts]) => {
      const dots = dotsOf(summary, parts, spans.filter((span) => span.source === source));
      return { source, dots, problems: dots.filter((dot) => dot.warnings || dot.errors) };
    });
    const bars = barsOf(spans, worldEndsNs);
    const barRows = bars.reduce((rows, bar) => Math.max(rows, bar.row + 1), lastRows.get(key) ?? 0);
    return { key, series, bars, barRows };
  });
}

/**
 * @param {number} barRows
 * @param {number} barRowPx
 */
function laneHeightPx(barRows, barRowPx) {
  if (barRows === 0) return DOT_ROW_PX;
  return DOT_ROW_PX + barRows * barRowPx + BAR_GAP_PX;
}

/**
 * Gives bars the height that is left once every lane is in view. Lanes with few rows of them get theirs first.
 * @param {LaneContent[]} contents
 * @param {{ bucketNs: number, roomPx: number, expanded: LaneKey[] }} options `expanded` lanes always get the most
 * @returns {Layout}
 */
export function layOutLanes(contents, { bucketNs, roomPx, expanded }) {
  const thinnestPx = Math.min(...BAR_ROW_SIZES_PX);
  const tallestPx = Math.max(...BAR_ROW_SIZES_PX);
  const lanes = contents.map((lane) => ({ ...lane, barRowPx: expanded.includes(lane.key) ? tallestPx : thinnestPx }));
  let sparePx = lanes.reduce((leftPx, lane) => leftPx - laneHeightPx(lane.barRows, lane.barRowPx), roomPx);
  const fewestFirst = lanes.toSorted((a, b) => a.barRows - b.barRows);
  for (const sizePx of BAR_ROW_SIZES_PX) {
    for (const lane of fewestFirst) {
      const growthPx = lane.barRows * (sizePx - lane.barRowPx);
      if (growthPx <= 0 || growthPx > sparePx) continue;
      sparePx -= growthPx;
      lane.barRowPx = sizePx;
    }
  }
  let bottomPx = 0;
  const placed = lanes.map((lane) => {
    const heightPx = laneHeightPx(lane.barRows, lane.barRowPx);
    bottomPx += heightPx;
    return { ...lane, topPx: bottomPx - heightPx, heightPx };
  });
  const peakCount = contents.flatMap((lane) => lane.series)
    .reduce((peak, { dots }) => dots.reduce((most, dot) => Math.max(most, dot.count), peak), 1);
  return { lanes: placed, bucketNs, peakCount };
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
      if (distancePx > PICK_RADIUS_PX) continue;
      const severity = worstSeverity(dot);
      if (distancePx - PICK_BIAS_PX[severity] >= bestScore) continue;
      bestScore = distancePx - PICK_BIAS_PX[severity];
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
  const barWithin = (slackPx) => lane.bars.findLast((bar) => Math.abs(bar.row - row) * lane.barRowPx <= slackPx
    && xPx >= axis.xOf(bar.beginNs) - slackPx && xPx <= axis.xOf(bar.endNs) + slackPx);
  return barWithin(0) ?? barWithin(PICK_RADIUS_PX / 2) ?? null;
}
