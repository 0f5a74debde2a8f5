// The track's viewport: how far it reaches, and how it scrolls along with now.
/** @import { Extent } from '../../lib/timeline-viewport.js' */
/** @import { EventRow, World } from '../../lib/types.js' */
import { signal } from '/vendor/signals.js';
import { MILLISECOND_NS } from '../../lib/format.js';
import { MIN_WIDTH_NS, widthOf } from '../../lib/timeline-viewport.js';
import { showsCleared } from '../../state/problems.js';
import { showsRunningWorld } from '../../state/selection.js';
import { status } from '../../state/session.js';
import { pausedAtNs, peekNowNs, shownRange } from '../../state/time.js';
import { Zoom } from '../../state/zoom.js';

const COARSE_STEP_NS = 200 * MILLISECOND_NS;
/** After a step has been painted, the next waits this many times as long as that took. */
const BACKOFF_FACTOR = 3;
const MAX_BACKOFF_MS = 1000;

const prefersReducedMotion = matchMedia('(prefers-reduced-motion: reduce)');
const readNowNs = () => status.peek()?.now_ns ?? 0;

/**
 * Moves the track's right edge along with now. Each step repaints the track and the plots, so steps are throttled.
 * On a busy machine they could otherwise fill the browser's main thread, and no answer would be handled.
 */
class ScrollingNow {
  #nowNs = signal(readNowNs());
  #isBackingOff = false;

  /** @param {() => number | null} readPixelNs how much time a pixel holds, or null where now is out of view */
  constructor(readPixelNs) {
    status.subscribe(() => {
      // The first call comes at once, before `readPixelNs` can be used. No time has passed then.
      if (this.#isBackingOff || readNowNs() === this.#nowNs.peek()) return;
      const stepNs = (prefersReducedMotion.matches ? null : readPixelNs()) ?? COARSE_STEP_NS;
      if (Math.abs(readNowNs() - this.#nowNs.peek()) >= stepNs) this.#step();
    });
  }

  get value() {
    return this.#nowNs.value;
  }

  async #step() {
    const startMs = performance.now();
    this.#isBackingOff = true;
    this.#nowNs.value = readNowNs();
    // A timer that is set in an animation frame fires after that frame has been painted.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const backoffMs = Math.min((performance.now() - startMs) * BACKOFF_FACTOR, MAX_BACKOFF_MS);
    setTimeout(() => (this.#isBackingOff = false), backoffMs);
  }
}

const AROUND_EVENT_NS = 50 * MILLISECOND_NS;

const TYPICAL_WIDTH_PX = 1200;

const scrollingNow = new ScrollingNow(() => (viewport().follows ? widthOf(viewport()) / TYPICAL_WIDTH_PX : null));

/** @returns {Extent} */
function extent() {
  const isLive = showsRunningWorld();
  // Without a running world nothing moves, and so nothing is painted again.
  const nowNs = pausedAtNs.value ?? (isLive ? scrollingNow.value : peekNowNs());
  const beginOfShownRows = (/** @type {World} */ world) => world.cleared_ns ?? world.begin_ns;
  const { beginNs, endNs } = showsCleared() ? shownRange(nowNs) : shownRange(nowNs, beginOfShownRows);
  return { fromNs: beginNs, toNs: Math.max(beginNs + MIN_WIDTH_NS, endNs), isLive };
}

export const zoom = new Zoom('zoom', extent);
export const { viewport } = zoom;

/** @param {EventRow} row */
export function zoomToRow({ kind, time_ns, end_ns = null }) {
  const marginNs = Math.min(AROUND_EVENT_NS, widthOf(viewport()) / 8);
  if (kind === 'span') zoom.zoomToRange({ from: time_ns, to: end_ns });
  else zoom.zoomToRange({ from: time_ns - marginNs, to: time_ns + marginNs });
}
