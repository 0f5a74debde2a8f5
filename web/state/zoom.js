// A track's viewport and the chosen range, both of which live in the URL, and the ways to move them.
/** @import { Range } from '../lib/timeline-markers.js' */
/** @import { Extent, Stretch } from '../lib/timeline-viewport.js' */
import {
  MAX_FOLLOW_NS, scaled, shifted, stillZoom, viewportOf, widthOf, zoomShowing,
} from '../lib/timeline-viewport.js';
import { numberParam, param, setParams } from './route.js';
import { cursorNs } from './time.js';

const STEP_FACTOR = 1.6;
/** What is zoomed to gets this much more room than it needs. */
const FRAMING_FACTOR = 1.25;

export const NO_RANGE = { from: null, to: null };

/** @returns {Range} */
export const range = () => ({ from: numberParam('from'), to: numberParam('to') });
export const hasRange = () => range().from !== null || range().to !== null;
export const clearRange = () => setParams(NO_RANGE);

/** @param {Stretch} stretch */
const middleOf = ({ fromNs, toNs }) => (fromNs + toNs) / 2;

/**
 * A stretch with some room around it.
 * @param {Stretch} stretch
 * @param {number} [minWidthNs]
 */
export const framed = (stretch, minWidthNs = 0) => {
  const halfNs = Math.max(widthOf(stretch) * FRAMING_FACTOR, minWidthNs) / 2;
  return { fromNs: Math.floor(middleOf(stretch) - halfNs), toNs: Math.ceil(middleOf(stretch) + halfNs) };
};

export class Zoom {
  #key;
  /** What panning has not yet moved by, as a viewport moves by whole nanoseconds and a pixel can hold less. */
  #unpannedNs = 0;

  /**
   * @param {string} key the URL's parameter
   * @param {() => Extent} readExtent
   */
  constructor(key, readExtent) {
    this.#key = key;
    this.extent = readExtent;
  }

  viewport = () => viewportOf(param(this.#key), this.extent());

  middleOfView = () => middleOf(this.viewport());

  /** @param {number} timeNs */
  isInView = (timeNs) => timeNs >= this.viewport().fromNs && timeNs <= this.viewport().toNs;

  /** @param {Stretch} stretch */
  show = (stretch) => setParams({ [this.#key]: zoomShowing(stretch, this.extent()) }, { replace: true });

  fitEverything = () => this.show(this.extent());

  /** @param {number} byNs */
  pan(byNs) {
    const wholeNs = Math.round(this.#unpannedNs + byNs);
    this.#unpannedNs += byNs - wholeNs;
    this.show(shifted(this.viewport(), wholeNs));
  }

  /** @param {number} share of the viewport's width */
  panShare = (share) => this.pan(widthOf(this.viewport()) * share);

  panToStart = () => this.pan(this.extent().fromNs - this.viewport().fromNs);

  /** Brings the right edge to the end, where a live track scrolls along. */
  panToEnd() {
    const { toNs, isLive, maxFollowNs = MAX_FOLLOW_NS } = this.extent();
    this.show({ fromNs: toNs - Math.min(widthOf(this.viewport()), isLive ? maxFollowNs : Infinity), toNs });
  }

  /** @param {Stretch} [stretch] */
  holdStill(stretch = this.viewport()) {
    setParams({ [this.#key]: stillZoom(stretch) }, { replace: true });
  }

  /**
   * Stands still with a moment in view that may be past the right edge, as a live track scrolls in steps.
   * @param {number} timeNs
   */
  holdStillUpTo(timeNs) {
    this.holdStill(shifted(this.viewport(), Math.max(timeNs - this.viewport().toNs, 0)));
  }

  /**
   * @param {number} factor above 1 zooms out
   * @param {number} pivotNs
   */
  zoomAt = (factor, pivotNs) => this.show(scaled(this.viewport(), factor, pivotNs, this.extent().minWidthNs));

  /**
   * Zooms around the time cursor if it is in view, or else around now or the middle.
   * @param {number} steps above 0 zooms in
   */
  zoomSteps(steps) {
    const [view, cursor] = [this.viewport(), cursorNs()];
    const fallbackNs = view.follows ? view.toNs : middleOf(view);
    this.zoomAt(STEP_FACTOR ** -steps, cursor !== null && this.isInView(cursor) ? cursor : fallbackNs);
  }

  /** @param {Range} wanted */
  zoomToRange({ from, to }) {
    const { fromNs, toNs, minWidthNs } = this.extent();
    const stretch = { fromNs: from ?? fromNs, toNs: to ?? toNs };
    if (widthOf(stretch) > 0) this.show(scaled(stretch, FRAMING_FACTOR, middleOf(stretch), minWidthNs));
  }

  /**
   * Pans to a moment that is out of view.
   * @param {number} timeNs
   */
  revealMoment(timeNs) {
    if (!this.isInView(timeNs)) this.pan(timeNs - this.middleOfView());
  }

  /**
   * Zooms to a range that is partly out of view.
   * @param {Range} wanted
   */
  revealRange(wanted) {
    if ([wanted.from, wanted.to].some((timeNs) => timeNs !== null && !this.isInView(timeNs))) this.zoomToRange(wanted);
  }
}
