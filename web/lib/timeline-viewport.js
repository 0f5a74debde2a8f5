// The stretch of time that a track shows: zooming, panning, scrolling along, its ticks, and what to fetch for it.
import { SECOND_NS } from './format.js';
import { clamp } from './util.js';

/** @typedef {{ fromNs: number, toNs: number }} Stretch */
/** @typedef {Stretch & { follows: boolean }} Viewport */
/** @typedef {Stretch & { bucketNs: number }} FetchWindow */

/**
 * @typedef {object} Limits
 * @property {number} [minWidthNs] Default: MIN_WIDTH_NS.
 * @property {number} [maxFollowNs] a wider viewport does not scroll along. Default: MAX_FOLLOW_NS.
 * @property {number} [followNs] the width that scrolls along until the user zooms. Default: `maxFollowNs`.
 */
/** @typedef {Stretch & Limits & { isLive: boolean }} Extent all there is to show; a live one ends at now */

/**
 * A viewport as the URL holds it: `from,to` stands still, a lone width scrolls along with now, and null is the
 * default: everything, or the end of a live extent.
 * @typedef {string | null} Zoom
 */

export const MIN_WIDTH_NS = 1000;
export const MAX_FOLLOW_NS = 300 * SECOND_NS;
const MAX_BUCKETS = 4096;
const TILE_BUCKETS = 256;
const CLOCK_STEPS_NS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400]
  .map((seconds) => seconds * SECOND_NS);

/** @param {Stretch} stretch */
export const widthOf = ({ fromNs, toNs }) => toNs - fromNs;

/**
 * @param {Stretch} stretch
 * @param {Extent} extent
 * @returns {Stretch} whole nanoseconds inside the extent
 */
function confined(stretch, extent) {
  const widthNs = Math.round(clamp(widthOf(stretch), extent.minWidthNs ?? MIN_WIDTH_NS, widthOf(extent)));
  const fromNs = Math.round(clamp(stretch.fromNs, extent.fromNs, extent.toNs - widthNs));
  return { fromNs, toNs: fromNs + widthNs };
}

/**
 * @param {Zoom} zoom anything malformed counts as null
 * @param {Extent} extent
 * @returns {Viewport}
 */
export function viewportOf(zoom, extent) {
  // This matches `width` or `from,to`.
  const [, first, second] = zoom?.match(/^(-?\d{1,16})(?:,(-?\d{1,16}))?$/) ?? [];
  if (second) return { ...confined({ fromNs: Number(first), toNs: Number(second) }, extent), follows: false };
  const { isLive, minWidthNs = MIN_WIDTH_NS, maxFollowNs = MAX_FOLLOW_NS, followNs = Infinity } = extent;
  const widestNs = Math.min(widthOf(extent), isLive ? maxFollowNs : Infinity);
  const defaultNs = isLive ? followNs : Infinity;
  const widthNs = clamp(Number(first ?? defaultNs), minWidthNs, widestNs);
  return { fromNs: extent.toNs - widthNs, toNs: extent.toNs, follows: extent.isLive };
}

/**
 * The zoom that shows a stretch and stands still.
 * @param {Stretch} stretch
 */
export const stillZoom = ({ fromNs, toNs }) => `${fromNs},${toNs}`;

/**
 * The zoom that shows a stretch. One that reaches now scrolls along, unless it is too wide for that.
 * @param {Stretch} stretch
 * @param {Extent} extent
 * @returns {Zoom}
 */
export function zoomShowing(stretch, extent) {
  const shown = confined(stretch, extent);
  const reachesNow = extent.isLive && shown.toNs === extent.toNs;
  const follows = reachesNow && widthOf(shown) <= (extent.maxFollowNs ?? MAX_FOLLOW_NS);
  const showsAllByDefault = !extent.isLive || (follows && extent.followNs === undefined);
  if (widthOf(shown) === widthOf(extent) && showsAllByDefault) return null;
  return follows ? String(widthOf(shown)) : stillZoom(shown);
}

