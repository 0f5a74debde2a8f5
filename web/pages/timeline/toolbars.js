// The bar of filters above the track, and the bar above the list that says what it holds.
/** @import { SourceCount } from '../../lib/types.js' */
/** @import { NameField } from './filters.js' */
import { html, nothing } from '/vendor/lit.js';
import {
  button, compact, durationField, filterChip, problemsToggle, segmented, spacer, toggle, toolbar, urlSearchField,
} from '../../blocks/controls.js';
import { problemCounts } from '../../blocks/marks.js';
import { sourceFilter } from '../../blocks/source-filter.js';
import { trimButton } from '../../blocks/trim-button.js';
import { getAll, post } from '../../lib/api.js';
import { formatTime, plural } from '../../lib/format.js';
import { ALL_KINDS, isNameShown, needsScan } from '../../lib/timeline-filter.js';
import { rangeName } from '../../lib/timeline-markers.js';
import { rowsAsText } from '../../lib/timeline-rows.js';
import { compareNames, groupBy, sumCounts } from '../../lib/util.js';
import { attempt, notify } from '../../state/notices.js';
import { param, setParams } from '../../state/route.js';
import { canControl, runOf, shownRuns } from '../../state/runs.js';
import { isMerged, selectedWorlds } from '../../state/selection.js';
import { copyText, downloadExport } from '../../state/transfer.js';
import { NO_RANGE, clearRange, hasRange, range } from '../../state/zoom.js';
import { hasEnded, listFilter, nameFilter, search, setNameFilter, sortsByDuration, untilPause } from './filters.js';
import { LANE_KINDS, lanesBy, setLanesBy } from './layout.js';
import { loadLongest } from './longest.js';
import './match-count.js';
import { markers, openMarkerList } from './menus.js';
import { openPlotPicker } from './track-plots.js';
import { zoom } from './zoom.js';

const MAX_COPIED_ROWS = 10000;

/**
 * @param {SourceCount[]} counts
 * @param {NameField} field
 */
function passing(counts, field) {
  const { only, hidden } = nameFilter(field);
  return counts.filter((count) => isNameShown(count[field], only, hidden));
}

/**
 * @param {string} label
 * @param {NameField} field
 * @param {SourceCount[]} counts
 */
const namePicker = (label, field, counts) => sourceFilter({
  label,
  plain: field === 'category',
  entries: [...groupBy(counts, (count) => count[field])].map(([name, group]) => ({ name, ...sumCounts(group) }))
    .sort((a, b) => compareNames(a.name, b.name)),
  ...nameFilter(field),
  onChange: (filter) => setNameFilter(field, filter),
});

/** @param {SourceCount[]} counts of the range, before the source and category filters */
export const filterBar = (counts) => toolbar(
  urlSearchField('Search'),
  namePicker('Sources', 'source', passing(counts, 'category')),
  namePicker('Categories', 'category', passing(counts, 'source')),
  problemsToggle(),
  durationField({
    label: 'Least duration',
    placeholder: 'At least',
    valueNs: listFilter().min_duration ?? null,
    onChange: (min_duration) => setParams({ min_duration }),
  }),
  compact(
    button({ label: 'Markers', icon: 'marker', title: 'Show from a marker', menu: true, onClick: openMarkerList })),
  spacer(),
  segmented({ label: 'One lane for each', options: LANE_KINDS, value: lanesBy(), onChange: setLanesBy }),
  compact(button({ label: 'Plots', icon: 'plot', title: 'Plots', menu: true, onClick: openPlotPicker })),
);

async function copyList() {
  if (sortsByDuration()) {
    const { spans } = await loadLongest(untilPause(listFilter()));
    await copyText(rowsAsText(spans, isMerged(), hasEnded));
    return;
  }
  const params = { ...untilPause(listFilter()), kind: ALL_KINDS, order: 'desc', limit: MAX_COPIED_ROWS };
  const { events, next } = await getAll('/events', params);
  await copyText(rowsAsText(events.toReversed(), isMerged(), hasEnded));
  if (next) notify(`Only the newest ${plural(events.length, 'row')} were copied. Export has them all.`, 'warning');
}

const clearableIds = () => selectedWorlds()
  .filter((world) => world.state === 'running' && canControl(runOf(world))).map(({ id }) => id);

async function clearWorlds() {
  await post('/events/clear', { world: clearableIds().join() });
  setParams({ ...NO_RANGE, seq: null, t: null, zoom: null, cleared: null });
}

/** @param {SourceCount[]} counts */
function totals(counts) {
  if (needsScan(listFilter())) return html`<ph-timeline-match-count></ph-timeline-match-count>`;
  const sum = sumCounts(passing(passing(counts, 'source'), 'category'));
  return html`<span class="tl-total muted">${plural(sum.count, 'row')}</span>${problemCounts(sum)}`;
}

/** @type {Record<string, string>} */
const CUT_ROWS = {
  timeline: 'events',
  spans: 'spans',
  markers: 'markers',
  messages: 'messages',
  attachments: 'attachments',
  warnings: 'warnings',
  errors: 'errors',
  worlds: 'closed worlds',
};

function cutNotice() {
  const cuts = shownRuns().flatMap((run) => run.cuts).filter(({ part }) => part in CUT_ROWS);
  if (!cuts.length) return nothing;
  const which = cuts.map(({ part, time_ns }) => `${CUT_ROWS[part]} before ${formatTime(time_ns)}`);
  const text = `The size cap cut ${which.join(', ')}`;
  return html`<span class="faint clip" title=${text}>${text}</span>`;
}

/**
 * @param {SourceCount[]} counts as for the filter bar
 * @param {string | null} objectName of the object that the list is narrowed to
 */
export const listBar = (counts, objectName) => html`
  <div class="toolbar tl-list-bar">
    ${hasRange() ? [
      filterChip(rangeName(range(), markers.value), clearRange),
      button({ label: 'Zoom to the range', icon: 'search', iconOnly: true, onClick: () => zoom.zoomToRange(range()) }),
      trimButton(range()),
    ] : nothing}
    ${objectName === null ? nothing : filterChip(`Object ${objectName}`, () => setParams({ object: null }))}
    ${param('thread') === null ? nothing : filterChip(`Thread ${param('thread')}`, () => setParams({ thread: null }))}
    ${totals(counts)}${cutNotice()}${search.render()}${spacer()}
    ${toggle({
      label: 'Longest first',
      icon: 'clock',
      title: 'List the spans by duration',
      pressed: sortsByDuration(),
      onChange: (on) => setParams({ sort: on ? 'duration' : null }),
    })}
    ${button({ label: 'Copy', icon: 'copy', title: 'Copy as text', onClick: () => attempt('Copy', copyList()) })}
    ${button({
      label: 'Export',
      icon: 'download',
      title: 'Export as JSON',
      onClick: () => downloadExport({ format: 'json', ...untilPause(listFilter()) }),
    })}
    ${button({
      label: 'Clear',
      icon: 'clear',
      title: 'Hide everything so far in the running worlds on show. It can be undone.',
      disabled: !clearableIds().length,
      onClick: () => attempt('Clear', clearWorlds()),
    })}
  </div>`;
