// Loads what each world has drawn at the moment on show, and the names of its channels and objects.
// Static geometry is fetched again only when it changes.
/** @import { DrawChannel, DrawnFrame, InvalidShapes, NamedObject, PackedLayer, Vec3 } from '../../lib/types.js' */
/** @import { Placed } from './placed-objects.js' */
import { get } from '../../lib/api.js';
import { runOf } from '../../state/runs.js';
import { peekNowNs } from '../../state/time.js';
import { Layer } from './layer.js';
import { loadPlaced } from './placed-objects.js';

/**
 * @typedef {object} Drawn
 * @property {number} worldId
 * @property {DrawnFrame} frame
 * @property {string} stillKey
 * @property {[Layer, Layer, Layer]} layers still, moving, and the dots of tracked objects
 * @property {Placed} placed
 * @property {Vec3 | null} anchor of the selected object
 * @property {InvalidShapes[]} invalid
 * @property {number} dropped
 * @property {boolean} isCut
 */

/** @typedef {{ world: number, at: number | null, object: string | null, provider: number[] }} Asked */

/** @param {number} worldId */
const isAnswering = (worldId) => runOf(worldId)?.state !== 'not_answering';

/**
 * The picture's state, for its age. A frame that has not ended is of the moment on show.
 * @param {Drawn} drawn
 */
export const drawnState = ({ worldId, frame }) => ({ world_id: worldId, gathered_ns: frame.end_ns ?? undefined });

/**
 * @param {Asked} asked
 * @param {Drawn} [before] the last answer for this world
 * @returns {Promise<Drawn>}
 */
export async function loadDrawn(asked, before) {
  if (before && !isAnswering(asked.world)) return before;
  const answer = await get('/shapes/geometry', { ...asked, still_key: before?.stillKey });
  // A running game has moved on by now, so the dots are asked for at the frame that the shapes are of.
  const placed = await loadPlaced({ world: asked.world, at: asked.at ?? answer.frame.end_ns }, before?.placed);
  /** @type {[Layer, Layer, Layer]} */
  const layers = [
    before && !answer.still ? before.layers[0] : new Layer(/** @type {PackedLayer} */ (answer.still)),
    before?.layers[1].isMadeOf(answer.moving) ? before.layers[1] : new Layer(answer.moving),
    placed.layer,
  ];
  return {
    worldId: asked.world,
    frame: answer.frame,
    stillKey: answer.still_key,
    layers,
    placed,
    anchor: answer.anchor,
    invalid: answer.invalid,
    dropped: answer.dropped,
    isCut: answer.truncated || layers.some((layer) => layer.leftOut > 0),
  };
}

/** @type {(drawn: Drawn, channel?: number) => number} */
export const countShapes = ({ layers }, channel) => layers
  .flatMap(({ counts }) => (channel === undefined ? counts : counts[channel] ?? 0))
  .reduce((sum, count) => sum + count, 0);

const MAX_NAMED_OBJECTS = 2000;

/** @typedef {{ world: number, channels: DrawChannel[], objects: Map<string, NamedObject> }} Names */

/**
 * @param {{ worlds: number[], at: number | null, object: string | null }} asked `object` is always among them
 * @param {Names[]} [before] the last answer
 * @returns {Promise<Names[]>}
 */
export const loadNames = ({ worlds, at, object }, before = []) => Promise.all(worlds.map(async (world) => {
  const kept = isAnswering(world) ? undefined : before.find((names) => names.world === world);
  if (kept) return kept;
  const then = { world, at: at ?? peekNowNs() };
  const [{ channels }, many] = await Promise.all(
    [get('/shapes/channels', { world }), get('/objects', { ...then, limit: MAX_NAMED_OBJECTS })]);
  const objects = many.objects;
  if (many.next && object !== null) objects.push(...(await get('/objects', { ...then, object })).objects);
  return { world, channels, objects: new Map(objects.map((named) => [named.object, named])) };
}));
