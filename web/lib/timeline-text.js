// The timeline's rows as plain text, for a bug report or a chat.
/** @import { EventRow } from './types.js' */
import { formatDuration, formatObject, formatTime } from './format.js';

const MAX_PADDED_LENGTH = 32;

/**
 * What a row says: for a span, how it began and how it ended.
 * @param {EventRow} row
 */
export const rowText = (row) => (row.end_text ? `${row.text} → ${row.end_text}` : row.text);

/** @param {EventRow} row */
export function rowDuration({ kind, duration_ns }) {
  if (kind !== 'span') return '';
  return typeof duration_ns === 'number' ? formatDuration(duration_ns) : 'running';
}

/**
 * Control characters are spelled out, so that pasted text cannot start a line, a cell or a terminal sequence.
 * @param {string} text
 */
const oneLine = (text) => text.replace(/\p{Cc}/gu, (character) => JSON.stringify(character).slice(1, -1));

/**
 * One line for each row, in columns.
 * @param {EventRow[]} rows
 * @param {boolean} withWorld
 */
export function rowsAsText(rows, withWorld) {
  const heads = rows.map(({ time_ns, world, severity, source, category }) =>
    [formatTime(time_ns, 6), ...(withWorld ? [world] : []), severity, source, category].map(oneLine));
  const widths = (heads[0] ?? []).map((_, column) =>
    Math.min(heads.reduce((most, cells) => Math.max(most, cells[column].length), 0), MAX_PADDED_LENGTH));
  return rows.map((row, i) => {
    const [duration, object] = [rowDuration(row), formatObject(row)];
    const tail = [rowText(row), duration && `(${duration})`, object && `[${object}]`].filter(Boolean).map(oneLine);
    return `${[...heads[i].map((cell, column) => cell.padEnd(widths[column])), ...tail].join('  ').trimEnd()}\n`;
  }).join('');
}
