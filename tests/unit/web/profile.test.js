// The Profile page's arithmetic: the flame chart's lanes and neighbours, and the rows of its tables.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  barAt, barOf, inPools, layOutThreads, neighbourOf, rowTopPx, rowsByThread, threadsToFetch,
} from '../../../web/lib/profile-flame.js';
import { histogramBars, sortedBy, treeRows } from '../../../web/lib/profile-tables.js';
import { Axis } from '../../../web/lib/timeline-viewport.js';

/** Thirty days into a run, where a double has no bits to spare for much less than a nanosecond. */
const LATE_NS = 30 * 86400e9;
const NAMES = ['frame', 'input', 'physics', 'mix'].map((name) => ({ name, color: null }));
const rows = rowsByThread({
  from_ns: LATE_NS,
  names: NAMES,
  threads: [
    { id: 1, bars: [[1, 11, 70, 2, 1, 2], [1, 10, 1, 1, 1, 0], [0, -5, 100, 0, 1, 1]].flat() },
    { id: 3, bars: [[0, 0, 10, 3, 40, 0], [0, 40, 10, 3, 1, 0]].flat() },
  ],
});
const lanesOf = (collapsed = []) =>
  layOutThreads([{ id: 1 }, { id: 2 }, { id: 3 }], rows, new Map([[1, 2]]), collapsed);

test('bars are found to the nanosecond, and say how they ended', () => {
  const lanes = lanesOf();
  const axis = new Axis({ fromNs: LATE_NS, toNs: LATE_NS + 100 }, 0, 2000);
  const at = (xPx, depth) => barAt(lanes, axis, xPx, rowTopPx(lanes[0], depth) + 5);
  assert.deepEqual([190, 201, 219, 221].map((xPx) => at(xPx, 1)?.name), [undefined, 'input', 'input', 'physics']);
  assert.deepEqual([at(0, 0), at(210, 1), at(500, 1)].map((bar) => [bar.isOpen, bar.isCutShort]),
    [[true, false], [false, false], [false, true]]);
  assert.equal(at(500, 9), null);
  assert.equal(barOf(lanes, { threadId: 1, depth: 1, atNs: LATE_NS + 10 }).name, 'input');
  assert.equal(barOf(lanes, { threadId: 1, depth: 1, atNs: LATE_NS + 9 }), null);
});

test('a collapsed lane keeps its outermost zones, and those below it move up', () => {
  const [open, collapsed] = [lanesOf(), lanesOf([1])];
  assert.deepEqual([open[0].rows.length, collapsed[0].rows.length], [2, 1]);
  assert.equal(collapsed[1].topPx, open[1].heightPx);
});

test('arrows go to a sibling, the parent, the longest child, and past empty threads', () => {
  const lanes = lanesOf();
  const walk = (...directions) => directions.reduce((bar, way) => neighbourOf(lanes, bar, way), lanes[0].rows[0][0]);
  assert.equal(walk('down').name, 'physics');
  assert.equal(walk('down', 'left').name, 'input');
  assert.equal(walk('down', 'left', 'up').name, 'frame');
  assert.equal(walk('down', 'right'), null);
  assert.equal(walk('down', 'down').beginNs, LATE_NS + 40);
  assert.equal(walk('down', 'down', 'up').name, 'frame');
  assert.equal(walk('up'), null);
});

test('the threads of a pool come together and in order, below the one that ticks', () => {
  const names = ['Job 7', 'Job 10', 'Audio', 'Job 2', 'GPU'];
  assert.deepEqual(inPools(names.map((name) => ({ name }))).map(({ name }) => name),
    ['Job 7', 'Job 2', 'Job 10', 'Audio', 'GPU']);
});

test('of a thousand threads, only those around the screen are fetched', () => {
  const lanes = layOutThreads(Array.from({ length: 1000 }, (_, id) => ({ id })), new Map(), new Map(), []);
  const ids = threadsToFetch(lanes, lanes[500].topPx + 1, 20 * lanes[0].heightPx);
  assert.ok(ids.includes(500) && ids.includes(520) && ids.length <= 48, String(ids));
  assert.deepEqual(threadsToFetch([], 0, 100), []);
});

test('rows sort by number or by name, with those that lack the value last', () => {
  const values = (list, isDescending) =>
    sortedBy(list.map((v) => ({ v })), (row) => row.v, isDescending).map(({ v }) => v);
  assert.deepEqual(values([2, null, 10, 0], true), [10, 2, 0, null]);
  assert.deepEqual(values([2, null, 10, 0], false), [0, 2, 10, null]);
  assert.deepEqual(values(['job 10', 'Job 2', 'ai'], false), ['ai', 'Job 2', 'job 10']);
});

const NODES = [
  [0, 'frame', 100], [1, 'physics', 60], [2, 'solve', 10], [3, 'dot', 9], [1, 'render', 30], [2, 'solve', 5],
  [0, 'mix', 20], [1, 'decode', 20],
].map(([depth, name, total_ns]) => ({ depth, name, total_ns }));
const outline = (choices, search = '') =>
  treeRows(NODES, choices, search).map((row) => '-'.repeat(row.depth) + row.name);

test('a tree opens along its costliest path, until the user chooses', () => {
  assert.deepEqual(outline(new Map()), ['frame', '-physics', '--solve', '-render', 'mix']);
  const [, physics, , render] = treeRows(NODES, new Map(), '');
  assert.deepEqual(outline(new Map([[physics.path, false], [render.path, true]])),
    ['frame', '-physics', '-render', '--solve', 'mix']);
});

test('a search opens the way to each match, whose own children can still be opened', () => {
  assert.deepEqual(outline(new Map(), 'SOLV'), ['frame', '-physics', '--solve', '-render', '--solve']);
  const solve = treeRows(NODES, new Map(), 'solv')[2];
  assert.equal(outline(new Map([[solve.path, true]]), 'solv')[3], '---dot');
});

test('a recursion thousands deep opens whole', () => {
  const nodes = Array.from({ length: 4000 }, (_, depth) => ({ depth, name: 'f', total_ns: 1 }));
  assert.equal(treeRows(nodes, new Map(), '').length, 4000);
});

test('a histogram keeps the gap before a lone slow instance, which is still tall enough to see', () => {
  const { bars } = histogramBars([{ low_ns: 0, high_ns: 9, count: 1e6 }, { low_ns: 999, high_ns: 9999, count: 1 }]);
  assert.deepEqual(bars.map(({ left, width, height }) => [left, width, height].map((share) => share.toFixed(2))),
    [['0.00', '0.25', '1.00'], ['0.75', '0.25', '0.05']]);
});
