// What a zone costs from LuaJIT, against PH_ZONE.
import assert from 'node:assert/strict';
import { LUAJIT, interpreter, script } from '../support/lua.js';
import { runProgram } from '../support/program.js';

async function run(name, options) {
  const { code, stdout, stderr } = await runProgram(name, { ...options, timeoutMs: 300_000 });
  assert.equal(code, 0, stderr);
  const costs = JSON.parse(stdout);
  assert.equal(costs.dropped, 0);
  return costs;
}

export default async function (report) {
  if (LUAJIT.skip) {
    report({ measure: 'A zone from LuaJIT', skipped: LUAJIT.skip });
    return;
  }
  const { scoped } = await run('zone_cost', { args: ['calls'] });
  const { pair, object, number } = await run(LUAJIT.path, interpreter(LUAJIT, [script('zone_cost.lua')]));
  const row = (measure, { ns }, atMost) =>
    report({ measure, unit: 'ns', ours: ns, baseline: scoped, against: '`PH_ZONE`', atMost });
  row('A zone from LuaJIT', pair, 3);
  row('The same by `ph.zone` and `finish`', object, 3);
  row('The same with a number', number);
  const uncompiled = [pair, object, number].filter(({ isCompiled }) => !isCompiled);
  report({ measure: 'Of those three loops, how many LuaJIT does not compile', ours: uncompiled.length, atMost: 0 });
  report({ measure: 'Garbage from a zone', unit: 'bytes', ours: pair.garbageBytes, atMost: 0 });
}
