// What the trace's routes answer, and how the page words it.
import { formatNumber } from '../../lib/format.js';

/** @typedef {number | string | boolean} Lane */
/** @typedef {Lane | Lane[] | null} Value */
/** @typedef {{ old: Value, new: Value, file: string | null, line: number | null }} Change */
/** @typedef {{ stage: string, kind: string }} Writer */
/** @typedef {Change & Writer & { frame: number, time_ns: number }} DatedChange */
/** @typedef {DatedChange & { field: string }} Write */
/**
 * @typedef {Writer & { time_ns: number, duration_ns: number | null, is_complete: boolean,
 *   writes: (Change & { field: string })[], may_have_written: string[] }} Stage
 */
/**
 * @typedef {{ frame: number, begin_ns: number, end_ns: number, is_finished: boolean, pass: number, passes: number,
 *   fields: { field: string, before: Value, after: Value }[], stages: Stage[] }} Story
 */
/** @typedef {{ finding: string, field: string, text: string, frame: number, time_ns: number }} Finding */
/** @typedef {{ world_id: number, object: string, object_name: string | null, object_class: string | null }} Place */
/**
 * @typedef {Place & { field: string | null, summary: string, story: Story, findings: Finding[],
 *   changes: DatedChange[], has_earlier_changes: boolean }} Why
 */
/** @typedef {{ first_frame: number | null, objects: Place[], object_count: number }} Traced */
/** @typedef {{ world_id: number, frame: number, time_ns: number, stage: string | null }} Run */
/**
 * @typedef {{ summary: string, notes: string[], is_sure: boolean,
 *   stage_order: { frame: number, a: string[], b: string[] } | null,
 *   first: { frame: number, object: string | null, object_name?: string | null, field: string | null, a: Value,
 *     b: Value, runs: Run[] } | null }} Diff
 */

/**
 * Every digit, unless `digits` limits a float's.
 * @param {Value} value
 * @param {number} [digits]
 * @returns {string}
 */
export function valueText(value, digits) {
  if (Array.isArray(value)) return `(${value.map((lane) => valueText(lane, digits)).join(', ')})`;
  if (Object.is(value, -0)) return '-0.0';
  return typeof value === 'number' && digits ? formatNumber(value, digits) : String(value ?? 'none');
}

/** @param {Change} change */
export const changeText = (change) =>
  (change.old === null ? valueText(change.new) : `${valueText(change.old)} → ${valueText(change.new)}`);

/** @param {Value} value */
export const hasNan = (value) => [value].flat().includes('NaN');

/**
 * A series for each of a field's components. A value holds until the next write, so a write that follows a pause
 * is drawn as a step.
 * @param {string} field
 * @param {{ time_ns: number, frame: number, old: Value, new: Value }[]} writes oldest first
 * @param {{ fromNs: number, toNs: number, value: Value }} range `value` is the one that holds where nothing was written
 */
export function seriesOf(field, writes, { fromNs, toNs, value }) {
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
      const number = Number([moment.value].flat()[lane] ?? NaN);
      return { time_ns: moment.timeNs, min: number, max: number, value: number };
    }),
  }));
}
