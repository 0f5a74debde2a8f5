// Paints the flame chart: a row of frames, a row of events and log lines, and each thread's zones.
/** @import { Box, Pen, TrackScene } from '../../blocks/track-paint.js' */
/** @import { Bar, Lane } from '../../lib/profile-flame.js' */
/** @import { FrameBucket, ProfileGap } from '../../lib/types.js' */
/** @import { Happening } from './happenings.js' */
import { RULER_PX, clipped, paintRange, paintRuler, paintTags, verticalLine } from '../../blocks/track-paint.js';
import { colorToken } from '../../lib/colors.js';
import { formatCount, formatDuration, formatName } from '../../lib/format.js';
import { ROW_PX, rowTopPx } from '../../lib/profile-flame.js';
import { matchesSearch } from '../../lib/profile-tables.js';
import { clamp } from '../../lib/util.js';
import { themeValue } from '../../state/theme.js';
import { endingOf } from './choices.js';
import { lateToken } from './strip.js';

/** Where the row of frames ends, and where that of events does. They must match page.css. */
export const FRAMES_END_PX = 37;
export const HEAD_PX = 54;
const MIN_LABELLED_PX = 22;
const MIN_CHARACTER_PX = 3;
const HATCH_GAP_PX = 7;
/** Bars are pale enough for the theme's text to be read on any colour that a game picks. */
const ALPHAS = { plain: '66', marked: 'a0', dimmed: '1c', thin: 'b0' };
const GAP_LOOKS = {
  dropped: { token: '--warning', label: 'Zones were dropped' },
  cut: { token: '--text-faint', label: 'Cut by the size cap' },
};

/**
 * @typedef {object} Contents
 * @property {Lane[]} lanes
 * @property {ProfileGap[]} gaps
 * @property {FrameBucket[]} frames
 * @property {Happening[]} happenings
 * @property {number} limitNs a longer frame is over the budget
 * @property {number | null} chosenTick
 * @property {string} search
 * @property {string | null} selectedName
 * @property {Bar | null} selected
 * @property {unknown} hit
 */
/** @typedef {{ given: number | null, color: string, isDimmed: boolean, fill: string, thinFill: string }} Look */
/** @typedef {TrackScene & Contents & { looks: Map<string, Look> }} Scene */

/**
 * A canvas loses precision far outside itself, so a box is cut just past the edges. Null if it is out of view.
 * @param {Scene} scene
 * @param {number} beginNs
 * @param {number} endNs
 * @param {number} yPx
 * @param {number} heightPx
 * @returns {Box | null}
 */
function boxOf({ axis, widthPx }, beginNs, endNs, yPx, heightPx) {
  const [leftPx, rightPx] = [axis.xOf(beginNs), axis.xOf(endNs)];
  if (leftPx > widthPx || rightPx < 0) return null;
  const xPx = Math.round(Math.max(leftPx, -4));
  return { xPx, yPx, widthPx: Math.max(Math.round(Math.min(rightPx, widthPx + 4)) - xPx, 1), heightPx };
}

/**
 * Writes a text in a box, and a fainter one after it if that fits whole.
 * @param {Pen} pen
 * @param {Box} box
 * @param {string} text
 * @param {string} detail
 * @param {string} token
 */
function label(pen, box, text, detail, token) {
  if (box.widthPx < MIN_LABELLED_PX) return;
  const shown = text.slice(0, box.widthPx / MIN_CHARACTER_PX);
  const [xPx, yPx] = [Math.max(box.xPx, 0) + 4, box.yPx + box.heightPx / 2 + 0.5];
  pen.fillStyle = themeValue(token);
  const detailXPx = xPx + pen.measureText(shown).width + 6;
  const rightPx = box.xPx + box.widthPx;
  if (detailXPx > rightPx) {
    clipped(pen, { ...box, widthPx: box.widthPx - 3 }, () => pen.fillText(shown, xPx, yPx));
    return;
  }
  pen.fillText(shown, xPx, yPx);
  pen.fillStyle = `${themeValue(token)}c0`;
  if (detailXPx + pen.measureText(detail).width + 4 < rightPx) pen.fillText(detail, detailXPx, yPx);
}

/**
 * A tile of diagonal lines for each colour. Filling with one is much quicker than drawing the lines.
 * @type {Map<string, CanvasPattern>}
 */
const hatchings = new Map();

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {string} color
 */
