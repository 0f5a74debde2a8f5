// Catching the writer of a field in a running game.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NEEDS_WATCHPOINTS, lineOf } from '../support/catch.js';
import { porthole, startProgram, startViewer, waitUntil } from '../support/program.js';

const UNDISTURBED = 'cut short 0, traps 1, children 0, SIGCHLD 0';

async function start(t) {
  const game = await startProgram('catch_game');
  t.after(() => game.stop());
  const ask = (field, object = '1', world = 'server') =>
    game.request('POST', '/catches', { body: { world, field, object: object ?? undefined } });
  const begin = async (...place) => {
    const { status, json } = await ask(...place);
    assert.equal(status, 200, JSON.stringify(json));
    return json.id;
  };
  const values = async (id) => (await game.list('/caught-writes', { catch: id }))
    .map((write) => `${write.old_text ?? write.old} -> ${write.new_text ?? write.new}`);
  return { game, ask, begin, values };
}

async function writersOf(server, id) {
  let answer;
  await waitUntil(async () => {
    answer = await server.get(`/catches/${id}`);
    return answer.writers.every(({ stack }) => !stack.is_pending);
  }, 'the lines');
  return answer.writers.map(({ count, last, stack: { frames: [top] } }) => [top.function, top.line, last.stage, count]);
}

const tracerOf = (game) => Number(readFileSync(`/proc/${game.pid}/status`, 'utf8').match(/TracerPid:\s*(\d+)/)[1]);

test('a write from any thread has its line and values, and the game notices nothing', NEEDS_WATCHPOINTS, async (t) => {
  const { game, begin, values } = await start(t);
  const [id, ofClient] = [await begin('health'), await begin('health', '1', 'client')];
  assert.equal(await begin('health'), id);
  for (const order of ['fight', 'thread', 'move', 'fight']) await game.ask(order);
  assert.deepEqual(await values(id), ['100 -> 90', '90 -> 89', '89 -> 79']);
  assert.deepEqual(await values(ofClient), ['100 -> 90', '90 -> 80']);
  assert.deepEqual(await writersOf(game, id),
    [['hurt', lineOf('the hurt'), 'fight', 2], ['poison', lineOf('the poison'), 'jobs', 1]]);
  assert.match((await game.get(`/catches/${id}`)).notes[0], /^Times that the field moved: 1\./);
  assert.equal(await game.ask('check'), UNDISTURBED);

  for (const each of [id, ofClient, id]) await game.request('DELETE', `/catches/${each}`);
  assert.equal(tracerOf(game), 0);
  await game.ask('fight');
  assert.match((await game.get(`/catches/${id}`)).summary,
    /^Caught 3 writes to health of object 1 \(Ada\) from frame \d+ on\. It was stopped/);
  assert.equal(await game.ask('check'), UNDISTURBED);

  await begin('health');
  assert.equal(await game.ask('fork'), '7');
});

test('bytes, vectors, links and globals are exact, and a fifth watchpoint is refused', NEEDS_WATCHPOINTS, async (t) => {
  const { game, ask, begin, values } = await start(t);
  const [mood, place, seed] = [await begin('mood'), await begin('place'), await begin('seed', null)];
  const { status, json } = await ask('health');
  assert.match(json.error.message, /has 4 watchpoints .* this field needs 1, and 4 are in use for mood, place, seed$/);
  assert.equal(status, 409);
  await game.ask('rest');
  assert.deepEqual([await values(mood), await values(place), await values(seed)],
    [['calm -> angry'], ['0,0,0 -> 0,0,1.5'], ['0 -> 18446744073709551615']]);

  await game.request('DELETE', `/catches/${mood}`);
  const link = await begin('target', '1');
  await game.ask('rest');
  assert.match((await values(link)).join(), /^(0x[0-9a-f]+) -> \1$/);
  for (const missing of [['health', '9'], ['speed'], ['health', null]]) {
    assert.equal((await ask(...missing)).status, 404);
  }
});

