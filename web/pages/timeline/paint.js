// Paints the track: its markers, between the ruler and the lanes.
/** @import { Point } from '../../blocks/track-gestures.js' */
/** @import { Pen, TrackScene } from '../../blocks/track-paint.js' */
/** @import { LaneKey, Layout } from '../../lib/timeline-lanes.js' */
/** @import { Marker } from '../../lib/timeline-markers.js' */
/** @import { Axis } from '../../lib/timeline-viewport.js' */
/** @import { EventRow } from '../../lib/types.js' */
/** @import { Hit } from './preview.js' */
import {
  EDGE_PX, RULER_PX, clipped, paintRange, paintRuler, paintTags, verticalLine,
} from '../../blocks/track-paint.js';
import { formatName } from '../../lib/format.js';
import { themeValue } from '../../state/theme.js';
import { paintLanes } from './paint-lanes.js';

/** The ruler, and below it the markers' names. It must match page.css. */
export const HEAD_PX = 36;
const MAX_FLAG_PX = 180;
const MAX_FLAG_LENGTH = 60;
const MARKER_PICK_RADIUS_PX = 3;

/**
 * @typedef {object} Contents
 * @property {number} endNs where running spans reach
 * @property {Layout} layout
 * @property {Marker[]} markers
 * @property {Hit | null} hit
 * @property {{ row: EventRow, laneKey: LaneKey }} [selected]
 */
/** @typedef {TrackScene & Contents} Scene */

/**
 * Each marker in view with the box of its name, which ends before the next marker.
 * @param {Pen} pen
 * @param {Marker[]} markers
 * @param {Axis} axis
 */
const flagsOf = (pen, markers, axis) => markers.flatMap((marker, i) => {
  const xPx = axis.xOf(marker.time_ns);
  if (xPx < -MAX_FLAG_PX || xPx > axis.widthPx + 2 * EDGE_PX) return [];
  const roomPx = Math.min(axis.xOf(markers[i + 1]?.time_ns ?? Infinity) - xPx - 2, MAX_FLAG_PX);
  const text = roomPx > 16 ? formatName(marker.text).slice(0, MAX_FLAG_LENGTH) : '';
  return { marker, xPx, text, widthPx: text ? Math.min(pen.measureText(text).width + 10, roomPx) : 0 };
});

/**
 * The marker whose line or name is at a point.
 * @param {HTMLCanvasElement} canvas
 * @param {Marker[]} markers
 * @param {Axis} axis
 * @param {Point} point
 */
export function markerAt(canvas, markers, axis, { xPx, yPx }) {
  const flags = flagsOf(/** @type {Pen} */ (canvas.getContext('2d')), markers, axis);
  return flags.findLast((flag) => xPx >= flag.xPx - MARKER_PICK_RADIUS_PX
    && xPx <= flag.xPx + Math.max(yPx < HEAD_PX ? flag.widthPx : 0, MARKER_PICK_RADIUS_PX))?.marker ?? null;
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintMarkers(pen, { markers, axis, hit }) {
  for (const { marker, xPx, text, widthPx } of flagsOf(pen, markers, axis)) {
    const box = { xPx: Math.round(xPx - 0.5), yPx: RULER_PX, widthPx, heightPx: HEAD_PX - RULER_PX - 1 };
    pen.fillStyle = themeValue('--hover');
    pen.fillRect(box.xPx, box.yPx, box.widthPx, box.heightPx);
    verticalLine(pen, xPx, RULER_PX, themeValue(marker === hit ? '--text' : '--line-strong'));
    pen.fillStyle = themeValue(marker === hit ? '--text' : '--text-muted');
    if (text) clipped(pen, box, () => pen.fillText(text, box.xPx + 5, box.yPx + box.heightPx / 2 + 0.5));
  }
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function paintTrack(pen, scene) {
  const { widthPx, heightPx, layout, scrollPx } = scene;
  pen.fillStyle = themeValue('--line-soft');
  for (const lane of layout.lanes) {
    const bottomPx = lane.topPx + lane.heightPx - scrollPx;
    if (bottomPx > 0) pen.fillRect(0, HEAD_PX + bottomPx - 1, widthPx, 1);
  }
  paintRuler(pen, scene);
  pen.fillStyle = themeValue('--line');
  pen.fillRect(0, HEAD_PX - 1, widthPx, 1);
  paintRange(pen, scene);
  paintMarkers(pen, scene);
  paintTags(pen, scene);
  clipped(pen, { xPx: 0, yPx: HEAD_PX, widthPx, heightPx }, () => {
    pen.translate(0, HEAD_PX - scrollPx);
    paintLanes(pen, scene);
  });
}
