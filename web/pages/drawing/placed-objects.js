// Draws a dot for each tracked object whose layout has position fields, as one more layer of the picture.
/** @import { PlacedLayout } from '../../lib/types.js' */
import { get } from '../../lib/api.js';
import { Layer } from './layer.js';

/** The channel of these dots. It has the highest number, which only a game's 255th channel would share. */
export const PLACED_CHANNEL = { number: 255, name: 'Tracked objects', color: '#e2e6ec', on: null };
/** A colour for each layout in turn, for a picture that is dark in both themes. The first suggests no team. */
const COLORS = [0xe2e6ec, 0x45c4b0, 0xb392f0, 0xe58fcb, 0x8cc665, 0xc2a888];
const DOT_PX = 6;
/** A world with no such layout is asked this seldom, since the picture is loaded for every frame. */
const IDLE_MS = 1000;

/**
 * @typedef {object} Placed
 * @property {Layer} layer
 * @property {PlacedLayout[]} layouts
 * @property {number} askedMs
 * @property {number} leftOut the objects with a position that is not finite, or beyond the most that are sent
 */

/** @param {PlacedLayout[]} layouts */
function dotsOf(layouts) {
  return layouts.flatMap(({ objects, positions }, index) => objects.map((object, i) =>
    ({ object, at: positions.slice(3 * i, 3 * i + 3), rgb: COLORS[index % COLORS.length] })));
}

/**
 * @param {{ world: number, at: number | null }} asked
 * @param {Placed} [before] the last answer for this world
 * @returns {Promise<Placed>}
 */
export async function loadPlaced({ world, at }, before) {
  const askedMs = performance.now();
  if (before?.layouts.length === 0 && askedMs - before.askedMs < IDLE_MS) return before;
  /** @type {{ layouts: PlacedLayout[] }} */
  const { layouts } = await get('/positions', { world, at }).catch((error) => {
    if (error.status === 404) return { layouts: [] }; // An attached game may have an older Porthole.
    throw error;
  });
  if (before && JSON.stringify(layouts) === JSON.stringify(before.layouts)) return { ...before, askedMs };
  const leftOut = layouts.reduce((sum, { count, objects }) => sum + count - objects.length, 0);
  return { layer: Layer.ofDots(dotsOf(layouts), PLACED_CHANNEL.number, DOT_PX), layouts, askedMs, leftOut };
}

/**
 * The name of the layout of each object that has a dot.
 * @param {Placed | undefined} placed
 */
export const placedLayouts = (placed) =>
  new Map(placed?.layouts.flatMap(({ layout, objects }) => objects.map((object) => [object, layout])));

/**
 * The name of an object's layout, or undefined if it has no dot.
 * @param {Placed | undefined} placed
 * @param {string | null} object
 */
export const placedLayoutOf = (placed, object) =>
  placed?.layouts.find(({ objects }) => object !== null && objects.includes(object))?.layout;
