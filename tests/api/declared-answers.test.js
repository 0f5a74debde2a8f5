// What the routes declare is what they answer, and the dashboard's types and the shifting of ids and times follow it.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { dashboardTypes } from '../../scripts/lib/dashboard-types.js';
import { NEEDS_WATCHPOINTS } from '../support/catch.js';
import { ROOT, runProgram, scratchDir, startProgram, startViewer, waitUntil } from '../support/program.js';
import { Schemas } from '../support/schemas.js';
import { startStacksGame } from '../support/stacks.js';

const IDS_PER_FILE = 2 ** 40;
let viewer;
let openapi;
let schemas;

before(async () => {
  const dir = scratchDir();
  const { stdout } = await runProgram('arena', { dir, args: ['--fast', '--frames', '400', '--bug', 'stray'] });
  const session = join(dir, stdout.split('\n')[1].replace(dir, ''));
  const copy = session.replace(/\.db$/, '-copy.db');
  copyFileSync(session, copy);
  viewer = await startViewer([session, copy]);
  openapi = await viewer.get('/openapi.json');
  schemas = new Schemas(openapi);
});
after(() => viewer.stop());

/** A client whose every answer is checked. */
function checked(server) {
  const ask = async (method, route, options) => {
    const { status, json, text } = await server.request(method, route, options);
    assert.equal(status, 200, `${method} ${route}: ${text}`);
    schemas.check(method, route, status, json);
    return json;
  };
  return {
    get: (route, query) => ask('GET', route, { query }),
    post: (route, body, query) => ask('POST', route, { body, query }),
    remove: (route) => ask('DELETE', route),
  };
}

async function start(t, name, env) {
  const game = await startProgram(name, { env });
  t.after(() => game.stop());
  return game;
}

/** Asks every route that reads one world's history, and gives the answers by route. */
async function readHistory({ get }, world) {
  const answers = {};
  const ask = async (name, query = { world }, route = name) => (answers[name] = await get(route, query));
  for (const route of ['/worlds', '/totals', '/frame', '/objects', '/spans', '/sources', '/logs', '/logs/channels',
    '/logs/counts', '/problems', '/samples/functions',
    '/providers', '/snapshots', '/notes', '/shapes', '/shapes/geometry', '/shapes/channels', '/writes']) {
    await ask(route);
  }
  const [{ begin_ns: from, end_ns: to }] = answers['/worlds'].worlds;
  await ask('/timeline', { world, from, to });
  await ask('/timeline by thread', { world, from, to, by_thread: true }, '/timeline');
  await ask('/longest-spans');
  await ask('/trim/notes', { world, from, to });
  const { events } = await ask('/events', { world, kind: 'event,marker,span', payloads: true, limit: 50 });
  await ask('/events/{seq}', {}, `/events/${events.at(-1).seq}`);
  const { plots } = await ask('/plots', { world, from, to, buckets: 4 });
  await ask('/plots/{id}', { limit: 5 }, `/plots/${plots[0].id}`);
  const { reports } = await ask('/reports');
  await ask('/reports/{id}', {}, `/reports/${reports[0].id}`);
  await ask('/reports/compare', { a: reports[0].id, b: reports.at(-1).id });
  await ask('/traced');
  await ask('/tracked', { world });
  await ask('/positions', { world });
  const [{ object, field }] = answers['/writes'].writes.slice(-1);
  await ask('/why', { world, object, field });
  await ask('/diff', { a: world, b: world + 1 });
  return answers;
}

/** What a value should become, told from its key alone, as the docs' conventions let a client do. */
function shifted(value, key, offsetNs) {
  const isLength = /^(duration|bucket|lifetime|age|silent|offset|a|b|delta|self|total|cpu)_ns$/.test(key);
  if (['payload', 'rows', 'summary'].includes(key) || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => shifted(item, key, offsetNs));
  if (typeof value === 'object') {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, shifted(item, name, offsetNs)]));
  }
  if (['cursor', 'next', 'last_read'].includes(key)) {
    const [timeNs, id] = value.split('_').map(Number);
    return `${timeNs + offsetNs}_${id + IDS_PER_FILE}`;
  }
  if (typeof value === 'number' && /^(id|seq|.*_id)$/.test(key)) return value + IDS_PER_FILE;
  return key.endsWith('_ns') && !isLength ? value + offsetNs : value;
}

test('a second file answers as the first does, in its own ids and at its own time', async () => {
  const api = checked(viewer);
  const [{ id }] = (await api.get('/worlds', { world: 'server' })).worlds;
  const offsetNs = 7e9;
  for (const world of [id, id + IDS_PER_FILE]) {
    const [{ seq }] = (await api.get('/events', { world, limit: 1 })).events;
    const note = await api.post('/notes', { text: 'A note', seq });
    await api.post('/attachments', 'bytes', { note: note.id, name: 'a.txt' });
  }
  await api.post('/offset', { world: id + IDS_PER_FILE, offset_ns: offsetNs });
  const first = await readHistory(api, id);
  const second = await readHistory(api, id + IDS_PER_FILE);
  const { offset_ns, file } = second['/worlds'].worlds[0];
  Object.assign(first['/worlds'].worlds[0], { offset_ns, file });
  first['/notes'].notes[0].unix_ms = second['/notes'].notes[0].unix_ms;
  for (const route of Object.keys(first)) assert.deepEqual(second[route], shifted(first[route], '', offsetNs), route);
});

