// Reads a game's log back, from its text file and from its session.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { porthole } from './program.js';

/**
 * Text as the log file has it, as one string for each entry, without the time.
 * @param {string} text
 */
export const entriesOf = (text) =>
  text.trimEnd().split(/\n(?! )/).map((entry) => entry.replace(/ \d\d:\d\d:\d\d\.\d{3}/, ''));

/**
 * The entries of a log file beside the game's session, after its heading.
 * @param {{ sessionPath: string }} game
 * @param {string} name
 */
export function fileEntries(game, name = 'logs.log') {
  const [heading, ...entries] = entriesOf(readFileSync(join(dirname(game.sessionPath), name), 'utf8'));
  assert.match(heading, /^CORE Log of .*\.db$/);
  return entries;
}

/**
 * @param {{ sessionPath: string }} game
 * @returns {Promise<Record<string, any>[]>}
 */
export async function sessionRows(game, query = 'SELECT * FROM logs ORDER BY seq') {
  const { code, stdout, stderr } = await porthole(['sql', game.sessionPath, query, '--json']);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

/** @param {number} count */
export const numberedLines = (count, prefix = '') => Array.from({ length: count }, (_, i) => `${prefix}line ${i}`);
