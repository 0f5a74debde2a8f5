// Arranges a flame chart's bars into a lane for each thread, and finds a bar by a point or from its neighbour.
/** @import { Axis } from './timeline-viewport.js' */
/** @import { Flame, ProfileThread } from './types.js' */
import { compareNames, groupBy } from './util.js';

export const ROW_PX = 18;
const LANE_PADDING_PX = 3;
const PICK_RADIUS_PX = 3;
const BAR_FIELDS = 6;
const ENDINGS = { open: 1, cutShort: 2 };
/** Threads are fetched in groups of this many, so that a little scrolling asks nothing new. */
const THREADS_PER_GROUP = 16;

/**
 * @typedef {object} Bar
 * @property {number} threadId
 * @property {number} depth
 * @property {number} beginNs
 * @property {number} endNs
 * @property {string} name
 * @property {number | null} color 0xRRGGBB, if the game chose one
 * @property {number} count above 1, it stands for zones that are too short to tell apart at this zoom
 * @property {boolean} isOpen
 * @property {boolean} isCutShort its end was dropped or never came
 */
/** @typedef {{ thread: ProfileThread, isCollapsed: boolean, topPx: number, heightPx: number, rows: Bar[][] }} Lane */
/** @typedef {{ threadId: number, depth: number, atNs: number }} ZonePlace */

/**
 * Each thread's bars by depth, in time order.
 * @param {Flame} flame
 */
export function rowsByThread({ from_ns, names, threads }) {
  return new Map(threads.map(({ id, bars }) => {
    /** @type {Bar[][]} */
    const rows = [];
    for (let i = 0; i < bars.length; i += BAR_FIELDS) {
      const [depth, offsetNs, durationNs, nameIndex, count, ending] = bars.slice(i, i + BAR_FIELDS);
      const beginNs = from_ns + offsetNs;
      const { name, color } = names[nameIndex];
      while (rows.length <= depth) rows.push([]);
      const [isOpen, isCutShort] = [ending === ENDINGS.open, ending === ENDINGS.cutShort];
      const endNs = beginNs + durationNs;
      rows[depth].push({ threadId: id, depth, beginNs, endNs, name, color, count, isOpen, isCutShort });
    }
    for (const row of rows) row.sort((a, b) => a.beginNs - b.beginNs);
    return [id, rows];
  }));
}

/**
 * Puts threads whose names differ only in a number together and in order, where the first of them was. A pool's
 * threads start in any order.
 * @param {ProfileThread[]} threads
 */
export function inPools(threads) {
  // The first thread is the one that ticks, and stays on top.
  const pools = groupBy(threads.slice(1), ({ name }) => name.replace(/\d+/g, ''));
  const sorted = [...pools.values()].flatMap((pool) => pool.sort((a, b) => compareNames(a.name, b.name)));
  return [...threads.slice(0, 1), ...sorted];
}

/**
 * @param {ProfileThread[]} threads
 * @param {Map<number, Bar[][]>} rowsOf
 * @param {Map<number, number>} rowCounts how many rows each thread needs room for
 * @param {number[]} collapsedIds threads that show only their outermost zones
 * @returns {Lane[]}
 */
export function layOutThreads(threads, rowsOf, rowCounts, collapsedIds) {
  const collapsed = new Set(collapsedIds);
  let bottomPx = 0;
  return threads.map((thread) => {
    const isCollapsed = collapsed.has(thread.id);
    const rowCount = isCollapsed ? 1 : Math.max(rowCounts.get(thread.id) ?? 1, 1);
    const heightPx = rowCount * ROW_PX + 2 * LANE_PADDING_PX;
    bottomPx += heightPx;
    const rows = (rowsOf.get(thread.id) ?? []).slice(0, rowCount);
    return { thread, isCollapsed, topPx: bottomPx - heightPx, heightPx, rows };
  });
}

/**
 * @param {Lane} lane
 * @param {number} depth
 */
export const rowTopPx = (lane, depth) => lane.topPx + LANE_PADDING_PX + depth * ROW_PX;

/**
 * The ids of the threads to fetch: those on screen, and some beside them.
 * @param {Lane[]} lanes
 * @param {number} scrollPx
 * @param {number} heightPx
 */