/**
 * Widens or narrows a stretch, and leaves one moment where it is on screen.
 * @param {Stretch} stretch
 * @param {number} factor above 1 zooms out
 * @param {number} pivotNs
 * @param {number} [minWidthNs]
 * @returns {Stretch}
 */
export function scaled(stretch, factor, pivotNs, minWidthNs = MIN_WIDTH_NS) {
  // A viewport is whole nanoseconds, so a gentle turn of the wheel could never widen a very narrow one.
  const leastNs = Math.max(factor > 1 ? widthOf(stretch) + 1 : 0, minWidthNs);
  const allowed = Math.max(factor, leastNs / widthOf(stretch));
  return { fromNs: pivotNs - (pivotNs - stretch.fromNs) * allowed, toNs: pivotNs + (stretch.toNs - pivotNs) * allowed };
}

/**
 * @param {Stretch} stretch
 * @param {number} byNs
 * @returns {Stretch}
 */
export const shifted = ({ fromNs, toNs }, byNs) => ({ fromNs: fromNs + byNs, toNs: toNs + byNs });

/**
 * About one bucket for each pixel, to a little past both edges. The edges lie on a coarse grid, so that a small pan
 * asks nothing new, and the same events always share a bucket.
 * @param {Stretch} viewport
 * @param {number} widthPx
 * @returns {FetchWindow}
 */
export function fetchWindow(viewport, widthPx) {
  // Bucket sizes are powers of two. Four tiles are kept spare for rounding and for the margin at each edge.
  const fittingNs = 2 ** Math.round(Math.log2(widthOf(viewport) / widthPx));
  const finestNs = 2 ** Math.ceil(Math.log2(widthOf(viewport) / (MAX_BUCKETS - 4 * TILE_BUCKETS)));
  const bucketNs = Math.max(fittingNs, finestNs, 1);
  const tileNs = bucketNs * TILE_BUCKETS;
  const fromNs = (Math.floor(viewport.fromNs / tileNs) - 1) * tileNs;
  return {
    fromNs: viewport.fromNs < 0 ? fromNs : Math.max(fromNs, 0),
    toNs: (Math.ceil(viewport.toNs / tileNs) + 1) * tileNs,
    bucketNs,
  };
}

/**
 * How many decimals of a second tell apart two moments this far from each other.
 * @param {number} stepNs
 */
export const decimalsFor = (stepNs) => clamp(9 - Math.floor(Math.log10(stepNs)), 0, 9);

/**
 * Round moments inside a stretch.
 * @param {Stretch} stretch
 * @param {number} most
 * @param {number} [originNs] the moment that reads 0:00
 */
export function ticksOf(stretch, most, originNs = 0) {
  const leastNs = Math.max(widthOf(stretch) / most, 1);
  const power = 10 ** Math.floor(Math.log10(leastNs));
  const steps = leastNs > SECOND_NS ? CLOCK_STEPS_NS : [power, 2 * power, 5 * power];
  const stepNs = steps.find((step) => step >= leastNs) ?? 10 * power;
  const first = Math.ceil((stretch.fromNs - originNs) / stepNs);
  const length = Math.floor((stretch.toNs - originNs) / stepNs) - first + 1;
  return { stepNs, timesNs: Array.from({ length }, (_, i) => originNs + (first + i) * stepNs) };
}

/** Converts between moments and pixels. */
export class Axis {
  /**
   * @param {Stretch} stretch
   * @param {number} leftPx where the stretch begins
   * @param {number} widthPx
   */
  constructor(stretch, leftPx, widthPx) {
    this.stretch = stretch;
    this.leftPx = leftPx;
    this.widthPx = Math.max(widthPx, 1);
    this.nsPerPx = widthOf(stretch) / this.widthPx;
  }

  /** @param {number} timeNs */
  xOf(timeNs) {
    return this.leftPx + (timeNs - this.stretch.fromNs) / this.nsPerPx;
  }

  /**
   * The moment at a pixel, or that of the nearer edge.
   * @param {number} xPx
   */
  timeAt(xPx) {
    return Math.round(this.stretch.fromNs + clamp(xPx - this.leftPx, 0, this.widthPx) * this.nsPerPx);
  }
}