test('a catch ends with its object, with its world, and where it would slow the game', NEEDS_WATCHPOINTS, async (t) => {
  const { game, begin, values } = await start(t);
  const [health, armor, seed] = [await begin('health'), await begin('armor', '2'), await begin('seed', null)];
  for (const order of ['storm', 'fight', 'kill', 'close']) await game.ask(order);
  const [first, second, third] = await game.list('/catches');
  assert.deepEqual([first, second, third].map(({ id, ending }) => [id, ending]),
    [[health, 'untracked'], [armor, 'world_ended'], [seed, 'too_often']]);
  assert.deepEqual(await values(health), ['100 -> 90']);
  assert.ok(third.writes >= 500 && third.writes <= 1000, `${third.writes} of two million`);
  assert.match(third.summary, /over 1000 writes in a second or a frame would slow the game/);
  assert.equal(tracerOf(game), 0);
});

test('a catch from C holds at once, and its writes outlive the game', NEEDS_WATCHPOINTS, async (t) => {
  const { game, begin, values } = await start(t);
  assert.match(await game.ask('c'), /^ph_catch: no layout or column tracks "health" of object 9 now/);
  assert.deepEqual(await values(1), ['100 -> 90']);

  const id = await begin('health');
  game.noteJournal();
  game.send('crash');
  await game.kill(0);
  const viewer = await startViewer([game.sessionPath]);
  t.after(() => viewer.stop());
  assert.deepEqual(await writersOf(viewer, id), [['hurt', lineOf('the hurt'), null, 1]]);
  assert.match((await viewer.get(`/catches/${id}`)).summary, /It lasted until the session's end\.$/);

  const [{ time_ns }] = await viewer.list('/caught-writes', { catch: id });
  const trimmed = join(game.dir, 'trimmed.db');
  await porthole(['trim', game.sessionPath, '--from', String(time_ns / 1e9 - 1e-6), '-o', trimmed]);
  const sql = 'SELECT old, new, field FROM caught_writes JOIN catches c ON c.id = catch_id';
  const rows = await porthole(['sql', trimmed, sql, '--json']);
  assert.deepEqual(JSON.parse(rows.stdout), [{ old: 80, new: 70, field: 'health' }]);
});

test('killing the tracer ends a catch, and later writes leave the game alone', NEEDS_WATCHPOINTS, async (t) => {
  const { game, begin } = await start(t);
  for (let round = 0; round < 10; round++) {
    const id = await begin('armor');
    assert.equal(await game.ask('orphan'), 'ok');
    await waitUntil(async () => (await game.get(`/catches/${id}`)).ending, 'its end');
    assert.match((await game.get(`/catches/${id}`)).summary, /porthole-catch was killed, so the last writes may be/);
  }
  assert.equal(tracerOf(game), 0);
  assert.equal(await game.ask('check'), UNDISTURBED);
});

test('an agent starts a catch, reads the line and stops it', NEEDS_WATCHPOINTS, async (t) => {
  const { game } = await start(t);
  const call = async (name, args) => {
    const input = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });
    const { stdout } = await porthole(['mcp', '--url', game.url, '--allow-commands'], { input: `${input}\n` });
    return JSON.parse(stdout).result.content[0].text;
  };
  assert.match(await call('catch_start', { world: 'server', object: '1', field: 'health' }), /^Catch 1\. .*It goes on\./);
  await game.ask('fight');
  await writersOf(game, 1);
  assert.match(await call('catch_writers', { id: 1 }),
    new RegExp(`stage fight: 100 -> 90\n#0 hurt .*catch_game.c:${lineOf('the hurt')}\n`));
  assert.match(await call('catch_stop', { id: 1 }), /It was stopped/);
  assert.match(await call('catches', {}), /^1 server: Caught 1 write to health/);
});

test('under a debugger a catch is refused with the cause, and the rest works', NEEDS_WATCHPOINTS, async (t) => {
  const { game, ask } = await start(t);
  const gdb = spawn('gdb', ['-nx', '-batch', '-p', String(game.pid), '-ex', 'continue'], { stdio: 'ignore' });
  t.after(() => gdb.kill('SIGKILL'));
  await waitUntil(() => tracerOf(game) === gdb.pid, 'gdb');
  await game.ask('fight');
  assert.match((await ask('health')).json.error.message, /refuses ptrace.* while a debugger is attached/);
  assert.equal(await game.ask('fight'), 'ok');
  gdb.kill('SIGKILL');
  await waitUntil(() => tracerOf(game) === 0, 'gdb to leave');
  assert.equal((await ask('health')).status, 200);
});
