// Markers as landmarks, and the ranges between them.
import { formatDuration, formatName, formatTime } from './format.js';
import { decimalsFor } from './timeline-viewport.js';

/** @typedef {{ seq: number, world_id: number, time_ns: number, text: string }} Marker */
/** @typedef {{ from: number | null, to: number | null }} Range `to` is exclusive; null is an open end */

/**
 * In time order, with one of the copies that a marker leaves in each world.
 * @template {Marker} Row
 * @param {Row[]} markers
 */
export function distinctMarkers(markers) {
  const sorted = markers.toSorted((a, b) => a.time_ns - b.time_ns || a.seq - b.seq);
  return sorted.filter(({ time_ns, text }, i) => time_ns !== sorted[i - 1]?.time_ns || text !== sorted[i - 1].text);
}

/**
 * The range that holds both markers.
 * @param {Marker} first
 * @param {Marker} [last] without it, to the end
 * @returns {Range}
 */
export const rangeBetween = (first, last) => ({ from: first.time_ns, to: last ? last.time_ns + 1 : null });

/**
 * Such as `Round 1 → Round 2 (4.20 s)`. An end that is not at a marker is named by its time.
 * @param {Range} range
 * @param {Marker[]} markers
 */
export function rangeName({ from, to }, markers) {
  const widthNs = from === null || to === null ? null : Math.max(to - from, 0);
  const decimals = Math.max(widthNs ? decimalsFor(widthNs / 10) : 0, 3);
  /** @param {number} timeNs */
  const nameAt = (timeNs) => {
    const marker = markers.find((candidate) => candidate.time_ns === timeNs);
    return marker ? formatName(marker.text) : formatTime(timeNs, decimals);
  };
  const ends = `${from === null ? 'start' : nameAt(from)} → ${to === null ? 'end' : nameAt(to - 1)}`;
  return widthNs === null ? ends : `${ends} (${formatDuration(widthNs)})`;
}
