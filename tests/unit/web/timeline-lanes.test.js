// The track's data: loading a summary, laying out its lanes, picking in them, and naming ranges.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fillLanes, hitTest, layOutLanes } from '../../../web/lib/timeline-lanes.js';
import { distinctMarkers, rangeBetween, rangeName } from '../../../web/lib/timeline-markers.js';
import { advanceSummary } from '../../../web/lib/timeline-summary.js';
import { Axis } from '../../../web/lib/timeline-viewport.js';

const bySource = (row) => row.source;
const lane = (world_id, buckets, start_ns = 0) => ({ world_id, source: 'AI', start_ns, buckets });
const span = (seq, begin_ns, end_ns, severity = 'info') =>
  ({ seq, world_id: 1, source: 'AI', severity, begin_ns, end_ns });
const summary = (lanes, spans = []) => ({ bucket_ns: 4, lanes, spans, markers: [] });
const layOut = (data, { keys = ['AI'], roomPx = 500, expanded = [], last } = {}) =>
  layOutLanes(fillLanes(data, keys, bySource, last), { bucketNs: data.bucket_ns, roomPx, expanded });
const dotsIn = (data) => layOut(data).lanes[0].series[0].dots.map((dot) => Object.values(dot));

test('merged worlds add up in a lane, and a span with a bar gets a dot only as a problem', () => {
  const data = summary([lane(1, [0, 2, 1, 0, 5, 1, 0, 1, 7, 1, 0, 0]), lane(2, [0, 3, 0, 1], 8), lane(2, [0, 1, 0, 0])],
    [span(1, 21, 90, 'error'), span(2, 29, 90)]);
  assert.deepEqual(dotsIn(data), [[0, 3, 1, 0], [8, 3, 0, 1], [20, 1, 0, 1]]);
});

test('overlapping spans stack, and a lane keeps its height until the zoom changes', () => {
  const spans = [span(1, 0, 50), span(2, 10, null), span(3, 60, 70)];
  const stacked = layOut(summary([], spans), { keys: ['AI', 'Net'] });
  assert.deepEqual(stacked.lanes[0].bars.map((bar) => bar.row), [0, 1, 0]);
  assert.equal(stacked.lanes[1].topPx, stacked.lanes[0].heightPx);
  assert.equal(layOut(summary([]), { last: stacked }).lanes[0].barRows, 2);
  assert.equal(layOut({ ...summary([]), bucket_ns: 8 }, { last: stacked }).lanes[0].barRows, 0);
});

test('bars get thinner so that every lane stays in view, unless their lane is expanded', () => {
  const spans = [...Array(12).keys()].map((seq) => ({ ...span(seq, 0, 50), source: seq < 10 ? 'AI' : 'Net' }));
  const sizes = (options) =>
    layOut(summary([], spans), { keys: ['AI', 'Net'], ...options }).lanes.map((each) => each.barRowPx);
  assert.deepEqual(sizes({ roomPx: 500 }), [14, 14]);
  assert.deepEqual(sizes({ roomPx: 130 }), [5, 14]);
  assert.deepEqual(sizes({ roomPx: 10 }), [2, 2]);
  assert.deepEqual(sizes({ roomPx: 130, expanded: ['AI'] }), [14, 2]);
});

test('the pointer picks an error before a nearer event, a bar on its row, and nothing in empty space', () => {
  const layout = layOut(summary([lane(1, [10, 1, 0, 0, 14, 9, 0, 1])], [span(1, 100, null)]));
  const axis = new Axis({ fromNs: 0, toNs: 400 }, 0, 100);
  assert.equal(hitTest(layout, axis, 10, 10).dot.timeNs, 56);
  assert.equal(hitTest(layout, axis, 6, 10).dot.timeNs, 40);
  assert.equal(hitTest(layout, axis, 99, 28).span.seq, 1);
  for (const [xPx, yPx] of [[40, 10], [10, 28], [99, 200]]) assert.equal(hitTest(layout, axis, xPx, yPx), null);
});

test('a search adds up its steps, and then reads only the last moments again', async () => {
  const bucketNs = 2 ** 30;
  const wanted = { filter: { world: [1], q: 'x' }, window: { fromNs: 0, toNs: 256 * bucketNs, bucketNs } };
  const pages = [
    { lanes: [lane(1, [3, 1, 0, 0])], next: 'more' },
    { lanes: [lane(1, [3, 1, 0, 0, 99, 1, 0, 0])], next: null },
    { lanes: [lane(1, [1, 2, 0, 0], 98 * bucketNs)], next: null },
  ];
  const asked = [];
  const get = async (_path, { from, after }) => {
    asked.push([from / bucketNs, after]);
    return { ...summary([]), bucket_ns: bucketNs, ...pages.shift() };
  };
  let data;
  while (pages.length) data = await advanceSummary(get, wanted, data, 100 * bucketNs);
  assert.deepEqual(asked, [[0, undefined], [0, 'more'], [98, undefined]]);
  assert.deepEqual(dotsIn(data), [[3 * bucketNs, 2, 0, 0], [99 * bucketNs, 2, 0, 0]]);
});

test('a range holds every copy of its markers, and is named by them or else by its times', () => {
  const copies = [[3e9, 'B', 1], [3e9 + 40, 'B', 2], [1e9, 'A', 1], [1e9 + 70, 'A', 2], [3e9 + 90, 'B', 1]];
  const [a, b, again, none] = distinctMarkers(copies.map(([time_ns, text, world_id]) => ({ time_ns, text, world_id })));
  assert.deepEqual([again.time_ns, none], [3e9 + 90, undefined]);
  assert.deepEqual(rangeBetween(a, b), { from: 1e9, to: 3e9 + 41 });
  assert.equal(rangeName(rangeBetween(a, b), [a, b]), 'A → B (2.00 s)');
  assert.equal(rangeName(rangeBetween(b), [a, b]), 'B → end');
  assert.equal(rangeName({ from: 2e9, to: 2e9 + 50001 }, [a, b]), '0:02.000000 → 0:02.000050 (50.0 µs)');
});
