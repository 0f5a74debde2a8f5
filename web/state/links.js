// Where each kind of thing is shown, as an `href`.
import { stillZoom } from '../lib/timeline-viewport.js';
import { pageHref } from './route.js';
import { mainWorld, worldsShowing } from './selection.js';
import { framed } from './zoom.js';

/**
 * `alive_ns` is a moment of the object's life. So is `added_ns`, where the place is a provider.
 * @typedef {{ world_id: number, object: string | null, object_name?: string | null, alive_ns?: number | null,
 *   added_ns?: number }} ObjectPlace
 */

/**
 * Tells an object from others that have had its id, if any moment of its life is known.
 * @param {ObjectPlace} place
 * @param {number} [timeNs]
 */
const lifeParams = ({ object, alive_ns, added_ns }, timeNs) => ({ object, alive: alive_ns ?? added_ns ?? timeNs });

/**
 * An event's row on the timeline, with the time cursor on it.
 * @param {{ seq: number, world_id: number, time_ns?: number, begin_ns?: number }} event
 */
export const eventHref = ({ seq, world_id, time_ns, begin_ns }) =>
  pageHref('timeline', { seq, t: time_ns ?? begin_ns, worlds: worldsShowing(world_id) });

/**
 * What makes the Profile page show a frame, and why it was slow.
 * @param {{ begin_ns: number, end_ns: number }} frame
 */
export const frameParams = ({ begin_ns, end_ns }) =>
  ({ t: end_ns, zoom: stillZoom(framed({ fromNs: begin_ns, toNs: end_ns })), view: 'why', scope: 'frame' });

/**
 * That page shows the main world's frames, so another world takes its place.
 * @param {number} worldId
 * @param {{ begin_ns: number, end_ns: number }} frame
 */
export const frameHref = (worldId, frame) =>
  pageHref('profile', { ...frameParams(frame), worlds: worldId === mainWorld()?.id ? undefined : worldId });

/** @param {string} source */
export const sourceHref = (source) => pageHref('timeline', { source });

/**
 * An object's providers.
 * @param {ObjectPlace} place
 * @param {number} [timeNs] moves the time cursor there
 */
export const objectHref = ({ world_id, object }, timeNs) =>
  pageHref('live', { object, in: world_id, t: timeNs, worlds: worldsShowing(world_id) });

/**
 * An object among the drawn shapes.
 * @param {ObjectPlace} place
 * @param {number} [timeNs] moves the time cursor there
 */
export const objectDrawingHref = (place, timeNs) => pageHref('world',
  { ...lifeParams(place, timeNs), in: place.world_id, t: timeNs, follow: true, worlds: worldsShowing(place.world_id) });

/**
 * An object's events.
 * @param {ObjectPlace} place
 * @param {number} [timeNs] a moment of its life
 */
export const objectTimelineHref = (place, timeNs) =>
  pageHref('timeline', { ...lifeParams(place, timeNs), worlds: worldsShowing(place.world_id) });

/**
 * What the stages wrote to an object.
 * @param {ObjectPlace} place
 * @param {number} [timeNs] moves the time cursor there
 */
export const objectTraceHref = (place, timeNs) =>
  pageHref('trace', { ...lifeParams(place, timeNs), t: timeNs, worlds: place.world_id });

/**
 * The form for a note on an object.
 * @param {ObjectPlace} place
 * @param {number} [timeNs]
 */
export const newNoteHref = ({ world_id, object }, timeNs) =>
  pageHref('notes', { object, in: world_id, t: timeNs, worlds: worldsShowing(world_id) });

/** @param {{ id: number, world_id: number }} provider */
export const providerHref = ({ id, world_id }) => pageHref('live', { provider: id, worlds: worldsShowing(world_id) });

/** @param {{ id?: number, world_id: number }} report */
export const reportHref = ({ id, world_id }) => pageHref('reports', { report: id, worlds: worldsShowing(world_id) });
