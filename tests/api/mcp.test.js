// MCP, with the official TypeScript SDK as the client, and by hand for messages that no client would send.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  BUILD_DIR, ROOT, porthole, runProgram, scratchDir, startProgram, startViewer, waitUntil,
} from '../support/program.js';
import { send } from '../support/wire.js';

const REPLY_BYTES = 16 * 1024;
const READING_TOOLS = ['worlds', 'problems', 'sql', 'events', 'event', 'snapshots', 'reports', 'report', 'notes',
  'profile', 'slow_frame', 'call_tree', 'zones', 'zone_histogram', 'compare_profiles',
  'traced', 'objects', 'why', 'diff', 'logs', 'stack', 'crash', 'catches', 'catch_writers',
  'sessions', 'findings', 'open_session'];
const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };

/** `call` gives a tool's text, and `refusal` that of its error. */
async function connect(t, transport) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  t.after(() => client.close());
  const textIf = (fails) => async (name, args) => {
    const { content: [{ text }], isError } = await client.callTool({ name, arguments: args });
    assert.equal(isError, fails, text);
    assert.ok(Buffer.byteLength(text) <= REPLY_BYTES, `${name} gave ${Buffer.byteLength(text)} bytes`);
    return text;
  };
  const tools = async () => (await client.listTools()).tools;
  const names = async () => (await tools()).map(({ name }) => name);
  return { call: textIf(false), refusal: textIf(true), tools, names };
}

const overStdio = (t, ...args) => connect(t,
  new StdioClientTransport({ command: join(BUILD_DIR, 'bin/porthole'), args: ['mcp', ...args], env: process.env }));
