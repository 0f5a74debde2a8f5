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
  awaited = null;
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
 * The choice from before a new run, whose worlds open one by one and are chosen again as they do.
 * @type {{ names: string[], toOpen: Set<string> } | null}
 */
let awaited = null;

const selectedNames = () => selectedWorlds().map((world) => world.name);

/** @param {string[]} names */
const awaitNames = (names) => (awaited = { names, toOpen: new Set(names) });

/**
 * The awaited choice, if any of these new worlds belongs to it.
 * @param {World[]} opened
 */
function chooseAgain(opened) {
  const { names = [], toOpen = new Set() } = awaited ?? {};
  if (!opened.filter((world) => toOpen.delete(world.name)).length) return null;
  if (!toOpen.size) awaited = null;
  return names.flatMap((name) => worlds.peek().findLast((w) => w.name === name && w.state === 'running') ?? []);
}

function onWorldsChanged() {
  const all = worlds.peek();
  const isFirstSight = knownIds.size === 0;
  const opened = all.filter((world) => !knownIds.has(world.id) && world.state === 'running');
  knownIds = new Set(all.map((world) => world.id));
  if (!all.length || param('worlds') === 'all') return;

  const preferred = preferredWorld(all);
  if (follow.peek() && !isFirstSight && preferred && opened.includes(preferred)) {
    const names = awaited?.names ?? selectedNames();
    awaitNames(names.includes(preferred.name) ? names : [preferred.name, ...names.slice(1)]);
  }
  // Ids go into the URL even for the default choice, so that it stays as other worlds open.
  const chosen = chooseAgain(opened) ?? selectedWorlds();
  setParams({ worlds: [...new Set(chosen.map((world) => world.id))].join() }, { replace: true });
}

worlds.subscribe(onWorldsChanged);
follow.subscribe(() => (awaited = null));

onRestart(() => {
  knownIds = new Set();
  if (param('worlds') === 'all') return;
  awaitNames(awaited?.names ?? selectedNames());
  setParams({ worlds: null }, { replace: true });
});
