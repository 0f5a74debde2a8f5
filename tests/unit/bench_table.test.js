// The table that scripts/bench prints.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatTable, median, verdictOf } from '../support/bench.js';

test('a target is on the ratio, or on the figure where there is no baseline', () => {
  assert.equal(verdictOf({ ours: 15, baseline: 10, atMost: 1.5 }), 'met');
  assert.equal(verdictOf({ ours: 15.1, baseline: 10, atMost: 1.5 }), 'missed');
  assert.equal(verdictOf({ ours: 6, baseline: 10, atLeast: 0.7 }), 'missed');
  assert.equal(verdictOf({ ours: 65, atMost: 64 }), 'missed');
});

test('a figure that is missing never meets its target', () => {
  assert.equal(verdictOf({ atMost: 1 }), 'missed');
  assert.equal(verdictOf({ ours: median([]), atLeast: 1 }), 'missed');
  assert.equal(verdictOf({ ours: 1, against: 'Quill', atMost: 2 }), 'missed');
});

test('columns line up', () => {
  const rows = [
    { measure: 'Event', unit: 'ns', ours: median([100, 9, 11, 13]), baseline: 10, against: 'floor', atMost: 1.5 },
    { measure: 'Memory', unit: 'MiB', ours: 41.26, atMost: 64 },
  ];
  assert.deepEqual(formatTable(rows).split('\n'), [
    'Measure      Ours  Baseline  Against  Ratio    Target',
    'Event       12 ns     10 ns  floor    1.20×    ≤ 1.5×  met',
    'Memory   41.3 MiB                            ≤ 64 MiB  met',
  ]);
});
