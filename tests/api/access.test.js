// Who may talk to the server.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { after, before, describe, test } from 'node:test';
import { runProgram, startProgram } from '../support/program.js';
import { HANDSHAKE, LiveClient, send } from '../support/wire.js';

const STATUS = '/api/v1/status';
const EVERY_KIND_OF_ROUTE = [
  ['/', {}],
  ['/vendor/lit.js', {}],
  ['/nothing', {}],
  [STATUS, {}],
  ['/api/v1/session.db', {}],
  ['/api/v1/live', { headers: HANDSHAKE }],
  ['/api/v1/markers', { method: 'POST', body: '{"text":"let in"}' }],
];

async function assertRefusedEverywhere(game, headers, status, cause) {
  for (const [path, options] of EVERY_KIND_OF_ROUTE) {
    const answer = await send(game, path, { ...options, headers: { ...options.headers, ...headers } });
    assert.equal(answer.status, status, `${path} with ${JSON.stringify(headers)}`);
    assert.match(answer.error.message, cause);
  }
}

describe('with no token', () => {
  let game;
  before(async () => (game = await startProgram('server_host')));
  after(() => game.stop());

  test('loopback names are accepted, at any port, as through a tunnel', async () => {
    assert.match(game.url, /^http:\/\/localhost:\d+$/);
    for (const Host of ['localhost', 'LocalHost:9000', '127.0.0.1:7411', '[::1]', '[::1]:80']) {
      assert.equal((await send(game, STATUS, { headers: { Host, Origin: `http://${Host}` } })).status, 200, Host);
    }
  });

  test('a foreign Host is refused', async () => {
    const hosts = ['game.example', 'localhost.example', '127.0.0.1.example:1', 'localhost:1@game.example', '192.0.2.1'];
    for (const Host of hosts) await assertRefusedEverywhere(game, { Host }, 403, /Host/);
  });

  test('a foreign Origin is refused, another port of localhost too, and changes nothing', async () => {
    for (const Origin of ['https://game.example', 'null', 'http://localhost:1', `${game.url}.example`]) {
      await assertRefusedEverywhere(game, { Origin }, 403, /Origin/);
    }
    await game.post('/markers', { text: 'own' });
    assert.deepEqual((await game.list('/events', { q: 'let in' })), []);
  });

  test('the dashboard\'s own Origin may open the WebSocket', async () => {
    (await LiveClient.open(game, '', { Origin: game.url })).socket.destroy();
  });

  test('another site may link to the dashboard, and do nothing else', async () => {
    for (const site of ['cross-site', 'same-site']) {
      await assertRefusedEverywhere(game, { 'Sec-Fetch-Site': site, 'Sec-Fetch-Dest': 'image' }, 403, /another site/);
      const link = { headers: { 'Sec-Fetch-Site': site, 'Sec-Fetch-Dest': 'document' } };
      assert.equal((await send(game, '/', link)).status, 200);
      assert.equal((await send(game, '/api/v1/session.db', link)).status, 403);
    }
  });

  test('a CORS preflight is not granted', async () => {
    const headers = { Origin: 'https://game.example', 'Access-Control-Request-Method': 'POST' };
    const answer = await send(game, '/api/v1/markers', { method: 'OPTIONS', headers });
    assert.equal(answer.status, 403);
    assert.equal(answer.headers['access-control-allow-origin'], undefined);
  });
});

describe('on another address, with a token', () => {
  const token = 's3cret; &=+%é';
  const inQuery = `token=${encodeURIComponent(token)}`;
  const bearer = { Authorization: Buffer.from(`Bearer ${token}`).toString('latin1') };
  let game;
  before(async () => (game = await startProgram('server_host', { args: ['address', '127.0.0.2', 'token', token] })));
  after(() => game.stop());

  test('the URL names the address, and not the token', () => {
    assert.match(game.stdout, /^http:\/\/127\.0\.0\.2:\d+\n/);
  });

  test('every route needs the whole token', async () => {
    await assertRefusedEverywhere(game, {}, 401, /token/);
    for (const guess of ['', 's3cret', token.toUpperCase(), token + token, `${token}\0`]) {
      assert.equal((await send(game, `${STATUS}?token=${encodeURIComponent(guess)}`)).status, 401, guess);
    }
    await assertRefusedEverywhere(game, { Authorization: 'Bearer s3cret' }, 401, /token/);
  });

  test('it is taken from a header or the query, and a route never sees it', async () => {
    assert.equal((await send(game, STATUS, { headers: bearer })).status, 200);
    assert.equal((await send(game, `/api/v1/events?limit=1&${inQuery}&order=desc`)).status, 200);
    (await LiveClient.open(game, `topics=status&${inQuery}`)).socket.destroy();
  });

  test('opening the dashboard with it sets a cookie that serves from then on', async () => {
    const [cookie] = (await send(game, `/?${inQuery}`)).headers['set-cookie'];
    assert.match(cookie, /; HttpOnly; SameSite=Strict$/);
    const Cookie = `other=1; ${cookie.split(';')[0]}`;
    assert.equal((await send(game, STATUS, { headers: { Cookie } })).status, 200);
    await assertRefusedEverywhere(game, { Cookie: `${Cookie}x` }, 401, /token/);
    await assertRefusedEverywhere(game, { Cookie, Origin: 'https://game.example' }, 403, /Origin/);
    assert.equal((await send(game, '/?token=wrong')).headers['set-cookie'], undefined);
  });

  test('the machine\'s own name is a Host, and a foreign one still is not', async () => {
    for (const Host of [hostname(), `${hostname()}.local:7411`]) {
      assert.equal((await send(game, STATUS, { headers: { ...bearer, Host } })).status, 200, Host);
    }
    await assertRefusedEverywhere(game, { ...bearer, Host: `${hostname()}.example` }, 403, /Host/);
  });
});

test('ph_start refuses options that would leave the game open, and names the cause', async () => {
  const cases = [
    [['address', '127.0.0.2'], /needs a token/],
    [['address', '127.0.0.2', 'token', ''], /token/],
    [['address', '127.0.0.1:80,81', 'token', 'x'], /not an IPv4 address/],
    [['token', 'x'.repeat(257)], /256 bytes/],
  ];
  for (const [args, cause] of cases) {
    const { code, stderr } = await runProgram('server_host', { args });
    assert.equal(code, 1, args.join(' '));
    assert.match(stderr, cause);
  }
});

test('a read-only server answers questions and refuses changes', async (t) => {
  const game = await startProgram('server_host', { args: ['read_only', 'yes'] });
  t.after(() => game.stop());
  assert.equal((await game.get('/status')).read_only, true);
  assert.equal((await game.request('POST', '/markers', { body: { text: 'x' } })).status, 403);
});
