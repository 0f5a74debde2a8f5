// The WebSocket: what it pushes, and what a viewer cannot do to the game or to other viewers.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { scratchDir, startProgram, waitUntil } from '../support/program.js';
import { HANDSHAKE, LiveClient, OPCODE, openSocket, send } from '../support/wire.js';

const MAX_VIEWERS = 16;
const numbersOf = (rows) => rows.map((row) => parseInt(row.text));
const range = (first, count) => Array.from({ length: count }, (_, i) => first + i);

describe('one game', () => {
  let game;
  before(async () => (game = await startProgram('server_host')));
  after(() => game.stop());

  async function open(t, query) {
    const live = await LiveClient.open(game, query);
    t.after(() => live.socket.destroy());
    return live;
  }

  test('the status comes at once, keeps coming while idle, and follows commits', async (t) => {
    const live = await open(t, 'topics=status');
    await waitUntil(() => live.messages.length >= 2);
    const { status } = live.messages[0];
    assert.equal(status.session_id, (await game.get('/status')).session_id);
    await game.ask('events A 1 0');
    await waitUntil(() => live.messages.at(-1).status.revision > status.revision);
    assert.deepEqual(live.ofType('status'), live.messages);
  });

  test('by default new events come too, once each, in order, and as REST gives them', async (t) => {
    await game.ask('events Old 3 0');
    const live = await open(t, '');
    for (let i = 0; i < 5; i++) await game.ask('events New 20 0');
    await waitUntil(() => live.rows('events').length >= 100);
    assert.deepEqual(live.rows('events'), await game.list('/events', { source: 'New' }));
    assert.ok(live.ofType('events').every(({ missed }) => missed === null));
    assert.ok(live.ofType('status').length > 0);
  });

  test('filters apply, also those that match nothing yet', async (t) => {
    const live = await open(t, 'topics=events&source=a%26b&source=C');
    for (const source of ['a&b', 'B', 'C']) await game.ask(`events ${source} 1 0`);
    await waitUntil(() => live.rows('events').length >= 2);
    assert.deepEqual(live.rows('events').map((row) => row.source), ['a&b', 'C']);
  });

  test('a client that is far behind gets the newest rows, and a cursor to the rest', async (t) => {
    await game.ask('events Burst 3501 0');
    const [first] = (await game.get('/events', { source: 'Burst', limit: 1 })).events;
    const start = parseInt(first.text);
    const live = await open(t, `topics=events&source=Burst&after=${encodeURIComponent(first.cursor)}`);
    await waitUntil(() => live.messages.length >= 2);
    const [oldest, newest] = live.messages;
    assert.equal(oldest.missed, null);
    const skipped = (await game.get('/events', { source: 'Burst', after: newest.missed, limit: 1500 })).events;
    assert.deepEqual(numbersOf([...oldest.events, ...skipped, ...newest.events]), range(start + 1, 3500));
  });

  test('a client that is a little behind misses nothing, and gets nothing twice', async (t) => {
    await game.ask('events Lag 1301 0');
    const [first] = (await game.get('/events', { source: 'Lag', limit: 1 })).events;
    const live = await open(t, `topics=events&source=Lag&after=${encodeURIComponent(first.cursor)}`);
    await waitUntil(() => live.rows('events').length >= 1300);
    assert.deepEqual(numbersOf(live.rows('events')), range(parseInt(first.text) + 1, 1300));
    assert.ok(live.messages.every(({ missed }) => missed === null));
  });

  test('a list with no cursor comes whole, each time it changes', async (t) => {
    const live = await open(t, 'topics=sources&source=Whole');
    await waitUntil(() => live.messages.length > 0);
    await game.ask('events Whole 2 0');
    await waitUntil(() => live.messages.at(-1).sources[0]?.count === 2);
    assert.deepEqual(live.messages[0].sources, []);
  });

  test('a wrong subscription is refused before the handshake, with its cause', async () => {
    const cases = {
      'topics=nothing': /nothing/,
      'topics=': /topics/,
      'topics=session.db': /topics/,
      'topics=events&colour=red': /colour/,
      'topics=events&severity=dire': /dire/,
      'topics=events&after=zzz': /after|cursor/,
      'topics=events&limit=5': /limit/,
      'topics=status&source=A': /no parameters/,
      [`topics=${Array(9).fill('status')}`]: /limit of 8/,
    };
    for (const [query, cause] of Object.entries(cases)) {
      const { status, error } = await send(game, `/api/v1/live?${query}`, { headers: HANDSHAKE });
      assert.equal(status, 400, query);
      assert.match(error.message, cause);
    }
    assert.match((await send(game, '/api/v1/live')).error.message, /WebSocket/);
  });

  test('a ping is answered, and any other frame closes the socket', async (t) => {
    for (const opcode of [OPCODE.text, OPCODE.close]) {
      const live = await open(t, 'topics=status');
      live.sendFrame(OPCODE.ping, 'still there?');
      await waitUntil(() => live.pongs[0] === 'still there?');
      live.sendFrame(opcode);
      await live.closed();
      assert.equal(live.closeCode, 1000);
    }
  });

  test('a frame that claims to be a gigabyte is not waited for', async (t) => {
    for (const opcode of [OPCODE.text, OPCODE.ping]) {
      const live = await open(t, 'topics=status');
      live.socket.write(Buffer.from([0x80 | opcode, 0xff, 0, 0, 0, 0, 0x40, 0, 0, 0, 1, 2, 3, 4]));
      await live.closed();
      assert.equal(live.closeCode, 1000);
    }
  });
});

