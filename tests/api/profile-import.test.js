// An imported trace's spans as a profile. The answers are held against a plain walk over the spans that were written.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { importFile, importText, write } from '../support/import.js';
import { porthole, scratchDir, sharedFile, startViewer } from '../support/program.js';

const ZONES = 'SELECT thread, name, depth, begin_ns / 1000, duration_ns / 1000 FROM zones ORDER BY 1, 4, 3';
const complete = (name, ts, dur, more) => ({ ph: 'X', name, ts, dur, pid: 1, tid: 1, ...more });

/** Seeded calls on two threads, with recursion. Each has its times in nanoseconds, and the names of its callers. */
function makeCalls() {
  let seed = 1;
  const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const calls = [];
  const call = (tid, begin, callers) => {
    const it = { tid, begin, callers, name: 'abcde'[random(5)], end: begin + 2000 * (1 + random(900)) };
    it.self = it.end - begin;
    calls.push(it);
    for (let count = callers.length < 5 ? random(4) : 0; count > 0; count--) {
      it.end = call(tid, it.end, [...callers, it.name]).end;
    }
    return it;
  };
  for (const tid of [1, 2]) {
    for (let time = 0, count = 0; count < 60; count++) time = call(tid, time, []).end + 2000 * random(3);
  }
  return calls;
}

const calls = makeCalls();
const sum = (list, value) => list.reduce((total, it) => total + value(it), 0);
const duration = (it) => it.end - it.begin;
const isOutermost = (it) => !it.callers.includes(it.name);
let trace;
let viewer;

before(async () => {
  const events = calls.map((it) => complete(it.name, it.begin / 1000, duration(it) / 1000, { tid: it.tid }));
  trace = await importText(events.reverse());
  viewer = await startViewer([trace.output]);
});
after(() => viewer.stop());

test('the table counts recursion once', async () => {
  const expected = [...'abcde'].map((name) => {
    const own = calls.filter((it) => it.name === name);
    return [name, own.length, sum(own, (it) => it.self), sum(own.filter(isOutermost), duration),
      Math.max(...own.map(duration))];
  });
  const { zones, frames } = await viewer.get('/profile/statistics');
  assert.deepEqual(zones.map((it) => [it.name, it.count, it.self_ns, it.total_ns, it.longest_ns]),
    expected.sort((a, b) => b[2] - a[2]));
  assert.equal(frames.count, 0);
});

test('both trees hold every call, and a limit keeps the costliest part', async () => {
  const nodesOf = async (direction, limit) => {
    const path = [];
    return (await viewer.get('/profile/tree', { direction, limit })).nodes.map((node) => {
      path.splice(node.depth, Infinity, node.name);
      return [path.join(''), [node.count, node.self_ns, node.total_ns]];
    });
  };
  const add = (tree, key, values) => (tree[key] = values.map((value, i) => value + (tree[key]?.[i] ?? 0)));
  const trees = { top_down: {}, bottom_up: {} };
  for (const it of calls) {
    const path = [...it.callers, it.name];
    add(trees.top_down, path.join(''), [1, it.self, duration(it)]);
    path.reverse().forEach((_, i) =>
      add(trees.bottom_up, path.slice(0, i + 1).join(''), [1, it.self, isOutermost(it) ? duration(it) : 0]));
  }
  for (const [direction, costIndex] of [['top_down', 2], ['bottom_up', 1]]) {
    assert.deepEqual(Object.fromEntries(await nodesOf(direction, 10000)), trees[direction]);
    const costs = (rows) => rows.map(([, values]) => values[costIndex]).sort((a, b) => b - a);
    assert.deepEqual(costs(await nodesOf(direction, 20)), costs(Object.entries(trees[direction])).slice(0, 20));
  }
});

test('a search finds the longest, and pages through time both ways', async () => {
  const own = calls.filter((it) => it.name === 'c');
  const { zones, has_more } = await viewer.get('/profile/search', { q: 'C', limit: 7 });
  assert.deepEqual(zones.map((it) => it.duration_ns), own.map(duration).sort((a, b) => b - a).slice(0, 7));
  assert.ok(has_more);
  for (const [sort, edge, filter] of [['earliest', 'from', { name: 'c' }], ['latest', 'to', { q: 'c' }]]) {
    const found = [];
    for (let page = {}; page.continue_ns !== null;) {
      page = await viewer.get('/profile/search', { ...filter, sort, limit: 50, [edge]: page.continue_ns });
      found.push(...page.zones.map((it) => it.begin_ns));
    }
    assert.deepEqual(sort === 'latest' ? found.reverse() : found, own.map((it) => it.begin).sort((a, b) => a - b));
  }
});

