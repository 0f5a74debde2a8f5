// The demo game in one process: its command line, what it records, and what the dashboard can do to it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BUILD_DIR, ROOT, porthole, runProgram, startProgram, waitUntil } from '../support/program.js';

const lastLine = (text) => text.trim().split('\n').at(-1);

async function start(t, args = []) {
  const game = await startProgram('arena', { args, stopSignal: 'SIGINT' });
  t.after(() => game.stop());
  return game;
}

async function rowText(game, world, provider, name) {
  const { snapshots } = await game.get('/snapshots', { world, ...provider });
  return snapshots[0]?.rows.find((row) => row.name === name)?.text;
}

test('a bad command line names the cause', async () => {
  const cases = [
    [['--sed', '1'], /unknown option "--sed"/],
    [['--seed'], /--seed needs a value/],
    [['--frames', '1x'], /--frames takes a whole number .* not "1x"/],
    [['--loss=101'], /--loss takes a whole number from 0 to 100/],
    [['--bug', 'flea'], /hidden, swapped, stray, random, hitch, slow, crash, abort or hang, not "flea"/],
    [['--server', '--connect'], /separate processes/],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr } = await runProgram('arena', { args });
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('the manual lists every option, command and variable', async (t) => {
  const manual = readFileSync(join(ROOT, 'docs/arena.md'), 'utf8');
  const game = await start(t);
  const options = (await runProgram('arena', { args: ['--help'] })).stdout.match(/^ {2}--\w+/gm);
  const { commands } = await game.get('/commands', { world: 'client 1' });
  const { variables } = await game.get('/variables');
  const names = [
    ...options.map((option) => option.trim()),
    ...commands.filter((one) => one.server_only).map(({ name }) => name),
    ...variables.map(({ name }) => name).filter((name) => !name.startsWith('draw.')),
  ];
  assert.ok(names.length > 25);
  assert.deepEqual(names.filter((name) => !manual.includes(`\`${name}`)), []);
});

test('a run leaves a session full of what its simulation did', async () => {
  const { code, stdout } = await runProgram('arena', { args: ['--fast', '--frames', '3600', '--loss', '10'] });
  assert.equal(code, 0);
  const [url, path] = stdout.split('\n');
  assert.match(url, /^http:\/\/localhost:\d+$/);
  const column = async (query) => JSON.parse((await porthole(['sql', path, query, '--json'])).stdout).map(({ v }) => v);

  assert.deepEqual(await column('select distinct world v from events order by 1'), ['client 1', 'client 2', 'server']);
  const sources = await column('select source v from events union select source from spans');
  const expected = ['AI', 'Camera', 'Combat', 'Items', 'Marker', 'Match', 'Messages', 'Network', 'Online', 'Pings'];
  assert.deepEqual(expected.filter((source) => !sources.includes(source)), []);
  assert.deepEqual(await column('select distinct type v from reports order by 1'), ['Load', 'Save', 'Verify']);
  assert.ok((await column("select end_text v from spans where severity = 'error'"))[0].startsWith('Timed out'));
  assert.ok((await column("select max(value) v from plots where name = 'Correction (m)'"))[0] > 0);
  assert.ok((await column("select count(*) v from logs where text like 'Eliminated by %'"))[0] > 5);

  const [, blue, red] = lastLine(stdout).match(/Blue (\d+), Red (\d+)/);
  const kills = await column(`select count(*) v from events where category = 'Kill'
    and time_ns > (select max(time_ns) from events where source = 'Marker')`);
  assert.deepEqual(kills, [Number(blue) + Number(red)]);
});

test('with Porthole compiled out it links none of its libraries, and still plays', async () => {
  const play = async (seed) =>
    (await runProgram('arena_shipping', { args: ['--fast', '--frames', '2000', '--seed', seed] })).stdout;
  assert.match(await play('3'), /^\n\nFrame 2000, round \d: Blue \d+, Red \d+\n$/);
  assert.equal(await play('3'), await play('3'));
  assert.notEqual(await play('3'), await play('4'));
  const program = readFileSync(join(BUILD_DIR, 'bin/arena_shipping'), 'latin1');
  assert.ok(program.includes('Too many pings'));
  assert.equal(program.match(/lib(porthole|civetweb|cjson|sqlite3|zstd)\.so|Ping\.Sent/)?.[0], undefined);
});

test('the dashboard can cheat, tune, save, load, pause and step', async (t) => {
  const game = await start(t);
  const run = (line, world = 'server') => game.request('POST', '/commands', { body: { line, world } });
  const frame = async (world) => (await game.get('/frame', { world })).frame?.frame;
  const bot = (name) => rowText(game, 'server', { category: 'Bots', object: '3' }, name);
  await waitUntil(async () => (await frame('client 2')) > 30, 'the clients to join');
  await game.post('/time', { world: 'server', paused: true });

  await run('respawn 3');
  assert.equal((await run('teleport "Blue 3" 31 37', 'client 2')).json.output.trim(), 'Blue 3 is at 31, 37');
  assert.equal((await run('save 2')).status, 200);
  assert.equal((await run('damage 3 40')).json.output.trim(), 'Blue 3 has 60 health');
  const refusals = { 'teleport 3 1 1': /in a wall/, 'god 101': /not a bot/, 'load 3': /Nothing has been saved/ };
  for (const [line, cause] of Object.entries(refusals)) {
    assert.match((await run(line)).json.error.message, cause);
  }
  assert.deepEqual([await bot('Position'), await bot('Health')], ['31.0, 37.0', '60%']);
  await run('load 2');
  assert.deepEqual([await bot('Position'), await bot('Health')], ['31.0, 37.0', '100%']);

  const before = [await frame('server'), await frame('client 1')];
  for (let i = 0; i < 3; i++) await game.post('/time', { world: 'server', step: 1 });
  await waitUntil(async () => (await frame('client 1')) === before[1] + 3, 'three frames on a client');
  assert.equal(await frame('server'), before[0] + 3);

  await run('lobby.name "<b>Mine</b>"');
  const { snapshots } = await game.get('/snapshots', { world: 'server', category: 'Online' });
  assert.equal(snapshots[0].summary.headline, '<b>Mine</b>');

  await game.post('/time', { world: 'server', paused: false });
  await game.post('/actions', { action: 'select', world: 'server', object: '101' });
  const showsSelection = () => rowText(game, 'client 1', { category: 'Camera' }, 'Shows the selection');
  await waitUntil(async () => (await showsSelection()) === 'true', 'the camera to move');
  await game.post('/actions', { action: 'open', world: 'server', object: '101' });
  await waitUntil(async () => (await game.get('/logs', { q: '.@.' })).logs.length === 1, 'the map in the log');

  for (const { id, url } of (await game.get('/pages')).pages) {
    const served = await (await fetch(game.url + url)).text();
    assert.equal(served, readFileSync(join(ROOT, `server/examples/arena/pages/${id}.js`), 'utf8'));
  }
});

test('bots and their blend trees draw details only on request', async (t) => {
  const game = await start(t);
  await game.post('/variables', { name: 'bot.think', value: false });
  const texts = async () => (await game.list('/shapes', { world: 'server' })).map(({ text }) => text).join();
  await waitUntil(async () => (await texts()).includes('Blue 3'), 'the bots to be drawn');
  assert.doesNotMatch(await texts(), /100 health|Locomotion/);
  await game.post('/variables', { name: 'draw.all', value: true });
  await waitUntil(async () => /Locomotion/.test(await texts()) && /100 health/.test(await texts()), 'the details');

  const { snapshots: [{ rows }] } = await game.get('/snapshots', { world: 'server', object: '3' });
  const nodes = rows.filter(({ section }) => section === 'Animation').map(({ name }) => name);
  assert.deepEqual(['Life', 'Aim', 'Sprint'].map((name) => nodes.filter((one) => one === name).length), [1, 1, 1]);
});

test('a Lua script rewards kill streaks', async (t) => {
  const game = await start(t, ['--fast']);
  const { variables } = await game.get('/variables');
  if (!variables.some(({ name }) => name === 'streak.kills')) return t.skip('arena was built without Lua');
  const firstReward = async () => (await game.get('/events', { source: 'Script', limit: 1 })).events[0];
  const reward = await waitUntil(firstReward, 'a streak');
  assert.equal(reward.text, '2 kills in a row win 25 health');
  assert.match(reward.file, /streaks\.lua$/);
});
