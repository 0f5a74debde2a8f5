// Paints the track: the ruler, markers, the range and the time cursor, around the lanes.
/** @import { LaneKey, Layout } from '../../lib/timeline-lanes.js' */
/** @import { Marker, Range } from '../../lib/timeline-markers.js' */
/** @import { Axis } from '../../lib/timeline-viewport.js' */
/** @import { EventRow } from '../../lib/types.js' */
/** @import { Point } from './gestures.js' */
/** @import { Hit } from './preview.js' */
import { formatDuration, formatName, formatTime } from '../../lib/format.js';
import { clamp, decimalsFor, ticksOf } from '../../lib/timeline-viewport.js';
import { themeValue } from '../../state/theme.js';
import { clipped, paintLanes } from './paint-lanes.js';

/** Room beside the viewport, so that a dot at its very edge is whole. The style sheet has these three too. */
export const EDGE_PX = 8;
export const RULER_PX = 20;
/** The ruler, and below it the markers' names. */
export const HEAD_PX = 36;
const TICK_GAP_PX = 100;
const MAX_FLAG_PX = 180;
const MAX_FLAG_LENGTH = 60;
const MARKER_REACH_PX = 3;

/**
 * @typedef {object} Scene
 * @property {string} theme
 * @property {number} widthPx
 * @property {number} heightPx
 * @property {number} scrollPx how far the lanes are scrolled
 * @property {Axis} axis
 * @property {number} endNs where running spans reach
 * @property {Layout} layout
 * @property {Marker[]} markers
 * @property {Range | null} range
 * @property {number | null} cursorNs
 * @property {number | null} hoverXPx
 * @property {Hit | null} hit
 * @property {{ row: EventRow, laneKey: LaneKey }} [selected]
 */

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * @param {Pen} pen
 * @param {number} xPx
 * @param {number} topPx
 * @param {string} color
 */
function verticalLine(pen, xPx, topPx, color) {
  pen.fillStyle = color;
  pen.fillRect(Math.round(xPx - 0.5), topPx, 1, pen.canvas.height);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintRuler(pen, { axis, widthPx }) {
  const { stepNs, timesNs } = ticksOf(axis.stretch, axis.widthPx / TICK_GAP_PX);
  for (const timeNs of timesNs) {
    verticalLine(pen, axis.xOf(timeNs), 4, themeValue('--line-soft'));
    pen.fillStyle = themeValue('--text-faint');
    pen.fillText(formatTime(timeNs, decimalsFor(stepNs)), Math.round(axis.xOf(timeNs)) + 5, RULER_PX / 2 + 1);
  }
  pen.fillStyle = themeValue('--line');
  pen.fillRect(0, HEAD_PX - 1, widthPx, 1);
}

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
  return flags.findLast((flag) => xPx >= flag.xPx - MARKER_REACH_PX
    && xPx <= flag.xPx + Math.max(yPx < HEAD_PX ? flag.widthPx : 0, MARKER_REACH_PX))?.marker ?? null;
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
 * A label on the ruler, centred on a place but kept whole.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number} xPx
 * @param {string} text
 * @param {[string, string]} tokens the colours of the box and of the text
 */
function paintTag(pen, { widthPx }, xPx, text, [boxToken, textToken]) {
  const tagPx = Math.round(pen.measureText(text).width) + 12;
  const leftPx = Math.round(clamp(xPx - tagPx / 2, 0, widthPx - tagPx));
  pen.fillStyle = themeValue(boxToken);
  pen.beginPath();
  pen.roundRect(leftPx, 2, tagPx, RULER_PX - 3, 3);
  pen.fill();
  pen.fillStyle = themeValue(textToken);
  pen.fillText(text, leftPx + 6, RULER_PX / 2 + 1);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Range} range
 */
function paintRange(pen, scene, { from, to }) {
  const [leftPx, rightPx] = [from ?? -Infinity, to ?? Infinity]
    .map((timeNs) => clamp(scene.axis.xOf(timeNs), -1, scene.widthPx + 1));
  if (rightPx < 0 || leftPx > scene.widthPx) return;
  pen.fillStyle = `${themeValue('--accent')}1f`;
  pen.fillRect(leftPx, 0, rightPx - leftPx, scene.heightPx);
  for (const xPx of [leftPx, rightPx]) verticalLine(pen, xPx, 0, `${themeValue('--accent')}80`);
  if (from === null || to === null) return;
  paintTag(pen, scene, (leftPx + rightPx) / 2, formatDuration(to - from), ['--accent-soft', '--accent']);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number} timeNs
 * @param {[string, string]} tokens
 */
function paintMoment(pen, scene, timeNs, tokens) {
  const xPx = scene.axis.xOf(timeNs);
  if (xPx < 0 || xPx > scene.widthPx) return;
  verticalLine(pen, xPx, RULER_PX - 1, themeValue(tokens[0]));
  paintTag(pen, scene, xPx, formatTime(timeNs, Math.max(decimalsFor(scene.axis.nsPerPx), 3)), tokens);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function paintTrack(canvas, scene) {
  const { widthPx, heightPx, axis, range, cursorNs, hoverXPx } = scene;
  const [width, height] = [widthPx, heightPx].map((sizePx) => Math.round(sizePx * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {Pen} */ (canvas.getContext('2d'));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.font = `10.5px ${themeValue('--font')}`;
  pen.textBaseline = 'middle';
  pen.fillStyle = themeValue('--surface');
  pen.fillRect(0, 0, widthPx, heightPx);

  paintRuler(pen, scene);
  if (range) paintRange(pen, scene, range);
  paintMarkers(pen, scene);
  if (hoverXPx !== null) paintMoment(pen, scene, axis.timeAt(hoverXPx), ['--line', '--text']);
  if (cursorNs !== null) paintMoment(pen, scene, cursorNs, ['--accent', '--on-accent']);
  clipped(pen, { xPx: 0, yPx: HEAD_PX, widthPx, heightPx }, () => {
    pen.translate(0, HEAD_PX - scene.scrollPx);
    paintLanes(pen, scene);
  });
}
