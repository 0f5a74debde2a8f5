// Statistics for benchmarks, and the table that scripts/bench prints.
import { readFileSync } from 'node:fs';

/**
 * @typedef {object} Row
 * @property {string} measure
 * @property {string} [unit]
 * @property {number} [ours]
 * @property {number} [baseline] measured in the same run. With it, a target is on ours / baseline
 * @property {string} [against] what the baseline is
 * @property {number} [atMost]
 * @property {number} [atLeast]
 * @property {string} [chart] the title of the chart's panel that shows it
 * @property {string} [skipped] why there is no figure
 */

/**
 * @param {number[]} values
 * @param {number} fraction from 0 to 1
 */
export function percentile(values, fraction) {
  const sorted = Float64Array.from(values).sort();
  const place = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(place)];
  return below + (sorted[Math.ceil(place)] - below) * (place % 1);
}

/** @param {number[]} values */
export const median = (values) => percentile(values, 0.5);

/**
 * A process's peak memory, which Linux keeps only while it runs.
 * @param {number} pid
 */
export function peakBytes(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1]) * 1024;
  } catch {
    return 0;
  }
}

/**
 * "met" or "missed", or '' for a row with no target.
 * @param {Row} row
 */
export function verdictOf({ ours = NaN, against, baseline = against ? NaN : 1, atMost, atLeast, skipped }) {
  if (skipped) return `skipped: ${skipped}`;
  if (atMost === undefined && atLeast === undefined) return '';
  return ours / baseline <= (atMost ?? Infinity) && ours / baseline >= (atLeast ?? -Infinity) ? 'met' : 'missed';
}

/** @param {Row} row */
function cellsOf(row) {
  const { measure, unit = '', ours, baseline, against = '', atMost, atLeast } = row;
  const amount = (value, suffix = ` ${unit}`) =>
    (value === undefined ? '' : `${value.toLocaleString('en', { maximumSignificantDigits: 3 })}${suffix}`.trim());
  const hasRatio = ours !== undefined && baseline !== undefined;
  const targetUnit = against || hasRatio ? '×' : undefined;
  const bound = (sign, value) => (value === undefined ? [] : `${sign} ${amount(value, targetUnit)}`);
  const target = [bound('≥', atLeast), bound('≤', atMost)].flat().join(', ');
  const ratio = hasRatio ? `${(ours / baseline).toFixed(2)}×` : '';
  return [measure, amount(ours), amount(baseline), against, ratio, target, verdictOf(row)];
}

/** @param {Row[]} rows */
export function formatTable(rows) {
  const heading = ['Measure', 'Ours', 'Baseline', 'Against', 'Ratio', 'Target', ''];
  const isText = [true, false, false, true, false, false, true];
  const lines = [heading, ...rows.map(cellsOf)];
  const widths = heading.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const pad = (cell, column) => (isText[column] ? cell.padEnd(widths[column]) : cell.padStart(widths[column]));
  return lines.map((cells) => cells.map(pad).join('  ').trimEnd()).join('\n');
}
