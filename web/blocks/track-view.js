// The base of an element that draws along a time axis on a canvas, which the wheel zooms and a drag pans.
/** @import { Range } from '../lib/timeline-markers.js' */
/** @import { Stretch } from '../lib/timeline-viewport.js' */
/** @import { Zoom } from '../state/zoom.js' */
/** @import { Point } from './track-gestures.js' */
/** @import { Pen, TrackScene } from './track-paint.js' */
import { Axis } from '../lib/timeline-viewport.js';
import { theme } from '../state/theme.js';
import { cursorNs } from '../state/time.js';
import { hasRange, range } from '../state/zoom.js';
import { startDrag, turnWheel } from './track-gestures.js';
import { EDGE_PX, RULER_PX, clearedPen } from './track-paint.js';
import { View, loadStyles } from './view.js';

await loadStyles(new URL('../styles/track.css', import.meta.url));

const TOOLTIP_OFFSET_PX = 14;

/**
 * Puts a `.track-tooltip` beside the pointer, and inside the window.
 * @param {HTMLElement} tooltip
 * @param {MouseEvent} pointer
 */
export function placeTooltip(tooltip, { clientX, clientY }) {
  const fitsRight = clientX + 2 * TOOLTIP_OFFSET_PX + tooltip.offsetWidth < innerWidth;
  const leftPx = fitsRight ? clientX + TOOLTIP_OFFSET_PX : clientX - TOOLTIP_OFFSET_PX - tooltip.offsetWidth;
  const topPx = Math.min(clientY + TOOLTIP_OFFSET_PX, innerHeight - tooltip.offsetHeight);
  tooltip.style.translate = `${leftPx}px ${topPx}px`;
}

/** Its template always has one `.track-canvas`. Lanes that scroll have their names in a `.track-names`. */
export class TrackView extends View {
  /** The canvas's. */
  sizePx = { width: 0, height: 0 };
  scrollPx = 0;
  /**
   * The last move of the pointer, while it is over the canvas.
   * @type {PointerEvent | null}
   */
  pointer = null;
  /** @type {Point | null} */
  hover = null;

  /** @type {Range | null} */
  #draggedRange = null;
  /** @type {(() => void) | null} */
  #unpainted = null;
  #resizing = new ResizeObserver(([{ contentRect }]) => {
    this.sizePx = contentRect;
    this.requestUpdate();
  });

  /** @param {Zoom} zoom */
  constructor(zoom) {
    super();
    this.zoom = zoom;
    this.addEventListener('wheel', (event) => turnWheel(this, event), { passive: false });
    this.addEventListener('pointerdown', (event) => startDrag(this, event));
    this.addEventListener('pointermove', (event) => this.setPointer(event.target === this.canvas ? event : null));
    this.addEventListener('pointerleave', () => this.setPointer(null));
    this.addEventListener('dblclick', (event) => {
      if (this.isOnAxis(this.pointOf(event))) this.onDoubleClick();
    });
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#resizing.disconnect();
  }

  firstUpdated() {
    this.#resizing.observe(this.canvas);
  }

  get canvas() {
    return /** @type {HTMLCanvasElement} */ (this.querySelector('.track-canvas'));
  }

  get names() {
    return /** @type {HTMLElement | null} */ (this.querySelector('.track-names'));
  }

  /** @returns {Stretch} */
  shownStretch() {
    return this.zoom.viewport();
  }

  get axis() {
    return new Axis(this.shownStretch(), EDGE_PX, this.sizePx.width - 2 * EDGE_PX);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { xPx: event.clientX - left, yPx: event.clientY - top };
  }

  /** @param {Point} point */
  isOnAxis({ xPx }) {
    return xPx >= 0 && xPx <= this.sizePx.width;
  }

  /** @param {Point} point */
  isOnRuler({ yPx }) {
    return yPx < RULER_PX;
  }

  onDoubleClick() {
    this.zoom.fitEverything();
  }

  /** @param {PointerEvent | null} event */
  setPointer(event) {
    this.pointer = event;
    this.hover = event && this.pointOf(event);
    this.requestUpdate();
  }

  /** @param {number} byPx */
  scrollLanes(byPx) {
    if (byPx) this.names?.scrollBy(0, byPx);
  }

  onScroll = () => {
    this.scrollPx = this.names?.scrollTop ?? 0;
    this.requestUpdate();
  };

  /** @param {Range | null} dragged */
  previewRange(dragged) {
    this.#draggedRange = dragged;
    this.requestUpdate();
  }

  /**
   * What the pointer is over, from which the style sheet picks its shape.
   * @param {unknown} hit
   */
  pointerTarget(hit) {
    if (hit) return 'row';
    return this.hover && this.isOnRuler(this.hover) ? 'ruler' : 'nothing';
  }

  /**
   * Paints at the next frame, unless a newer call comes first.
   * @template Contents
   * @param {(pen: Pen, scene: TrackScene & Contents) => void} paint
   * @param {Contents} contents
   */
  paintSoon(paint, contents) {
    const scene = {
      theme: theme.value,
      widthPx: this.sizePx.width,
      heightPx: this.sizePx.height,
      scrollPx: this.scrollPx,
      axis: this.axis,
      range: this.#draggedRange ?? (hasRange() ? range() : null),
      cursorNs: cursorNs(),
      hoverXPx: this.hover?.xPx ?? null,
      ...contents,
    };
    if (!this.#unpainted) {
      requestAnimationFrame(() => {
        this.#unpainted?.();
        this.#unpainted = null;
      });
    }
    this.#unpainted = () => paint(clearedPen(this.canvas, scene), scene);
  }
}
