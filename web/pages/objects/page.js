// Objects: a table of the game's own structs for each layout, and its globals, at the time cursor.
/** @import { Tracked } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button, separator, spacer, toggle, toolbar } from '../../blocks/controls.js';
import { icon } from '../../blocks/icon.js';
import { banner, emptyHint, queryError, sectionHeader } from '../../blocks/layout.js';
import { openMenu } from '../../blocks/menu.js';
import { View, inputValue, loadStyles } from '../../blocks/view.js';
import { ApiError, get } from '../../lib/api.js';
import { formatCount, formatName, plural } from '../../lib/format.js';
import { Query } from '../../state/query.js';
import { numberParam, param, paramList, setParams } from '../../state/route.js';
import { mainWorld } from '../../state/selection.js';
import { momentNs } from '../../state/time.js';
import { filterHelp } from './filter-help.js';
import { FRESH_TABLE, changeTable, globalsTable, objectsTable } from './table.js';

await loadStyles(new URL('page.css', import.meta.url));

const PAGE_ROWS = 100;
const FIRST_CALLS = `static const ph_field fields[] = {{PH_FIELD(monster, x)}, {PH_FIELD(monster, health)}};
ph_layout layout = PH_LAYOUT("Monster", fields);
ph_track_object(ph_in(world), layout, goblin);`;

/** @typedef {Tracked & { refusal?: string }} Table `refusal` says what is wrong with the filter or the columns */

function askTable() {
  const world = mainWorld()?.id;
  if (world === undefined) return null;
  return {
    world,
    at: momentNs(),
    layout: param('layout'),
    where: param('where'),
    changed: param('changed'),
    sort: param('sort'),
    order: param('order'),
    field: paramList('column'),
    object: param('object'),
    offset: numberParam('offset'),
    limit: PAGE_ROWS,
  };
}

/**
 * Where the question is refused, the layouts and fields are loaded all the same, so that it can be put right.
 * @param {NonNullable<ReturnType<typeof askTable>>} asked
 * @returns {Promise<Table>}
 */
async function loadTable(asked) {
  try {
    return await get('/tracked', asked);
  } catch (error) {
    if (!(error instanceof ApiError) || (error.status !== 400 && error.status !== 404)) throw error;
    const layout = error.status === 400 ? asked.layout : null;
    const outline = await get('/tracked', { world: asked.world, at: asked.at, layout, limit: 1 });
    return { ...outline, objects: [], match_count: 0, refusal: error.message };
  }
}

/** @param {Table} table */
const showsGlobals = (table) => table.globals.length > 0 && (param('globals') !== null || table.layout === null);

/** @param {Table} table */
function layoutList(table) {
  /** @type {(label: string, count: number, isChosen: boolean, params: object) => unknown} */
  const item = (label, count, isChosen, params) => html`
    <button type="button" class="objects-layout" aria-pressed=${isChosen}
      @click=${() => setParams({ ...FRESH_TABLE, ...params })}>
      <span class="clip spacer">${label}</span> <span class="faint">${formatCount(count)}</span>
    </button>`;
  const isGlobals = showsGlobals(table);
  return html`
    <nav class="pane objects-layouts" aria-label="Layouts"><div class="scroll">
      ${sectionHeader('Layouts')}
      ${table.layouts.map(({ layout, count }) =>
        item(formatName(layout), count, !isGlobals && layout === table.layout, { layout }))}
      ${table.globals.length ? item('Globals', table.globals.length, isGlobals, { globals: true }) : nothing}
    </div></nav>`;
}

/**
 * The first column that reads as a plain number, and so suits an example of a filter.
 * @param {Table} table
 */
function plainNumberIn({ columns, objects }) {
  const cells = objects[0]?.cells ?? [];
  return columns.find((_, i) => typeof cells[i]?.value === 'number' && cells[i].value_text === undefined);
}

/** @param {Table} table */
function filterField(table) {
  /** @param {Event} event */
  const apply = (event) => changeTable(table, { where: inputValue(event).trim() || null });
  /** @param {Event} event */
  const applyIfEmptied = (event) => inputValue(event) === '' && apply(event);
  const example = `${plainNumberIn(table) ?? 'id'} < 20`;
  return html`
    <label class="search objects-filter">
      ${icon('filter')}
      <input type="search" class="mono" aria-label="Filter" placeholder="Filter, such as ${example}" spellcheck="false"
        aria-invalid=${table.refusal !== undefined} .value=${param('where') ?? ''}
        @change=${apply} @input=${applyIfEmptied}>
    </label>`;
}

/** @param {Table} table */
function columnsButton(table) {
  const all = table.fields.map(({ field }) => field);
  const items = () => {
    const shown = paramList('column').length ? paramList('column') : all;
    /** @param {string[]} columns */
    const show = (columns) => setParams({ layout: table.layout, column: columns.length < all.length ? columns : null });
    return [
      { label: 'Show all', keepOpen: true, disabled: shown === all, run: () => show(all) },
      /** @type {const} */ ('separator'),
      ...all.map((field) => ({
        label: field,
        checked: shown.includes(field),
        disabled: shown.length === 1 && shown[0] === field,
        keepOpen: true,
        run: () => show(all.filter((other) => shown.includes(other) !== (other === field))),
      })),
    ];
  };
  const hasHidden = paramList('column').length > 0;
  return button({
    label: hasHidden ? `${paramList('column').length} of ${all.length} columns` : 'Columns',
    icon: 'sliders',
    menu: true,
    onClick: (event) => openMenu(event, 'Columns', items),
  });
}

