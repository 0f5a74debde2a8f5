// The zone store: what a zone costs to store, and the profile's queries at 10^9 zones against the same at 10^6.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../support/bench.js';
import { runProgram, scratchDir, startViewer } from '../support/program.js';

const LARGE_ZONES = Number(process.env.PORTHOLE_BENCH_ZONES ?? 1e9);
const SMALL_ZONES = 1e6;
const ZONES_PER_FRAME = 1000;
const FRAME_NS = 17_000_000;
const REPEATS = 15;
const AGAINST = `${SMALL_ZONES.toLocaleString('en')} zones`;

/** @param {(string | number)[]} args */
async function run(...args) {
  const result = await runProgram('profile_session', { args: args.map(String), timeoutMs: 900_000 });
  assert.equal(result.code, 0, result.stderr);
  return JSON.parse(result.stdout);
}

async function reportStoring(report, dir) {
  const path = join(dir, 'storing.db');
  const busy = await run(path, 50e6, 100_000, 4);
  rmSync(path);
  const small = await run(path, 1e6, 20, 1);
  rmSync(path);
  report({ measure: 'Making and storing a zone, with totals and zoom levels', unit: 'ns', ours: busy.ns_per_zone });
  report({ measure: 'A zone on disk, at 100,000 a frame', unit: 'bytes', ours: busy.bytes_per_zone, atMost: 4 });
  report({ measure: 'A zone on disk, at 20 a frame', unit: 'bytes', ours: small.bytes_per_zone, atMost: 4 });
}

/** The median time of a request to each viewer. They take turns, and a range moves with each repeat. */
async function timeInBoth(viewers, path, widthOf, query = {}) {
  const samples = [[], []];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [i, { viewer, endNs }] of viewers.entries()) {
      const from = Math.round((endNs - widthOf(endNs)) * repeat / REPEATS);
      const start = performance.now();
      await viewer.get(path, { ...query, from, to: from + Math.round(widthOf(endNs)) });
      samples[i].push(performance.now() - start);
    }
  }
  return samples.map(median);
}

async function reportQueries(report, viewers) {
  const size = `${LARGE_ZONES.toLocaleString('en')} zones`;
  const row = (measure, [ours, baseline]) =>
    report({ measure: `${measure}, ${size}`, unit: 'ms', ours, baseline, against: AGAINST, atMost: 2 });
  const whole = (endNs) => endNs;
  const flame = (widthOf) => timeInBoth(viewers, '/profile/flame', widthOf, { pixels: 2000 });
  row('Flame chart of the whole run', await flame(whole));
  row('Flame chart of one frame', await flame(() => FRAME_NS));
  const zooms = [];
  for (let share = 1; share > 1e-10; share /= 3) zooms.push(await flame((endNs) => Math.max(endNs * share, 1)));
  row('Flame chart at its slowest zoom', [0, 1].map((i) => Math.max(...zooms.map((times) => times[i]))));
  row('Statistics of the whole run', await timeInBoth(viewers, '/profile/statistics', whole));
  row('Statistics of half the run', await timeInBoth(viewers, '/profile/statistics', (endNs) => endNs / 2));
  row('Strip of all frames', await timeInBoth(viewers, '/profile/frames', whole, { buckets: 1000 }));
}

export default async function (report) {
  const dir = scratchDir();
  const viewers = [];
  try {
    await reportStoring(report, dir);
    for (const zones of [LARGE_ZONES, SMALL_ZONES]) {
      const path = join(dir, `${viewers.length}.db`);
      const { end_ns: endNs } = await run(path, zones, ZONES_PER_FRAME, 1);
      viewers.push({ viewer: await startViewer([path]), endNs });
    }
    await reportQueries(report, viewers);
  } finally {
    await Promise.all(viewers.map(({ viewer }) => viewer.stop()));
    rmSync(dir, { recursive: true });
  }
}