function hatch(pen, { xPx, yPx, widthPx, heightPx }, color) {
  let pattern = hatchings.get(color);
  if (!pattern) {
    const tile = Object.assign(document.createElement('canvas'), { width: HATCH_GAP_PX, height: HATCH_GAP_PX });
    const tilePen = Object.assign(/** @type {Pen} */ (tile.getContext('2d')), { fillStyle: color });
    for (let i = 0; i < HATCH_GAP_PX; i++) tilePen.fillRect(i, HATCH_GAP_PX - 1 - i, 1, 1);
    pattern = /** @type {CanvasPattern} */ (pen.createPattern(tile, 'repeat'));
    hatchings.set(color, pattern);
  }
  pen.fillStyle = pattern;
  pen.fillRect(xPx, yPx, widthPx, heightPx);
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {string} token
 * @param {number} linePx
 */
function outline(pen, { xPx, yPx, widthPx, heightPx }, token, linePx) {
  Object.assign(pen, { strokeStyle: themeValue(token), lineWidth: linePx });
  pen.strokeRect(xPx + linePx / 2, yPx + linePx / 2, Math.max(widthPx - linePx, 1), heightPx - linePx);
}

/**
 * @param {Scene} scene
 * @param {string} name
 * @returns {'plain' | 'marked' | 'dimmed'}
 */
function emphasisOf({ search, selectedName }, name) {
  if (search) return matchesSearch(name, search) ? 'marked' : 'dimmed';
  return name === selectedName ? 'marked' : 'plain';
}

/**
 * How the zones of a name look. Thousands of bars share a few names, so each is worked out once for a picture.
 * @param {Scene} scene
 * @param {Bar} bar
 */
function lookOf(scene, { name, color: given }) {
  let look = scene.looks.get(name);
  if (!look || look.given !== given) {
    const color = given ? `#${given.toString(16).padStart(6, '0')}` : themeValue(colorToken(name));
    const emphasis = emphasisOf(scene, name);
    const isDimmed = emphasis === 'dimmed';
    const fill = color + ALPHAS[emphasis];
    look = { given, color, isDimmed, fill, thinFill: isDimmed ? fill : color + ALPHAS.thin };
    scene.looks.set(name, look);
  }
  return look;
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Bar} bar
 * @param {number} yPx
 */
function paintBar(pen, scene, bar, yPx) {
  const box = boxOf(scene, bar.beginNs, bar.endNs, yPx, ROW_PX - 1);
  if (!box) return;
  const { color, isDimmed, fill, thinFill } = lookOf(scene, bar);
  const isThin = box.widthPx < 4;
  pen.fillStyle = isThin ? thinFill : fill;
  const textToken = isDimmed ? '--text-faint' : '--text';
  if (bar.count > 1) {
    // A run of zones is lower than one zone, so that it is not mistaken for a long one.
    pen.fillRect(box.xPx, yPx + 3, box.widthPx, box.heightPx - 6);
    if (box.widthPx >= MIN_LABELLED_PX) label(pen, box, `${formatCount(bar.count)} zones`, '', textToken);
    return;
  }
  pen.fillRect(box.xPx, yPx, isThin ? box.widthPx : box.widthPx - 1, box.heightPx);
  if (isThin) return;
  if (!isDimmed) {
    pen.fillStyle = color;
    pen.fillRect(box.xPx, yPx, 1, box.heightPx);
  }
  const duration = formatDuration(bar.endNs - bar.beginNs);
  const ending = endingOf(bar);
  if (ending) {
    hatch(pen, box, `${color}70`);
    label(pen, box, `${formatName(bar.name)} (${ending})`, `at least ${duration}`, textToken);
  } else {
    label(pen, box, formatName(bar.name), duration, textToken);
  }
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintLane(pen, scene, lane) {
  const bottomPx = lane.topPx + lane.heightPx;
  pen.fillStyle = themeValue('--line-soft');
  pen.fillRect(0, bottomPx - 1, scene.widthPx, 1);
  const topPx = Math.max(lane.topPx, scene.scrollPx);
  const heightPx = Math.min(bottomPx - topPx - 1, scene.heightPx);
  const gaps = scene.gaps.filter(({ thread_id }) => thread_id === null || thread_id === lane.thread.id)
    .flatMap((gap) => {
      const box = boxOf(scene, gap.begin_ns, gap.end_ns, topPx, heightPx);
      return box ? { box, ...GAP_LOOKS[gap.kind] } : [];
    });
  for (const { box, token } of gaps) {
    hatch(pen, { ...box, widthPx: Math.max(box.widthPx, 3) }, `${themeValue(token)}70`);
  }

  for (const [depth, row] of lane.rows.entries()) {
    const yPx = rowTopPx(lane, depth);
    if (yPx + ROW_PX < scene.scrollPx || yPx > scene.scrollPx + scene.heightPx) continue;
    for (const bar of row) paintBar(pen, scene, bar, yPx);
    for (const bar of row.filter((each) => each === scene.selected || each === scene.hit)) {
      const box = boxOf(scene, bar.beginNs, bar.endNs, yPx, ROW_PX - 1);
      if (box) outline(pen, box, '--text', bar === scene.selected ? 2 : 1);
    }
  }

  for (const { box, token, label: text } of gaps) {
    const textBox = { ...box, yPx: box.yPx + box.heightPx - ROW_PX, heightPx: ROW_PX - 2 };
    const textPx = pen.measureText(text).width + 12;
    if (box.widthPx < textPx) continue;
    pen.fillStyle = themeValue('--surface');
    pen.fillRect(Math.max(box.xPx, 0), textBox.yPx, textPx, textBox.heightPx);
    label(pen, textBox, text, '', token);
  }
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintFrames(pen, scene) {
  for (const bucket of scene.frames) {
    // Where frames are too close to be drawn singly, only those far over the budget are.
    const frame = bucket.longest;
    const token = lateToken(frame.duration_ns, scene.limitNs);
    const box = boxOf(scene, frame.begin_ns, frame.end_ns, RULER_PX + 1, FRAMES_END_PX - RULER_PX - 2);
    if (!box || (token !== '--error' && (bucket.count > 1 || box.widthPx < 4))) continue;
    const isChosen = frame.tick === scene.chosenTick;
    pen.fillStyle = token ? `${themeValue(token)}${box.widthPx < 4 ? 'ff' : '38'}` : themeValue('--hover');
    pen.fillRect(box.xPx, box.yPx, Math.max(box.widthPx - 1, 2), box.heightPx);
    if (isChosen || bucket === scene.hit) outline(pen, box, isChosen ? '--accent' : '--text', 1);
    if (box.widthPx > 2 * MIN_LABELLED_PX) verticalLine(pen, box.xPx, FRAMES_END_PX, themeValue('--line'));
    const name = `Frame ${frame.frame}`;
    const text = pen.measureText(name).width + 10 < box.widthPx ? name : String(frame.frame);
    const fits = pen.measureText(text).width + 10 < box.widthPx;
    if (fits) label(pen, box, text, formatDuration(frame.duration_ns), token || isChosen ? '--text' : '--text-muted');
  }
}

/**
 * An event is a dot and a log line a square. A problem has a ring around it, as on the Timeline.
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintHappenings(pen, { happenings, axis, widthPx, hit }) {
  const yPx = (FRAMES_END_PX + HEAD_PX) / 2 - 1;
  const problemsLast = happenings.toSorted((a, b) => Number(a.severity !== 'info') - Number(b.severity !== 'info'));
  for (const happening of problemsLast) {
    const xPx = clamp(axis.xOf(happening.time_ns), -20, widthPx + 20);
    pen.fillStyle = themeValue(colorToken(happening.source));
    pen.beginPath();
    if (happening.isLog) pen.rect(xPx - 2.5, yPx - 2.5, 5, 5);
    else pen.arc(xPx, yPx, 2.75, 0, 2 * Math.PI);
    pen.fill();
    if (happening.severity === 'info' && happening !== hit) continue;
    pen.beginPath();
    pen.arc(xPx, yPx, 5.5, 0, 2 * Math.PI);
    pen.strokeStyle = themeValue(happening === hit ? '--text' : `--${happening.severity}`);
    pen.lineWidth = happening.severity === 'error' ? 2.5 : 1.25;
    pen.stroke();
  }
}

/**
 * @param {Pen} pen
 * @param {TrackScene & Contents} given
 */
export function paintFlame(pen, given) {
  const scene = { ...given, looks: new Map() };
  const { widthPx, heightPx, scrollPx } = scene;
  paintRuler(pen, scene);
  paintFrames(pen, scene);
  paintHappenings(pen, scene);
  pen.fillStyle = themeValue('--line');
  pen.fillRect(0, HEAD_PX - 1, widthPx, 1);
  clipped(pen, { xPx: 0, yPx: HEAD_PX, widthPx, heightPx }, () => {
    pen.translate(0, HEAD_PX - scrollPx);
    for (const lane of scene.lanes) {
      if (lane.topPx + lane.heightPx > scrollPx && lane.topPx < scrollPx + heightPx) paintLane(pen, scene, lane);
    }
  });
  paintRange(pen, scene);
  paintTags(pen, scene);
}
