// Several processes behind one server: neighbours that run, hang and end, and games attached by URL.
import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { skip, startArenas } from '../support/arenas.js';
import { porthole, scratchDir, startProgram, startViewer, waitUntil } from '../support/program.js';

const ALL = 'server,client 1,client 2';
const worldNamed = async (game, name) => (await game.get('/worlds')).worlds.find((world) => world.name === name);
const processesOf = async (game) => (await game.get('/processes')).processes;
const eventWith = (game, world, q) => waitUntil(async () => (await game.list('/events', { world, q }))[0], q);
const reachesState = (game, id, state) =>
  waitUntil(async () => (await processesOf(game)).find((it) => it.id === id)?.state === state, `a process ${state}`);
const announcements = (dir) => readdirSync(join(dir, 'porthole')).filter((name) => name.endsWith('.json'));
const refusal = async (game, method, path, options) => {
  const { status, json } = await game.request(method, path, options);
  return `${status} ${json.error?.message}`;
};

describe('a server and two clients, seen from the first client', { skip }, () => {
  let games;
  let hub;
  const run = (world, line) => hub.post('/commands', { world, line });
  const ping = async (world, line) => (await run(world, line)).output.match(/#\S+/)[0];
  before(async () => {
    games = await startArenas();
    hub = games.first;
    await waitUntil(async () => await worldNamed(hub, 'server') && worldNamed(hub, 'client 2'), 'all three worlds');
  });
  after(() => games.stop());

  test('each lists all three, with their processes', async () => {
    const pids = { 'server': games.server.pid, 'client 1': games.first.pid, 'client 2': games.second.pid };
    for (const game of [games.server, games.first, games.second]) {
      const listed = await waitUntil(async () => {
        const worlds = (await game.get('/status')).worlds.filter(({ name }) => name in pids);
        return worlds.length === 3 && worlds;
      }, 'three worlds');
      assert.deepEqual(Object.fromEntries(listed.map(({ name, process }) => [name, process?.pid ?? game.pid])), pids);
    }
    assert.equal(statSync(join(games.runtimeDir, 'porthole')).mode & 0o777, 0o700);
  });

  test('a request that names no world covers only the own game', async () => {
    const firstForeignId = Math.min(...(await processesOf(hub)).map(({ id }) => id));
    const rows = [...await hub.list('/events'), ...(await hub.get('/totals')).totals];
    assert.ok(rows.length > 0 && rows.every((row) => row.world_id < firstForeignId));
    const exported = (await hub.request('GET', '/export', { query: { format: 'json' } })).json;
    assert.ok(exported.worlds.length > 0 && exported.worlds.every(({ id }) => id < firstForeignId));
  });

  test('a ping goes from request to check to both receivers, in that order', async () => {
    const key = await ping('client 2', 'ping danger 12 7');
    await eventWith(hub, 'client 1', `${key} Received`);
    await eventWith(hub, 'client 2', `${key} Received`);
    const rows = (await hub.list('/events', { world: ALL, q: `${key} ` }))
      .filter(({ text }) => /^\S+ (Asked|Accepted|Received)/.test(text));
    const steps = rows.map(({ world, text }) => `${world} ${text.split(' ')[1]}`);
    assert.deepEqual([...steps.slice(0, 2), ...steps.slice(2).sort()],
      ['client 2 Asked', 'server Accepted', 'client 1 Received', 'client 2 Received']);
    assert.equal((await hub.get(`/events/${rows[1].seq}`)).time_ns, rows[1].time_ns);
  });

  test('small pages in either order give the rows of one large page', async () => {
    const filter = { world: ALL, to: (await hub.get('/events', { world: ALL, limit: 25 })).events.at(-1).time_ns };
    const seqs = async (more) => (await hub.list('/events', { ...filter, ...more })).map(({ seq }) => seq);
    const whole = await seqs({});
    assert.deepEqual(await seqs({ limit: 4 }), whole);
    assert.deepEqual(await seqs({ limit: 4, order: 'desc' }), whole.reverse());
    const { lanes } = await hub.get('/timeline', { world: ALL });
    assert.equal(new Set(lanes.map((lane) => lane.world_id)).size, 3);
  });

  test("a game's own JSON comes through a neighbour as it was written", async () => {
    const payloadFrom = async (game) => {
      const { seq } = await eventWith(game, 'server', 'Ping.Sent');
      return (await game.request('GET', `/events/${seq}`)).text.match(/"payload":.*/)[0];
    };
    assert.equal(await payloadFrom(hub), await payloadFrom(games.server));
  });

  test('a cheat typed for a client runs on the server, and the moved player gets no more pings', async () => {
    assert.equal((await run('client 2', 'team 2 red')).output.trim(), 'Bot 2 is now Red 2');
    const key = await ping('client 1', 'ping item');
    await eventWith(hub, 'server', `${key} Accepted item for 1 receiver`);
    await run('server', 'ping');
    await eventWith(hub, 'client 2', 'Received location from Server');
    assert.deepEqual(await hub.list('/events', { world: 'client 2', q: `${key} ` }), []);
    assert.match(await refusal(hub, 'POST', '/commands', { body: { world: 'server', line: 'god' } }), /^4\d\d .*god/s);
  });

  test('snapshots, variables, actions, time control, markers and downloads reach the owner', async () => {
    const server = await worldNamed(hub, 'server');
    // Only what has changed is stored, so frames must pass that state history does not gather.
    await hub.post('/history', { world: 'server', rate_hz: 0 });
    const { now_ns } = await hub.get('/status');
    await hub.post('/time', { world: 'server', step: 2 });
    await hub.post('/time', { world: 'server', paused: false });
    const { snapshots } = await hub.get('/snapshots', { world: 'server' });
    assert.ok(snapshots.every((it) => it.world_id === server.id) && snapshots.some((it) => it.time_ns > now_ns));

    await hub.post('/variables', { world: 'server', name: 'round.score', value: 17 });
    const score = async (game, world) =>
      (await game.get('/variables', { world })).variables.find(({ name }) => name === 'round.score').value;
    assert.deepEqual([await score(games.server, 'server'), await score(hub, 'server')], [17, 17]);
    assert.notEqual(await score(hub, 'client 1'), 17);

    assert.deepEqual(await hub.post('/actions', { action: 'select', world: 'client 2', object: '1' }), { ok: true });
    await hub.post('/time', { world: 'server', paused: true });
    assert.equal((await worldNamed(games.server, 'server')).time_control.paused, true);
    await hub.post('/time', { world: 'server', paused: false });

    await hub.post('/markers', { world: 'client 1,client 2', text: 'Two of three' });
    const marked = await hub.list('/events', { world: ALL, kind: 'marker', q: 'Two of three' });
    assert.deepEqual(marked.map(({ world }) => world).sort(), ['client 1', 'client 2']);

    const { bytes, headers } = await hub.request('GET', '/session.db', { query: { world: 'server' } });
    assert.equal(Buffer.from(bytes).toString('latin1', 0, 15), 'SQLite format 3');
    assert.ok(new Headers(headers).get('content-disposition').includes(games.server.sessionPath.split('/').at(-1)));
  });

  test("an export has the payloads of another process's messages", async () => {
    const exported = async (game) => (await game.get('/export', { world: 'server', category: 'Ping.Sent' })).events[0];
    const { payload } = await exported(games.server);
    assert.equal(payload.channel, 'Ping.Sent');
    assert.deepEqual((await exported(hub)).payload, payload);
  });

  test('porthole view URL stands in for that game alone', async (t) => {
    const viewer = await startViewer([games.server.url]);
    t.after(() => viewer.stop());
    const [status, own] = [await viewer.get('/status'), await games.server.get('/status')];
    assert.deepEqual([status.mode, status.session_id, status.processes.length], ['live', own.session_id, 1]);
    assert.match((await viewer.post('/commands', { line: 'god 3' })).output, /invulnerable/);
    const firstRows = async (game) =>
      (await game.get('/events', { limit: 5 })).events.map((it) => it.time_ns + it.text);
    assert.deepEqual(await firstRows(viewer), await firstRows(games.server));
    const { code, stderr } = await porthole(['view', viewer.url, '--no-open']);
    assert.deepEqual([code, /not a game that is recording/.test(stderr)], [2, true]);
  });

  test('a stopped process is shown as such and left out, until it goes on', async () => {
    const { id } = (await worldNamed(hub, 'server')).process;
    process.kill(games.server.pid, 'SIGSTOP');
    try {
      const { events, not_answering } = await hub.get('/events', { world: ALL });
      assert.deepEqual(not_answering, [id]);
      assert.deepEqual([...new Set(events.map(({ world }) => world))].sort(), ['client 1', 'client 2']);
      await reachesState(hub, id, 'not_answering');
      assert.match(await refusal(hub, 'GET', '/events', { query: { world: 'server' } }), /^503 .*does not answer/);
    } finally {
      process.kill(games.server.pid, 'SIGCONT');
    }
    await reachesState(hub, id, 'running');
  });

  test('a killed process ends and stays readable under the same ids, and the others carry on', async () => {
    const earlier = await hub.list('/events', { world: 'client 2' });
    const { id, process } = await worldNamed(hub, 'client 2');
    await waitUntil(() => worldNamed(games.server, 'client 2'), 'the server to know it too');
    await games.second.kill();
    await Promise.all([hub, games.server].map((game) =>
      waitUntil(async () => (await worldNamed(game, 'client 2')).process.ended === 'killed', 'the end')));
    const world = await worldNamed(hub, 'client 2');
    assert.deepEqual([world.id, world.state, world.process.state], [id, 'ended', 'ended']);
    assert.deepEqual((await hub.list('/events', { world: id })).slice(0, earlier.length), earlier);
    assert.match(await refusal(hub, 'POST', '/commands', { body: { world: id, line: 'ping' } }), /^409 .*has ended/);
    assert.match((await run('client 1', 'god 1')).output, /invulnerable/);
    await waitUntil(async () => await processesOf(hub) && announcements(games.runtimeDir).length === 2, 'two left');
    await hub.request('DELETE', `/processes/${process.id}`);
    assert.equal(await worldNamed(hub, 'client 2'), undefined);
  });
});

async function startHost(t, runtimeDir, { args, port = '0' } = {}) {
  const game = await startProgram('server_host', { args, env: { XDG_RUNTIME_DIR: runtimeDir, PORTHOLE_PORT: port } });
  t.after(() => game.stop());
  return game;
}

test('a stale announcement is ignored and removed, and a game takes its own away', async (t) => {
  const dir = scratchDir();
  await (await startHost(t, dir)).kill();
  writeFileSync(join(dir, 'porthole', 'junk.json'), '{');
  assert.equal(announcements(dir).length, 2);
  const game = await startHost(t, dir);
  assert.deepEqual(await processesOf(game), []);
  assert.deepEqual(announcements(dir), [`${(await game.get('/status')).session_id}.json`]);
  await game.stop();
  assert.deepEqual(announcements(dir), []);
});

test('a runtime folder that others can use is not used', async (t) => {
  const dir = scratchDir();
  mkdirSync(join(dir, 'porthole'));
  chmodSync(join(dir, 'porthole'), 0o777);
  assert.match((await (await startHost(t, dir)).get('/processes')).problem, /only this user/);
  assert.deepEqual(announcements(dir), []);
});

test('only the last eight ended neighbours are kept, and a stopped one does not hold up the stop', async (t) => {
  const dir = scratchDir();
  const game = await startHost(t, dir);
  const meet = async () => {
    const { pid } = neighbours[neighbours.push(await startHost(t, dir)) - 1];
    return waitUntil(async () => (await processesOf(game)).find((it) => it.pid === pid && it.app), 'the neighbour');
  };
  const neighbours = [];
  for (let run = 0; run < 10; run++) {
    const { id } = await meet();
    await neighbours[run].stop();
    await reachesState(game, id, 'ended');
  }
  assert.deepEqual((await processesOf(game)).map(({ pid, ended }) => [pid, ended]),
    neighbours.slice(2).map(({ pid }) => [pid, 'clean']));
  const { id, pid } = await meet();
  process.kill(pid, 'SIGSTOP');
  try {
    await reachesState(game, id, 'not_answering');
    await game.stop();
  } finally {
    process.kill(pid, 'SIGCONT');
  }
});

test('a game is attached by URL and token, moved in time, followed over a restart and removed', async (t) => {
  const dir = scratchDir();
  const token = 'open-sesame';
  const game = await startHost(t, dir);
  const far = await startHost(t, dir, { args: ['token', token] });
  const askFar = (method, path, body) => far.request(method, path, { body, query: { token } });
  const attach = (body) => refusal(game, 'POST', '/processes', { body });
  assert.deepEqual(await processesOf(game), [], 'a game with a token is not opened up by one without');
  assert.ok(announcements(dir).every((name) => !readFileSync(join(dir, 'porthole', name), 'utf8').includes(token)));
  assert.match(await attach({ url: far.url }), /^400 .*needs a token/);
  assert.match(await attach({ url: far.url, token: 'wrong' }), /^400 .*refuses this token/);
  assert.match(await attach({ url: far.url, token: 'a\r\nb' }), /^400 a token is one line/);
  assert.match(await attach({ url: 'http://:7411' }), /^400 the URL must look like/);
  assert.match(await attach({ url: game.url }), /^409 .*is this game/);

  await askFar('POST', '/markers', { text: 'Far away' });
  const attached = await game.post('/processes', { url: `${far.url}/?token=${token}` });
  assert.equal((await askFar('POST', '/processes', { url: game.url })).status, 200, 'each shows the other');
  const world = attached.worlds[0].id;
  const [here, there] = [await game.get('/status'), (await askFar('GET', '/status')).json];
  assert.deepEqual([here.processes.length, there.processes.length], [1, 1]);
  assert.ok(!JSON.stringify([attached, here]).includes(token));
  assert.match(await refusal(game, 'GET', '/events', { query: { world: 'nowhere' } }), /^404 /);

  const isTheMarker = ({ text }) => text === 'Far away';
  const ownNs = (await far.list('/events', { token, kind: 'marker' })).find(isTheMarker).time_ns;
  const shownNs = async () => (await game.list('/events', { world, kind: 'marker' })).find(isTheMarker).time_ns;
  const byWallClockNs = ownNs + (there.started_unix_ms - here.started_unix_ms) * 1e6;
  assert.equal(await shownNs(), byWallClockNs);
  await game.post('/offset', { world, offset_ns: 9e9 });
  await game.post('/offset', { world, offset_ns: -5e6 });
  assert.equal(await shownNs(), byWallClockNs - 5e6);
  assert.match(await refusal(game, 'POST', '/offset', { body: { world: 'default', offset_ns: 1 } }), /^409 /);

  await far.stop();
  await reachesState(game, attached.process.id, 'not_answering');
  const again = await startHost(t, dir, { args: ['token', token], port: new URL(far.url).port });
  if (again.url !== far.url) return t.skip('another program took the port');
  const [next] = await waitUntil(async () => {
    const all = await processesOf(game);
    return all.length === 1 && all[0].id !== attached.process.id && all;
  }, 'the new run');
  assert.equal(next.offset_ns, -5e6);
  await game.request('DELETE', `/processes/${next.id}`);
  assert.deepEqual(await processesOf(game), []);
});
