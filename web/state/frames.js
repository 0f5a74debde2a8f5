// Finds a world's frames, among them the one that it never finished.
/** @import { Frame, FrameStrip, World } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { deathOf } from '../lib/state-age.js';
import { runOf } from './runs.js';
import { status } from './session.js';

/** @typedef {Frame & { isUnfinished?: boolean }} ShownFrame */

/**
 * When a world was cut off in the middle of a frame: at its game's death, or now if it hangs. Otherwise null.
 * @param {World} world
 */
export function cutOffNs(world) {
  if (world.end_ns === null) return world.ticking === false ? (status.peek()?.now_ns ?? null) : null;
  return deathOf(world, runOf(world)) ? world.end_ns : null;
}

/**
 * The file has a row for each frame that ended. This is the frame after the last of them, if the world was cut off.
 * @param {World} world
 * @param {Frame} last
 * @returns {ShownFrame | null}
 */
function unfinishedFrame(world, last) {
  const endNs = cutOffNs(world);
  if (endNs === null) return null;
  const { world_id, tick, frame, end_ns: begin_ns } = last;
  // A moment has to lie in the frame, even if nothing was recorded in it.
  const end_ns = Math.max(endNs, begin_ns + 1);
  return { world_id, tick: tick + 1, frame: frame + 1, begin_ns, end_ns, isUnfinished: true };
}

/**
 * The frame that holds a moment, or else the nearest. Null for a world that has never ticked.
 * @param {World} world
 * @param {number | null} at null for the latest frame
 * @returns {Promise<ShownFrame | null>}
 */
export async function frameAt(world, at) {
  const { frame } = await get('/frame', { world: world.id, at });
  const isPastLast = frame !== null && (at === null || at > frame.end_ns);
  return (isPastLast && unfinishedFrame(world, frame)) || frame;
}

/**
 * The frame that is some frames from a moment's, or else the first or the last.
 * @param {World} world
 * @param {number | null} at
 * @param {number} frames
 * @returns {Promise<ShownFrame | null>}
 */
export async function frameFrom(world, at, frames) {
  const [here, latest] = await Promise.all([frameAt(world, at), get('/frame', { world: world.id })]);
  if (!here || !latest.frame) return null;
  const tick = Math.max(here.tick + frames, latest.first_tick ?? 0);
  if (tick > latest.frame.tick) return unfinishedFrame(world, latest.frame) ?? latest.frame;
  return (await get('/frame', { world: world.id, tick })).frame;
}

/**
 * The frame of a number or a tick, or null if the file does not have it.
 * @param {World} world
 * @param {{ frame: number } | { tick: number }} wanted
 * @returns {Promise<ShownFrame | null>}
 */
export async function findFrame(world, wanted) {
  const { frame } = await get('/frame', { world: world.id, ...wanted });
  if (frame) return frame;
  const latest = await frameAt(world, null);
  const isLatest = 'tick' in wanted ? latest?.tick === wanted.tick : latest?.frame === wanted.frame;
  return isLatest ? latest : null;
}

/**
 * A world's frames in a range. The server gives those that end in it, and this adds the one that is under way at its
 * end, which may be the only one.
 * @param {{ world: number, from: number, to: number, buckets: number, worst: number, budget_ns?: number }} params
 * @returns {Promise<FrameStrip>} whose figures leave that frame out
 */
export async function framesOverlapping(params) {
  const { world, to } = params;
  const [strip, { frame }] = await Promise.all([get('/profile/frames', params), get('/frame', { world, at: to })]);
  const isUnderWay = frame && frame.begin_ns < to && frame.end_ns >= to;
  if (!isUnderWay || strip.buckets.at(-1)?.end_ns === frame.end_ns) return strip;
  const { begin_ns, end_ns } = frame;
  const longest = { ...frame, duration_ns: end_ns - begin_ns };
  const others = strip.worst.filter(({ tick }) => tick !== frame.tick);
  return {
    ...strip,
    buckets: [...strip.buckets, { begin_ns, end_ns, count: 1, mean_ns: longest.duration_ns, longest }],
    worst: [...others, longest].sort((a, b) => b.duration_ns - a.duration_ns).slice(0, params.worst),
  };
}
