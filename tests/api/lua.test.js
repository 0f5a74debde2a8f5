// The Lua module, in LuaJIT and Lua 5.4: in the stock interpreter and in a game's own state.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { sessionRows } from '../support/logs.js';
import { RUNTIMES, interpreter, lineOf, script, textRows } from '../support/lua.js';
import { ROOT, runProgram, startProgram } from '../support/program.js';

/** The script is run with the checkout as its user's home. */
const storedPath = '~/tests/lua/everything.lua';

function testModule(runtime) {
  describe('a script that uses everything', () => {
    test('is recorded with its own files and lines, and serves snapshots and commands', async (t) => {
      const game = await startProgram(runtime.path, interpreter(runtime, [script('everything.lua')]));
      const polling = setInterval(() => game.send(''), 5);
      t.after(() => clearInterval(polling));
      t.after(() => game.stop());
      assert.equal(await game.readLine(), 'true\t0\t1.5\t3\thi');

      const events = await game.list('/events', { kind: 'event,marker,span' });
      const pick = (rows, ...fields) => rows.map((row) => fields.map((field) => row[field]));
      assert.deepEqual(pick(events.slice(0, 2), 'text', 'severity', 'object_name', 'frame', 'file', 'line'), [
        ['12 damage', 'warning', 'Blue 1', 40, storedPath, lineOf('everything.lua', 'the event')],
        ['100%d', 'info', null, 40, storedPath, lineOf('everything.lua', 'through pcall')],
      ]);
      assert.equal(events[0].object, '18446744073709551615');
      assert.deepEqual(pick(events.slice(2, 3), 'text', 'severity', 'end_text'), [['Level 1', 'warning', 'late']]);
      assert.deepEqual(events.slice(3, 5).map((row) => row.source), ['Marker', 'Messages']);
      assert.deepEqual(events.filter((row) => row.source === 'Porthole'), []);
      assert.equal((await game.get('/plots', { name: ['Speed'] })).plots[0].last, 2.5);

      const logs = await game.list('/logs');
      assert.deepEqual(pick(logs.slice(0, 3), 'channel', 'indent', 'text'), [
        ['Quests', 0, 'Starting'], ['Game', 1, 'Stuck'],
        ['Game', 0, `Ensure failed: no target (everything.lua:${logs[2].line})`],
      ]);
      assert.equal(logs[0].line, lineOf('everything.lua', 'the log line'));
      assert.match(logs[3].text, /^Here\nstack traceback:\n\teverything\.lua/);
      assert.doesNotMatch(logs[3].text, /\//);

      const reports = await game.list('/reports');
      assert.deepEqual(pick(reports, 'title', 'result'), [['Slot 3', 'warning'], ['Slot 4', 'failure']]);
      const { nodes, metadata } = await game.get(`/reports/${reports[0].id}`);
      assert.deepEqual(pick(nodes, 'depth', 'text', 'payload'),
        [[0, 'Actors', null], [1, 'No class', { a: 1 }], [0, 'Thumbnail', null]]);
      assert.deepEqual(metadata, [{ key: 'Size', value: '12 kB' }]);

      const [bot, broken] = await game.list('/snapshots');
      assert.equal(bot.summary.headline, 'Chasing');
      assert.deepEqual(pick(bot.rows.slice(0, 7), 'kind', 'depth', 'severity', 'text').map(String), [
        'text,0,info,flag!', 'number,1,warning,12.5', 'bool,0,info,true', 'status,0,info,joining', 'ratio,0,info,25%',
        `person,0,info,${bot.rows[5].text}`, 'asset,0,info,bot.glb',
      ]);
      assert.deepEqual([bot.rows[5].person_id, bot.rows[5].roles, bot.rows[7].kind], ['42', ['host'], 'shape']);
      assert.equal(bot.rows.find((row) => row.name === 'Run').weight, 0.25);
      assert.deepEqual(pick(broken.rows, 'name', 'severity'), [['Before', 'info'], ['Script error', 'error']]);
      assert.match(broken.rows[1].text,
        new RegExp(`^everything\\.lua:${lineOf('everything.lua', 'the fault')}: .*missing`));

      const run = async (line) => (await game.request('POST', '/commands', { body: { line, world: 'Match' } })).json;
      for (const line of ['speed 4', 'lives 9', 'god true', 'motd bye']) await run(line);
      assert.equal((await run('show "Blue 1"')).output.trim(), '-1 "a b:int" 2 1\nfalse nil\n4 9 true bye');
      assert.match((await run('show 5 x 7 0.5 true blue')).output, /^5 "x" 7 0.5\ntrue blue\n/);
      assert.match((await run('boom')).error.message, /^everything\.lua:\d+: it broke/);
      assert.match((await run('refuse')).error.message, /not now/);
      assert.equal((await run('read')).output.trim(), '12 damage|warning|-1|failure\nHealth|12.5|1|2\ntrue');

      clearInterval(polling);
      await game.stop();
      assert.equal((await sessionRows(game, 'SELECT ended FROM session'))[0].ended, 'clean');
      const shapes = await sessionRows(game, 'SELECT * FROM shapes WHERE frame = 40');
      assert.equal(new Set(shapes.map((shape) => shape.kind)).size, 16);
      assert.equal(shapes.filter((shape) => shape.channel === 'Paths').length, 1);
    });

    for (const [name, folder, env] of [['compiled out', 'disabled', {}], ['turned off', '', { PORTHOLE_OFF: '1' }]]) {
      test(`runs and does nothing with Porthole ${name}`, async () => {
        const options = interpreter(runtime, [script('everything.lua')], folder);
        Object.assign(options.env, env);
        const { stdout, stderr } = await runProgram(runtime.path, { ...options, input: '\n' });
        assert.deepEqual([stdout, stderr, readdirSync(options.dir)], ['\n\ntrue\t0\t1.5\t3\thi\n', '', []]);
      });
    }
  });

  test('a wrong argument is an error that names it, in both builds', async () => {
    for (const folder of ['', 'disabled']) {
      const options = interpreter(runtime, [script('wrong_calls.lua')], folder);
      const { stdout, stderr } = await runProgram(runtime.path, options);
      assert.deepEqual([stdout, stderr], ['29 refused\n', '']);
    }
  });

  test('dropped handles, removal from inside and a closed state harm nothing', async () => {
    const game = await startProgram(runtime.host, { args: [script('lifetimes.lua')] });
    await game.stop();
    assert.match(game.stdout, /\ndone\n$/);
    const [{ time_ns }] = await sessionRows(game, "SELECT time_ns FROM events WHERE text = 'Its state is closed'");
    const providers = await sessionRows(game, 'SELECT name, removed_ns FROM providers');
    assert.equal(providers.at(-1).name, 'late');
    assert.ok(providers.every((provider) => provider.removed_ns !== null && provider.removed_ns <= time_ns));
  });

  test('custom shapes, attachments, writes, large ids and stacks reach the session', async () => {
    const game = await startProgram(runtime.host, { args: [script('parts.lua')], env: { HOME: ROOT } });
    await game.stop();
    assert.match(game.stdout, /\ndone\n$/, game.stderr);
    const rows = (query) => textRows(game, query);
    const shapes = await rows('SELECT kind, object, x, y, z, lifetime_ns FROM shapes WHERE object = 3');
    assert.deepEqual(shapes, ['point|3|12|24|36|2000000000']);
    assert.deepEqual(await rows('SELECT name, hex(data) FROM attachments'), ['slot.sav|610062']);
    assert.deepEqual(
      await rows("SELECT stage, field, new FROM writes WHERE file LIKE '%parts.lua' ORDER BY field, new"),
      ['script|alive|1', 'script|health|62.5', 'script|health|80'],
    );
    assert.deepEqual(await rows("SELECT CAST(object AS TEXT) FROM events WHERE source = 'Ids'"),
      Array(3).fill('9007199254740993'));

    const at = (comment) => `~/tests/lua/parts.lua|${lineOf('parts.lua', comment)}`;
    const unnamed = `function at line ${lineOf('parts.lua', 'outer') - 1}`;
    const raised = [`log|inner|${at('inner')}`, `log|${unnamed}|${at('outer')}`];
    assert.deepEqual(await rows('SELECT kind, function, file, line FROM error_frames ORDER BY kind DESC, seq, depth'),
      [...raised, `log|main chunk|${at('main')}`, ...raised, `event|main chunk|${at('event')}`]);
  });

  test('the example script runs in a game\'s own state', async () => {
    const game = await startProgram(runtime.host, { args: [join(ROOT, 'server/bindings/lua/example/quest.lua')] });
    await game.stop();
    assert.deepEqual(await sessionRows(game, "SELECT text FROM events WHERE source = 'Quests'"),
      [{ text: 'Now: Find the key' }]);
  });

  test('the annotations name exactly what the module has', async () => {
    const list = 'for name in pairs(require "porthole") do print(name) end';
    const { stdout } = await runProgram(runtime.path, interpreter(runtime, ['-e', list]));
    const annotations = readFileSync(join(ROOT, 'server', 'bindings', 'lua', 'porthole.d.lua'), 'utf8');
    const annotated = [...annotations.matchAll(/^(?:function porthole\.(\w+)|---@field ([A-Z]+) )/gm)];
    assert.deepEqual(annotated.map((match) => match[1] ?? match[2]).sort(), stdout.trim().split('\n').sort());
  });

  test('a severity in place of a state is refused or means the same, and so is the reverse', async () => {
    const { stdout, stderr } = await runProgram(runtime.path, interpreter(runtime, ['-e', `
      local ph = require "porthole"
      assert(ph.start {})
      local provider = ph.provider { gather = function(rows)
        rows:status("Health", "warning", "low")
        print((pcall(rows.status, rows, "Mana", "info", "full")), (pcall(rows.severity, rows, "ok")))
      end }
      print(ph.read_snapshot(provider)[1].state)`]));
    assert.equal(stdout, 'false\tfalse\nwarning\n', stderr);
  });

  test('buttons and editable rows change the script\'s values', async (t) => {
    const game = await startProgram(runtime.path, interpreter(runtime, [script('controls.lua')]));
    const polling = setInterval(() => game.send(''), 5);
    t.after(() => clearInterval(polling));
    t.after(() => game.stop());
    const [{ id: provider, rows }] = await game.list('/snapshots');
    const keyOf = (name) => rows.find((row) => row.name === name).control.key;
    const edits = { Speed: '2.5', Lives: '7', Flying: 'true', Title: 'Sir', Heal: undefined };
    for (const [name, value] of Object.entries(edits)) {
      await game.post('/controls', { provider, key: keyOf(name), value });
    }
    const refused = await game.request('POST', '/controls', { body: { provider, key: keyOf('Lives'), value: '10' } });
    assert.equal(refused.status, 400);
    clearInterval(polling);
    await game.stop();
    assert.match(game.stdout, /\n2.5\t7\ttrue\tSir\t1\t4\n$/);
  });
}

for (const runtime of RUNTIMES) describe(runtime.name, { skip: runtime.skip }, () => testModule(runtime));

const [plain] = RUNTIMES;
test('to-be-closed variables end with their scope', { skip: plain.skip || plain.lacksClose }, async () => {
  const game = await startProgram(plain.host, { args: [script('closing.lua')] });
  await game.stop();
  assert.match(game.stdout, /\ndone\n$/, game.stderr);
  assert.deepEqual(await textRows(game, 'SELECT text, severity, end_text FROM spans'), ['Level 2|error|no such level']);
  assert.deepEqual(await textRows(game, 'SELECT title, result FROM reports'), ['Slot 4|failure']);
  assert.deepEqual(await textRows(game, "SELECT text, indent FROM logs WHERE text LIKE '%side'"),
    ['inside|1', 'outside|0']);
  assert.deepEqual(await textRows(game, 'SELECT name, depth FROM zones ORDER BY begin_ns'),
    ['script|0', 'scoped|1', 'after|0']);
});
