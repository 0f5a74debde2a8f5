// The stretch of time that Overview sums up.
import { SECOND_NS } from '../../lib/format.js';
import { selectedWorldIds } from '../../state/selection.js';
import { pausedAtNs, peekNowNs, shownRange } from '../../state/time.js';

const MINUTE_NS = 60 * SECOND_NS;

/** A query's arguments. `endNs` is null while the minute moves along with now. */
export function minuteScope() {
  const { beginNs, endNs } = shownRange(pausedAtNs.value ?? Infinity);
  return { world: selectedWorldIds(), beginNs, endNs: endNs < Infinity ? endNs : null };
}

/** @param {ReturnType<typeof minuteScope>} scope */
export function minuteParams({ world, beginNs, endNs }) {
  const to = Math.max(endNs ?? peekNowNs(), beginNs) + 1;
  return { world, from: Math.max(to - MINUTE_NS, beginNs), to };
}
