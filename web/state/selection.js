// The worlds on show, and how the choice follows new runs and restarts.
/** @import { World } from '../lib/types.js' */
import { preferredWorld, resolveWorlds } from '../lib/worlds.js';
import { preference } from './preferences.js';
import { param, setParams } from './route.js';
import { onRestart, worlds } from './session.js';

export const follow = preference('follow', true);

/** The chosen world, then those merged with it. Empty only while the session has no world. */
export const selectedWorlds = () => resolveWorlds(param('worlds'), worlds.value);
export const selectedWorldIds = () => selectedWorlds().map((world) => world.id);
/** @returns {World | undefined} */
export const mainWorld = () => selectedWorlds()[0];
export const isMerged = () => selectedWorlds().length > 1;

/** @param {number[] | 'all'} choice */
export function selectWorlds(choice) {
  awaitedNames = [];
  setParams({ worlds: String(choice) });
}

/**
 * The `worlds` parameter for a link to something in this world: unchanged if it is on show.
 * @param {number} worldId
 */
export const worldsShowing = (worldId) => (selectedWorldIds().includes(worldId) ? undefined : worldId);

/** @type {Set<number>} */
let knownIds = new Set();
/**
 * The choice as it was before a new run, whose worlds open one by one and are chosen again as they do.
 * @type {string[]}
 */
let awaitedNames = [];

/** @param {World[]} chosen */
const pin = (chosen) => setParams({ worlds: [...new Set(chosen.map((world) => world.id))].join() }, { replace: true });

function onWorldsChanged() {
  const all = worlds.peek();
  const isFirstSight = knownIds.size === 0;
  const opened = all.filter((world) => !knownIds.has(world.id) && world.state === 'running');
  knownIds = new Set(all.map((world) => world.id));
  if (!all.length || param('worlds') === 'all') return;

  const preferred = preferredWorld(all);
  const isNewRun = follow.peek() && !isFirstSight && preferred && opened.includes(preferred);
  if (isNewRun) {
    const names = awaitedNames.length ? awaitedNames : selectedWorlds().map((world) => world.name);
    awaitedNames = names.includes(preferred.name) ? names : [preferred.name, ...names.slice(1)];
  }
  const reopened = awaitedNames.flatMap((name) =>
    all.findLast((world) => world.name === name && world.state === 'running') ?? []);
  if (reopened.length === awaitedNames.length) awaitedNames = [];
  pin(reopened.length ? reopened : selectedWorlds());
}

worlds.subscribe(onWorldsChanged);

onRestart(() => {
  knownIds = new Set();
  if (param('worlds') === 'all') return;
  awaitedNames = selectedWorlds().map((world) => world.name);
  setParams({ worlds: null }, { replace: true });
});