test('viewers past the limit are told so, REST still answers, and a freed place is given out again', async (t) => {
  const game = await startProgram('server_host');
  t.after(() => game.stop());
  const join = async () => {
    const live = await LiveClient.open(game, 'topics=status');
    await waitUntil(() => live.messages.length > 0);
    return live;
  };
  const viewers = await Promise.all(range(0, MAX_VIEWERS).map(join));
  assert.ok(viewers.every((live) => live.messages[0].type === 'status'));
  for (const extra of await Promise.all(range(0, 40).map(join))) {
    await extra.closed();
    assert.deepEqual(extra.messages.map(({ error }) => error.code), ['too_many_viewers']);
    assert.match(extra.messages[0].error.message, /limit of 16/);
  }
  await Promise.all(range(0, 100).map(() => game.get('/status')));

  viewers.pop().socket.destroy();
  await waitUntil(async () => (await join()).messages[0].type === 'status');
  await game.stop();
  for (const live of viewers) await live.closed();
});

test('a viewer that stops reading, in a push or a download, holds up nobody', async (t) => {
  const temp = scratchDir();
  const game = await startProgram('server_host', { env: { TMPDIR: temp } });
  t.after(() => game.stop());
  const stuck = await LiveClient.open(game, 'topics=events');
  stuck.socket.pause();
  const healthy = await LiveClient.open(game, 'topics=events&source=Small');

  // More than the buffers of both ends of a socket hold.
  for (let i = 0; i < 8; i++) await game.ask('events Big 20 100000');
  const download = await openSocket(game);
  download.write('GET /api/v1/session.db HTTP/1.1\r\nHost: localhost\r\n\r\n');
  await waitUntil(() => download.read(12)?.toString() === 'HTTP/1.1 200');

  await game.ask('events Small 1 0');
  await waitUntil(() => healthy.rows('events').length === 1);
  assert.equal((await game.get('/status')).dropped, 0);
  assert.equal(await game.ask('stop'), 'done');
  await healthy.closed();
  assert.deepEqual(readdirSync(temp), []);

  stuck.socket.resume();
  await stuck.closed();
  assert.ok(stuck.rows('events').length < 160, 'the viewer was stuck');
});
