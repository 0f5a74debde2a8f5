// What recording costs the game's thread, how much the writer can take, and the memory it all needs.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { median, percentile } from '../support/bench.js';
import { runProgram, scratchDir } from '../support/program.js';

const NOT_INSTALLED = 3;

async function run(program, args) {
  const dir = scratchDir();
  const { code, stdout, stderr } = await runProgram(program, { args: args.map(String), dir, timeoutMs: 300_000 });
  rmSync(dir, { recursive: true });
  if (code === NOT_INSTALLED) return null;
  assert.equal(code, 0, `${program} ${args.join(' ')} failed or dropped records\n${stderr}`);
  return JSON.parse(stdout);
}

/** Each contestant's results over several rounds. They take turns, so that a slow spell hits them all. */
async function inTurns(rounds, program, argsByName) {
  const results = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, args] of Object.entries(argsByName)) {
      results[name] = (results[name] ?? []).concat((await run(program, args)) ?? []);
    }
  }
  return results;
}

/** A row against a peer, which may not be installed. */
const versus = (against, samples, statistic, row) =>
  samples.length > 0
    ? { ...row, against, baseline: statistic(samples) }
    : { ...row, against, skipped: 'not installed' };

async function reportCalls(report) {
  const { floor, event, quill, off, span, two, coldEvent, coldQuill } = await inTurns(25, 'call_cost', {
    floor: ['floor', 80],
    event: ['event', 200],
    quill: ['quill', 200],
    off: ['off', 20],
    span: ['span', 60],
    two: ['two-threads', 60],
    coldEvent: ['event', 12, 'cold'],
    coldQuill: ['quill', 12, 'cold'],
  });
  const worst = (samples) => percentile(samples, 0.999);
  const row = (measure, ours, atMost, chart) => ({ measure, unit: 'ns', ours, atMost, chart });
  const chart = 'An event with three arguments, on the game’s thread (less is better)';
  report(versus('the floor', floor, median, row('Event with three arguments', median(event), 2, chart)));
  report(versus('Quill', quill, median, row('Event with three arguments', median(event), 0.8, chart)));
  report(versus('Quill', quill, worst, row('The same, 99.9th-percentile frame', worst(event), 1.25)));
  report(versus('Quill', coldQuill, median, row('The same, with caches emptied', median(coldEvent), 1.25)));
  report(versus('the floor', floor, median, row('A call while recording is off', median(off), 0.1)));
  report(versus('the floor', floor, median, row('Span, begin and end', median(span), 2.4)));
  const { dropped } = await inTurns(3, 'drop_cost', { dropped: [200] });
  report(versus('one that is kept', span, median, row('A span that is dropped', median(dropped), 0.6)));
  report(versus('one thread', event, median, row('Event from two threads', median(two), 1.2)));
}

async function reportThroughput(report) {
  const { porthole, spdlog, quill, tuned } = await inTurns(3, 'sustained', {
    porthole: ['porthole', 10e6],
    spdlog: ['spdlog', 3e6],
    quill: ['quill', 3e6],
    tuned: ['quill-tuned', 3e6],
  });
  const rate = (results) => median(results.map((result) => result.rate)) / 1e6;
  const row = (atLeast) => ({
    measure: 'Sustained into SQLite, nothing lost',
    unit: 'M/s',
    ours: rate(porthole),
    atLeast,
    chart: 'Sustained with nothing lost: Porthole into SQLite, the others into a text file (more is better)',
  });
  report(versus('spdlog async', spdlog, rate, row(1)));
  report(versus('Quill', quill, rate, row(1.25)));
  report(versus('Quill, tuned', tuned, rate, row(undefined)));
  const [early, late] = ['earlyMib', 'lateMib'].map((key) => median(porthole.map((result) => result[key])));
  report({ measure: 'Memory added, no viewer', unit: 'MiB', ours: late, atMost: 64 });
  report({
    measure: 'Memory after 10 M events',
    unit: 'MiB',
    ours: late,
    baseline: early,
    against: 'after 1 M',
    atMost: 1.02,
  });
}

export default async function (report) {
  await reportCalls(report);
  await reportThroughput(report);
}
