// What the write trace costs the game and the disk, and how quickly it answers.
import assert from 'node:assert/strict';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { median } from '../support/bench.js';
import { porthole, runProgram, scratchDir, startViewer } from '../support/program.js';

async function run(...args) {
  const options = { args: args.map(String), dir: scratchDir(), timeoutMs: 300_000 };
  const { code, stdout, stderr } = await runProgram('trace_cost', options);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

async function medianMs(rounds, action) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await action(round);
    times.push(performance.now() - start);
  }
  return median(times);
}

function readThrough(path) {
  const file = openSync(path);
  for (const chunk = Buffer.allocUnsafe(1 << 20); readSync(file, chunk) > 0;);
  closeSync(file);
}

async function reportCalls(report) {
  const write = await run('write');
  assert.equal(write.dropped, 0);
  const { ours: writeNs, floor } = write;
  report({ measure: 'Explicit write', unit: 'ns', ours: writeNs, baseline: floor, against: 'the floor', atMost: 1.5 });
  const still = await run('unchanged');
  const row = (measure, ours, baseline, against, atMost) =>
    report({ measure, unit: 'µs', ours, baseline, against, atMost });
  row('Unchanged column of 100,000 floats', still.packed, still.memcmp, 'memcmp', 1.5);
  row('Four unchanged fields of 100,000 64-byte structs', still.fourFields, still.oneField, 'one field');
}

async function reportLoad(report) {
  const { dropped, frameMs } = await run('paced', 600, 100_000);
  const { writes, path } = await run('move', 150, 100_000); // which waits, so that every write is in the file
  report({ measure: '400,000 writes a frame at 60 Hz: records dropped', ours: dropped, atMost: 0 });
  report({ measure: 'The same: on disk, a write', unit: 'bytes', ours: statSync(path).size / writes, atMost: 3 });
  report({ measure: 'The same: on the game’s thread, for each frame', unit: 'ms', ours: frameMs });
}

/** Over several objects and frames, as the distance to a keyframe differs. */
async function whyMs(path, lastFrame) {
  const viewer = await startViewer([path]);
  const ms = await medianMs(41, async (round) => {
    const frame = lastFrame - round * 3;
    const { changes } = await viewer.get('/why', { object: 31 + round * 101, field: 'x', frame, frames: 100 });
    assert.ok(changes.length > 90);
  });
  await viewer.stop();
  return ms;
}

async function reportAnswers(report) {
  const record = (frames) => run('move', frames, 10_000);
  const [small, large, twin] = [await record(250), await record(2500), await record(2500)];
  report({
    measure: '`why` over 100 frames, in 100 M writes', unit: 'ms', against: 'in 10 M', atMost: 2,
    ours: await whyMs(large.path, 2499), baseline: await whyMs(small.path, 249),
  });
  report({
    measure: '`diff` of two equal sessions of 100 M writes', unit: 'ms', against: 'reading both', atMost: 3,
    ours: await medianMs(5, async () => assert.equal((await porthole(['diff', large.path, twin.path])).code, 0)),
    baseline: await medianMs(5, () => [large.path, twin.path].forEach(readThrough)),
  });
}

export default async function (report) {
  await reportCalls(report);
  await reportLoad(report);
  await reportAnswers(report);
}
