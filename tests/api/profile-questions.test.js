// Asking a recorded profile through REST, MCP and `porthole profile`: live, from files, and in another process.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { importFile } from '../support/import.js';
import {
  BUILD_DIR, ROOT, porthole, runProgram, scratchDir, sharedFile, startProgram, startViewer, waitUntil,
} from '../support/program.js';
import { Schemas } from '../support/schemas.js';

const folder = scratchDir();
const files = {};
let game;
let viewer;
let schemas;

async function record(name, args, program = 'profile_host') {
  const dir = scratchDir();
  const { code, stdout, stderr } = await runProgram(program, { args, dir, input: '' });
  assert.equal(code, 0, stderr);
  files[name] = join(program === 'profile_host' ? folder : dir, `${name}.db`);
  copyFileSync(resolve(dir, stdout.split('\n')[1]), files[name]);
}

before(async () => {
  [game] = await Promise.all([startProgram('profile_host', { args: ['live', '300'] }), record('base', ['sim', '100']),
    record('slow', ['sim', '300']), record('ticks', ['plain', '-100'])]);
  viewer = await startViewer([folder]);
  schemas = new Schemas(await game.get('/openapi.json'));
});
after(() => Promise.all([game.stop(), viewer.stop()]));

/** Gives a function that asks about one world, and holds each answer against its declaration. */
const asking = (server, world) => async (route, query) => {
  const { status, json, text } = await server.request('GET', `/profile/${route}`, { query: { world, ...query } });
  assert.equal(status, 200, `${route}: ${text}`);
  schemas.check('GET', `/profile/${route}`, status, json);
  return json;
};

async function worldOf(name) {
  const { worlds } = await viewer.get('/worlds');
  return worlds.find((world) => world.file.endsWith(`${name}.db`) && world.name !== 'default').id;
}

/** Goes from the worst frame to its zone and object, using only what each answer gives. */
async function followSlowFrame(ask) {
  const { count, worst: [worst], buckets } = await ask('frames');
  assert.deepEqual([count, worst.frame, buckets.length], [60, 40, 59]);

  const { frame, cause, cpu_ns, grew: [{ name, path, slowest }] } = await ask('slow-frame');
  assert.deepEqual([frame, name, path], [worst, 'load', ['update']]);
  assert.ok(['waiting', 'off_cpu'].includes(cause) && cpu_ns < worst.duration_ns / 2, cause);

  const zone = await ask('zone', { thread: slowest.thread_id, at: slowest.begin_ns, depth: slowest.depth });
  assert.deepEqual([zone.text, zone.number, zone.object, zone.object_name, zone.thread, zone.frame],
    ['cell 12', 2.5, '7', 'Cave', 'Main', 40]);
  assert.match(zone.file, /profile_host\.c$/);
  assert.deepEqual(zone.parents.map((it) => it.name), ['update']);

  const { threads } = await ask('threads');
  assert.deepEqual(threads.map((it) => it.name), ['Main', 'Worker', 'Worker']);
  const flame = await ask('flame', { from: worst.begin_ns, to: worst.end_ns, thread: threads[0].id });
  const [depth, offset, duration, nameIndex] = flame.threads[0].bars.slice(-6);
  assert.deepEqual([depth, flame.from_ns + offset, duration, flame.names[nameIndex].name],
    [1, zone.begin_ns, zone.duration_ns, 'load']);

  const counts = ({ zones }) => Object.fromEntries(zones.map((it) => [it.name, it.count]));
  assert.deepEqual(counts(await ask('statistics')), { load: 1, physics: 60, update: 60, job: 2 });
  assert.deepEqual(counts(await ask('statistics', { frame: 40 })), { load: 1, physics: 1, update: 1 });
  assert.deepEqual(counts(await ask('statistics', { thread: threads[1].id })), { job: 1 });
  assert.deepEqual((await ask('tree', { frame: 40 })).nodes.map((it) => it.name), ['update', 'load', 'physics']);
  assert.deepEqual((await ask('histogram', { name: 'load' })).slowest, slowest);
  for (const query of [{ q: 'CELL' }, { object: '7' }, { name: 'load', sort: 'earliest' }]) {
    assert.deepEqual((await ask('search', query)).zones, [slowest]);
  }
  assert.equal((await ask('zones')).zones.length, 123);
}

test('a running game leads from its worst frame to the zone and its object', () => followSlowFrame(asking(game)));

test('so does each file of a folder, in its own ids and times', async () => {
  for (const name of ['base', 'slow']) await followSlowFrame(asking(viewer, await worldOf(name)));
});

