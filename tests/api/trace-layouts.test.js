// Structs that are described by layouts, in C and C++: `diff` on them, editing them, and a crash on one that is gone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildContractProgram } from '../support/contract.js';
import { porthole, runProgram, sharedFile, startProgram } from '../support/program.js';

async function record(program, ...args) {
  const { stdout } = await runProgram(program, { args, env: { ASAN_OPTIONS: 'handle_segv=0:use_sigaltstack=0' } });
  return stdout.split('\n')[1];
}

async function checkDiffs(program) {
  const [plain, again, stray, roll] = await Promise.all(['', '', 'stray', 'roll'].map((it) => record(program, it)));
  const diff = async (path) => JSON.parse((await porthole(['diff', plain, path, '--json'])).stdout);
  assert.equal((await porthole(['diff', plain, again])).code, 0);
  const { frame, stage, object, field, a, b } = (await diff(stray)).first;
  assert.deepEqual([frame, stage, object, field, a, b], [40, 'sight', '3', 'health', 100, 99]);
  const { differences } = await diff(roll);
  assert.deepEqual(differences.map((it) => `${it.frame} ${it.stage} ${it.object} ${it.field}`),
    ['40 think null random_state', ...[1, 2, 3, 4, 5].map((id) => `40 think ${id} x`)]);
}

test('diff finds a stray write and an extra draw among C++ objects in a list', () => checkDiffs('monster_list'));

const heap = sharedFile('contract/heap.c');
test('it does the same for the contract’s monsters in C', { skip: heap.skip }, async () => {
  await checkDiffs(buildContractProgram(heap.path));
});

test('the crash log names an object that was unmapped while it was tracked', async () => {
  const path = await record('monster_list', 'unmap');
  const { stdout } = await porthole(['sql', path, 'SELECT text FROM logs ORDER BY time_ns DESC LIMIT 1', '--json']);
  assert.match(JSON.parse(stdout)[0].text.split('\n')[0],
    /while Porthole read Monster 6 in world "sim"\. The game unmapped or freed it without ph_untrack_object/);
});

test('an edit takes values as people read them, is an event, and is blamed on the dashboard', async (t) => {
  const game = await startProgram('monster_list', { args: ['live'] });
  t.after(() => game.stop());
  const edit = (field, value, object = '2') => game.post('/trace-edit', { world: 'sim', object, field, value });
  const cases = [
    ['health', '15', 15], ['state', 'dead', 2], ['flags', 'solid|flying', 5], ['velocity', '(1, 2.5, 3)', [1, 2.5, 3]],
  ];
  for (const [field, value, raw] of cases) {
    assert.equal((await edit(field, value)).new, value);
    const { changes } = await game.get('/why', { world: 'sim', object: 2, field });
    assert.deepEqual([changes.at(-1).stage, changes.at(-1).new], ['(dashboard)', raw]);
  }
  await edit('x', '-1.5 m');
  const { writes } = await game.get('/writes', { world: 'sim', field: 'x', stage: '(dashboard)' });
  assert.deepEqual(writes.map((it) => [it.object, it.new]), [['2', -98304]]);
  assert.deepEqual(await game.post('/trace-edit', { world: 'sim', field: 'gravity', value: '1.25' }),
    { ok: true, old: '9.5', new: '1.25' });

  await assert.rejects(edit('health', '201'), /health takes values from 0 to 200, not 201/);
  await assert.rejects(edit('state', 'asleep'), /state takes a name \(idle,chase,dead\)/);
  await assert.rejects(edit('ammo', '1, 2'), /has not marked .*ammo.* of object 2 as editable/);
  await assert.rejects(edit('health', '1', '9'), /no layout or global tracks .*health.* of object 9/);
  const { events } = await game.get('/events', { world: 'sim', source: 'Dashboard' });
  assert.deepEqual(events.map((it) => it.text), [...cases.map(([field, value]) => `Set ${field} to ${value}`),
    'Set x to -1.5 m', 'Set gravity to 1.25']);
});

test('a read-only server refuses an edit', async (t) => {
  const game = await startProgram('monster_list', { args: ['read-only'] });
  t.after(() => game.stop());
  await assert.rejects(game.post('/trace-edit', { world: 'sim', object: '2', field: 'health', value: '1' }), /read-only/);
});

test('an edit is cancelled while another thread stays in a stage', async (t) => {
  const game = await startProgram('monster_list', { args: ['busy'] });
  t.after(() => game.stop());
  await assert.rejects(game.post('/trace-edit', { world: 'sim', object: '2', field: 'health', value: '1' }),
    /another thread was in a stage of this world at each tick/);
});
