// The tables of objects and of globals. A cell leads to why it has its value, along its link, to an editor or
// to a catch.
/** @import { Params } from '../../lib/api.js' */
/** @import { Cell, LayoutField, Tracked, TrackedObject } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { canCatch, startCatch } from '../../blocks/catch-button.js';
import { icon } from '../../blocks/icon.js';
import { chip } from '../../blocks/marks.js';
import { objectLink } from '../../blocks/object-actions.js';
import { formatObject } from '../../lib/format.js';
import { hasNan, readingText, readingWithRaw } from '../../lib/traced-values.js';
import { pageHref, param, setParams } from '../../state/route.js';
import { canControl, runOf } from '../../state/runs.js';
import { worldById } from '../../state/session.js';
import { momentNs } from '../../state/time.js';
import { openEditor } from './editor.js';

/** Clears the parameters that belong to one layout's table. */
export const FRESH_TABLE = Object.fromEntries(
  ['layout', 'globals', 'where', 'changed', 'sort', 'order', 'column', 'object', 'offset'].map((key) => [key, null]));

/**
 * Asks something else of the same layout, from its first page. The layout may have been chosen through an object.
 * @param {Tracked} table
 * @param {Params} changes
 */
export const changeTable = (table, changes) =>
  setParams({ layout: table.layout, object: null, offset: null, ...changes });

/**
 * An edit acts on the game as it is now, so it is offered only while that is on show.
 * @param {Tracked} table
 */
const canEdit = ({ world_id }) =>
  momentNs() === null && worldById(world_id)?.state === 'running' && canControl(runOf(world_id));

/** @param {LayoutField} field */
const isNumeric = (field) => !field.is_link && !field.value_names.length && !field.bit_names.length;

/**
 * @param {Tracked} table
 * @param {TrackedObject | null} row null for a global
 * @param {LayoutField} field
 * @param {Cell} cell
 */
function cellContent(table, row, field, cell) {
  const text = readingText(cell, 'value');
  const subject = row ? `${field.field} of ${formatObject(row)}` : field.field;
  const hasChanged = cell.before !== undefined && !row?.is_new;
  const was = hasChanged ? `\nBefore this frame: ${readingWithRaw(cell, 'before')}` : '';
  const title = `${readingWithRaw(cell, 'value')}${was}`;
  const whyHref = pageHref('trace',
    { object: row?.object, globals: !row, field: field.field, t: table.time_ns, worlds: table.world_id });
  let tone = hasChanged ? 'changed tone-busy' : '';
  if (hasNan(cell.value)) tone = 'changed tone-error';
  /** @param {MouseEvent} event */
  const edit = (event) => openEditor(event, { world: table.world_id, object: row?.object, field, cell, subject });
  const editButton = field.is_editable && canEdit(table) ? html`
    <button type="button" class="objects-action" aria-label="Edit ${subject}" title="Edit" aria-haspopup="dialog"
      @click=${edit}>${icon('edit')}</button>` : nothing;
  const place = { world_id: table.world_id, object: row?.object ?? null, field: field.field };
  const catchButton = canCatch(table.world_id) ? html`
    <button type="button" class="objects-action on-hover" aria-label="Catch the writer of ${subject}"
      title="Catch the writer" @click=${() => startCatch(place)}>${icon('target')}</button>` : nothing;
  if (typeof cell.value_link !== 'string') {
    const value = html`<a class="objects-value ${tone}" href=${whyHref} title=${title}>${text}</a>`;
    // A number is set flush right under its heading, so the hidden button goes on its other side.
    return row && isNumeric(field) ? [catchButton, value, editButton] : [value, editButton, catchButton];
  }
  return html`
    <a class="objects-value link ${tone}" href=${pageHref('objects', { object: cell.value_link })} title=${title}>
      ${text}
    </a>
    <a class="objects-action on-hover" href=${whyHref} aria-label="Why ${subject}" title="Why">${icon('trace')}</a>
    ${editButton}${catchButton}`;
}

/**
 * @param {Tracked} table
 * @param {string | null} field null for the id
 * @param {string} className
 */
function sortHeading(table, field, className) {
  const isSorted = param('sort') === field;
  const isDescending = param('order') === 'desc';
  const direction = isDescending ? 'descending' : 'ascending';
  const sort = () => changeTable(table, { sort: field, order: isSorted && !isDescending ? 'desc' : null });
  return html`
    <th scope="col" class=${className} aria-sort=${isSorted ? direction : nothing}>
      <button type="button" @click=${sort}>${field ?? 'Object'}${isSorted ? icon('down') : nothing}</button>
    </th>`;
}

/**
 * @param {Tracked} table
 * @param {string | null} chosen the object that a link led to
 */
export function objectsTable(table, chosen) {
  const fields = table.columns.flatMap((name) => table.fields.filter(({ field }) => field === name));
  const classes = fields.map((field) => `${isNumeric(field) ? 'number' : ''} ${
    field.is_editable && canEdit(table) ? 'editable' : ''}`);
  const timeNs = momentNs() ?? undefined;
  return html`
    <div class="objects-table" role="region" aria-label="Objects" tabindex="0">
      <table>
        <thead>
          <tr>
            ${sortHeading(table, null, '')}${fields.map(({ field }, i) => sortHeading(table, field, classes[i]))}
            <td class="filler"></td>
          </tr>
        </thead>
        <tbody>${table.objects.map((row) => html`
          <tr class=${row.object === chosen ? 'chosen' : ''} aria-current=${row.object === chosen || nothing}>
            <th scope="row">
              <span class="objects-name">
                ${objectLink({ ...row, world_id: table.world_id }, timeNs)}
                ${row.object_name ? html`<span class="faint">#${row.object}</span>` : nothing}
                ${row.is_new ? chip('new') : nothing}
              </span>
            </th>
            ${fields.map((field, i) => html`
              <td class=${classes[i]}>${cellContent(table, row, field, row.cells[i])}</td>`)}
            <td></td>
          </tr>`)}
        </tbody>
      </table>
    </div>`;
}

/** @param {Tracked} table */
export const globalsTable = (table) => html`
  <div class="objects-table" role="region" aria-label="Globals" tabindex="0">
    <table>
      <thead><tr><th scope="col">Global</th><th scope="col">Value</th><td class="filler"></td></tr></thead>
      <tbody>${table.globals.map((global) => html`
        <tr><th scope="row">${global.field}</th><td>${cellContent(table, null, global, global)}</td><td></td></tr>`)}
      </tbody>
    </table>
  </div>`;
