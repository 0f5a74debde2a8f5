// Turns traced values into text and into series for plots.
/** @import { Change, TracedValue } from './types.js' */
import { formatNumber } from './format.js';

/**
 * Writes a value with every digit, unless `digits` limits those of a float.
 * @param {TracedValue} value
 * @param {number} [digits]
 * @returns {string}
 */
export function valueText(value, digits) {
  if (Array.isArray(value)) return `(${value.map((lane) => valueText(lane, digits)).join(', ')})`;
  if (Object.is(value, -0)) return '-0.0';
  return typeof value === 'number' && digits ? formatNumber(value, digits) : String(value ?? 'none');
}

/**
 * A value of an answer as people read it. The answer has it raw under `key`, and as text where that differs.
 * @param {Record<string, any>} row
 * @param {string} key
 * @param {number} [digits]
 * @returns {string}
 */
export const readingText = (row, key, digits) => row[`${key}_text`] ?? valueText(row[key], digits);

/**
 * The same, followed by the raw value where the text hides it.
 * @param {Record<string, any>} row
 * @param {string} key
 */
export function readingWithRaw(row, key) {
  const [text, raw] = [readingText(row, key), valueText(row[key])];
  const isLink = row[`${key}_link`] !== undefined;
  return isLink || `${text} `.startsWith(`${raw} `) ? text : `${text} [raw ${raw}]`;
}

/**
 * @param {Pick<Change, 'old' | 'new'>} change
 * @param {(row: Pick<Change, 'old' | 'new'>, key: string) => string} [read]
 */
export const changeText = (change, read = readingText) =>
  (change.old === null ? read(change, 'new') : `${read(change, 'old')} → ${read(change, 'new')}`);

/**
 * How many digits keep some values apart: `fewest` if that does, and otherwise undefined, which stands for all.
 * @param {TracedValue[]} values
 * @param {number} fewest
 */
export function digitsToTellApart(values, fewest) {
  /** @param {number} [digits] */
  const countTexts = (digits) => new Set(values.map((value) => valueText(value, digits))).size;
  return countTexts(fewest) === countTexts() ? fewest : undefined;
}

/** @param {TracedValue} value */
export const hasNan = (value) => [value].flat().includes('NaN');

/**
 * A series for each of a field's components. A value holds until the next write, so a write that follows a pause
 * is drawn as a step.
 * @param {string} field
 * @param {{ time_ns: number, frame: number, old: TracedValue, new: TracedValue }[]} writes oldest first
 * @param {{ fromNs: number, toNs: number, value: TracedValue, scale?: number }} range
 *   `value` holds where nothing was written
 */
export function seriesOf(field, writes, { fromNs, toNs, value, scale = 1 }) {
  const moments = [{ timeNs: fromNs, value: writes.length ? writes[0].old : value }];
  writes.forEach((write, index) => {
    if (write.frame - (writes[index - 1]?.frame ?? -Infinity) > 1) {
      moments.push({ timeNs: write.time_ns - 1, value: write.old });
    }
    moments.push({ timeNs: write.time_ns, value: write.new });
  });
  moments.push({ timeNs: toNs, value: moments[moments.length - 1].value });
  const lanes = moments.reduce((most, moment) => Math.max(most, [moment.value].flat().length), 1);
  return Array.from({ length: lanes }, (_, lane) => ({
    label: lanes > 1 ? `${field}[${lane}]` : field,
    points: moments.map((moment) => {
      const number = Number([moment.value].flat()[lane] ?? NaN) * scale;
      return { time_ns: moment.timeNs, min: number, max: number, value: number };
    }),
  }));
}
