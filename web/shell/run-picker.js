// The button that names the chosen run, its menu of the runs that are open, and the way to those that are not.
/** @import { MenuItem } from '../blocks/menu.js' */
/** @import { Run } from '../state/session.js' */
import { html, nothing } from '/vendor/lit.js';
import { icon } from '../blocks/icon.js';
import { chip } from '../blocks/marks.js';
import { openMenu } from '../blocks/menu.js';
import { get } from '../lib/api.js';
import { formatDuration } from '../lib/format.js';
import { runStart, runState, runTitle } from '../lib/worlds.js';
import { currentPage, navigate } from '../state/route.js';
import { chosenRun } from '../state/runs.js';
import { selectRun, worldsOfRun } from '../state/selection.js';
import { runs, session } from '../state/session.js';

/** What a clock that is no true wall clock leaves unknown. */
const CLOCK_LIMITS = { local: 'no time zone', time_of_day: 'no date', elapsed: 'no wall clock', none: 'no times' };

/**
 * A run's state, which stands out if it ended badly.
 * @param {Run} run
 */
export function endingMark(run) {
  if (run.ended === 'crashed') return chip('crashed', 'error');
  if (run.ended === 'killed' || run.state === 'not_answering') return chip(runState(run), 'warning');
  return html`<span class="faint">${runState(run)}</span>`;
}

/**
 * When a run began, and what its file does not tell of that.
 * @param {Run} run
 */
export const startText = (run) =>
  [runStart(run), run.clock !== 'utc' && CLOCK_LIMITS[run.clock]].filter(Boolean).join(', ');

/** @param {Run} run */
const lengthText = ({ begin_ns, end_ns }) =>
  (end_ns !== null && end_ns > begin_ns ? formatDuration(end_ns - begin_ns) : '');

const pinnedMark = () => html`<span class="mark" role="img" aria-label="pinned" title="Pinned">${icon('pin')}</span>`;

/** @returns {MenuItem[]} */
const runItems = () => runs.value.map((run) => ({
  label: html`<span title=${run.name}>${runTitle(run)}</span>`,
  detail: html`
    ${run.pinned ? pinnedMark() : nothing}
    <span title="Started">${startText(run)}</span>
    <span class="run-length" title="Length">${lengthText(run)}</span>
    <span class="run-ending">${endingMark(run)}</span>`,
  checked: run === chosenRun(),
  disabled: !worldsOfRun(run.id).length,
  run: () => selectRun(run.id),
}));

/** @returns {MenuItem[]} */
const menuItems = () =>
  [...runItems(), 'separator', { label: 'All sessions…', icon: 'folder', run: () => navigate('sessions') }];

/** A viewer that has opened only some of its folder starts on what the runs have in common, unless a link says more. */
export function startOnLargeFolder() {
  let isWanted = location.hash === '';
  runs.subscribe(async ({ length }) => {
    if (!isWanted || !length) return;
    isWanted = false;
    if (session.peek()?.mode !== 'viewer') return;
    const findings = await get('/sessions/findings').catch(() => null);
    const hasUnopened = findings !== null && findings.counted_sessions > length;
    if (hasUnopened && currentPage.peek() === 'overview') navigate('sessions', { tab: 'findings' });
  });
}

export function runPicker() {
  const run = chosenRun();
  if (!run) return nothing;
  return html`
    <button type="button" class="button run-button" aria-haspopup="true" title=${run.name}
      @click=${(/** @type {MouseEvent} */ event) => openMenu(event, 'Run', menuItems)}>
      <span class="visually-hidden">Run:</span><b class="clip">${runTitle(run)}</b>
      <span class="faint">${startText(run)}</span>${endingMark(run)}${icon('down')}
    </button>`;
}