test('so does another process, which can be compared with this one', async (t) => {
  const hub = await startProgram('profile_host', { args: ['hub', '100'] });
  t.after(() => hub.stop());
  await hub.post('/processes', { url: game.url });
  await waitUntil(async () => (await hub.get('/worlds')).worlds.some(({ name }) => name === 'live'));
  await followSlowFrame(asking(hub, 'live'));
  assert.equal((await asking(hub, 'live')('compare', { base: 'hub', percent: 50 })).slower[0].name, 'physics');
});

test('a game that only ticks, and a file of format 1, have frames and say that they have no zones', async (t) => {
  const old = join(scratchDir(), 'old.db');
  copyFileSync(join(ROOT, 'tests/fixtures/format-1.db'), old);
  const oldViewer = await startViewer([old]);
  t.after(() => oldViewer.stop());
  const ticking = asking(viewer, await worldOf('ticks'));
  for (const ask of [ticking, asking(oldViewer)]) {
    const { frames, zones, unknowns } = await ask('statistics');
    assert.ok(frames.count > 0);
    assert.deepEqual(zones, []);
    assert.match(unknowns[0], /has no zones/);
    assert.deepEqual((await ask('slow-frame')).grew, []);
    for (const route of ['threads', 'flame']) assert.deepEqual((await ask(route)).threads, []);
    for (const route of ['frames', 'tree', 'search', 'zones']) await ask(route);
  }
  const { frame, cause } = await ticking('slow-frame');
  assert.ok(frame.frame === 40 && ['waiting', 'off_cpu'].includes(cause), cause);
  assert.match((await asking(oldViewer)('slow-frame', { frame: 660 })).summary[0], /^Frame 660 took/);
});

test('a question that has no answer is refused with the reason', async () => {
  for (const [route, query, reason] of [
    ['statistics', { frame: 99 }, /no such frame; its first is 0 and its last is 59/],
    ['statistics', { frame: 1, from: 0 }, /not both/],
    ['tree', { thread: 99 }, /no thread has this id/],
    ['histogram', { name: 'none' }, /no zone is called "none"/],
    ['zone', { thread: 1, at: 0 }, /no such zone/],
    ['compare', { base: 'live', percent: -1 }, /0 or more/],
  ]) {
    assert.match((await game.request('GET', `/profile/${route}`, { query })).json.error.message, reason);
  }
});