const overHttp = (t, url, headers) =>
  connect(t, new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

async function stoppedWith(t, starting) {
  const program = await starting;
  t.after(() => program.stop());
  return program;
}

const startHost = (t, ...args) => stoppedWith(t, startProgram('mcp_host', { args }));

async function recordArena(...args) {
  const dir = scratchDir();
  const { stdout } = await runProgram('arena', { args: ['--fast', '--frames', '110', ...args], dir });
  return resolve(dir, stdout.split('\n')[1]);
}

test('the tools find the faulty stage of arena --bug', async (t) => {
  const files = await Promise.all([recordArena('--bug', 'hidden'), recordArena()]);
  const viewer = await stoppedWith(t, startViewer(files));
  for (const mcp of [await overStdio(t, ...files), await overHttp(t, `${viewer.url}/api/v1/mcp`)]) {
    assert.deepEqual(await mcp.names(), READING_TOOLS);
    const [bad, good] = [...(await mcp.call('worlds')).matchAll(/^World (\d+) "server"/gm)].map(([, id]) => id);
    assert.match(await mcp.call('traced', { world: bad }), /frame 0 to 109\nFields: .*\bx\b[^]*Blue 3/);

    const parting = await mcp.call('diff', { a: good, b: bad });
    const [, frame, field, object] = parting.match(/part in frame (\d+), at (\w+) of object (\d+)/);
    const story = (world) => mcp.call('why', { world, object, field, frame: Number(frame) });
    assert.match(await story(good), new RegExp(`^ +movement +took ${field} from`, 'm'));
    assert.match(await story(bad), new RegExp(`^ +movement +ran and did not write ${field}`, 'm'));
  }
});

test('a running game gives the same answers over HTTP and through porthole mcp --url', async (t) => {
  const game = await startHost(t);
  await game.post('/notes', { text: 'Look here', world: 'server', object: '7' });
  for (const { call } of [await overHttp(t, `${game.url}/mcp`), await overStdio(t, '--url', game.url)]) {
    assert.match(await call('worlds'), /^Running game mcp_host.*\nWorld \d+ "server": server, running/);
    const problems = (await call('problems')).replace(/^\d+ [\d.]+s( server f\d+)? /gm, '').replace(/[\d.]+ ms/, 'T');
    assert.deepEqual(problems.replace(/\[stack \d+\]/, '[stack N]').split('\n'), [
      '# events', 'error Combat/Hit (Blue 1 #7): fell through\\nthe floor [stack N]',
      '# snapshots', 'server Bots/Brain (Blue 1 #7): warning Path = blocked',
      '# reports', 'failure Save/Load: Slot 1 [T, 0 warnings, 1 errors]',
      '# logs', 'warning Game: low on memory', '',
    ]);
    assert.match(await call('snapshots', { object: '7' }), /Bots \/ Brain\n {2}Health: 10\n {2}Path: blocked \(warning\)/);
    assert.match(await call('report', { id: parseInt(await call('reports')) }),
      /Version = 3\n- Read \[.* ms\]\n {2}- error: no such file\n$/);
    assert.match(await call('event', { seq: parseInt(await call('events', { source: ['Combat', 'None'] })) }),
      /file: .*mcp_host.c\nline: \d+\ntext: fell through\nthe floor\nstack_id: \d+\n$/);
    assert.equal(await call('logs', { q: 'no such & line', after: null }), 'None.\n');
    assert.match(await call('notes'), /server \(Blue 1 #7\): Look here\n$/);
    assert.match(await call('traced'), /has no write trace/);
    assert.equal(await call('sql', { query: "SELECT text, 1.5 AS n, NULL AS z FROM events WHERE object = '7'" }),
      'text\tn\tz\n"fell through\\nthe floor"\t1.5\tnull\n');
  }
});

test('replies are bounded, and what they say of getting more loses nothing', async (t) => {
  const { call } = await overHttp(t, `${(await startHost(t)).url}/mcp`);
  for (const [order, limit] of [['asc', 1000], ['desc', undefined]]) {
    const pages = [];
    for (let after = null; after !== undefined; after = pages.at(-1).match(/^More: .* after="(.*)"$/m)?.[1]) {
      pages.push(await call('events', { source: ['Crowd'], order, limit, after }));
    }
    const steps = [...pages.join('').matchAll(/: step (\d+)/g)].map(([, step]) => Number(step));
    assert.deepEqual(order === 'asc' ? steps : steps.reverse(), [...Array(300).keys()]);
  }

  const line = await call('events', { source: ['Long'] });
  assert.match(line, /: €{100}\.\.\. \[59700 more bytes\]\n$/);
  let whole = '';
  for (let skip = '0'; skip;) {
    const part = await call('event', { seq: parseInt(line), skip_bytes: Number(skip) });
    whole += part.replace(/\nCut at byte.*\n$/, '');
    skip = part.match(/skip_bytes=(\d+)\n$/)?.[1];
  }
  assert.ok(whole.endsWith(`\ntext: ${'€'.repeat(20000)}\n`));
  assert.match(await call('sql', { query: 'SELECT seq FROM events' }), /^seq\n(\d+\n){100}More: .*OFFSET/);
});

test('a game that hangs gives its last stored state', async (t) => {
  const game = await startHost(t);
  await game.get('/snapshots');
  game.send('hang');
  await waitUntil(async () => (await game.get('/worlds')).worlds[0].ticking === false, 'the game to hang');
  const { call } = await overStdio(t, '--url', game.url);
  assert.match(await call('worlds'), /running but not ticking/);
  assert.match(await call('snapshots'), /^A world is not ticking[^]*Health: 10/);
});

test('commands are there only when enabled, and never on a read-only server', async (t) => {
  const [plain, enabled, readOnly] =
    await Promise.all([startHost(t), startHost(t, 'commands'), startHost(t, 'commands', 'read_only')]);
  for (const mcp of [
    await overHttp(t, `${plain.url}/mcp`), await overStdio(t, '--url', enabled.url),
    await overHttp(t, `${readOnly.url}/mcp`), await overStdio(t, '--url', readOnly.url, '--allow-commands'),
  ]) {
    assert.deepEqual(await mcp.names(), READING_TOOLS);
    await assert.rejects(mcp.call('run_command', { line: 'heal 100' }), /commands are off/);
  }
  const manual = readFileSync(join(ROOT, 'docs/mcp.md'), 'utf8');
  const allowed = await overStdio(t, '--url', plain.url, '--allow-commands');
  for (const mcp of [await overHttp(t, `${enabled.url}/mcp`), allowed]) {
    assert.match(await mcp.call('commands'), /^heal .*amount.*: Adds health$[^]*^gravity = 9.5: Pull downwards$/m);
    assert.equal((await mcp.call('run_command', { line: 'heal 5' })).trim(), 'health 15');
    assert.match(await mcp.refusal('run_command', { line: 'heal lots' }), /amount/);
    for (const { name, annotations, inputSchema } of await mcp.tools()) {
      assert.equal(annotations.readOnlyHint, !['run_command', 'catch_start', 'catch_stop'].includes(name));
      const listed = manual.match(new RegExp(`^\\| \`${name}\` \\|.*\\|(.*)\\|$`, 'm'))[1].match(/\w+/g) ?? [];
      assert.deepEqual(listed, Object.keys(inputSchema.properties).filter((key) => key !== 'skip_bytes'));
    }
  }
});

test('a wrong call names the cause', async (t) => {
  const game = await startHost(t);
  const { call, refusal } = await overStdio(t, '--url', game.url);
  for (const [name, args, cause] of [
    ['events', { sauce: 'x' }, /no argument `sauce`; it takes world, source/],
    ['events', { limit: 5000 }, /`limit` must be .* 1 to 1000/],
    ['events', { severity: ['fatal'] }, /info, warning or error, not "fatal"/],
    ['events', { object: 2 ** 60 }, /must be a string/],
    ['problems', { world: 'moon' }, /moon/],
    ['event', {}, /`seq` must be given/],
    ['why', {}, /`object` is missing/],
    ['worlds', { skip_bytes: 9999 }, /past the end/],
    ['sql', { query: 'DELETE FROM notes' }, /read/],
  ]) assert.match(await refusal(name, args), cause);
  await assert.rejects(call('teleport'), /-32602.*no tool "teleport"/);
  await game.stop();
  assert.match(await refusal('worlds'), /cannot reach a game/);
  const { code, stderr } = await porthole(['mcp', game.sessionPath, '--allow-commands']);
  assert.equal(code, 2);
  assert.match(stderr, /--allow-commands is for a running game/);
});

test('stdio answers each request on one line, and goes on after a bad one', async (t) => {
  const game = await startHost(t);
  const hello = (protocolVersion) => ({ ...PING, id: 'hi', method: 'initialize', params: { protocolVersion } });
  const notification = { jsonrpc: '2.0', method: 'notifications/initialized' };
  const lines = [
    hello('2024-11-05'), hello('1999-01-01'), notification, '', '{"cut', 'x'.repeat(2 << 20), { id: 2, method: 'ping' },
    { ...PING, method: 'resources/list' }, [], [notification], [PING, notification], { ...PING, id: 0 },
  ].map((line) => (typeof line === 'string' ? line : JSON.stringify(line)));
  const { code, stdout } = await porthole(['mcp', '--url', game.url], { input: `\uFEFF${lines.join('\r\n')}` });
  const brief = (it) => (
    Array.isArray(it) ? it.map(brief) : `${it.id} ${it.error?.code ?? it.result.protocolVersion ?? 'ok'}`);
  assert.deepEqual([code, ...stdout.trimEnd().split('\n').map((line) => brief(JSON.parse(line)))], [
    0, 'hi 2024-11-05', 'hi 2025-11-25', 'undefined -32700', 'undefined -32700', '2 -32600', '1 -32601',
    'undefined -32600', ['1 ok'], '0 ok',
  ]);
});

test('HTTP is behind the access checks, and has the statuses that the specification asks for', async (t) => {
  const game = await startHost(t, 'token');
  const token = { Authorization: 'Bearer sesame' };
  for (const path of ['/mcp', '/api/v1/mcp']) {
    for (const [status, headers, message = PING, method = 'POST'] of [
      [200, token],
      [401, {}],
      [403, { ...token, Origin: 'http://elsewhere.example' }],
      [400, { ...token, 'MCP-Protocol-Version': '1999-01-01' }],
      [400, token, 'no request'],
      [202, token, { jsonrpc: '2.0', method: 'notifications/initialized' }],
      [405, token, PING, 'GET'],
      [405, token, PING, 'DELETE'],
    ]) {
      const body = method === 'POST' ? JSON.stringify(message) : undefined;
      assert.equal((await send(game, path, { method, headers, body })).status, status, `${method} ${body}`);
    }
  }
  const relayed = await overStdio(t, '--url', game.url, '--token', 'sesame');
  for (const mcp of [await overHttp(t, `${game.url}/mcp`, token), relayed]) {
    assert.match(await mcp.call('worlds'), /^Running game/);
  }
});

test('a request of 2026-07-28 needs no handshake, and must agree with its headers', async (t) => {
  const game = await startHost(t);
  const key = (name) => `io.modelcontextprotocol/${name}`;
  const message = (method, { version = '2026-07-28', capabilities = {}, name } = {}) =>
    JSON.stringify({
      ...PING,
      method,
      params: { name, _meta: { [key('protocolVersion')]: version, [key('clientCapabilities')]: capabilities } },
    });
  const post = async (method, options, more) => {
    const headers = { 'MCP-Protocol-Version': options?.version ?? '2026-07-28', 'Mcp-Method': method, ...more };
    const { status, text } = await send(game, '/mcp', { method: 'POST', headers, body: message(method, options) });
    return { status, ...JSON.parse(text) };
  };
  const { result } = await post('server/discover');
  assert.deepEqual(
    [result.resultType, result.supportedVersions[0], result._meta[key('serverInfo')].name],
    ['complete', '2026-07-28', 'porthole'],
  );
  const listed = JSON.parse(
    (await porthole(['mcp', '--url', game.url], { input: message('tools/list') })).stdout,
  ).result;
  assert.deepEqual(
    [listed.tools.map(({ name }) => name), listed.ttlMs, listed.cacheScope],
    [READING_TOOLS, 0, 'private'],
  );
  for (const header of ['worlds', `=?base64?${btoa('worlds')}?=`]) {
    assert.match(
      (await post('tools/call', { name: 'worlds' }, { 'Mcp-Name': header })).result.content[0].text,
      /^Running/,
    );
  }
  for (const [status, code, ...request] of [
    [400, -32020, 'tools/call', { name: 'worlds' }, { 'Mcp-Name': 'sql' }],
    [400, -32020, 'tools/list', {}, { 'Mcp-Method': 'tools/call' }],
    [400, -32020, 'tools/list', {}, { 'MCP-Protocol-Version': '2025-11-25' }],
    [400, -32022, 'tools/list', { version: '2099-01-01' }],
    [400, -32602, 'tools/list', { capabilities: null }],
    [404, -32601, 'ping'],
  ]) {
    const answer = await post(...request);
    assert.deepEqual([answer.status, answer.error.code], [status, code], JSON.stringify(request));
  }
});
