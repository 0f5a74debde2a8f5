// The track's viewport, its ticks and its fetch window.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Axis, fetchWindow, scaled, ticksOf, viewportOf, zoomShowing } from '../../../web/lib/timeline-viewport.js';

const SECOND = 1e9;
const hour = { fromNs: 0, toNs: 3600 * SECOND, isLive: true };
const seconds = (from, to) => ({ fromNs: from * SECOND, toNs: to * SECOND });
const shown = (stretch, extent) => viewportOf(zoomShowing(stretch, extent), extent);

test('with no zoom, a live track shows the last five minutes and an ended one shows all', () => {
  assert.deepEqual(viewportOf(null, hour), { ...seconds(3300, 3600), follows: true });
  assert.deepEqual(viewportOf(null, { ...hour, isLive: false }), { ...seconds(0, 3600), follows: false });
  assert.deepEqual(viewportOf('9,x', hour), viewportOf(null, hour));
});

test('a viewport that reaches now scrolls along, unless it is wider than five minutes', () => {
  const later = (stretch) => viewportOf(zoomShowing(stretch, hour), { ...hour, toNs: 3700 * SECOND });
  assert.deepEqual(later(seconds(3595, 3605)), { ...seconds(3690, 3700), follows: true });
  assert.deepEqual(later(seconds(3580, 3590)), { ...seconds(3580, 3590), follows: false });
  assert.deepEqual(later(hour), { ...seconds(0, 3600), follows: false });
});

test('a viewport stays inside what there is, and never narrower than a microsecond', () => {
  assert.deepEqual(shown(seconds(-5, 5), hour), { ...seconds(0, 10), follows: false });
  assert.deepEqual(shown(seconds(-Infinity, Infinity), hour), { ...seconds(0, 3600), follows: false });
  assert.deepEqual(viewportOf('5000,10', hour), { fromNs: 5000, toNs: 6000, follows: false });
  assert.deepEqual(shown(scaled(seconds(0, 4), 0, SECOND), hour),
    { fromNs: SECOND - 250, toNs: SECOND + 750, follows: false });
});

test('zooming leaves the pivot at its pixel', () => {
  const [before, after] = [seconds(10, 20), scaled(seconds(10, 20), 0.25, 12 * SECOND)];
  assert.equal(new Axis(after, 8, 1000).xOf(12 * SECOND), new Axis(before, 8, 1000).xOf(12 * SECOND));
  assert.deepEqual(after, seconds(11.5, 14));
});

test('the fetch window covers the viewport with about a bucket for each pixel, within the limit of the API', () => {
  for (let widthNs = 1000; widthNs < 1e15; widthNs = Math.round(widthNs * 1.37)) {
    for (const widthPx of [300, 1000, 2000, 7000]) {
      const view = { fromNs: 3 * widthNs, toNs: 4 * widthNs };
      const { fromNs, toNs, bucketNs } = fetchWindow(view, widthPx);
      const buckets = (toNs - fromNs) / bucketNs;
      assert.ok(fromNs < view.fromNs && toNs > view.toNs && Number.isInteger(buckets) && buckets <= 4096);
      if (widthPx <= 1000) assert.ok(Math.abs(Math.log2(bucketNs / (widthNs / widthPx))) <= 0.5);
    }
  }
  assert.deepEqual(fetchWindow(seconds(100, 110), 1000), fetchWindow(seconds(100.1, 110.1), 1000));
});

test('ticks fall on round times', () => {
  assert.deepEqual(ticksOf({ fromNs: 1050, toNs: 2050 }, 6).timesNs, [1200, 1400, 1600, 1800, 2000]);
  assert.deepEqual(ticksOf(seconds(10, 130), 5).timesNs, [30, 60, 90, 120].map((time) => time * SECOND));
  assert.equal(ticksOf(seconds(0, 8), 10).stepNs, SECOND);
});

test("ticks fall on round moments of the run's own clock", () => {
  assert.deepEqual(ticksOf({ fromNs: 7.3e9, toNs: 10.2e9 }, 3, 7.25e9).timesNs, [8.25e9, 9.25e9]);
});

test('days into a run, a viewport of a few nanoseconds is exact, and the gentlest wheel widens it', () => {
  const days = { fromNs: 0, toNs: 30 * 86400 * SECOND, isLive: false, minWidthNs: 50 };
  const pivotNs = days.toNs - 1001;
  let view = viewportOf(null, days);
  for (let i = 0; i < 60; i++) view = viewportOf(zoomShowing(scaled(view, 0.5, pivotNs, 50), days), days);
  assert.equal(view.toNs - view.fromNs, 50);
  const axis = new Axis(view, 0, 1000);
  assert.equal(axis.xOf(view.fromNs + 1), 20);
  assert.equal(axis.timeAt(40), view.fromNs + 2);
  const wider = viewportOf(zoomShowing(scaled(view, 1.001, view.fromNs, 50), days), days);
  assert.equal(wider.toNs - wider.fromNs, 51);
});

test('a live extent can follow with a width of its own, and still be fitted whole', () => {
  const young = { ...seconds(0, 9), isLive: true, followNs: SECOND };
  assert.deepEqual(viewportOf(null, young), { ...seconds(8, 9), follows: true });
  assert.deepEqual(viewportOf(zoomShowing(young, young), young), { ...seconds(0, 9), follows: true });
  assert.equal(viewportOf(null, { ...hour, maxFollowNs: Infinity }).fromNs, 0);
});