test('the MCP tools tell the same story', async () => {
  const call = async (name, args) => {
    const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
    const { result } = await viewer.post('/mcp', message);
    assert.equal(result.isError, false, result.content[0].text);
    return result.content[0].text;
  };
  const [base, world] = [String(await worldOf('base')), String(await worldOf('slow'))];
  assert.match(await call('profile', { world }),
    /60 frames, median .*\nLongest: frame 40 [^]* load {2}\S*profile_host.c:\d+/);
  assert.match(await call('slow_frame', { world }),
    /^Frame 40 took [^]*Main: update > load "cell 12" = 2.5 \(Cave #7\)/);
  assert.match(await call('call_tree', { world, frame: 40, direction: 'bottom_up' }), /1 {2}load .*\n.* 1 {4}update /);
  assert.match(await call('zones', { world, q: 'cell' }), /ms {2}load "cell 12" .* on Main at .*, frame 40/);
  assert.match(await call('zones', { world, sort: 'earliest', limit: 1 }), /job on Worker.*\nMore: call again with from=/);
  assert.match(await call('zone_histogram', { world, name: 'physics' }), /^physics: 60 instances\n[^]*#\nSlowest: /);
  assert.match(await call('compare_profiles', { base, world, percent: 50 }), /^Slower by more than 50%: physics/);
});

test('porthole profile explains the longest frame, or the one asked for', async () => {
  const { code, stdout } = await porthole(['profile', files.base]);
  assert.equal(code, 0);
  assert.match(stdout, /^World sim: 60 frames[^]*Frame 40 took [^]*load grew most/);
  const one = JSON.parse((await porthole(['profile', files.base, '--frame', '3', '--world', 'sim', '--json'])).stdout);
  assert.deepEqual([one.zones.map((it) => it.name).sort(), one.slow_frame.frame.frame], [['physics', 'update'], 3]);
  assert.match((await porthole(['profile', files.ticks])).stdout, /No zones\.[^]*Frame 40 took/);
});

test('the gate fails for a slower run, and does not pass where it compared nothing', async () => {
  const gate = (run, base, ...more) => porthole(['profile', run, '--against', base, ...more]);
  const slower = await gate(files.slow, files.base, '--fail-over', '50', '--json');
  assert.deepEqual([slower.code, JSON.parse(slower.stdout).slower[0].name], [1, 'physics']);
  assert.equal((await gate(files.slow, files.base)).code, 0);
  assert.equal((await gate(files.base, files.base, '--fail-over', '0%')).code, 0);

  await record('bare', ['sim', '-100'], join(BUILD_DIR, 'bin/profile_host'));
  const nothing = await gate(files.bare, files.slow, '--fail-over', '50');
  assert.equal(nothing.code, 3);
  assert.match(nothing.stdout, /could not be compared[^]*No zone was compared/);

  for (const [result, reason] of [
    [await gate(files.base, files.ticks), /ticks.db, there is no world "sim"/],
    [await gate(files.base, files.base, '--fail-over', 'ten'), /must be a percentage/],
    [await gate(files.base, 'missing.db'), /missing.db/],
    [await porthole(['profile', files.base, '--fail-over', '10']), /needs --against/],
    [await porthole(['profile', files.base, '--frame', '600']), /no such frame/],
  ]) {
    assert.equal(result.code, 2);
    assert.match(result.stderr, reason);
  }
});

test('zones come back the same from each export format', async () => {
  const listed = async (path) => {
    const { stdout } = await porthole(['export', path, '--format', 'jsonl', '--content', 'zones']);
    const rows = stdout.trim().split('\n').map((line) => JSON.parse(line));
    const threads = new Set(rows.map((row) => row.thread)).size;
    const kept = rows.map((row) => ({ ...row, thread: 0, world_id: 0, frame: 0, tick: 0 }));
    return { threads, rows: kept.sort((a, b) => a.time_ns - b.time_ns || a.depth - b.depth) };
  };
  const recorded = await listed(files.base);
  assert.deepEqual([recorded.threads, recorded.rows.length], [3, 123]);
  for (const name of ['a.trace.json', 'a.json', 'a.csv']) {
    const path = join(scratchDir(), name);
    await porthole(['export', files.base, '-o', path, ...(name === 'a.trace.json' ? [] : ['--content', 'zones'])]);
    assert.deepEqual(await listed((await importFile(path)).output), recorded, name);
  }
});

test('a range exports as a Chrome trace with its threads named', async () => {
  const { worst: [{ begin_ns: from, end_ns: to }] } = await game.get('/profile/frames');
  const { traceEvents } = await game.get('/export', { format: 'chrome', content: 'zones', from, to });
  const [thread] = traceEvents.filter(({ name }) => name === 'thread_name');
  const zones = traceEvents.filter(({ ph }) => ph === 'X');
  assert.equal(thread.args.name, 'Main');
  assert.deepEqual(zones.map(({ name, tid }) => [name, tid]),
    ['physics', 'load', 'update'].map((it) => [it, thread.tid]));
  assert.ok(zones[1].dur >= 500000 && zones[1].args.porthole.text === 'cell 12');
});

test('the manual’s game with a fixed step shows its steps in its rendered frames', async () => {
  const dir = scratchDir();
  const path = resolve(dir, (await runProgram('fixed_step', { dir })).stdout.trim());
  const profile = async (world) => JSON.parse((await porthole(['profile', path, '--world', world, '--json'])).stdout);
  const [sim, render] = [await profile('sim'), await profile('render')];
  const count = (name) => render.zones.find((zone) => zone.name === name).count;
  assert.deepEqual([sim.frames.count, render.frames.count], [count('step'), count('draw')]);
  assert.ok(count('step') > count('draw'));
});

const contract = sharedFile('contract/zones.c');
test('the contract’s program names its slow frame and fails the gate on physics', { skip: contract.skip }, async () => {
  const program = join(scratchDir(), 'zones');
  const library = join(BUILD_DIR, 'lib');
  const isSanitized = /libasan/.test(execFileSync('ldd', [join(library, 'libporthole.so')]));
  execFileSync('cc', ['-std=c17', ...(isSanitized ? ['-fsanitize=address,undefined'] : []), contract.path, '-pthread',
    '-I', join(ROOT, 'server/include'), '-L', library, '-lporthole', `-Wl,-rpath,${library}`, '-o', program]);
  await record('plain', [], program);
  await record('heavy', ['60'], program);
  const profile = async (...args) => JSON.parse((await porthole(['profile', ...args, '--json'])).stdout);
  const { frames, zones, functions } = await profile(files.plain);
  // A busy machine can make a few other frames longer still.
  assert.ok(frames.count === 300 && frames.worst.some(({ frame }) => frame === 150) && Array.isArray(functions));
  assert.equal(zones.find(({ name }) => name === 'walk_tree').count, 4500);
  assert.equal((await profile(files.plain, '--frame', '150')).slow_frame.grew[0].name, 'load_chunk');
  assert.equal((await profile(files.heavy, '--against', files.plain, '--fail-over', '10')).slower[0].name, 'physics');
});
