// A query's rows as a table, in which times, frames, objects and files lead to their place.
/** @import { Run } from '../../state/session.js' */
/** @import { Cell, Result, Row } from './rows.js' */
import { html } from '/vendor/lit.js';
import { objectLink } from '../../blocks/object-actions.js';
import { sourceLink } from '../../blocks/source-link.js';
import { formatTime } from '../../lib/format.js';
import { idWithinFile, runIdOf } from '../../lib/worlds.js';
import { findFrame } from '../../state/frames.js';
import { attempt } from '../../state/notices.js';
import { navigate, pageHref } from '../../state/route.js';
import { worldsShowing } from '../../state/selection.js';
import { hasOlderWorlds, worldById, worlds } from '../../state/session.js';
import { worldOfRow } from './rows.js';

const MAX_SHOWN_CHARACTERS = 200;
const TIME_COLUMNS = ['time_ns', 'begin_ns', 'end_ns'];

/**
 * @param {number} worldId
 * @param {{ frame: number } | { tick: number }} wanted
 */
async function showFrame(worldId, wanted) {
  const world = worldById(worldId);
  const frame = world && await findFrame(world, wanted);
  if (!frame) throw new Error('The session does not have that frame.');
  navigate('timeline', { worlds: worldId, t: frame.end_ns, from: frame.begin_ns, to: frame.end_ns + 1 });
}

/**
 * A cell as a link, or null where it names no place. A row's ids and times are its file's own.
 * @param {Row} row
 * @param {string} column
 * @param {Run} run
 * @param {number | null} worldId
 */
function cellLink(row, column, run, worldId) {
  const value = row[column];
  if (TIME_COLUMNS.includes(column) && typeof value === 'number') {
    const t = Math.round(value) + run.zero_ns;
    const href = pageHref('timeline', { t, worlds: worldId === null ? undefined : worldsShowing(worldId) });
    return html`<a class="link" href=${href} title="Show ${formatTime(t)} on the timeline">${value}</a>`;
  }
  if (column === 'file' && typeof value === 'string' && typeof row.line === 'number') {
    return sourceLink(value, row.line, { whole: true });
  }
  if (worldId === null) return null;
  if (column === 'frame' && typeof value === 'number') {
    // A game's frame numbers can repeat, and its ticks cannot.
    const wanted = typeof row.tick === 'number' ? { tick: row.tick } : { frame: value };
    return html`<button type="button" class="link" title="Show this frame on the timeline"
      @click=${() => attempt('Showing the frame', showFrame(worldId, wanted))}>${value}</button>`;
  }
  if (column === 'object' && /^\d+$/.test(String(value))) {
    const ownNs = TIME_COLUMNS.map((name) => row[name]).find((time) => typeof time === 'number');
    const timeNs = ownNs === undefined ? undefined : Math.round(ownNs) + run.zero_ns;
    return objectLink({ world_id: worldId, object: String(value), object_name: String(value) }, timeNs);
  }
  return null;
}

/**
 * @param {Result} result
 * @param {Run} run that the rows came from
 * @param {(column: string, value: Cell) => unknown} onPick
 */
export function resultTable({ columns, rows }, run, onPick) {
  /** @param {Cell} value */
  const isNumber = (value) => typeof value === 'number' || typeof value === 'bigint';
  const classes = columns.map((name) => (rows.some((row) => isNumber(row[name])) ? 'number' : ''));
  // While some worlds are not listed, a name that looks unique may not be, and only `world_id` tells.
  const listed = hasOlderWorlds.value ? [] : worlds.value.filter(({ id }) => runIdOf(id) === run.id);
  const ownWorlds = listed.map((world) => ({ id: idWithinFile(world), name: world.name }));
  /** @param {Row} row */
  function drawRow(row) {
    const ownId = worldOfRow(row, ownWorlds);
    const worldId = ownId === null ? null : run.id + ownId;
    /** @param {string} name */
    function content(name) {
      if (row[name] === null) return html`<span class="faint">NULL</span>`;
      return cellLink(row, name, run, worldId) ?? String(row[name]).slice(0, MAX_SHOWN_CHARACTERS);
    }
    return html`<tr>${columns.map((name, i) => html`
      <td class=${classes[i]} @click=${() => onPick(name, row[name])}>${content(name)}</td>`)}</tr>`;
  }
  return html`
    <div class="scroll sql-results" role="region" aria-label="Results" tabindex="0">
      <table>
        <thead><tr>${columns.map((name, i) => html`<th class=${classes[i]}>${name}</th>`)}</tr></thead>
        <tbody>${rows.map(drawRow)}</tbody>
      </table>
    </div>`;
}
