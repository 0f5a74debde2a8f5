// The URL, `#/page?key=value`, which is the only store of the page, worlds, time, filters and selection.
/** @import { Signal } from '/vendor/signals.js' */
/** @import { Params } from '../lib/api.js' */
import { signal } from '/vendor/signals.js';
import { setIfDifferent } from '../lib/reactivity.js';
import { RUN_BOUND_PARAMS, relocated, runIdsIn, stamped } from '../lib/run-links.js';
import { notify } from './notices.js';
import { openLinkedSessions } from './session-files.js';
import { runs, session } from './session.js';

/** Parameters that go along from page to page. */
const SHARED = ['worlds', 't'];
/** Browsers ignore a page that rewrites its URL many times a second, as dragging would. */
const WRITE_GAP_MS = 120;

/** @typedef {{ page: string, params: URLSearchParams }} Route */

/** @returns {Route} */
function parse() {
  const [, page, search] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { page: page || 'overview', params: new URLSearchParams(search) };
}

/** @param {Route} route */
function toHash({ page, params }) {
  const search = params.toString().replaceAll('%2C', ',');
  return `#/${page}${search && `?${search}`}`;
}

let current = parse();
let writeTimer = 0;
/**
 * The route whose runs are being opened. Going anywhere else gives it up.
 * @type {Route | null}
 */
let awaitedRoute = null;
/** @type {Map<string, URLSearchParams>} */
const lastParams = new Map();
/** @type {Map<string, Signal<string[]>>} */
const paramSignals = new Map();

export const currentPage = signal(current.page);

/** @param {Route} route */
function publish(route) {
  current = route;
  lastParams.set(route.page, route.params);
  currentPage.value = route.page;
  for (const [key, values] of paramSignals) setIfDifferent(values, current.params.getAll(key));
}

/** Brings the address bar up to date, and again after the gap if more has changed by then. */
function write() {
  clearTimeout(writeTimer);
  writeTimer = 0;
  if (location.hash === toHash(current)) return;
  history.replaceState(null, '', toHash(current));
  writeTimer = setTimeout(write, WRITE_GAP_MS);
}

/**
 * Whether a new choice of worlds leaves behind every run that was on show.
 * @param {URLSearchParams} base
 * @param {Params[string]} worlds
 */
function leavesRuns(base, worlds) {
  const before = runIdsIn(base);
  const after = runIdsIn(new URLSearchParams({ worlds: String(worlds) }));
  return before.length > 0 && after.length > 0 && !after.some((id) => before.includes(id));
}

/**
 * The moments and rows of one run do not go along to another.
 * @param {URLSearchParams} base
 * @param {Params} changes
 */
function changed(base, changes) {
  const params = new URLSearchParams(base);
  if (leavesRuns(base, changes.worlds)) for (const key of RUN_BOUND_PARAMS) params.delete(key);
  if (changes.object !== undefined) params.delete('alive'); // It is a moment in the life of the earlier object.
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) continue;
    params.delete(key);
    for (const item of [value ?? []].flat()) if (item !== false) params.append(key, String(item));
  }
  return stamped(params, runs.peek());
}

/**
 * @param {Route} route
 * @param {boolean} replace
 */
function go(route, replace) {
  if (toHash(route) === toHash(current)) return;
  if (!replace) {
    awaitedRoute = null;
    write();
    history.pushState(null, '', toHash(route));
  }
  publish(route);
  if (!writeTimer) write();
}

/**
 * Every value of a repeated parameter.
 * @param {string} key
 */
export function paramList(key) {
  const values = paramSignals.get(key) ?? signal(current.params.getAll(key));
  paramSignals.set(key, values);
  return values.value;
}

/** @param {string} key */
export const param = (key) => paramList(key).at(0) ?? null;

/**
 * A whole number, or null if the parameter is absent or something else.
 * @param {string} key
 */
export function numberParam(key) {
  const text = param(key) ?? '';
  return /^-?\d{1,16}$/.test(text) ? Number(text) : null;
}

/**
 * Changes this page's parameters. Null, false and an empty list remove one.
 * @param {Params} changes
 * @param {{ replace?: boolean }} [options] `replace` makes no step for Back: for typing, dragging and arrow keys
 */
export function setParams(changes, { replace = false } = {}) {
  go({ page: current.page, params: changed(current.params, changes) }, replace);
}

/**
 * @param {string} page
 * @param {Params} [params] without them, the page is as it was left
 */
function routeTo(page, params) {
  const shared = Object.fromEntries(SHARED.map((key) => [key, paramList(key)]));
  const remembered = params ? undefined : lastParams.get(page);
  // Reading `runs` also draws a link again when its stamp would change.
  const base = relocated(remembered ?? new URLSearchParams(), runs.value).params;
  return { page, params: changed(changed(base, shared), params ?? {}) };
}

/**
 * The `href` of a page, with the same worlds and time cursor unless `params` has its own.
 * @param {string} page
 * @param {Params} [params]
 */
export const pageHref = (page, params) => toHash(routeTo(page, params));

/**
 * @param {string} page
 * @param {Params} [params]
 */
export const navigate = (page, params) => go(routeTo(page, params), false);

/**
 * Shows these worlds with no filter, moment or selection, on this page and on all others.
 * @param {number[]} worldIds
 */
export function startAfresh(worldIds) {
  lastParams.clear();
  go({ page: current.page, params: changed(new URLSearchParams(), { worlds: worldIds.join() }) }, false);
}

/**
 * A viewer opens only some of its folder's files, so a link's run may be among the others.
 * @param {Route} route
 * @param {string[]} missing
 */
async function arriveOnceOpened(route, missing) {
  awaitedRoute = route;
  await openLinkedSessions(missing);
  if (awaitedRoute === route) arrive(route, { hasSearched: true });
}

/**
 * Shows a route that was made earlier or elsewhere, in terms of the runs that the server has now.
 * @param {Route} route
 * @param {{ quietly?: boolean, hasSearched?: boolean }} [options]
 */
function arrive(route, { quietly = false, hasSearched = false } = {}) {
  if (!runs.peek().length) {
    publish(route);
    return;
  }
  const { params, missing } = relocated(route.params, runs.peek());
  if (missing.length && !quietly && !hasSearched && session.peek()?.mode === 'viewer') {
    arriveOnceOpened(route, missing);
  } else if (missing.length && !quietly) {
    notify(`This link was to another run (${missing.join(', ')}), which is not on this server. `
      + 'Its worlds, time and selection were left out.', 'warning');
  }
  publish({ page: route.page, params: stamped(params, runs.peek()) });
  write();
}

/** @type {(() => void)[]} */
const runGoneListeners = [];

/**
 * Calls back when a run on show has gone, as when its game restarts, while the URL still names its worlds.
 * @param {() => void} listener
 */
export const onRunGone = (listener) => runGoneListeners.push(listener);

let knownRuns = runs.peek();
runs.subscribe((latest) => {
  const { missing } = relocated(current.params, latest);
  const gone = knownRuns.filter((run) => missing.some((session) => run.session_id.startsWith(session)));
  knownRuns = latest;
  if (gone.length && latest.length) for (const listener of runGoneListeners) listener();
  // A restart of the server's own game is what an open tab waits for, and needs no notice.
  for (const run of gone.filter(({ kind }) => kind !== 'game')) notify(`${run.name} is no longer on this server.`);
  arrive(current, { quietly: gone.length > 0 });
});

addEventListener('popstate', () => {
  awaitedRoute = null;
  arrive(parse());
});
