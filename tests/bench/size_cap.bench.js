// arena at full speed through ten times a small size cap.
import assert from 'node:assert/strict';
import { CAP_MIB, assertSameAtNewStart, runArena } from '../support/capped.js';
import { startViewer } from '../support/program.js';

const FRAMES = 36_000;

export default async function (report) {
  const whole = await runArena(FRAMES);
  const capped = await runArena(FRAMES, CAP_MIB);
  assert.ok(whole.bytes >= 10 * CAP_MIB * 2 ** 20, `the run only wrote ${whole.bytes} bytes`);
  const viewers = [await startViewer([capped.path]), await startViewer([whole.path])];
  await assertSameAtNewStart(...viewers);
  await Promise.all(viewers.map((viewer) => viewer.stop()));
  report({
    measure: 'File and WAL at their largest, through 10× the cap',
    unit: 'MiB',
    ours: capped.peakBytes / 2 ** 20,
    baseline: CAP_MIB,
    against: 'the cap',
    atMost: 1.2,
  });
}
