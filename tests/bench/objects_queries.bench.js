// How quickly the Objects table answers, in a short session and in a long one.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { median } from '../support/bench.js';
import { runProgram, scratchDir, startViewer } from '../support/program.js';

const ROUNDS = 31;

async function viewSession(frames) {
  const dir = scratchDir();
  const options = { args: [String(frames)], dir, timeoutMs: 300_000 };
  const { code, stdout, stderr } = await runProgram('objects_session', options);
  assert.equal(code, 0, stderr);
  return { frames, viewer: await startViewer([resolve(dir, stdout.trim())]), times: [] };
}

export default async function (report) {
  const sessions = [await viewSession(3600), await viewSession(36_000)];
  // The frames are spread over each session, as the distance to a keyframe differs.
  for (let round = 1; round <= ROUNDS; round++) {
    for (const { frames, viewer, times } of sessions) {
      const frame = Math.floor(frames * round / ROUNDS) - 1;
      const start = performance.now();
      const table = await viewer.get('/tracked', { frame, sort: 'health', offset: 5000, limit: 100 });
      times.push(performance.now() - start);
      assert.deepEqual([table.match_count, table.objects.length, table.columns.length], [10_000, 100, 20]);
    }
  }
  await Promise.all(sessions.map(({ viewer }) => viewer.stop()));
  const [baseline, ours] = sessions.map(({ times }) => median(times));
  report({
    measure: 'A sorted page of 10,000 objects, in 36,000 frames', unit: 'ms', against: 'in 3,600', atMost: 2,
    ours, baseline,
  });
}
