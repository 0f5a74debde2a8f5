// Markers as landmarks, and the ranges between them.
import { MILLISECOND_NS, formatDuration, formatName, formatTime } from './format.js';
import { decimalsFor } from './timeline-viewport.js';

/** @typedef {{ seq: number, world_id: number, time_ns: number, text: string }} MarkerRow */
/** @typedef {{ seq: number, time_ns: number, text: string, lastNs: number, worldIds: number[] }} Marker */
/** @typedef {{ from: number | null, to: number | null }} Range `to` is exclusive; null is an open end */

/** A marker is put into one world after another, so its copies lie a little apart. */
const COPIES_WITHIN_NS = 100 * MILLISECOND_NS;

/**
 * In time order, with the copies that a marker leaves in each world taken together.
 * @param {MarkerRow[]} rows
 */
export function distinctMarkers(rows) {
  /** @type {Marker[]} */
  const markers = [];
  for (const { seq, world_id, time_ns, text } of rows.toSorted((a, b) => a.time_ns - b.time_ns || a.seq - b.seq)) {
    const last = markers.at(-1);
    if (last?.text === text && time_ns - last.time_ns <= COPIES_WITHIN_NS && !last.worldIds.includes(world_id)) {
      last.worldIds.push(world_id);
      last.lastNs = time_ns;
    } else {
      markers.push({ seq, time_ns, text, lastNs: time_ns, worldIds: [world_id] });
    }
  }
  return markers;
}

/**
 * The marker that has a copy at this moment.
 * @param {Marker[]} markers
 * @param {number} timeNs
 */
export const markerOf = (markers, timeNs) =>
  markers.find((marker) => marker.time_ns <= timeNs && timeNs <= marker.lastNs);

/**
 * The range that holds every copy of both markers.
 * @param {Marker} first
 * @param {Marker} [last] without it, to the end
 * @returns {Range}
 */
export const rangeBetween = (first, last) => ({ from: first.time_ns, to: last ? last.lastNs + 1 : null });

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
    const marker = markerOf(markers, timeNs);
    return marker ? formatName(marker.text) : formatTime(timeNs, decimals);
  };
  const ends = `${from === null ? 'start' : nameAt(from)} → ${to === null ? 'end' : nameAt(to - 1)}`;
  return widthNs === null ? ends : `${ends} (${formatDuration(widthNs)})`;
}
