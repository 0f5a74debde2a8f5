// The dashboard's one source of recorded problems: the latest, a crash, the error that paused the game, their counts,
// and which of them have been seen.
/** @import { ReactiveControllerHost } from 'lit' */
/** @import { KeyedTotal, SeenCounts } from '../lib/problems.js' */
/** @import { RecordedProblem } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { afterSeeing, countUnseen } from '../lib/problems.js';
import { setIfDifferent } from '../lib/reactivity.js';
import { runIdOf } from '../lib/worlds.js';
import { preference } from './preferences.js';
import { Query, query } from './query.js';
import { pageHref, param } from './route.js';
import { runOf, shownRuns } from './runs.js';
import { historyVersion, selectedWorldIds, worldsShowing } from './selection.js';
import { runs, worlds } from './session.js';
import { pausedAtNs } from './time.js';

/** Whether this page also shows what Clear has hidden. It is null if not, to be left out of a request. */
export const showsCleared = () => param('cleared') === 'true' || null;

/** Each run on show, with the ids of its worlds that are. A game that has opened no world has none. */
export const shownWorldsByRun = () => shownRuns().map((run) => (
  { run, world: selectedWorldIds().filter((id) => runIdOf(id) === run.id) }));

/**
 * Where a problem is shown in full.
 * @param {Pick<RecordedProblem, 'kind' | 'id' | 'begin_ns' | 'world_id'>} problem
 */
export function problemHref({ kind, id, begin_ns, world_id }) {
  const place = { seq: id, t: begin_ns, cleared: showsCleared() };
  // A log belongs to a whole run, so it needs none of the run's worlds in particular.
  if (kind === 'log' || kind === 'crash' || world_id === null) return pageHref('logs', place);
  const shown = worldsShowing(world_id);
  if (kind === 'report') return pageHref('reports', { report: id, worlds: shown });
  return pageHref('timeline', { ...place, worlds: shown });
}

/**
 * The newest problems of the worlds on show and of their runs' logs, newest first.
 * @param {ReactiveControllerHost} host
 * @param {number} limit
 */
export const latestProblemsQuery = (host, limit) => query(host, '/problems', () => ({
  world: selectedWorldIds(),
  to: pausedAtNs.value,
  whole_imports: true,
  cleared: showsCleared(),
  order: 'desc',
  limit,
}), { everyMs: 500 });

/**
 * Each run on show that crashed, with the crash. That is undefined if the run's log does not tell it.
 * @param {ReactiveControllerHost} host
 */
export function crashesQuery(host) {
  const crashed = () => shownWorldsByRun().filter(({ run }) => run.ended === 'crashed');
  const readArgs = () => ({ crashed: crashed(), version: historyVersion() });
  return new Query(host, readArgs, (args) => Promise.all(args.crashed.map(async ({ run, world }) => {
    const { problems } = await get('/problems', { world, kind: 'crash' });
    return { run, crash: problems.at(0) };
  })), { everyMs: Infinity });
}

/** Errors that do not pause a world, such as log lines about another's objects, may come before the one that did. */
const MAX_ERRORS_SEARCHED = 1000;

/** The worlds of the runs on show that "Pause on error" has paused, and where to look for each one's error. */
function errorPauses() {
  const shown = worlds.value.filter((world) => shownRuns().some((run) => run === runOf(world)));
  const pauses = shown.flatMap(({ id, time_control }) => {
    if (!time_control?.paused_by_error) return [];
    const { since_ns, in_any_world } = time_control.paused_by_error;
    const ofRun = shown.map((world) => world.id).filter((other) => runIdOf(other) === runIdOf(id));
    // A run's default world has the run's own id.
    const world = ofRun.filter((other) => in_any_world || other === id || other === runIdOf(id));
    return { world, from: since_ns };
  });
  // Worlds that share one time control are one pause.
  return [...new Map(pauses.map((pause) => [JSON.stringify(pause), pause])).values()];
}

/**
 * The error behind each such pause. It is undefined while the session does not hold it.
 * @param {ReactiveControllerHost} host
 */
export const errorPausesQuery = (host) => new Query(host, errorPauses, (pauses) => Promise.all(pauses.map(
  async (pause) => {
    const params = { ...pause, severity: 'error', cleared: true, limit: MAX_ERRORS_SEARCHED };
    const { problems } = await get('/problems', params);
    const defaultWorldId = runIdOf(pause.world[0]);
    return problems.find(({ world_id }) => [null, defaultWorldId, ...pause.world].includes(world_id));
  })), { everyMs: 1000, whilePaused: true });

/**
 * How many problems each page has. A log line that is also on the timeline counts once, for the log. Runs are asked one
 * by one, as the API would add up their logs.
 * @param {ReactiveControllerHost} host
 * @param {{ whilePaused?: boolean }} [options]
 * @returns {Query<{ id: number, sessionId: string, world: number[] }[], KeyedTotal[]>}
 */
export function totalsQuery(host, options) {
  const readArgs = () => shownWorldsByRun().map(({ run, world }) => ({ id: run.id, sessionId: run.session_id, world }));
  return new Query(host, readArgs, async (shown) => {
    const ofEach = await Promise.all(shown.map(async ({ id, sessionId, world }) => {
      const { totals } = await get('/totals', { world });
      return totals.map((total) => ({
        ...total,
        warnings: total.warnings - (total.logged_warnings ?? 0),
        errors: total.errors - (total.logged_errors ?? 0),
        key: `${sessionId} ${total.topic} ${total.world_id ?? id}`,
      }));
    }));
    return ofEach.flat();
  }, { everyMs: 500, ...options });
}

const seen = preference('seen', /** @type {SeenCounts} */ ({}), 'sessionStorage');

/**
 * @param {KeyedTotal[]} totals
 * @param {string | undefined} shownTopic
 */
export function markSeen(totals, shownTopic) {
  // Right after a reload no run is known yet, and all of them would be forgotten.
  if (!totals.length) return;
  const sessionIds = new Set(runs.peek().map((run) => run.session_id));
  const counts = Object.entries(afterSeeing(seen.value, totals, shownTopic));
  setIfDifferent(seen, Object.fromEntries(counts.filter(([key]) => sessionIds.has(key.split(' ')[0]))));
}

/**
 * @param {KeyedTotal[]} totals
 * @param {string | undefined} topic
 */
export const unseenCounts = (totals, topic) => countUnseen(seen.value, totals.filter((total) => total.topic === topic));
