// What a log line costs the thread that logs it.
import assert from 'node:assert/strict';
import { median } from '../support/bench.js';
import { runProgram } from '../support/program.js';

export default async function (report) {
  const { code, stdout, stderr } = await runProgram('logs_cost', { timeoutMs: 120_000 });
  assert.equal(code, 0, `records were dropped, or Porthole did not start\n${stderr}`);
  const rounds = stdout.trim().split('\n').map((line) => line.split(' ').map(Number));
  const [baseline, ours] = [0, 1].map((column) => median(rounds.map((round) => round[column])));
  report({ measure: 'Log line with three arguments', unit: 'ns', ours, baseline, against: 'an event', atMost: 1.2 });
}
