// The tables of a session and their columns, as the session itself lists them.
import { html } from '/vendor/lit.js';
import { sectionHeader } from '../../blocks/layout.js';
import { post } from '../../lib/api.js';
import { groupBy } from '../../lib/util.js';

/** @typedef {{ owner: string, name: string, type: string }} Column */

/** These views stay the same from one release to the next. */
const STABLE = ['events', 'spans', 'logs', 'plots', 'reports', 'writes', 'shapes', 'zones'];

// Other views are left out: listing a view's columns compiles it, and the file may be a stranger's.
const COLUMNS = `SELECT t.column1 AS owner, c.name, lower(c.type) AS type
FROM (VALUES ${STABLE.map((name) => `('${name}')`).join(', ')}
      UNION ALL SELECT * FROM (SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE %' ORDER BY name)) t
CROSS JOIN pragma_table_info(t.column1) c`;

/**
 * @param {number | undefined} world
 * @returns {Promise<Column[]>}
 */
export const loadSchema = async (world) => (await post('/sql', { query: COLUMNS, world, limit: 10000 })).rows;

/** @param {string} name */
const quoted = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`);

/**
 * @param {Column[]} columns
 * @param {{ onBrowse: (query: string) => unknown, onInsert: (name: string) => unknown }} actions
 */
export function schemaList(columns, { onBrowse, onInsert }) {
  const tables = [...groupBy(columns, (column) => column.owner)];
  /** @param {[string, Column[]]} table */
  const entry = ([name, own]) => html`
    <details>
      <summary class="mono">${name}</summary>
      <button type="button" class="item link" @click=${() => onBrowse(`SELECT * FROM ${quoted(name)} LIMIT 100`)}>
        Show first rows
      </button>
      ${own.map((column) => html`
        <button type="button" class="item mono" title="Insert" @click=${() => onInsert(quoted(column.name))}>
          <span class="clip">${column.name}</span><span class="faint">${column.type}</span>
        </button>`)}
    </details>`;
  return html`
    ${sectionHeader('Tables')}${tables.filter(([name]) => STABLE.includes(name)).map(entry)}
    ${sectionHeader('Other tables')}${tables.filter(([name]) => !STABLE.includes(name)).map(entry)}`;
}
