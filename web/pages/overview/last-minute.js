// The stretch of time that Overview sums up.
import { SECOND_NS } from '../../lib/format.js';
import { selectedWorlds } from '../../state/selection.js';
import { pausedAtNs, peekNowNs } from '../../state/time.js';

const MINUTE_NS = 60 * SECOND_NS;

/** A query's arguments. `endNs` is null while the minute moves along with now. */
export function minuteScope() {
  const worlds = selectedWorlds();
  const endNs = Math.min(Math.max(0, ...worlds.map((world) => world.end_ns ?? Infinity)), pausedAtNs.value ?? Infinity);
  return { world: worlds.map((world) => world.id), endNs: endNs < Infinity ? endNs : null };
}

/** @param {{ world: number[], endNs: number | null }} scope */
export function minuteParams({ world, endNs }) {
  const to = (endNs ?? peekNowNs()) + 1;
  return { world, from: Math.max(to - MINUTE_NS, 0), to };
}
