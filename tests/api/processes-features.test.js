// What a dashboard does for another process beyond its lists: pages, switches, report files, diffs and exports.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchDir, startProgram, startViewer, waitUntil } from '../support/program.js';

async function start(t, name, runtimeDir = scratchDir()) {
  const game = await startProgram(name, { env: { XDG_RUNTIME_DIR: runtimeDir } });
  t.after(() => game.stop());
  return game;
}

const foreignWorld = (hub, name) =>
  waitUntil(
    async () => (await hub.get('/worlds')).worlds.find((world) => world.name === name && world.process),
    `the world ${name}`,
  );

async function attach(hub, game) {
  const { worlds } = await hub.post('/processes', { url: game.url });
  return Object.fromEntries(worlds.map(({ name, id }) => [name, id]));
}

test("a neighbour's plugin pages and switches are there for its worlds", async (t) => {
  const dir = scratchDir();
  const [hub, neighbour] = [await start(t, 'server_host', dir), await start(t, 'control_host', dir)];
  const world = (await foreignWorld(hub, 'server')).id;
  assert.deepEqual((await hub.get('/pages')).pages, []);
  const viewer = await startViewer([neighbour.url]);
  t.after(() => viewer.stop());
  for (const [server, query] of [
    [hub, { world }],
    [viewer, {}],
  ]) {
    const [page] = (await server.get('/pages', query)).pages;
    const module = await fetch(server.url + page.url);
    assert.deepEqual(
      [page.title, module.headers.get('content-type'), await module.text()],
      ['The lobby', 'text/javascript; charset=utf-8', "export default () => 'c0ffee';"],
    );
  }

  await hub.post('/switches', { world, drawing: false });
  const drawing = async (game, query) => (await game.get('/switches', query)).switches.drawing;
  assert.deepEqual([await drawing(hub), await drawing(hub, { world }), await drawing(neighbour)], [true, false, false]);
});

test('no code comes from a game that was attached', async (t) => {
  const [hub, far] = [await start(t, 'server_host'), await start(t, 'control_host')];
  await waitUntil(async () => (await far.get('/worlds')).worlds.length > 0, 'its worlds');
  const {
    process,
    worlds: [{ id: world }],
  } = await hub.post('/processes', { url: far.url });
  assert.deepEqual((await hub.get('/pages', { world })).pages, []);
  assert.equal((await hub.request('GET', '/pages/lobby', { query: { process: process.id } })).status, 404);
});

test("an attached game's report files are listed, read and compared", async (t) => {
  const [hub, far] = [await start(t, 'server_host'), await start(t, 'mcp_host')];
  const { path } = await waitUntil(async () => (await far.get('/report-files')).files[0], 'a report file');
  const world = (await attach(hub, far)).server;
  assert.deepEqual((await hub.get('/report-files')).files, []);
  assert.deepEqual(await hub.get('/report-files', { world }), await far.get('/report-files'));
  assert.deepEqual(
    await hub.get('/report-files/content', { world, path }),
    await far.get('/report-files/content', { path }),
  );
  const [report] = await hub.list('/reports', { world });
  const { steps } = await hub.get('/reports/compare', { world, a: path, b: report.id });
  assert.deepEqual(steps, (await far.get('/reports/compare', { a: path, b: path })).steps);
});

test("an attached game's worlds are compared with any other, and its plots exported", async (t) => {
  const [hub, far] = [await start(t, 'trace_scene'), await start(t, 'trace_scene')];
  for (const game of [hub, far]) {
    await game.ask('frames 20');
    await waitUntil(async () => (await game.get('/frame', { world: 'client' })).frame?.frame === 19, 'the frames');
  }
  const worlds = await attach(hub, far);
  const parting = async (a, b) => {
    const { first } = await hub.get('/diff', { a, b });
    return first && [first.frame, first.object, first.field];
  };
  assert.deepEqual(await parting(worlds.server, worlds.client), [12, '2', 'position']);
  assert.deepEqual(await parting('server', worlds.client), [12, '2', 'position']);
  assert.equal(await parting(worlds.server, 'server'), null);

  const viewer = await startViewer([far.url]);
  t.after(() => viewer.stop());
  const points = async (server, world) =>
    (await server.get('/export', { content: 'plots', world })).plots.map(({ name, frame, value }) => [
      name,
      frame,
      value,
    ]);
  const own = await points(far, 'server');
  assert.ok(own.length >= 19);
  assert.deepEqual(await points(hub, worlds.server), own);
  assert.deepEqual(await points(viewer, 'server'), own);
});