test('a histogram has each instance in its bucket', async () => {
  const durations = calls.filter((it) => it.name === 'a').map(duration);
  const { buckets, slowest } = await viewer.get('/profile/histogram', { name: 'a' });
  for (const { low_ns, high_ns, count } of buckets) {
    assert.equal(count, durations.filter((it) => it >= low_ns && it < high_ns).length);
  }
  assert.deepEqual([sum(buckets, (it) => it.count), slowest.duration_ns], [durations.length, Math.max(...durations)]);
});

test('the list gives each zone of a range once, whatever the size of its pages', async () => {
  const [from, to] = [20e6 + 1, 150e6 + 1];
  const found = [];
  for (let page = {}; page.next !== null;) {
    page = await viewer.get('/profile/zones', { from, to, limit: 7, after: page.next });
    found.push(...page.zones.map((it) => `${it.thread} ${it.begin_ns} ${it.end_ns}`));
  }
  const expected = calls.filter((it) => it.end > from && it.begin < to);
  assert.deepEqual(found.sort(), expected.map((it) => `Thread ${it.tid} ${it.begin} ${it.end}`).sort());
});

test('an imported trace is exported with each span once, and is a profile again', async () => {
  const path = join(scratchDir(), 'again.trace.json');
  await porthole(['export', trace.output, '-o', path]);
  assert.equal(JSON.parse(readFileSync(path)).traceEvents.filter(({ ph }) => ph === 'X').length, calls.length);
  assert.deepEqual(await (await importFile(path)).rows(ZONES), await trace.rows(ZONES));
});

test('spans nest despite rounding, and those that overlap or are asynchronous take no time from others', async () => {
  const { rows } = await importText([
    { ph: 'B', name: 'frame', ts: 0, pid: 1, tid: 1 }, { ph: 'E', ts: 100, pid: 1, tid: 1 },
    complete('overshoots', 90, 11),
    complete('early', 200, 50), complete('follows', 249, 30),
    complete('overlaps', 260, 100),
    { ph: 'b', name: 'async', id: 1, ts: 10, pid: 1, tid: 1 },
    { ph: 'e', name: 'async', id: 1, ts: 20, pid: 1, tid: 1 },
    { ph: 'B', name: 'hangs', ts: 400, pid: 1, tid: 1 }, complete('inside', 410, 90),
    complete('elsewhere', 5, 10, { pid: 2 }),
  ]);
  assert.deepEqual(await rows(ZONES), [
    ['Thread 1 (Process 1)', 'frame', 0, 0, 100], ['Thread 1 (Process 1)', 'overshoots', 1, 90, 10],
    ['Thread 1 (Process 1)', 'early', 0, 200, 49], ['Thread 1 (Process 1)', 'follows', 0, 249, 30],
    ['Thread 1 (Process 1)', 'overlaps', 0, 260, 100],
    ['Thread 1 (Process 1)', 'hangs', 0, 400, 100], ['Thread 1 (Process 1)', 'inside', 1, 410, 90],
    ['Thread 1 (Process 2)', 'elsewhere', 0, 5, 10],
  ]);
});

test('porthole profile takes a trace, and names its longest spans with their arguments', async () => {
  const file = write([complete('short', 0, 5), complete('long', 10, 1500, { args: { level: 3 } })], 'trace.json');
  assert.match((await porthole(['profile', file])).stdout, /no frames[^]*longest zones:\n +1.50 ms {2}long "{"level":3}"/);
  assert.equal((await porthole(['profile', file, '--against', file, '--fail-over', '10'])).code, 3);
});

const samples = sharedFile('samples');
test('other projects’ traces show as flame charts', { skip: samples.skip }, async (t) => {
  const expected = { 'hazel-runtime': [1740, 1367], 'speedscope-simple': [4, 14], 'speedscope-multiprocess': [8],
    'speedscope-simple-partial': [4, 14], 'speedscope-simple-object': [3], 'speedscope-bex-interaction': [12] };
  const server = await startViewer(Object.keys(expected).map((name) => join(samples.path, `${name}.json`)));
  t.after(() => server.stop());
  const { runs } = await server.get('/status');
  for (const [index, [count, longestUs]] of Object.values(expected).entries()) {
    const world = runs[index].id;
    const { threads } = await server.get('/profile/flame', { world });
    assert.equal(sum(threads, ({ bars }) => sum(bars.filter((_, i) => i % 6 === 4), Number)), count);
    const { zones: [longest] } = await server.get('/profile/search', { world, limit: 1 });
    if (longestUs) assert.equal(longest.duration_ns, longestUs * 1000);
  }
});
