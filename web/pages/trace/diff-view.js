// Shows where the traces of the chosen world and another one first diverge.
/** @import { Diff, Difference, World } from '../../lib/types.js' */
import { html, live, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { banner, emptyHint, panel, queryError } from '../../blocks/layout.js';
import { resultIcon, severityIcon } from '../../blocks/marks.js';
import { sourceLink } from '../../blocks/source-link.js';
import { View, inputValue } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { formatCount, formatName, formatObject } from '../../lib/format.js';
import { readingText, readingWithRaw } from '../../lib/traced-values.js';
import { recordedName } from '../../lib/worlds.js';
import { Query } from '../../state/query.js';
import { pageHref, param, setParams } from '../../state/route.js';
import { runOf } from '../../state/runs.js';
import { mainWorld, selectedWorlds } from '../../state/selection.js';
import { shortName, worldById, worlds } from '../../state/session.js';

const DIFFERENCES_SHOWN = 500;

const otherWorlds = () => worlds.value.filter((world) => world !== mainWorld());

/**
 * The world of the same name in another run of the same app. The next run comes first, which is the next file on the
 * command line or the run before this one in a folder.
 * @param {World} world
 */
function counterpartOf(world) {
  const namesakes = otherWorlds().filter((other) => other.run_id !== world.run_id
    && recordedName(other) === recordedName(world) && runOf(other)?.app === runOf(world)?.app);
  const nearest = namesakes.find((other) => other.run_id > world.run_id) ?? namesakes.at(-1);
  return namesakes.findLast((other) => other.run_id === nearest?.run_id);
}

/**
 * The world to compare with: the one in the URL, else a merged one of another run, this world in another run, or
 * another of this run's own. An import shows all its worlds merged, so those of the same run come last.
 */
function worldB() {
  const [main, ...merged] = selectedWorlds();
  if (!main) return undefined;
  const siblings = otherWorlds().filter((world) => world.run_id === main.run_id);
  return otherWorlds().find(({ id }) => String(id) === param('against'))
    ?? merged.find((world) => world.run_id !== main.run_id) ?? counterpartOf(main)
    ?? merged.at(0) ?? siblings.findLast(({ name }) => name === main.name) ?? siblings.at(0);
}

/**
 * A world with its file, as the command line names the two sides.
 * @param {number} id
 */
function sideName(id) {
  const [world, run] = [worldById(id), runOf(id)];
  if (!world || !run) return `#${id}`;
  return `${shortName(world)} in ${run.kind === 'game' ? 'this game' : run.name}`;
}

function swapSides() {
  const offset = Number(param('offset'));
  setParams({ worlds: worldB()?.id, against: mainWorld()?.id, offset: offset ? -offset : null });
}

/**
 * @param {string} label
 * @param {string} key
 * @param {{ step: string, min?: number, title: string }} options
 */
const numberField = (label, key, { step, min, title }) => html`
  <label class="trace-field" title=${title}>${label}
    <input type="number" placeholder="0" step=${step} min=${min ?? nothing} .value=${param(key) ?? ''}
      @change=${(/** @type {Event} */ event) => setParams({ [key]: inputValue(event) || null })}>
  </label>`;

/** The controls that this view adds to the page's toolbar. */
export const diffControls = () => (otherWorlds().length ? html`
  <label class="trace-field">Against
    <select @change=${(/** @type {Event} */ event) => setParams({ against: inputValue(event) })}>
      ${worldB() ? nothing : html`<option selected disabled>Choose a world</option>`}
      ${otherWorlds().map((world) => html`
        <option value=${world.id} .selected=${live(world === worldB())}>${sideName(world.id)}</option>`)}
    </select>
  </label>
  ${button({ label: 'Swap A and B', icon: 'compare', iconOnly: true, disabled: !worldB(), onClick: swapSides })}
  ${numberField('Tolerance', 'tolerance', { step: 'any', min: 0, title: 'How far apart floats may be' })}
  ${numberField('Frame offset', 'offset', { step: '1', title: 'Frame N of A is compared with frame N + offset of B' })}`
  : nothing);

/**
 * The page that tells how one run came to its value.
 * @param {Difference} difference
 * @param {number} side
 */
function whyHref({ object, field, runs }, side) {
  const { time_ns, world_id } = runs[side];
  return pageHref('trace', { object, globals: object === null, field, t: time_ns, worlds: world_id });
}

/** @param {Difference} first */
function firstTable(first) {
  const { object, field, runs } = first;
  const title = object === null ? `The global ${field}` : `${field} of ${formatObject(first)}`;
  return panel({ title, flush: true }, html`
    <table class="trace-runs">
      <thead>
        <tr><th>World</th><th class="number">Frame</th><th>Written by</th><th>Value</th><td></td></tr>
      </thead>
      <tbody>${runs.map((run, side) => html`
        <tr>
          <td><b>${'AB'[side]}</b> ${sideName(run.world_id)}</td>
          <td class="number">${run.frame}</td>
          <td class=${run.stage === null ? 'faint' : ''}>
            ${run.stage ?? 'not written'} ${sourceLink(run.file, run.line)}
          </td>
          <td>${readingWithRaw(first, 'ab'[side])}</td>
          <td class="number">
            <a class="link" href=${whyHref(first, side)}>
              Show this frame in ${'AB'[side]}
            </a>
          </td>
        </tr>`)}
      </tbody>
    </table>`);
}

/** @param {Diff} diff */
function differenceTable({ differences, difference_count: count }) {
  const rows = differences.map((it) => html`
    <tr>
      <td class="clip" title=${it.stage}>${formatName(it.stage)}</td>
      <td class="clip">${formatObject(it)} <span class="faint">${it.object === null ? 'global' : it.layout}</span></td>
      <td class="clip">${it.field}</td>
      ${['a', 'b'].map((key, side) => html`
        <td>
          <a class="link" href=${whyHref(it, side)} title=${readingWithRaw(it, key)}>${readingText(it, key)}</a>
        </td>`)}
    </tr>`);
  const share = differences.length < count ? `The first ${differences.length} of ${formatCount(count)} · ` : '';
  const actions = html`<span class="faint">${share}Causes before effects</span>`;
  return panel({ title: `Differences in frame ${differences[0].frame}`, actions, flush: true }, html`
    <table class="trace-runs">
      <thead><tr><th>Stage</th><th>Object</th><th>Field</th><th>A</th><th>B</th></tr></thead>
      <tbody>${rows}</tbody>
    </table>`);
}

/** @param {NonNullable<Diff['stage_order']>} order */
function orderTable({ frame, a, b }) {
  const rows = Array.from({ length: Math.max(a.length, b.length) }, (_, i) => html`
    <tr class=${a[i] === b[i] ? '' : 'differs'}>
      <td class="number faint">${i + 1}</td>
      ${[a[i], b[i]].map((name) => html`<td>${name === undefined ? '' : formatName(name)}</td>`)}
      <td>${a[i] === b[i] ? nothing : severityIcon('warning')}</td>
    </tr>`);
  return panel({ title: `Order of the stages in frame ${frame}`, flush: true }, html`
    <table class="trace-order">
      <thead><tr><th class="number">#</th><th>A</th><th>B</th><td></td></tr></thead>
      <tbody>${rows}</tbody>
    </table>`);
}

/**
 * Finding no difference is a success only if the comparison was complete.
 * @param {Diff} diff
 */
function resultOf({ first, is_sure }) {
  if (first) return 'failure';
  return is_sure ? 'success' : 'warning';
}

class TraceDiff extends View {
  #diff = new Query(this, () => {
    const [a, b] = [mainWorld()?.id, worldB()?.id];
    if (a === undefined || b === undefined) return null;
    return { a, b, tolerance: param('tolerance'), frame_offset: param('offset'), limit: DIFFERENCES_SHOWN };
  }, (args) => /** @type {Promise<Diff>} */ (get('/diff', args)), { everyMs: 2000 });

  render() {
    if (!worldB()) {
      return emptyHint('There is no other run of this world',
        'Import another run’s session to compare with it, or open both with',
        'porthole view A.db B.db');
    }
    const { data, args } = this.#diff;
    if (!data || !args) return queryError(this.#diff);
    return html`
      ${queryError(this.#diff)}
      <div class="scroll stack">
        <div class="trace-outcome" role="status">
          ${resultIcon(resultOf(data))}
          <div>
            <h2>${data.summary}</h2>
            <p class="faint">A is ${sideName(args.a)}, and B is ${sideName(args.b)}.</p>
            ${data.extra_write?.file ? html`
              <p>The write that only ${data.extra_write.run.toUpperCase()} made:
                ${sourceLink(data.extra_write.file, data.extra_write.line)}</p>` : nothing}
          </div>
        </div>
        ${data.notes.map((note) => banner(data.is_sure ? 'info' : 'warning', note))}
        ${data.first?.field ? firstTable(data.first) : nothing}
        ${data.difference_count > 1 ? differenceTable(data) : nothing}
        ${data.stage_order ? orderTable(data.stage_order) : nothing}
      </div>`;
  }
}
customElements.define('ph-trace-diff', TraceDiff);
