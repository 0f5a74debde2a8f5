// Zones from Lua, and how LuaJIT gets along with the sampler and the crash hook.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { LUAJIT, RUNTIMES, interpreter, lineOf, script, textRows } from '../support/lua.js';
import { porthole, runProgram, startProgram } from '../support/program.js';

for (const runtime of RUNTIMES) {
  test(`zones stay nested through errors and yields in ${runtime.name}`, { skip: runtime.skip }, async () => {
    const game = await startProgram(runtime.path, interpreter(runtime, [script('zones.lua')]));
    await game.stop();
    assert.deepEqual(await textRows(game, 'SELECT depth, name FROM zones ORDER BY begin_ns, depth'), [
      '0|outer', '1|failing', '1|after pcall', '1|failing', '1|after xpcall', '1|job', '1|job', '1|between',
      '0|job', '1|in first', '0|job', '1|in second', '0|failing', '0|after wrap',
      '0|failing stage', '1|failing', '0|after stage',
      '0|around', '1|failing', '0|failing', '0|holds a tick', '1|after the tick', '0|switched on',
    ]);
    const details = "SELECT thread, text, number, object, file, line FROM zones WHERE name = 'outer'";
    assert.deepEqual(await textRows(game, details),
      [`Script|plain|2.5|7|~/tests/lua/zones.lua|${lineOf('zones.lua', 'the id')}`]);
    assert.deepEqual(await textRows(game, "SELECT text FROM events WHERE source = 'Porthole'"), []);
  });

  test(`zones do nothing when compiled out of ${runtime.name}`, { skip: runtime.skip }, async () => {
    const { code, stderr } = await runProgram(runtime.path, interpreter(runtime, [script('zones.lua')], 'disabled'));
    assert.deepEqual([code, stderr], [0, '']);
  });
}

describe('LuaJIT', { skip: LUAJIT.skip }, () => {
  test('compiles a loop with zones', async () => {
    const { stdout, stderr } = await runProgram(LUAJIT.path, interpreter(LUAJIT, [script('zone_cost.lua'), '3']));
    assert.equal(stderr, '');
    const { pair, object, number } = JSON.parse(stdout);
    assert.deepEqual([pair, object, number].map(({ isCompiled }) => isCompiled), [true, true, true]);
  });

  test('is sampled in compiled code, and a fault there is the crash', async () => {
    const options = interpreter(LUAJIT, [script('compiled.lua')]);
    options.env.ASAN_OPTIONS = 'handle_segv=0';
    const game = await startProgram(LUAJIT.path, options);
    assert.equal((await game.ended()).signal, 'SIGSEGV', game.stderr);
    await porthole(['recover', game.sessionPath]);
    assert.match((await textRows(game, 'SELECT cause FROM crash'))[0], /SIGSEGV.* at 0x0$/);
    assert.deepEqual(await textRows(game, 'SELECT count(*) > 0 FROM samples'), ['1']);
  });
});
