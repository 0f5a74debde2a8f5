// What drawing costs the game, what shapes take on disk, and whether seeking grows with the session.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { median } from '../support/bench.js';
import { runProgram, scratchDir, startViewer } from '../support/program.js';

const SESSION_FRAMES = [3600, 36000];
const SEEKS = 200;

async function run(...args) {
  const dir = scratchDir();
  const { code, stdout, stderr } = await runProgram('shapes_cost', { args: args.map(String), dir, timeoutMs: 300_000 });
  assert.equal(code, 0, stderr);
  const [json, path] = stdout.split('\n');
  return { ...JSON.parse(json), path: resolve(dir, path) };
}

async function reportMovingShapes(report, order, atMost) {
  const { shapes, dropped, path, cpu_ns } = await run(order);
  const measure = `20,000 moving shapes at 60 Hz, ${order}`;
  report({ measure: `${measure}: dropped`, unit: 'records', ours: dropped, atMost: 0 });
  report({ measure: `${measure}: on disk`, unit: 'bytes', ours: statSync(path).size / (shapes - dropped), atMost });
  report({ measure: `${measure}: CPU of all threads`, unit: 'ns', ours: cpu_ns / shapes });
}

async function reportSeeking(report) {
  const viewers = [];
  for (const frames of SESSION_FRAMES) viewers.push(await startViewer([(await run('session', frames)).path]));
  const timesMs = SESSION_FRAMES.map(() => []);
  for (let seek = 1; seek <= SEEKS; seek++) {
    for (const [i, viewer] of viewers.entries()) {
      const frame = Math.floor(((seek * Math.SQRT2) % 1) * SESSION_FRAMES[i]);
      const startMs = performance.now();
      await viewer.get('/shapes/geometry', { frame });
      timesMs[i].push(performance.now() - startMs);
    }
  }
  await Promise.all(viewers.map((viewer) => viewer.stop()));
  const [baseline, ours] = timesMs.map((times) => median(times));
  report({ measure: 'Seeking in 36,000 frames', unit: 'ms', ours, baseline, against: '3,600 frames', atMost: 2 });
}

export default async function (report) {
  const { floor_ns, line_ns, dropped } = await run('call');
  assert.equal(dropped, 0);
  const [ours, baseline] = [median(line_ns), median(floor_ns)];
  report({ measure: 'Drawing a line', unit: 'ns', ours, baseline, against: 'the floor', atMost: 2 });
  await reportMovingShapes(report, 'stable', 16);
  await reportMovingShapes(report, 'shuffled', 24);
  await reportSeeking(report);
}
