// Where the Sessions page leads: to one run, to a moment in it, or to two runs' profiles side by side.
/** @import { SessionExample } from '../../lib/types.js' */
/** @import { Run } from '../../state/session.js' */
import { preferredWorld, recordedName } from '../../lib/worlds.js';
import { attempt } from '../../state/notices.js';
import { navigate } from '../../state/route.js';
import { worldsOfRun } from '../../state/selection.js';
import { openSession } from '../../state/session-files.js';

/** @typedef {Parameters<typeof openSession>[0]} SessionChoice */

/**
 * @param {Run} run
 * @param {string | null} [name] the world to take, if the run has it
 */
function worldOf(run, name) {
  const worlds = worldsOfRun(run.id);
  return worlds.findLast((world) => recordedName(world) === name) ?? preferredWorld(worlds);
}

/** @param {SessionChoice} which */
export const showRun = (which) => attempt('Opening the session', openSession(which).then((run) =>
  navigate('overview', { worlds: worldOf(run)?.id ?? run.id, t: null })));

/**
 * Shows a crash on Overview at its last frame, and a hang or an error as its row.
 * @param {SessionExample} example
 * @param {boolean} isCrash
 */
export function showExample({ session, world, time_ns, seq, world_id }, isCrash) {
  return attempt('Opening the example', openSession({ session }).then((run) => {
    const t = time_ns === null ? null : run.zero_ns + time_ns;
    const worlds = world_id === null ? worldOf(run, world)?.id ?? run.id : run.id + world_id;
    if (isCrash || seq === null) navigate('overview', { worlds, t });
    else navigate(world_id === null ? 'logs' : 'timeline', { worlds, t, seq: run.id + seq });
  }));
}

/**
 * @param {SessionChoice} base
 * @param {SessionChoice} other
 * @param {string | null} [worldName]
 */
async function openComparison(base, other, worldName) {
  const baseRun = await openSession(base);
  const world = worldOf(await openSession(other), worldName);
  const baseWorld = worldOf(baseRun, world && recordedName(world));
  navigate('profile', { worlds: world?.id, against: baseWorld?.id, view: 'compare', t: null });
}

/** @type {(...runs: Parameters<typeof openComparison>) => unknown} */
export const compareRuns = (...runs) => attempt('Comparing', openComparison(...runs));