/** @param {Table} table */
function pager(table) {
  const { offset, objects, match_count: count } = table;
  if (count <= PAGE_ROWS && offset === 0) return nothing;
  const lastOffset = Math.floor(Math.max(count - 1, 0) / PAGE_ROWS) * PAGE_ROWS;
  /** @type {(label: string, icon: string, to: number, disabled: boolean) => unknown} */
  const step = (label, icon, to, disabled) =>
    button({ label, icon, iconOnly: true, disabled, onClick: () => changeTable(table, { offset: to || null }) });
  return [
    separator(),
    step('Previous page', 'previous', Math.min(Math.max(offset - PAGE_ROWS, 0), lastOffset), offset === 0),
    html`<span class="faint objects-facts">${objects.length ? `${offset + 1}–${offset + objects.length}` : ''}</span>`,
    step('Next page', 'next', offset + PAGE_ROWS, offset >= lastOffset),
  ];
}

/** @param {Table} table */
function tableControls(table) {
  const count = table.layouts.find(({ layout }) => layout === table.layout)?.count ?? 0;
  const share = table.match_count < count && table.refusal === undefined ? `${formatCount(table.match_count)} of ` : '';
  const facts = [`Frame ${table.frame}`, share + plural(count, 'object'),
    table.new_count > 0 && `${formatCount(table.new_count)} new`,
    table.ended_count > 0 && `${formatCount(table.ended_count)} ended`];
  return [
    filterField(table),
    filterHelp(table),
    toggle({
      label: 'Changed',
      title: 'Only the objects that began or changed in this frame',
      pressed: param('changed') !== null,
      onChange: (changed) => changeTable(table, { changed }),
    }),
    columnsButton(table),
    spacer(),
    html`<span class="faint objects-facts">${facts.filter(Boolean).join(' · ')}</span>`,
    pager(table),
  ];
}

/** @param {Table} table */
const doubtBanner = ({ doubt }) => (doubt === null ? nothing : banner('warning', doubt));

export default class ObjectsPage extends View {
  #table = new Query(this, askTable, loadTable, { everyMs: 250 });
  /** What was asked when the table was last scrolled, but for the time, so that stepping frames keeps the place. */
  #scrolledFor = '';
  /** The columns whose widths are being held. */
  #widthsFor = '';

  updated() {
    this.#holdWidths();
    this.#scrollToAnswer();
  }

  /** A column may grow but not shrink, or it would jump about as the values' lengths change in each frame. */
  #holdWidths() {
    const headings = [.../** @type {NodeListOf<HTMLElement>} */ (this.querySelectorAll('thead th'))];
    const columns = JSON.stringify([this.#table.data?.layout, this.#table.data?.columns]);
    if (columns !== this.#widthsFor) for (const heading of headings) heading.style.minWidth = '';
    this.#widthsFor = columns;
    const widthsPx = headings.map((heading) => heading.getBoundingClientRect().width);
    headings.forEach((heading, index) => (heading.style.minWidth = `${widthsPx[index]}px`));
  }

  #scrollToAnswer() {
    const asked = JSON.stringify({ ...this.#table.args, at: null, field: null });
    if (asked === this.#scrolledFor) return;
    this.#scrolledFor = asked;
    this.querySelector('.objects-table')?.scrollTo({ top: 0 });
    this.querySelector('tr.chosen')?.scrollIntoView({ block: 'center' });
  }

  /** @param {Table} table */
  #objects(table) {
    if (table.refusal !== undefined) {
      const reset = () => setParams({ ...FRESH_TABLE, layout: table.layout });
      return banner('error', html`
        ${table.refusal}. <button type="button" class="link" @click=${reset}>Show all</button>`);
    }
    const chosen = this.#table.args?.object ?? null;
    const isMissing = chosen !== null && !table.objects.some(({ object }) => object === chosen);
    const isNarrowed = Boolean(this.#table.args?.where || this.#table.args?.changed || table.offset);
    return html`
      ${isMissing ? banner('info', `Object ${chosen} is not in this table in frame ${table.frame}.`) : nothing}
      ${objectsTable(table, chosen)}
      ${table.objects.length ? nothing : emptyHint(isNarrowed ? 'No object matches' : 'There are none in this frame')}`;
  }

  render() {
    const table = this.#table.data;
    if (!mainWorld() || (table && !table.layouts.length && !table.globals.length)) {
      return emptyHint('This world tracks no objects',
        'Describe a struct once, and track each object by its address.', FIRST_CALLS);
    }
    if (!table) return queryError(this.#table);
    const isGlobals = showsGlobals(table);
    const globalsControls = [spacer(), html`<span class="faint objects-facts">Frame ${table.frame}</span>`];
    return html`
      ${toolbar(isGlobals ? globalsControls : tableControls(table))}${queryError(this.#table)}${doubtBanner(table)}
      <div class="split">
        ${layoutList(table)}
        <div class="pane fill">${isGlobals ? globalsTable(table) : this.#objects(table)}</div>
      </div>`;
  }
}
customElements.define('ph-objects-page', ObjectsPage);
