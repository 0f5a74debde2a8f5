// Requests past each limit get a refusal or a shorter answer that says so, and take only so much memory.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { porthole, scratchDir, startProgram, startViewer } from '../support/program.js';
import { openSocket } from '../support/wire.js';

const MIB = 1 << 20;
const MEMORY_CAP_BYTES = 256 * MIB;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function assertWithinMemory({ pid }) {
  if (process.platform !== 'linux' || /lib[at]san|clang_rt/.test(readFileSync(`/proc/${pid}/maps`, 'utf8'))) return;
  const peakBytes = 1024 * readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1];
  assert.ok(peakBytes < MEMORY_CAP_BYTES, `the server has used ${peakBytes / MIB} MiB`);
}

/** What the server says to a request's head, with no body sent. */
async function answerToHead(server, line, bodyBytes) {
  const socket = (await openSocket(server)).ref();
  socket.write(`${line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${bodyBytes}\r\n\r\n`);
  return Buffer.concat(await socket.toArray()).toString();
}

describe('a session with too much of everything', () => {
  let viewer;
  let stalled;
  const refusal = async (method, route, options) => {
    const { status, json } = await viewer.request(method, route, options);
    return `${status} ${json.error?.code} ${json.error?.message}`;
  };
  before(async () => {
    const trace = join(scratchDir(), 'trace.json');
    const marker = { porthole: { kind: 'marker' } };
    writeFileSync(
      trace,
      JSON.stringify([
        ...times(40, (ts) => ({ ph: 'i', ts, tid: 'Long', name: 'x'.repeat(250_000) })),
        ...times(600, (ts) => ({ ph: 'i', ts, tid: ts, name: 'lane' })),
        ...times(600, (ts) => ({ ph: 'i', ts, tid: 'Marker', name: `marker ${ts}`, args: marker })),
        ...times(2100, (ts) => ({ ph: 'X', ts, dur: 3000, tid: 'Spans', name: 'span' })),
      ]),
    );
    viewer = await startViewer([trace]);
    stalled = answerToHead(viewer, 'POST /api/v1/sql', 100);
  });
  afterEach(() => assertWithinMemory(viewer));
  after(() => viewer.stop());

  test('a page has at most 10,000 rows, and ends early past 8 MiB of text', async () => {
    assert.match(await refusal('GET', '/events?limit=10001'), /^400 invalid .*1 to 10000/);
    const { events, next } = await viewer.get('/events', { source: 'Long', limit: 10000 });
    assert.equal(events.length, Math.ceil((8 * MIB) / 250_000));
    assert.equal((await viewer.get('/events', { source: 'Long', after: next })).events.length, 40 - events.length);
  });

  test('a parameter has at most 2,000 values', async () => {
    assert.deepEqual((await viewer.get('/events', { source: times(2000, (i) => `s${i}`) })).events, []);
    assert.match(
      await refusal('GET', '/events', { query: { source: times(2001, String) } }),
      /^413 too_large .*2000 values/,
    );
  });

  test('a timeline answer says what it has left out', async () => {
    assert.match(await refusal('GET', '/timeline?buckets=4097'), /^400 invalid .*4096/);
    const all = await viewer.get('/timeline', { buckets: 4096 });
    assert.deepEqual([all.lanes.length, all.lanes_omitted, all.markers.length], [512, true, 500]);
    const spans = await viewer.get('/timeline', { source: 'Spans' });
    assert.deepEqual([spans.spans.length, spans.spans_omitted, spans.lanes_omitted], [2000, true, false]);
  });

  test('a query is stopped at its time limit, and refused past its length', async () => {
    const endless = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n';
    assert.match(await refusal('POST', '/sql', { body: { query: endless } }), /^422 time_limit /);
    assert.match(await refusal('POST', '/sql', { body: { query: 'SELECT 1'.padEnd(MIB / 2) } }), /^413 .*128 KiB/);
  });

  test("a note's text and attachment have their limits, the second before it is sent", async () => {
    assert.match(await refusal('POST', '/notes', { body: { text: 'x'.repeat(MIB / 2) } }), /^413 .*256 KiB/);
    assert.match(
      await answerToHead(viewer, 'POST /api/v1/attachments?note=1', 16 * MIB + 1),
      /^HTTP\/1.1 413.*16 MiB/s,
    );
  });

  test('a page of notes ends early too', async () => {
    for (let at = 0; at < 36; at++) await viewer.post('/notes', { at, text: 'x'.repeat(250_000) });
    assert.equal((await viewer.get('/notes')).notes.length, Math.ceil((8 * MIB) / 250_000));
  });

  test('a request whose body never comes is given up', async () => {
    assert.match(await stalled, /^HTTP\/1.1 400.*broke off after 0 bytes/s);
  });

  test('a request past 32 connections is not lost, but answered once they close', async () => {
    const held = await Promise.all(times(32, () => openSocket(viewer)));
    const asked = viewer.get('/status');
    await Promise.all(held.map((socket) => once(socket.ref().resume().end(), 'close')));
    assert.equal((await asked).mode, 'viewer');
  });
});

test('a server shows at most 256 files', async (t) => {
  const log = join(scratchDir(), 'one.log');
  writeFileSync(log, 'LogInit: one');
  await porthole(['import', log, '-o', `${log}.db`]);
  const viewer = await startViewer(Array(256).fill(`${log}.db`));
  t.after(() => viewer.stop());
  const { status, json } = await viewer.request('POST', '/import', { body: 'LogInit: two' });
  assert.equal(status, 413);
  assert.match(json.error.message, /at most 256 files/);
  assert.equal((await viewer.list('/logs')).length, 256);
  assertWithinMemory(viewer);
});

test('a read-only server refuses an upload before it is sent', async (t) => {
  const game = await startProgram('server_host', { args: ['read_only', 'yes'] });
  t.after(() => game.stop());
  assert.match(await answerToHead(game, 'POST /api/v1/import', 1024 * MIB), /^HTTP\/1.1 403.*read-only/s);
});