test('routes that change a file or show another', async () => {
  const api = checked(viewer);
  const note = await api.post('/notes', { text: 'At the end' });
  await api.post(`/notes/${note.id}`, { text: 'Changed' });
  const { attachments } = await api.post('/attachments', 'bytes', { note: note.id, name: 'a.txt' });
  await api.remove(`/attachments/${attachments[0].id}`);
  await api.remove(`/notes/${note.id}`);
  await api.post('/pin', {});
  await api.post('/sql', { query: 'SELECT 1 AS id, 0.5, \'a\', NULL' });
  const exported = await viewer.request('GET', '/export', { query: { q: 'ping' } });
  await api.post('/import', exported.bytes, { name: 'pings.json' });
  for (const route of ['/status', '/seen', '/openapi.json']) await api.get(route);
});

test('routes that reach into a running game', async (t) => {
  const api = checked(await start(t, 'control_host'));
  const world = 'server';
  for (const route of ['/commands', '/switches', '/history', '/pages', '/snapshots']) await api.get(route, { world });
  const [variable] = (await api.get('/variables')).variables;
  await api.post('/variables', { name: variable.name, value: variable.value });
  await api.post('/commands', { line: 'test.report' });
  await api.post('/actions', { world, action: 'select', object: '1' });
  await api.post('/time', { world, paused: false });
  await api.post('/switches', { trace: true });
  await api.post('/history', { rate_hz: 0 });
  await api.post('/markers', { text: 'Here' });
  await api.post('/seen', { kind: 'source', name: 'Test' });
  await api.post('/shapes/select', { world, object: '1' });
  for (const route of ['/events/clear', '/logs/clear']) await api.post(route, {});
  await api.get('/status');
});

test('routes for buttons and editable rows', async (t) => {
  const api = checked(await start(t, 'controls_game'));
  const [{ id }] = (await api.get('/snapshots')).snapshots;
  await api.post('/controls', { provider: id, key: 'Body/Heal' });
});

test('the route that edits a tracked field', async (t) => {
  const game = await start(t, 'objects_scene');
  game.send('live');
  await checked(game).post('/trace-edit', { world: 'sim', object: '1', field: 'state', value: 'chase' });
});

test('routes for the profile', async (t) => {
  const game = await startProgram('profile_host', { args: ['sim', '1'] });
  t.after(() => game.stop());
  const api = checked(game);
  for (const route of ['frames', 'threads', 'flame', 'zones', 'statistics', 'tree', 'slow-frame']) {
    await api.get(`/profile/${route}`);
  }
  const { zones: [{ name, thread_id: thread, begin_ns: at }] } = await api.get('/profile/search');
  await api.get('/profile/zone', { thread, at });
  await api.get('/profile/histogram', { name });
  await api.get('/profile/compare', { base: 'sim' });
});

test('routes for catches', NEEDS_WATCHPOINTS, async (t) => {
  const game = await start(t, 'catch_game');
  const api = checked(game);
  const { id } = await api.post('/catches', { world: 'server', object: '1', field: 'mood' });
  await game.ask('rest');
  await api.get('/catches');
  await api.get(`/catches/${id}`);
  await api.get('/caught-writes', { catch: id });
  await api.remove(`/catches/${id}`);
});

test('routes for other processes and report files', async (t) => {
  const hub = checked(await start(t, 'world_scene'));
  const other = await startProgram('lists_host', { args: ['other'] });
  t.after(() => other.stop());
  await other.ask('rows a failure');
  const [channel] = (await hub.get('/shapes/channels')).channels;
  await hub.post('/shapes/channels', { name: channel.name, on: true });
  for (const route of ['/shapes', '/shapes/geometry', '/snapshots']) await hub.get(route);
  const { process } = await hub.post('/processes', { url: other.url });
  const world = 'other';
  const { path } = await waitUntil(async () => (await hub.get('/report-files', { world })).files[0]);
  await hub.get('/report-files/content', { world, path });
  await hub.get('/reports/compare', { world, a: path, b: path });
  for (const route of ['/processes', '/status']) await hub.get(route);
  await hub.remove(`/processes/${process.id}`);
});

test('routes for stacks and a crash', async (t) => {
  const game = await startStacksGame(t);
  await game.order('others');
  game.send('crash');
  await game.ended();
  const crashed = await startViewer([game.sessionPath]);
  t.after(() => crashed.stop());
  const api = checked(crashed);
  const { crash } = await api.get('/crash');
  for (const route of [`/stacks/${crash.stack.id}`, '/modules', '/problems', '/logs', '/events']) await api.get(route);
  assert.equal((await checked(viewer).get('/crash')).crash, null);
});

test('routes for a folder of sessions', async (t) => {
  const api = checked(await start(t, 'world_scene'));
  const { sessions: [{ id }] } = await api.get('/sessions');
  await api.get('/sessions/findings');
  await api.post('/sessions/open', { session: id });
});

test('every route has been checked, and a refusal is as declared too', async () => {
  const { status, json } = await viewer.request('GET', '/live');
  schemas.check('GET', '/live', status, json);
  assert.deepEqual([...schemas.unchecked], ['GET /live']);
});

test('a field that is not declared, is missing or has another type fails the check', async () => {
  const answer = await viewer.get('/totals');
  const [total] = answer.totals;
  for (const wrong of [{ ...total, more: 1 }, { ...total, count: undefined }, { ...total, count: '1' }]) {
    assert.throws(() => schemas.check('GET', '/totals', 200, { ...answer, totals: [wrong] }));
  }
});

test('the dashboard\'s types are current', () => {
  const committed = readFileSync(join(ROOT, 'web/lib/types.js'), 'utf8');
  assert.ok(committed === dashboardTypes(openapi), 'web/lib/types.js is out of date: run scripts/generate-types');
});
