// What zones cost the game, the writer and the disk.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { runProgram, scratchDir } from '../support/program.js';

async function run(...args) {
  const options = { args: args.map(String), dir: scratchDir(), timeoutMs: 300_000 };
  const { code, stdout, stderr } = await runProgram('zone_cost', options);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

async function reportCalls(report) {
  const costs = await run('calls');
  assert.equal(costs.dropped, 0);
  const row = (measure, ours, atMost) =>
    report({ measure, unit: 'ns', ours, baseline: costs.floor, against: 'its floor', atMost });
  row('A zone', costs.scoped, 1.35);
  row('A zone by `PH_ZONE_BEGIN` and `PH_ZONE_END`', costs.pair, 1.35);
  row('A zone by two calls, as on Windows', costs.flat);
  row('A zone whose name is interned each time', costs.named);
  row('A zone with a number', costs.number);
  row('A zone with a printf text', costs.text);
  report({ measure: 'Reading the thread’s CPU time, at most once a millisecond', unit: 'ns', ours: costs.cpuReading });
}

async function reportLoad(report) {
  const { zones, dropped, writerCores, halfwayMib, endMib, path } = await run('paced', 1200);
  report({ measure: '100,000 zones a frame at 60 Hz: dropped', ours: dropped, atMost: 0 });
  report({ measure: 'The same: Porthole’s threads', unit: 'cores', ours: writerCores, atMost: 0.5 });
  report({ measure: 'The same: on disk, a zone', unit: 'bytes', ours: statSync(path).size / zones, atMost: 4 });
  report({ measure: 'The same: memory added', unit: 'MiB', ours: endMib, atMost: 64 });
  report({
    measure: 'The same: memory added at the end', unit: 'MiB', against: 'halfway', atMost: 1.1,
    ours: endMib, baseline: halfwayMib,
  });
}

export default async function (report) {
  await reportCalls(report);
  await reportLoad(report);
}
