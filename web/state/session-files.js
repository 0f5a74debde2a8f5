// Opens the files that the server lists but does not show yet, which makes each of them a run.
/** @import { Run } from './session.js' */
import { get, post } from '../lib/api.js';
import { runs } from './session.js';

/**
 * Resolves to the run once the status has it, at its place in time and with its worlds.
 * @param {{ session: string } | { path: string }} which
 * @returns {Promise<Run>}
 */
export async function openSession(which) {
  const { id, zero_ns } = await post('/sessions/open', which);
  let stopWatching = () => {};
  const run = await new Promise((resolve) => {
    stopWatching = runs.subscribe((all) => {
      const shown = all.find((candidate) => candidate.id === id && candidate.zero_ns === zero_ns);
      if (shown) resolve(shown);
    });
  });
  stopWatching();
  return run;
}

/**
 * Opens the sessions that a link names by the starts of their ids, as far as the server has them.
 * @param {string[]} idStarts
 */
export const openLinkedSessions = (idStarts) => Promise.allSettled(idStarts.map(async (session) => {
  const { matches } = await get('/sessions', { session, limit: 1 });
  if (matches) await openSession({ session });
}));
