// Formats times, durations, numbers and game values for display.
/** @import { Double, ProblemCounts, Severity } from './types.js' */
import { clamp } from './util.js';

export const SECOND_NS = 1e9;
export const MILLISECOND_NS = 1e6;

/** @type {[string, number][]} */
const DURATION_UNITS = [['ns', 1], ['µs', 1e3], ['ms', 1e6], ['s', 1e9]];
const GUID = /\{?\b([0-9a-f]{8})(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24})\b\}?/gi;
const ENUM_VALUE = /^(?:[A-Za-z_]\w*::)+([A-Za-z_]\w*)$/;
const grouped = new Intl.NumberFormat('en-US');
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/**
 * @param {number} value
 * @param {number} [digits]
 */
const pad = (value, digits = 2) => String(value).padStart(digits, '0');

let origin = { value: 0 };

/**
 * The moment that reads 0:00, which is the start of the run on show. The API puts all runs on one axis, and so does
 * every calculation here. Only what the user reads or types is counted from this moment.
 */
export const timeOriginNs = () => origin.value;

/** @param {{ readonly value: number }} source a signal, so that whatever shows a time is drawn again as it changes */
export function countTimeFrom(source) {
  origin = source;
}

/**
 * A moment of the run on show: `1:02.345`, or `1:01:02.345` past an hour.
 * @param {number} timeNs
 * @param {number} [decimals] of a second, 0 to 9
 */
export function formatTime(timeNs, decimals = 3) {
  const ownNs = timeNs - timeOriginNs();
  const size = Math.abs(ownNs);
  const seconds = Math.floor(size / SECOND_NS);
  const minutes = Math.floor(seconds / 60);
  const head = minutes < 60 ? String(minutes) : `${Math.floor(minutes / 60)}:${pad(minutes % 60)}`;
  const fraction = decimals ? `.${pad(Math.floor(size % SECOND_NS), 9).slice(0, decimals)}` : '';
  return `${ownNs < 0 ? '−' : ''}${head}:${pad(seconds % 60)}${fraction}`;
}

/**
 * Three significant digits in a fitting unit: `850 ns`, `16.7 ms`, `2 min 05 s`.
 * @param {number} durationNs
 * @returns {string}
 */
export function formatDuration(durationNs) {
  if (durationNs < 0) return `−${formatDuration(-durationNs)}`;
  const rounded = Number(durationNs.toPrecision(3));
  if (rounded < 60 * SECOND_NS) {
    const [unit, sizeNs] = DURATION_UNITS.findLast(([, size]) => rounded >= size) ?? DURATION_UNITS[0];
    return `${sizeNs === 1 ? Math.round(rounded) : (rounded / sizeNs).toPrecision(3)} ${unit}`;
  }
  const seconds = Math.round(durationNs / SECOND_NS);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${pad(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${pad(minutes % 60)} min`;
}

/**
 * A change in percent, with its sign. From ten times on it is a factor, which is shorter and easier to take in.
 * @param {number} change
 * @param {number} decimals
 */
export function formatChange(change, decimals) {
  if (change >= 900) return `${formatCount(Math.round(1 + change / 100))}×`;
  return `${change > 0 ? '+' : ''}${change.toFixed(decimals).replace('-', '−')}%`;
}

/**
 * Local wall time, with the date unless it is today.
 * @param {number} unixMs
 * @param {number} [nowUnixMs]
 */
export function formatClock(unixMs, nowUnixMs = Date.now()) {
  const date = new Date(unixMs);
  const clock = `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}`;
  if (date.toDateString() === new Date(nowUnixMs).toDateString()) return clock;
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())} ${clock}`;
}

/**
 * Wall time as far as a run's clock tells it. A log with no time zone is stored as if in UTC, so formatting it in UTC
 * gives back the digits of its file.
 * @param {string} clock a run's `clock`
 * @param {number} unixMs
 */
export function formatRunClock(clock, unixMs) {
  if (clock === 'utc') return formatClock(unixMs);
  const [date, time] = new Date(unixMs).toISOString().split(/[T.]/);
  if (clock === 'local') return `${date} ${time}`;
  return clock === 'time_of_day' ? time : '';
}

/**
 * Writes an integer in full, and any other number to `digits` significant digits.
 * @param {Double} value
 * @param {number} [digits]
 */
export function formatNumber(value, digits = 6) {
  const number = Number(value);
  if (Number.isInteger(number) || !Number.isFinite(number)) return String(number);
  return String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
}

/**
 * Writes a count in full up to `9,999`, and a larger one in short, as `12.3K`.
 * @param {number} count
 */
export const formatCount = (count) => (count < 1e4 ? grouped : compact).format(count);

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${grouped.format(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Drops an enum's prefix and shortens GUIDs.
 * @param {string} text
 */
export const formatValue = (text) => text.replace(ENUM_VALUE, '$1').replace(GUID, '$1…');

/**
 * Gives a blank name a placeholder, so that there is something to see and to click.
 * @param {string | null | undefined} name
 */
export const formatName = (name) => (name?.trim() ? name : '(unnamed)');

/** @param {{ object: string | null, object_name?: string | null }} place */
export const formatObject = (place) => (place.object === null ? '' : place.object_name || `#${place.object}`);

/** @param {{ thread?: number | null, thread_name?: string | null }} row */
export const formatThread = ({ thread = null, thread_name }) =>
  thread_name || (thread === null ? 'No thread' : `Thread ${thread}`);

/**
 * Reads what `formatDuration` writes, or `5ms`, `20us` and the like. A bare number is milliseconds.
 * @param {string} text
 * @returns {number | null} whole nanoseconds, or null if it is not a duration
 */
export function parseDuration(text) {
  const [, number, unit] = text.trim().toLowerCase().match(/^(\d+(?:[.,]\d*)?|[.,]\d+)\s*([nuµμm]?s)?$/) ?? [];
  const sizeNs = DURATION_UNITS.find(([name]) => name === (unit ?? 'ms').replace(/[uμ]/, 'µ'))?.[1];
  const durationNs = Math.round(Number(number?.replace(',', '.')) * (sizeNs ?? NaN));
  return Number.isSafeInteger(durationNs) ? durationNs : null;
}

/**
 * A call site without its folders.
 * @param {{ file: string | null, line: number | null }} [site]
 */
export const formatSite = (site) => (site?.file ? `${site.file.split(/[\\/]/).at(-1)}:${site.line}` : '');

/** @param {string} name */
export function initials(name) {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ['?'];
  // Spreading splits by code point, so that a letter outside the Basic Multilingual Plane stays whole.
  const first = [...words[0]];
  const last = [...words[words.length - 1]];
  return (words.length > 1 ? first[0] + last[0] : first.slice(0, 2).join('')).toUpperCase();
}

/**
 * @param {ProblemCounts} counts
 * @returns {Severity}
 */
export function worstSeverity({ warnings, errors }) {
  if (errors) return 'error';
  return warnings ? 'warning' : 'info';
}

/**
 * A fraction as a CSS length, kept within 0 and 100%. NaN is 0.
 * @param {number} fraction
 */
export const percent = (fraction) => `${(clamp(fraction || 0, 0, 1) * 100).toFixed(3)}%`;
