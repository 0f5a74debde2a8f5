// The other games that the server shows, and which of them a world belongs to.
/** @import { Status, World } from '../lib/types.js' */
import { Signal } from '../lib/signal.js';

/**
 * @typedef {object} Process
 * @property {number} id
 * @property {string} name
 * @property {string | null} app
 * @property {string} url
 * @property {boolean} attached by URL, rather than found on this machine
 * @property {'running' | 'not_answering' | 'ended'} state
 * @property {Status['ended']} ended
 * @property {number} offset_ns
 */
/** @typedef {World & { process?: Process | null, offset_ns?: number }} PlacedWorld */

export const processes = new Signal(/** @type {Process[]} */ ([]));

/**
 * Null for the server's own game and files.
 * @param {PlacedWorld} world
 */
export const processOf = (world) => world.process ?? null;

/**
 * The worlds that the server stands for: its own, or else those attached to it. A neighbour's must be chosen.
 * @param {World[]} worlds
 */
export function homeWorlds(worlds) {
  const own = worlds.filter((world) => !processOf(world));
  return own.length ? own : worlds.filter((world) => processOf(world)?.attached);
}
