// This run against another, zone by zone.
/** @import { MenuItem } from '../../blocks/menu.js' */
/** @import { ProfileComparison, World, ZoneChange } from '../../lib/types.js' */
/** @import { Column } from './table.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { chip } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { View } from '../../blocks/view.js';
import { formatChange, formatDuration, plural } from '../../lib/format.js';
import { matchesSearch } from '../../lib/profile-tables.js';
import { recordedName, runStart, runTitle } from '../../lib/worlds.js';
import { query } from '../../state/query.js';
import { numberParam, setParams } from '../../state/route.js';
import { chosenRun, runOf } from '../../state/runs.js';
import { mainWorld, worldsOfRun } from '../../state/selection.js';
import { nameWithinRun, runs, worldById } from '../../state/session.js';
import { searchText, selectName, selectedName } from './choices.js';
import { durationCell, durationColumn, nameCell, table, unknownsNote } from './table.js';

/** @type {Record<ZoneChange['verdict'], () => unknown>} */
const VERDICTS = {
  slower: () => chip('Slower', 'error'),
  new: () => chip('New', 'warning'),
  faster: () => chip('Faster', 'ok'),
  gone: () => chip('Gone'),
  same: () => html`<span class="faint">Same</span>`,
  noise: () => html`<span class="faint">Within noise</span>`,
  too_few: () => html`<span class="faint">Too few frames</span>`,
};

/** @param {number} value */
const signOf = (value) => (value > 0 ? '+' : '');

/** @param {number | null} change */
const percentCell = (change) => (change === null ? '–' : formatChange(change, 1));

const PER_FRAME = { title: 'Its median self time per frame' };

/** @type {Column<ZoneChange>[]} */
const COLUMNS = [
  { key: 'name', label: 'Zone', kind: 'name', value: (row) => row.name, cell: (row) => nameCell(row.name) },
  {
    key: 'verdict',
    label: 'Verdict',
    kind: 'short',
    value: (row) => Object.keys(VERDICTS).indexOf(row.verdict),
    cell: (row) => VERDICTS[row.verdict](),
  },
  durationColumn('base', 'Base', (row) => row.base_ns, PER_FRAME),
  durationColumn('here', 'This run', (row) => row.ns, PER_FRAME),
  durationColumn('change', 'Change', (row) => row.ns - row.base_ns,
    { cell: (row) => signOf(row.ns - row.base_ns) + formatDuration(row.ns - row.base_ns) }),
  { key: 'percent', label: 'Percent', value: (row) => row.percent, cell: (row) => percentCell(row.percent) },
  durationColumn('noise', 'Noise', (row) => row.noise_ns,
    { title: 'A change up to this could be chance', isOptional: true }),
];

/**
 * For each other run, its world of the same name, or else each of its worlds.
 * @returns {World[]}
 */
function candidates() {
  const shown = mainWorld();
  return runs.value.filter((run) => run !== chosenRun()).flatMap((run) => {
    const worlds = worldsOfRun(run.id);
    return worlds.findLast((world) => shown && recordedName(world) === recordedName(shown)) ?? worlds;
  });
}

/** @param {number} worldId */
function baseName(worldId) {
  const [run, world] = [runOf(worldId), worldById(worldId)];
  return [run && runTitle(run), world && nameWithinRun(world)].filter(Boolean).join(', ');
}

/** @returns {MenuItem[]} */
const baseItems = () => candidates().map(({ id }) => {
  const run = runOf(id);
  return {
    label: baseName(id),
    detail: run && runStart(run),
    checked: id === numberParam('against'),
    run: () => setParams({ against: id }),
  };
});

/** @param {ProfileComparison} comparison */
function outcome({ base_frames, frames, slower, compared, percent }) {
  const found = `${plural(slower.length, 'zone')} slower by more than ${percent}% and the noise.`;
  return html`
    <span>Median frame ${durationCell(base_frames.median_ns)} → <b>${durationCell(frames.median_ns)}</b></span>
    <span class="muted">${compared ? found : 'No zone ran in enough frames of both runs to be judged.'}</span>`;
}

class RunComparison extends View {
  #comparison = query(this, '/profile/compare', () => {
    const [world, base] = [mainWorld()?.id, numberParam('against')];
    return world === undefined || base === null ? null : { world, base };
  }, { everyMs: 3000 });

  render() {
    const base = numberParam('against');
    if (base === null && !candidates().length) {
      return emptyHint('There is no other run to compare with', 'Import its session file, or open both with',
        'porthole view before.db after.db');
    }
    const picker = button({
      label: base === null ? 'Choose the base run' : `Against ${baseName(base)}`,
      icon: 'compare',
      menu: true,
      primary: base === null,
      onClick: (event) => openMenu(event, 'Base run', baseItems),
    });
    if (base === null) return emptyHint('Compare this run with another, zone by zone', picker);
    const data = this.#comparison.args?.base === base ? this.#comparison.data : undefined;
    return html`
      <div class="pf-outcome">${picker}${data ? outcome(data) : nothing}</div>
      ${queryError(this.#comparison)}
      ${table({
        label: 'Changes',
        columns: COLUMNS,
        rows: data?.zones.filter(({ name }) => matchesSearch(name, searchText())),
        sort: '-change',
        isSelected: (row) => row.name === selectedName(),
        onPick: (row, options) => selectName(row.name, options),
        empty: emptyHint(searchText() ? 'No zone matches' : 'Neither run has zones in its frames'),
      })}
      ${unknownsNote(data?.unknowns)}`;
  }
}
customElements.define('ph-profile-comparison', RunComparison);
