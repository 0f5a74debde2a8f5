// Uploading to a ClickHouse on loopback: the time and memory of a long session and of a large folder, against a tenth.
import fs from 'node:fs';
import path from 'node:path';
import { peakBytes } from '../support/bench.js';
import { LOGIN, skipServer, startClickHouse } from '../support/clickhouse.js';
import { Program, porthole, runProgram, scratchDir } from '../support/program.js';

const LIMIT_MS = 600000;

/** @param {number} frames */
async function record(frames) {
  const options = { args: ['1', `${frames}`, 'clean'], env: { PORTHOLE_DIR: scratchDir() }, timeoutMs: LIMIT_MS };
  return (await runProgram('upload_game', options)).stdout.split('\n')[1];
}

/** Copies of one short session, each with an id of its own. Trimming gives it small pages. */
async function makeFolder(count) {
  const small = path.join(scratchDir(), 'small.db');
  await porthole(['trim', await record(100), '--from', '0', '-o', small]);
  const [{ id }] = JSON.parse((await porthole(['sql', small, 'SELECT id FROM session', '--json'])).stdout);
  const bytes = fs.readFileSync(small, 'latin1');
  const folder = scratchDir();
  for (let i = 0; i < count; i++) {
    fs.writeFileSync(path.join(folder, `${i}.db`), bytes.replace(id, `${i}`.padStart(id.length, 'a')), 'latin1');
  }
  return folder;
}

async function upload(source, url, database) {
  const startMs = performance.now();
  const args = ['upload', source, '--to', url, '--database', database, '--json'];
  const running = new Program('porthole', { args, env: { ...LOGIN, TMPDIR: scratchDir() } });
  let memoryBytes = 0;
  const watch = setInterval(() => (memoryBytes = Math.max(memoryBytes, peakBytes(running.pid))), 10);
  const { code, stdout } = await running.ended(LIMIT_MS).finally(() => clearInterval(watch));
  if (code !== 0) throw new Error(running.stderr);
  return { usPerRow: (performance.now() - startMs) * 1000 / JSON.parse(stdout).rows, memoryMb: memoryBytes / 1e6 };
}

export default async function (report) {
  if (skipServer) return report({ measure: 'Upload', skipped: skipServer });
  const [server] = await startClickHouse(1);
  for (const [unit, make, count] of [['frames', record, 500_000], ['sessions', makeFolder, 5000]]) {
    const small = await upload(await make(count / 10), server.url, `few_${unit}`);
    const large = await upload(await make(count), server.url, `many_${unit}`);
    const row = { against: (count / 10).toLocaleString('en'), atMost: 1.5 };
    report({ ...row, measure: `Upload of ${count.toLocaleString('en')} ${unit}`, unit: 'µs/row', ours: large.usPerRow,
      baseline: small.usPerRow });
    report({ ...row, measure: 'Its peak memory', unit: 'MB', ours: large.memoryMb, baseline: small.memoryMb });
  }
  await server.kill();
}
