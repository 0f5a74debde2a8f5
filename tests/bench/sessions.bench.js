// Opening a folder of 5,000 sessions, for the first time and again, against a small one.
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { median } from '../support/bench.js';
import { cloneSession, recordPlaytest } from '../support/playtest.js';
import { Program, scratchDir } from '../support/program.js';

const LIMIT_MS = 600000;
const REPEATS = 11;

/** Linux keeps a process's peak, but only while it runs. */
function peakMb(pid) {
  try {
    return Number(fs.readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1]) / 1000;
  } catch {
    return 0;
  }
}

async function runCommand(folder, env, ...flags) {
  const startMs = performance.now();
  const running = new Program('porthole', { args: ['sessions', folder, ...flags], env });
  const closedMs = new Promise((resolve) => running.child.on('close', () => resolve(performance.now())));
  let memoryMb = 0;
  const watch = setInterval(() => (memoryMb = Math.max(memoryMb, peakMb(running.pid))), 20);
  const { code } = await running.ended(LIMIT_MS).finally(() => clearInterval(watch));
  if (code !== 0) throw new Error(running.stderr);
  return { ms: await closedMs - startMs, memoryMb };
}

/** From the command to all that the Sessions page shows. */
async function openViewerMs(folder, env) {
  const startMs = performance.now();
  const viewer = new Program('porthole', { args: ['view', '--no-open', '--port', '0', folder], env });
  const [line] = await once(viewer.child.stdout, 'data'); // startViewer polls for this, which would blur the time.
  viewer.url = line.trim();
  for (const route of ['/status', '/sessions/findings', '/sessions?limit=100']) await viewer.get(route);
  const ms = performance.now() - startMs;
  await viewer.stop('SIGTERM');
  return ms;
}

export default async function (report) {
  const env = { TMPDIR: scratchDir() };
  const { paths: [session] } = await recordPlaytest([['1.0', 'clean']]);
  const [small, medium, large] = [50, 500, 5000].map((count) => {
    const folder = join(scratchDir(), String(count));
    fs.mkdirSync(folder);
    cloneSession(session, folder, count);
    return { count, folder, commandMs: [], jsonMs: [], viewerMs: [] };
  });
  for (const it of [small, medium, large]) it.first = await runCommand(it.folder, env);
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const it of [small, large]) {
      it.commandMs.push((await runCommand(it.folder, env)).ms);
      it.jsonMs.push((await runCommand(it.folder, env, '--json')).ms);
      it.viewerMs.push(await openViewerMs(it.folder, env));
    }
  }
  const again = { unit: 'ms', against: '50 sessions', atMost: 3 };
  report({ ...again, measure: '`porthole view` on 5,000 sessions again', ours: median(large.viewerMs),
    baseline: median(small.viewerMs) });
  report({ ...again, measure: '`porthole sessions` on them again', ours: median(large.commandMs),
    baseline: median(small.commandMs) });
  report({ measure: 'With `--json`, which prints every session', unit: 'ms', against: '50 sessions',
    ours: median(large.jsonMs), baseline: median(small.jsonMs) });
  const first = { against: '500 sessions', atMost: 1.5 };
  report({ ...first, measure: 'Reading them the first time', unit: 'ms each', ours: large.first.ms / large.count,
    baseline: medium.first.ms / medium.count });
  const memory = { ...first, measure: 'Its peak memory', unit: 'MB', ours: large.first.memoryMb,
    baseline: medium.first.memoryMb };
  report(memory.ours ? memory : { measure: memory.measure, skipped: 'it is read from /proc' });
}
