// What a zone costs through Tracy's macros, beside PH_ZONE.
import assert from 'node:assert/strict';
import { runProgram } from '../support/program.js';

export default async function (report) {
  const { code, stdout, stderr } = await runProgram('tracy_cost', { timeoutMs: 300_000 });
  assert.equal(code, 0, stderr);
  const costs = JSON.parse(stdout);
  assert.equal(costs.dropped, 0);
  const row = (measure, ours, atMost) =>
    report({ measure, unit: 'ns', ours, baseline: costs.own, against: '`PH_ZONE`', atMost });
  row('A zone by `ZoneScopedN`', costs.scoped, 1.1);
  row('A zone by `TracyCZoneN` and `TracyCZoneEnd`', costs.context, 1.1);
  row('A zone by `___tracy_emit_zone_begin`, or a transient one', costs.called);
}
