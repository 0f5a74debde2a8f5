// How the Trace page words values, and turns writes into plots.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digitsToTellApart, readingWithRaw, seriesOf, valueText } from '../../../web/lib/traced-values.js';

test('values keep what tells them apart', () => {
  assert.deepEqual([-0, '18446744073709551615', [1.23456789, 'NaN'], true, null].map((value) => valueText(value, 3)),
    ['-0.0', '18446744073709551615', '(1.23, NaN)', 'true', 'none']);
});

test('a value holds from the start to its next write, and to the end', () => {
  const writes = [
    { time_ns: 20, frame: 2, old: [1, true], new: [2, true] },
    { time_ns: 30, frame: 3, old: [2, true], new: [3, false] },
    { time_ns: 80, frame: 8, old: [3, false], new: null },
  ];
  const [first, second] = seriesOf('v', writes, { fromNs: 0, toNs: 99, value: null });
  assert.deepEqual(first.points.map((point) => [point.time_ns, point.value]),
    [[0, 1], [19, 1], [20, 2], [30, 3], [79, 3], [80, NaN], [99, NaN]]);
  assert.deepEqual([second.label, second.points[2].value], ['v[1]', 1]);
  assert.deepEqual(seriesOf('n', [], { fromNs: 0, toNs: 9, value: 7 })[0].points.map((point) => point.value), [7, 7]);
});

test('values are rounded only where that keeps them apart', () => {
  assert.equal(digitsToTellApart([1.23456789, 1.23456789, 2.5, null], 3), 3);
  assert.equal(digitsToTellApart([[0, 1000.0001], [0, 1000.0002]], 6), undefined);
});

test('the raw value follows a text that hides it', () => {
  const rows = [{ v: 1, v_text: '1.5 m' },
    { v: 1, v_text: '1 m' }, { v: 1 }, { v: 3, v_text: 'object 3', v_link: '3' }];
  assert.deepEqual(rows.map((row) => readingWithRaw(row, 'v')), ['1.5 m [raw 1]', '1 m', '1', 'object 3']);
});
