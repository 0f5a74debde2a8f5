// Importing a Chrome trace and a text log: their time and memory against those of a tenth of the file.
import fs from 'node:fs';
import path from 'node:path';
import { median, peakBytes } from '../support/bench.js';
import { Program, scratchDir } from '../support/program.js';

const MB = 1e6;
const THREADS = 8;
const BLOCK_FRAMES = 500;
const BLOCK_ENTRIES = 5000;
const LIMIT_MS = 600000;

/** Nested complete events, a pair, an asynchronous span with arguments, and a counter. */
function frameEvents(tid, frame) {
  const ts = frame * 16667 + tid;
  const event = (ph, name, offset, more) =>
    JSON.stringify({ ph, name, cat: 'game', ts: ts + offset, pid: 1, tid, ...more });
  const id = `0x${ts.toString(16)}`;
  return [
    ...Array.from({ length: 10 }, (_, job) => event('X', `Job ${job}`, 10 + job * 100, { dur: 90.5 })),
    event('B', 'Update', 0), event('E', 'Update', 2000),
    event('b', 'Load', 5, { id, args: { frame } }), event('e', 'Load', 30000, { id }),
    event('C', `Queue ${tid}`, 0, { args: { value: frame % 17 } }),
  ].join(',\n');
}

/** Each thread's events come in blocks, as tracers flush them, so the file is not in time order. */
function writeTrace(file, bytes) {
  const out = fs.openSync(file, 'w');
  let written = fs.writeSync(out, '[');
  for (let block = 0; written < bytes; block++) {
    const first = Math.floor(block / THREADS) * BLOCK_FRAMES;
    const frames = Array.from({ length: BLOCK_FRAMES }, (_, i) => frameEvents(block % THREADS, first + i));
    written += fs.writeSync(out, `${frames.join(',\n')},\n`);
  }
  fs.closeSync(out);
  return written;
}

/** An Unreal log, with some problems and stacks among its entries. */
function writeLog(file, bytes) {
  const entry = (index) => {
    const stamp = new Date(Date.UTC(2025, 0, 1) + index * 7).toISOString()
      .replace(/(\d+)-(\d+)-(\d+)T(\d+):(\d+):(\d+)\.(\d+)Z/, '$1.$2.$3-$4.$5.$6:$7');
    const header = `[${stamp}][${String(index % 1000).padStart(3)}]LogSystem${index % 40}: `;
    if (index % 100 === 0) return `${header}Error: Bot ${index} has no path\n  at Bot::Plan (Bot.cpp:9)\n`;
    return `${header}Display: Replicated actor ${index} to 12 of 16 connections\n`;
  };
  const out = fs.openSync(file, 'w');
  let written = 0;
  for (let first = 0; written < bytes; first += BLOCK_ENTRIES) {
    written += fs.writeSync(out, Array.from({ length: BLOCK_ENTRIES }, (_, i) => entry(first + i)).join(''));
  }
  fs.closeSync(out);
  return written;
}

async function importOnce(file) {
  const startMs = performance.now();
  const running = new Program('porthole', { args: ['import', file, '-o', `${file}.db`, '--force'] });
  let memoryBytes = 0;
  const watch = setInterval(() => (memoryBytes = Math.max(memoryBytes, peakBytes(running.pid))), 10);
  const { code } = await running.ended(LIMIT_MS).finally(() => clearInterval(watch));
  if (code !== 0) throw new Error(running.stderr);
  return { ms: performance.now() - startMs, memoryBytes };
}

async function measure(writeFile, megabytes, runCount) {
  const folder = scratchDir();
  const file = path.join(folder, 'input');
  const sizeMb = writeFile(file, megabytes * MB) / MB;
  const runs = [];
  while (runs.length < runCount) runs.push(await importOnce(file));
  fs.rmSync(folder, { recursive: true });
  return { sizeMb, msPerMb: median(runs.map((run) => run.ms)) / sizeMb, memoryMb: runs[0].memoryBytes / MB };
}

export default async function (report) {
  for (const [what, writeFile] of [['trace', writeTrace], ['log', writeLog]]) {
    const small = await measure(writeFile, 20, 3);
    const large = await measure(writeFile, 200, 1);
    const row = { against: 'a 20 MB one', atMost: 1.5 };
    report({ ...row, measure: `Import of a 200 MB ${what}`, unit: 'ms/MB', ours: large.msPerMb,
      baseline: small.msPerMb });
    const memory = { ...row, measure: 'Its peak memory', unit: 'MB', ours: large.memoryMb, baseline: small.memoryMb };
    // A trace's asynchronous ids are all remembered, so its memory is held only against the file's size.
    if (what === 'trace') Object.assign(memory, { against: 'the file', baseline: large.sizeMb });
    report(large.memoryMb ? memory : { measure: memory.measure, skipped: 'it is read from /proc' });
  }
}
