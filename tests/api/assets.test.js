// The dashboard's files, and the headers on every answer.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { ROOT, scratchDir, startProgram } from '../support/program.js';
import { send } from '../support/wire.js';

describe('embedded', () => {
  let game;
  before(async () => (game = await startProgram('server_host', { env: { PORTHOLE_WEB_DIR: undefined } })));
  after(() => game.stop());

  test('every file of web/ is served byte for byte, with its type', async () => {
    const types = { js: 'text/javascript', css: 'text/css', html: 'text/html', svg: 'image/svg+xml' };
    const names = readdirSync(join(ROOT, 'web'), { recursive: true })
      .filter((name) => statSync(join(ROOT, 'web', name)).isFile());
    assert.ok(names.includes('index.html'));
    for (const name of names) {
      const response = await fetch(`${game.url}/${name}`);
      assert.ok(Buffer.from(await response.arrayBuffer()).equals(readFileSync(join(ROOT, 'web', name))), name);
      assert.ok(response.headers.get('content-type').startsWith(types[name.split('.').pop()] ?? ''), name);
    }
  });

  test('/ is the dashboard, under a policy that allows nothing inline, foreign or framed', async () => {
    const { text, headers } = await send(game, '/?any=thing');
    assert.equal(text, readFileSync(join(ROOT, 'web/index.html'), 'utf8'));
    assert.match(headers['content-security-policy'], /^default-src 'self';.*frame-ancestors 'none'/);
    assert.doesNotMatch(headers['content-security-policy'], /unsafe|\*|http|sandbox/);
  });

  test('nothing else can run as a page', async () => {
    for (const path of ['/api/v1/status', '/api/v1/session.db', '/%3Cscript%3E']) {
      const { headers } = await send(game, path);
      assert.match(headers['content-security-policy'], /^default-src 'none';.* sandbox$/, path);
      assert.equal(headers['x-content-type-options'], 'nosniff');
      assert.equal(headers['cache-control'], 'no-store');
    }
  });

  test('a download has a file name, for browsers and for curl', async () => {
    const { headers } = await send(game, '/api/v1/session.db');
    assert.match(headers['content-disposition'], /^attachment; filename="([\w.-]+\.db)"; filename\*=UTF-8''\1$/);
  });

  test('an unchanged file is not sent twice', async () => {
    const { etag } = (await send(game, '/vendor/lit.js')).headers;
    const again = await send(game, '/vendor/lit.js', { headers: { 'If-None-Match': etag } });
    assert.deepEqual([again.status, again.text], [304, '']);
    assert.equal((await send(game, '/vendor/uplot.js', { headers: { 'If-None-Match': etag } })).status, 200);
  });

  test('HEAD gives the length and no body', async () => {
    const { status, headers, text } = await send(game, '/', { method: 'HEAD' });
    const { size } = statSync(join(ROOT, 'web/index.html'));
    assert.deepEqual([status, Number(headers['content-length']), text], [200, size, '']);
  });

  test('a route without its prefix is told where the API is', async () => {
    for (const [method, status] of [['GET', 404], ['POST', 405]]) {
      const answer = await send(game, '/markers', { method });
      assert.equal(answer.status, status);
      assert.match(answer.error.message, /\/api\/v1/);
    }
  });
});

describe('with PORTHOLE_WEB_DIR', () => {
  const web = join(scratchDir(), 'web');
  let game;
  before(async () => {
    mkdirSync(join(web, 'pages'), { recursive: true });
    for (const name of ['../outside.txt', '.hidden']) writeFileSync(join(web, name), 'private');
    game = await startProgram('server_host', { env: { PORTHOLE_WEB_DIR: web } });
  });
  after(() => game.stop());

  test('an edit shows at once, and the web libraries stay embedded', async () => {
    let etag = '';
    for (const text of ['one', 'two', '']) {
      writeFileSync(join(web, 'index.html'), text);
      const answer = await send(game, '/', { headers: { 'If-None-Match': etag } });
      assert.deepEqual([answer.status, answer.text], [200, text]);
      etag = answer.headers.etag;
    }
    assert.equal((await send(game, '/vendor/lit.js')).status, 200);
  });

  test('nothing outside the folder, or hidden in it, is served', async () => {
    const ways = ['/../', '/%2e%2e/', '/pages/..%2f..%2f', '/..%5c', '/%252e%252e/', `/${web}/../`];
    for (const path of [...ways.map((way) => `${way}outside.txt`), '/.hidden', '/pages']) {
      const { status, text } = await send(game, path);
      assert.ok(status === 404 || status === 400, `${path} gave ${status}`);
      assert.doesNotMatch(text, /private/);
    }
  });
});
