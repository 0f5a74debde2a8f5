// Paints what every track has: the ruler, the range, the pointer's time and the time cursor.
/** @import { Range } from '../lib/timeline-markers.js' */
/** @import { Axis } from '../lib/timeline-viewport.js' */
import { formatDuration, formatTime, timeOriginNs } from '../lib/format.js';
import { decimalsFor, ticksOf } from '../lib/timeline-viewport.js';
import { clamp } from '../lib/util.js';
import { themeValue } from '../state/theme.js';

/** Room beside the viewport, so that a dot at its very edge is whole. These two sizes must match the style sheets. */
export const EDGE_PX = 8;
export const RULER_PX = 20;
const TICK_GAP_PX = 90;
const TICK_MARGIN_PX = 20;
const TAG_STYLES = {
  range: { boxToken: '--accent-soft', textToken: '--accent', hasLine: false },
  pointer: { boxToken: '--line', textToken: '--text', hasLine: true },
  cursor: { boxToken: '--accent', textToken: '--on-accent', hasLine: true },
};

/**
 * @typedef {object} TrackScene
 * @property {string} theme
 * @property {number} widthPx
 * @property {number} heightPx
 * @property {number} scrollPx how far the lanes are scrolled
 * @property {Axis} axis
 * @property {Range | null} range
 * @property {number | null} cursorNs
 * @property {number | null} hoverXPx
 */

/**
 * @typedef {{ xPx: number, leftPx: number, rightPx: number, text: string, boxToken: string, textToken: string,
 *   hasLine: boolean }} Tag
 */

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * @param {Pen} pen
 * @param {number} xPx
 * @param {number} topPx
 * @param {string} color
 */
export function verticalLine(pen, xPx, topPx, color) {
  pen.fillStyle = color;
  pen.fillRect(Math.round(xPx - 0.5), topPx, 1, pen.canvas.height);
}

/** @typedef {{ xPx: number, yPx: number, widthPx: number, heightPx: number }} Box */

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {() => void} paint
 */
export function clipped(pen, { xPx, yPx, widthPx, heightPx }, paint) {
  pen.save();
  pen.beginPath();
  pen.rect(xPx, yPx, widthPx, heightPx);
  pen.clip();
  paint();
  pen.restore();
}

/**
 * Sizes a canvas for the screen's pixels, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {TrackScene} scene
 */
export function clearedPen(canvas, { widthPx, heightPx }) {
  const [width, height] = [widthPx, heightPx].map((sizePx) => Math.round(sizePx * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {Pen} */ (canvas.getContext('2d'));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.font = `10.5px ${themeValue('--font')}`;
  pen.textBaseline = 'middle';
  pen.fillStyle = themeValue('--surface');
  pen.fillRect(0, 0, widthPx, heightPx);
  return pen;
}

/**
 * The labels on the ruler: the range's length, the pointer's time and the time cursor, each centred but kept whole.
 * @param {Pen} pen
 * @param {TrackScene} scene
 * @returns {Tag[]}
 */
function tagsOf(pen, { axis, widthPx, range, cursorNs, hoverXPx }) {
  /** @type {Tag[]} */
  const tags = [];
  /**
   * @param {number} xPx
   * @param {string} text
   * @param {Pick<Tag, 'boxToken' | 'textToken' | 'hasLine'>} appearance
   */
  const add = (xPx, text, appearance) => {
    const tagPx = Math.round(pen.measureText(text).width) + 12;
    const leftPx = Math.round(clamp(xPx - tagPx / 2, 0, widthPx - tagPx));
    if (xPx >= 0 && xPx <= widthPx) tags.push({ xPx, leftPx, rightPx: leftPx + tagPx, text, ...appearance });
  };
  const decimals = Math.max(decimalsFor(axis.nsPerPx), 3);
  if (range && range.from !== null && range.to !== null) {
    add(axis.xOf((range.from + range.to) / 2), formatDuration(range.to - range.from), TAG_STYLES.range);
  }
  if (hoverXPx !== null) add(hoverXPx + 0.5, formatTime(axis.timeAt(hoverXPx), decimals), TAG_STYLES.pointer);
  if (cursorNs !== null) add(axis.xOf(cursorNs), formatTime(cursorNs, decimals), TAG_STYLES.cursor);
  return tags;
}

/**
 * Paints the times and their grid lines. A time that a tag would partly cover is left out.
 * @param {Pen} pen
 * @param {TrackScene} scene
 */
export function paintRuler(pen, scene) {
  const { axis } = scene;
  const tags = tagsOf(pen, scene);
  // Days into a run, a time to the nanosecond needs more than the usual gap.
  const longestPx = pen.measureText(formatTime(axis.stretch.toNs, decimalsFor(axis.nsPerPx * TICK_GAP_PX))).width;
  const gapPx = Math.max(TICK_GAP_PX, longestPx + TICK_MARGIN_PX);
  const { stepNs, timesNs } = ticksOf(axis.stretch, axis.widthPx / gapPx, timeOriginNs());
  for (const timeNs of timesNs) {
    verticalLine(pen, axis.xOf(timeNs), 4, themeValue('--line-soft'));
    const text = formatTime(timeNs, decimalsFor(stepNs));
    const leftPx = Math.round(axis.xOf(timeNs)) + 5;
    const rightPx = leftPx + pen.measureText(text).width;
    if (tags.some((tag) => tag.leftPx < rightPx && tag.rightPx > leftPx)) continue;
    pen.fillStyle = themeValue('--text-faint');
    pen.fillText(text, leftPx, RULER_PX / 2 + 1);
  }
}

/**
 * @param {Pen} pen
 * @param {TrackScene} scene
 */
export function paintTags(pen, scene) {
  for (const { xPx, leftPx, rightPx, text, boxToken, textToken, hasLine } of tagsOf(pen, scene)) {
    if (hasLine) verticalLine(pen, xPx, RULER_PX - 1, themeValue(boxToken));
    pen.fillStyle = themeValue(boxToken);
    pen.beginPath();
    pen.roundRect(leftPx, 2, rightPx - leftPx, RULER_PX - 3, 3);
    pen.fill();
    pen.fillStyle = themeValue(textToken);
    pen.fillText(text, leftPx + 6, RULER_PX / 2 + 1);
  }
}

/**
 * @param {Pen} pen
 * @param {TrackScene} scene
 */
export function paintRange(pen, { axis, widthPx, heightPx, range }) {
  if (!range) return;
  const [leftPx, rightPx] = [range.from ?? -Infinity, range.to ?? Infinity]
    .map((timeNs) => clamp(axis.xOf(timeNs), -1, widthPx + 1));
  pen.fillStyle = `${themeValue('--accent')}1f`;
  pen.fillRect(leftPx, 0, rightPx - leftPx, heightPx);
  for (const xPx of [leftPx, rightPx]) verticalLine(pen, xPx, 0, `${themeValue('--accent')}80`);
}