export function threadsToFetch(lanes, scrollPx, heightPx) {
  const first = Math.max(lanes.findLastIndex((lane) => lane.topPx <= scrollPx), 0);
  const last = Math.max(lanes.findLastIndex((lane) => lane.topPx < scrollPx + heightPx), first);
  const groupOf = (/** @type {number} */ index) => Math.floor(index / THREADS_PER_GROUP);
  return lanes.slice(groupOf(first) * THREADS_PER_GROUP, (groupOf(last) + 1) * THREADS_PER_GROUP)
    .map((lane) => lane.thread.id);
}

/**
 * @param {Bar} bar
 * @param {number} timeNs
 * @param {number} [laterNs] added to `timeNs`. Days into a run, their sum would lose its fraction of a nanosecond
 */
const distanceNs = (bar, timeNs, laterNs = 0) =>
  Math.max(bar.beginNs - timeNs - laterNs, timeNs - bar.endNs + laterNs, 0);

/**
 * Where one bar ends as the next begins, the moment belongs to the later one.
 * @param {Bar[]} bars
 * @param {number} timeNs
 * @param {number} [laterNs]
 */
function nearest(bars, timeNs, laterNs) {
  /** @type {Bar | null} */
  let best = null;
  for (const bar of bars) {
    if (!best || distanceNs(bar, timeNs, laterNs) <= distanceNs(best, timeNs, laterNs)) best = bar;
  }
  return best;
}

/**
 * @param {Lane[]} lanes
 * @param {Axis} axis
 * @param {number} xPx
 * @param {number} yPx from the top of the first lane
 */
export function barAt(lanes, axis, xPx, yPx) {
  const lane = lanes.findLast(({ topPx }) => topPx <= yPx);
  const row = lane?.rows[Math.floor((yPx - rowTopPx(lane, 0)) / ROW_PX)] ?? [];
  const { fromNs } = axis.stretch;
  const laterNs = (xPx - axis.leftPx) * axis.nsPerPx;
  const bar = nearest(row, fromNs, laterNs);
  return bar && distanceNs(bar, fromNs, laterNs) <= PICK_RADIUS_PX * axis.nsPerPx ? bar : null;
}

/**
 * @param {Lane[]} lanes
 * @param {ZonePlace} place
 */
export function barOf(lanes, { threadId, depth, atNs }) {
  const bar = nearest(lanes.find(({ thread }) => thread.id === threadId)?.rows[depth] ?? [], atNs);
  return bar && distanceNs(bar, atNs) === 0 ? bar : null;
}

/**
 * The outermost bar nearest to a moment, in the first of these lanes that has any.
 * @param {Lane[]} lanes
 * @param {number} timeNs
 */
export const outermostNear = (lanes, timeNs) =>
  nearest(lanes.find((lane) => lane.rows[0]?.length)?.rows[0] ?? [], timeNs);

/**
 * The bar beside another. Up is its parent and down is its longest child, and past those come the other threads.
 * @param {Lane[]} lanes
 * @param {Bar} bar
 * @param {'left' | 'right' | 'up' | 'down'} direction
 * @returns {Bar | null}
 */
export function neighbourOf(lanes, bar, direction) {
  const index = lanes.findIndex(({ thread }) => thread.id === bar.threadId);
  const { rows } = lanes[index];
  const middleNs = (bar.beginNs + bar.endNs) / 2;
  if (direction === 'left' || direction === 'right') {
    const row = rows[bar.depth];
    return row[row.indexOf(bar) + (direction === 'left' ? -1 : 1)] ?? null;
  }
  if (direction === 'up') {
    if (bar.depth > 0) return nearest(rows[bar.depth - 1], middleNs);
    return outermostNear(lanes.slice(0, index).reverse(), middleNs);
  }
  const below = rows[bar.depth + 1] ?? [];
  const children = below.filter((child) => child.beginNs < bar.endNs && child.endNs > bar.beginNs);
  const longest = children.toSorted((a, b) => (b.endNs - b.beginNs) - (a.endNs - a.beginNs)).at(0);
  return longest ?? outermostNear(lanes.slice(index + 1), middleNs);
}
