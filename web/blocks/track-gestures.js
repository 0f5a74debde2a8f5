// What the wheel and a drag do on a track.
/** @import { TrackView } from './track-view.js' */
import { setParams } from '../state/route.js';
import { setCursor } from '../state/time.js';

const DRAG_START_PX = 4;
/** Scrolling this far doubles or halves the viewport. A pinch reports much smaller steps. */
const DOUBLING_PX = { wheel: 240, pinch: 60 };
/** By `WheelEvent.deltaMode`: pixels, lines, pages. */
const WHEEL_UNITS_PX = [1, 32, 400];

/** @typedef {{ xPx: number, yPx: number }} Point from the canvas's top left corner */

/** @typedef {{ move: (point: Point, last: Point) => void, finish?: (point: Point) => void }} Drag */

/**
 * @param {TrackView} track
 * @param {Point} start
 * @returns {Drag}
 */
function rangeDrag(track, start) {
  const startNs = track.axis.timeAt(start.xPx);
  /** @param {Point} point */
  const rangeTo = ({ xPx }) => {
    const timeNs = track.axis.timeAt(xPx);
    return { from: Math.min(startNs, timeNs), to: Math.max(startNs, timeNs) + 1 };
  };
  return { move: (point) => track.previewRange(rangeTo(point)), finish: (point) => setParams(rangeTo(point)) };
}

/**
 * @param {TrackView} track
 * @returns {Drag}
 */
const cursorDrag = (track) => ({ move: ({ xPx }) => setCursor(track.axis.timeAt(xPx), { replace: true }) });

/**
 * @param {TrackView} track
 * @returns {Drag}
 */
const panDrag = (track) => ({
  move(point, last) {
    if (point.xPx !== last.xPx) track.zoom.pan((last.xPx - point.xPx) * track.axis.nsPerPx);
    track.scrollLanes(last.yPx - point.yPx);
  },
});

/**
 * Follows a press. Once it has moved it is a drag, and the track captures it, so that its children see no click.
 * @param {TrackView} track
 * @param {PointerEvent} down
 */
export function startDrag(track, down) {
  let last = track.pointOf(down);
  if (down.button > 1 || !track.isOnAxis(last)) return;
  const plainDrag = track.isOnRuler(last) ? cursorDrag : panDrag;
  const drag = down.shiftKey ? rangeDrag(track, last) : plainDrag(track);
  const listening = new AbortController();
  const { signal } = listening;
  let hasMoved = false;
  addEventListener('pointermove', (event) => {
    const point = track.pointOf(event);
    if (!hasMoved && Math.hypot(point.xPx - last.xPx, point.yPx - last.yPx) < DRAG_START_PX) return;
    if (!hasMoved) track.setPointerCapture(event.pointerId);
    hasMoved = true;
    drag.move(point, last);
    last = point;
  }, { signal });
  /** @param {PointerEvent} event */
  const end = (event) => {
    listening.abort();
    track.previewRange(null);
    if (hasMoved && event.type === 'pointerup') drag.finish?.(last);
  };
  addEventListener('pointerup', end, { signal });
  addEventListener('pointercancel', end, { signal });
}

/**
 * Zooms at the pointer; sideways, or with Shift, it pans. Over the lanes' names it scrolls them as usual.
 * @param {TrackView} track
 * @param {WheelEvent} event
 */
export function turnWheel(track, event) {
  const point = track.pointOf(event);
  if (!track.isOnAxis(point)) return;
  event.preventDefault();
  const [acrossPx, downPx] = [event.deltaX, event.deltaY].map((delta) => delta * WHEEL_UNITS_PX[event.deltaMode]);
  if (event.shiftKey || Math.abs(acrossPx) > Math.abs(downPx)) {
    track.zoom.pan((acrossPx || downPx) * track.axis.nsPerPx);
    return;
  }
  // Browsers report a pinch on a touchpad as a wheel event with Ctrl held.
  const doublingPx = event.ctrlKey ? DOUBLING_PX.pinch : DOUBLING_PX.wheel;
  track.zoom.zoomAt(2 ** (downPx / doublingPx), track.axis.timeAt(point.xPx));
}
