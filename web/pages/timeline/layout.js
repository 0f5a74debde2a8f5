// What the track is laid out with: its kind of lanes, and its plots. The URL holds both, so that a link shows the same
// track to anyone. The browser remembers the last choice, for a URL that does not say.
import { toggled } from '../../lib/util.js';
import { preference } from '../../state/preferences.js';
import { currentPage, param, paramList, setParams } from '../../state/route.js';

const lastLanes = preference('timeline.lanes', 'source');
const lastPlots = preference('timeline.plots', ['Frame time']);

export const LANE_KINDS = [
  { value: 'source', label: 'Source' }, { value: 'world', label: 'World' }, { value: 'thread', label: 'Thread' },
];

/** What there is one lane for each of. */
export function lanesBy() {
  const wanted = param('lanes') ?? lastLanes.value;
  return LANE_KINDS.some(({ value }) => value === wanted) ? wanted : 'source';
}

/** @param {string} lanes */
export function setLanesBy(lanes) {
  lastLanes.value = lanes;
  setParams({ lanes }, { replace: true });
}

/** A link from another page names a plot to add to the remembered ones. With `only_plots` it names them all. */
export function shownPlots() {
  const remembered = param('only_plots') === 'true' ? [] : lastPlots.value;
  return [...new Set([...paramList('plot'), ...remembered])];
}

/** @param {string} name */
export function togglePlot(name) {
  const plot = toggled(shownPlots(), name);
  lastPlots.value = plot;
  setParams({ plot, only_plots: true }, { replace: true });
}

export function putLayoutInUrl() {
  const isComplete = param('lanes') !== null && param('only_plots') === 'true';
  if (isComplete || currentPage.value !== 'timeline') return;
  setParams({ lanes: lanesBy(), plot: shownPlots(), only_plots: true }, { replace: true });
}
