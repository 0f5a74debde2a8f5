// Tracked Lua tables, as `why`, `diff`, SQL and the Objects page's route see them.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';
import { RUNTIMES, interpreter, script, textRows } from '../support/lua.js';
import { porthole, startProgram } from '../support/program.js';

function testTables(runtime) {
  const start = (...args) => startProgram(runtime.path, interpreter(runtime, [script('tables.lua'), ...args]));
  let game;
  const pages = {};

  before(async () => {
    game = await start();
    assert.equal(await game.readLine(), 'played');
    const polling = setInterval(() => game.send(''), 5);
    try {
      for (const [field, value] of Object.entries({ 'pos.x': '8.5', state: 'idle', shield: '9' })) {
        await game.post('/trace-edit', { object: '7', field, value });
      }
      pages.hero = await game.get('/tracked', { layout: 'Hero', frame: 1, where: 'state == chase' });
      for (const frame of [3, 4]) pages[frame] = await game.get('/tracked', { layout: 'Bat', frame });
    } finally {
      clearInterval(polling);
      await game.stop();
    }
  });

  test('each change is put down to its stage, also where a field comes, goes or changes type', async () => {
    const writes = await textRows(game, `SELECT stage, object, field, old_text, new_text FROM writes
      WHERE stage NOT LIKE '(%' ORDER BY frame, field`);
    assert.deepEqual(writes, [
      'move|7|pos.x|1|3', 'move|7|state|idle|chase', 'move|7|target|null|object 1',
      'fight|7|hp|10|nil', 'fight|7|shield|nil|4',
      'revive|7|hp|nil|5', 'revive|7|state|chase|"a\\044 b\\061c"',
      'curse|7|alive|true|number', 'curse|7|alive:number|nil|1', 'curse|7|hp|5|NaN', 'curse|7|hp:text|number|cursed',
      'curse|7|target|object 1|null',
      'sweep|1|hp|1|0',
    ]);
    assert.deepEqual(await textRows(game, "SELECT text FROM events WHERE source = 'Porthole'"), []);
  });

  test('why says which stage made a field nil, and does not take that for a NaN', async () => {
    const { stdout } = await porthole(['why', game.sessionPath, '--object', '7', '--field', 'hp', '--frame', '1']);
    assert.match(stdout, /fight took hp from 10 to nil/);
    assert.doesNotMatch(stdout, /NaN.* frame 1/);
  });

  test('diff finds a string that differs, and nothing between equal runs', async () => {
    const [same, other] = await Promise.all([start(), start('flee')]);
    await Promise.all([same.stop(), other.stop()]);
    const diff = (a, b) => porthole(['diff', a.sessionPath, b.sessionPath, '--to-frame', '4']);
    assert.equal((await diff(game, same)).code, 0);
    assert.match((await diff(same, other)).stdout, /part in frame 2, at state of object 7.* revive made it flee/);
  });

  test('the Objects page lists them until they are untracked or collected', () => {
    assert.deepEqual(pages.hero.objects.map(({ object }) => object), ['7']);
    assert.deepEqual(pages[3].columns, ['hp']);
    assert.deepEqual([pages[3].objects.length, pages[4].objects.length], [2, 0]);
  });

  test('edits from the dashboard reach the table', () => {
    assert.match(game.stdout, /\n8.5\tidle\t9\n$/);
  });
}

for (const runtime of RUNTIMES) describe(runtime.name, { skip: runtime.skip }, () => testTables(runtime));
