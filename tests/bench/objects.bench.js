// What it costs a game to track 10,000 objects on the heap.
import assert from 'node:assert/strict';
import { runProgram, scratchDir } from '../support/program.js';

async function run(...args) {
  const options = { args: args.map(String), dir: scratchDir(), timeoutMs: 300_000 };
  const { code, stdout, stderr } = await runProgram('objects_cost', options);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

export default async function (report) {
  const { ours, memcmp } = await run('unchanged');
  report({
    measure: '10,000 unchanged heap objects of 20 fields', unit: 'µs', ours, baseline: memcmp,
    against: 'a loop of `memcmp`', atMost: 1.5,
  });
  const { dropped, sleeps, frameMs } = await run('churn', 600);
  const load = '10% changing, 1,000 births and deaths a frame';
  report({ measure: `${load}, at 60 Hz: records dropped`, ours: dropped, atMost: 0 });
  report({ measure: `${load}: calls that slept`, ours: sleeps, atMost: 0 });
  report({ measure: `${load}: the game’s frame, five comparisons included`, unit: 'ms', ours: frameMs });
}
