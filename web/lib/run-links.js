// Keeps a link true to the runs that it was made for.
//
// Ids and times in the API depend on a run's place among the others, which changes when a game restarts or a folder
// gains a file. So a link has a `run` stamp for each run that it names: the start of the session's id, as in the name
// of its file, and the place that the run had. The first stamp is that of the chosen run.
/** @import { Run } from './types.js' */
import { IDS_PER_RUN, runIdOf } from './worlds.js';

/** @typedef {Pick<Run, 'id' | 'session_id' | 'zero_ns'>} PlacedRun */

/** Parameters that hold ids of the API, alone or separated by commas. Some also take names, which need no care. */
const ID_PARAMS = ['worlds', 'seq', 'report', 'against', 'compare', 'provider', 'in', 'zone_thread'];
/** Viewports, which hold moments when they are `from,to`, and are a width otherwise. */
const ZOOM_PARAMS = ['zoom', 'strip'];
/** Parameters that hold moments. */
const TIME_PARAMS = ['t', 'from', 'to', 'alive', 'zone_at', ...ZOOM_PARAMS];
/** What means nothing in another run. */
export const RUN_BOUND_PARAMS = [...ID_PARAMS, ...TIME_PARAMS].filter((key) => key !== 'worlds');

const STAMP_DIGITS = 6;

/** @param {string} text */
const isId = (text) => /^\d{1,16}$/.test(text);

/**
 * The ids of the runs that some parameters refer to, in order.
 * @param {URLSearchParams} params
 * @param {string[]} [keys]
 */
export function runIdsIn(params, keys = ['worlds']) {
  const ids = keys.flatMap((key) => params.get(key)?.split(',') ?? []).filter(isId);
  return [...new Set(ids.map((id) => runIdOf(Number(id))))];
}

/** @param {PlacedRun} run */
function stampOf({ id, session_id, zero_ns }) {
  const session = session_id.slice(0, STAMP_DIGITS);
  return id === 0 && zero_ns === 0 ? session : `${session}_${id / IDS_PER_RUN}_${zero_ns}`;
}

/**
 * The parameters with a stamp for each run that they name. With no world's id, they mean the first run.
 * @param {URLSearchParams} params
 * @param {PlacedRun[]} runs
 */
export function stamped(params, runs) {
  const chosenId = runIdsIn(params).at(0) ?? runs.at(0)?.id;
  const named = [...new Set([chosenId, ...runIdsIn(params, ID_PARAMS)])];
  const stamps = named.flatMap((id) => runs.find((run) => run.id === id) ?? []).map(stampOf);
  const result = new URLSearchParams(params);
  if (stamps.length) {
    result.delete('run');
    result.set('run', stamps.join());
  }
  return result;
}

/**
 * A file and a copy of it have one session id, so a run that is still in its place comes first.
 * @param {string} stamp
 * @param {PlacedRun[]} runs
 */
function locate(stamp, runs) {
  const [session, place, zeroNs] = stamp.split('_');
  const then = { id: (Number(place) || 0) * IDS_PER_RUN, zero_ns: Number(zeroNs) || 0 };
  const matches = runs.filter((run) => run.session_id.startsWith(session));
  return { session, then, now: matches.find((run) => run.id === then.id) ?? matches.at(0) };
}

/**
 * Rewrites a link's ids and times for where its runs are now, and drops those of runs that are gone. `missing` has the
 * stamps' session ids for those. The result has no stamps.
 * @param {URLSearchParams} params
 * @param {PlacedRun[]} runs
 */
export function relocated(params, runs) {
  const places = (params.get('run') ?? '').split(',').filter(Boolean).map((stamp) => locate(stamp, runs));
  const result = new URLSearchParams(params);
  result.delete('run');
  if (!places.length) return { params: result, missing: [] };

  /** @type {(key: string, move: (items: string[]) => (string | number)[]) => void} */
  const rewrite = (key, move) => {
    const value = params.get(key);
    if (value === null) return;
    const items = move(value.split(','));
    if (items.length) result.set(key, items.join());
    else result.delete(key);
  };
  /** @param {string} item */
  const moveId = (item) => {
    const place = isId(item) && places.find(({ then }) => then.id === runIdOf(Number(item)));
    if (!place) return item;
    return place.now ? Number(item) - place.then.id + place.now.id : [];
  };
  for (const key of ID_PARAMS) rewrite(key, (items) => items.flatMap(moveId));

  const { then, now } = places[0];
  for (const key of TIME_PARAMS) {
    rewrite(key, (items) => {
      const isWidth = ZOOM_PARAMS.includes(key) && items.length === 1;
      if (isWidth || now?.zero_ns === then.zero_ns) return items;
      return now ? items.map((item) => Number(item) - then.zero_ns + now.zero_ns) : [];
    });
  }
  return { params: result, missing: places.filter((place) => !place.now).map(({ session }) => session) };
}
