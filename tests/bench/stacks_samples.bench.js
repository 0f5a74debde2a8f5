// What samples cost a busy thread, and how much of the session they take.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { median } from '../support/bench.js';
import { runProgram, scratchDir } from '../support/program.js';
import { skip } from '../support/stacks-watched.js';

const MINUTE_S = 60;

async function run(stackKib, seconds, env) {
  const dir = scratchDir();
  const args = [`${stackKib}`, `${seconds}`];
  const { code, stdout, stderr } = await runProgram('stacks_samples', { dir, env, args, timeoutMs: 300_000 });
  assert.equal(code, 0, stderr);
  const lines = stdout.trim().split('\n');
  return { first: lines[0], bytes: statSync(resolve(dir, lines.at(-1))).size };
}

export default async function (report) {
  if (skip) return report({ measure: 'Samples', skipped: skip });
  for (const stackKib of [16, 512]) {
    const rounds = JSON.parse((await run(stackKib, 0)).first);
    const measure = `Busy thread's time that samples take, ${stackKib} KiB of stack`;
    report({ measure, unit: '%', ours: 100 * median(rounds), atMost: 0.5 });
  }
  const added = (await run(0, MINUTE_S)).bytes - (await run(0, 1, { PORTHOLE_SAMPLE_HZ: '0' })).bytes;
  report({ measure: 'A busy thread\'s samples for a minute', unit: 'MB', ours: added / 1e6, atMost: 1 });
}
