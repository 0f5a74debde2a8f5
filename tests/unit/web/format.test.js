// How the dashboard words times, durations and values.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as format from '../../../web/lib/format.js';

function expectAll(convert, cases) {
  for (const [input, expected] of cases) assert.equal(convert(input), expected, `for ${input}`);
}

test('a time is cut, never rounded up into the next second', () => {
  expectAll(format.formatTime, [
    [0, '0:00.000'], [59_999_999_999, '0:59.999'], [62_345_000_000, '1:02.345'], [3_661e9, '1:01:01.000'],
    [-1.5e9, '−0:01.500'],
  ]);
  assert.equal(format.formatTime(1_000_012_345, 6), '0:01.000012');
  assert.equal(format.formatTime(61e9, 0), '1:01');
});

test('a duration takes the unit that fits it after rounding', () => {
  expectAll(format.formatDuration, [
    [0, '0 ns'], [850, '850 ns'], [1_000, '1.00 µs'], [999_700, '1.00 ms'], [16_666_667, '16.7 ms'],
    [59.97e9, '1 min 00 s'], [125e9, '2 min 05 s'], [3_599.8e9, '1 h 00 min'], [-2e6, '−2.00 ms'],
  ]);
});

test('a number keeps all its whole digits, and NaN and the infinities are words', () => {
  expectAll(format.formatNumber, [
    [0.1 + 0.2, '0.3'], [1 / 3, '0.333333'], [123456789, '123456789'], [1234567.8, '1234568'], [1e-9, '1e-9'],
    ['NaN', 'NaN'], ['Infinity', 'Infinity'], ['-Infinity', '-Infinity'],
  ]);
});

test('a value loses an enum prefix and most of a GUID, and nothing else', () => {
  expectAll(format.formatValue, [
    ['Phase::Lobby', 'Lobby'], ['game::Phase::Lobby', 'Lobby'], ['in Phase::Lobby', 'in Phase::Lobby'], ['::1', '::1'],
    ['3f2504e0-4f89-11d3-9a0c-0305e82c3301', '3f2504e0…'],
    ['id {3F2504E0-4F89-11D3-9A0C-0305E82C3301}', 'id 3F2504E0…'],
    ['3F2504E04F8911D39A0C0305E82C3301', '3F2504E0…'], ['18446744073709551615', '18446744073709551615'],
    ['fe80::1', 'fe80::1'],
  ]);
});

test('a clock shows the date only for another day', () => {
  const noon = new Date(2030, 0, 2, 12, 3, 4).getTime();
  assert.equal(format.formatClock(noon, noon + 1000), '12:03:04');
  assert.equal(format.formatClock(noon, noon + 86_400_000), '2030-01-02 12:03:04');
});

test('any name has initials', () => {
  expectAll(format.initials, [['Blue 1', 'B1'], ['host', 'HO'], ['日本語', '日本'], ['𠮷 x', '𠮷X'], ['', '?'], ['<>', '?']]);
});

test('a width stays within its bar', () => {
  expectAll(format.percent, [[0.5, '50.000%'], [NaN, '0.000%'], [Infinity, '100.000%'], [-1, '0.000%']]);
});

test('a typed duration takes any unit that is shown, and milliseconds by default', () => {
  expectAll(format.parseDuration, [
    ['5', 5e6], ['16.7 ms', 16.7e6], ['200us', 2e5], ['1,5 µs', 1500], [' 2 S ', 2e9], ['.5ms', 5e5], ['7ns', 7],
    ['', null], ['-1', null], ['fast', null], ['5 m', null], ['1e3', null], ['9'.repeat(20), null],
  ]);
});
