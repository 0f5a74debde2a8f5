// The page's filters and selection, all of which live in the URL, and the state of a search.
/** @import { NameFilter } from '../../blocks/source-filter.js' */
/** @import { Filter } from '../../lib/timeline-filter.js' */
import { showsOnlyProblems } from '../../blocks/controls.js';
import { LongSearch } from '../../blocks/long-search.js';
import { aliveNs } from '../../state/chosen-object.js';
import { showsCleared } from '../../state/problems.js';
import { numberParam, param, paramList, setParams } from '../../state/route.js';
import { selectedWorldIds } from '../../state/selection.js';
import { worldById } from '../../state/session.js';
import { pausedAtNs } from '../../state/time.js';
import { NO_RANGE, range } from '../../state/zoom.js';

/** @typedef {'source' | 'category'} NameField */

const NO_FILTER = {
  source: null, hide_source: null, category: null, hide_category: null, problems: null, object: null, q: null,
  thread: null, min_duration: null, ...NO_RANGE,
};

/**
 * The track's filter leaves out the range, because the track shades the range instead of hiding what is outside it.
 * @returns {Filter}
 */
export const trackFilter = () => ({
  world: selectedWorldIds(),
  source: paramList('source'),
  hide_source: paramList('hide_source'),
  category: paramList('category'),
  hide_category: paramList('hide_category'),
  severity: showsOnlyProblems() ? 'warning,error' : null,
  object: param('object') || null,
  alive: aliveNs(),
  q: param('q') || null,
  thread: numberParam('thread'),
  min_duration: Math.max(numberParam('min_duration') ?? 0, 0) || null,
  cleared: showsCleared(),
});

/**
 * A span belongs to a range wherever the two overlap, also if it began earlier.
 * @returns {Filter}
 */
export const listFilter = () => ({ ...trackFilter(), ...range(), crossing: range().from === null ? null : true });
export const isFiltered = () =>
  Object.values({ ...listFilter(), world: null, cleared: null }).flat().some((value) => value !== null);
export const resetFilters = () => setParams(NO_FILTER);

/**
 * Leaves out what came after the view was paused.
 * @template {{ from?: unknown, to?: unknown }} Params
 * @param {Params} params
 * @returns {Params}
 */
export function untilPause(params) {
  const pausedNs = pausedAtNs.value;
  if (pausedNs === null) return params;
  const toNs = Math.min(Number(params.to ?? Infinity), pausedNs);
  // A range that begins after the pause becomes empty, not reversed.
  return { ...params, to: Math.max(toNs, Number(params.from ?? 0)) };
}

/**
 * @param {NameField} field
 * @returns {NameFilter}
 */
export const nameFilter = (field) => ({ only: paramList(field), hidden: paramList(`hide_${field}`) });

/**
 * @param {NameField} field
 * @param {NameFilter} filter
 */
export const setNameFilter = (field, { only, hidden }) => setParams({ [field]: only, [`hide_${field}`]: hidden });

/** @param {number} worldId */
export const hasEnded = (worldId) => (worldById(worldId)?.state ?? 'running') !== 'running';

export const sortsByDuration = () => param('sort') === 'duration';

export const deselect = () => setParams({ seq: null });

export const search = new LongSearch(listFilter);
