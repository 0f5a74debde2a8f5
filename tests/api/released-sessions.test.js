// What released builds recorded with tests/fixtures/every_record.c opens whole, through every route and command.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { lockedOut } from '../support/locked-out.js';
import { holdInSqlite } from '../support/outside-lock.js';
import { Program, ROOT, porthole, scratchDir, startViewer } from '../support/program.js';

const sqlite = (path, query) => execFileSync('sqlite3', [path, query], { encoding: 'utf8' }).trim();
const contentsOf = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]);

function unpack(fixture) {
  const folder = scratchDir();
  for (const [name, packed] of contentsOf(join(ROOT, 'tests/fixtures', fixture))) {
    writeFileSync(join(folder, name.replace(/\.gz$/, '')), gunzipSync(packed));
  }
  const name = readdirSync(folder).find((each) => each.endsWith('.db'));
  return { folder, path: join(folder, name) };
}

/** These are about a running game, or need a WebSocket. They may refuse, but not fail. */
const NEED_A_GAME = ['/live', '/pages/{id}', '/report-files', '/report-files/content', '/switches', '/history'];
/** These are about one zone, stack or catch, and format 1 has none. */
const NEED_FORMAT_2 = ['/profile/zone', '/profile/histogram', '/stacks/{id}', '/catches/{id}', '/caught-writes'];

async function askEveryRoute(viewer) {
  const [event] = await viewer.list('/events', { source: 'Attachments' });
  const [report] = await viewer.list('/reports');
  const ids = {
    '/events/{seq}': event.seq,
    '/reports/{id}': report.id,
    '/plots/{id}': (await viewer.list('/plots', { name: 'speed' }))[0].id,
    '/attachments/{id}': (await viewer.get(`/events/${event.seq}`)).attachments[0].id,
  };
  const world = event.world_id;
  const queries = {
    '/reports/compare': { a: report.id, b: report.id },
    '/profile/compare': { base: world, world },
    '/diff': { a: world, b: world },
    '/why': { world, object: 7, field: 'health', frame: 102 },
    '/trim': { from_marker: 'Round 1' },
    '/frame': { world, frame: 101 },
    '/shapes': { world, frame: 101 },
    '/report-files/content': { path: 'Save/none.report.json' },
  };
  const answers = {};
  for (const [route, { get }] of Object.entries((await viewer.get('/openapi.json')).paths)) {
    if (!get) continue;
    const takesWorld = get.parameters?.some(({ name }) => name === 'world');
    const query = queries[route] ?? (takesWorld ? { world } : {});
    const answer = await viewer.request('GET', route.replace(/{\w+}/, ids[route] ?? 1), { query });
    const isFine = answer.status === 200 || ([...NEED_A_GAME, ...NEED_FORMAT_2].includes(route) && answer.status < 500);
    assert.ok(isFine, `${route} answered ${answer.status}: ${answer.text}`);
    answers[route] = answer;
  }
  return answers;
}

async function assertWhole(start, path, { rounds, ended }) {
  const viewer = start(['view', '--no-open', '--port', '0', path]);
  try {
    viewer.url = await viewer.readLine();
    const answers = await askEveryRoute(viewer);
    const column = (route, key) => Object.values(answers[route].json).find(Array.isArray).map((row) => row[key]);
    assert.equal(answers['/status'].json.ended, ended);
    assert.deepEqual(column('/objects', 'name'), ['Hero', 'Grub']);
    assert.deepEqual(column('/spans', 'text'), ['patrol 1']);
    assert.deepEqual(column('/reports', 'title').slice(0, 1), ['Autosave']);
    assert.match(answers['/reports/{id}'].text, /disk 1 is full.*matches/);
    assert.match(answers['/snapshots'].text + answers['/providers'].text, /Brain/);
    assert.match(answers['/logs'].text, /lost 1/);
    assert.match(answers['/shapes'].text, /sphere/);
    assert.match(answers['/shapes'].text, /box/);
    assert.match(answers['/shapes/channels'].text, /Walls/);
    assert.match(answers['/why'].text, /physics/);
    assert.match(answers['/seen'].text, /Quest/);
    assert.equal(answers['/attachments/{id}'].text, 'saved');

    const rowsOf = async (query) => (await viewer.post('/sql', { query })).rows.flatMap(Object.values);
    const perRound = { events: 5, spans: 1, plots: 9, reports: 2, snapshots: 1, shapes: 6, writes: 7, trace_gaps: 1 };
    for (const [table, count] of Object.entries(perRound)) {
      assert.deepEqual(await rowsOf(`SELECT count(*) FROM ${table}`), [count * rounds], table);
    }
    const ofEachRound = (...values) => values.slice(0, rounds).flat();
    assert.deepEqual(
      await rowsOf("SELECT text, object_name, frame FROM events WHERE object = 7 AND category = 'Hit'"),
      ofEachRound(['hit for 5', 'Hero', 101], ['hit for 10', 'Hero', 201]),
    );
    assert.deepEqual(
      await rowsOf("SELECT old, new FROM writes WHERE field = 'health' AND frame % 100 = 2"),
      ofEachRound([89, 88], [79, 78]),
    );
  } finally {
    await viewer.stop('SIGTERM');
  }

  const run = async (...args) => {
    const command = start(args);
    const { code, stdout, stderr } = await command.ended();
    assert.equal(code, 0, `${args}: ${stderr}`);
    return { stdout, dir: command.dir };
  };
  const HITS = "SELECT text FROM events WHERE category = 'Hit'";
  const trim = await run('trim', path, '--from-marker', `Round ${rounds}`, '-o', 'trim.db');
  assert.equal(sqlite(join(trim.dir, 'trim.db'), HITS), `hit for ${rounds * 5}`);
  const imported = await run('import', path, '-o', 'import.db');
  assert.equal(sqlite(join(imported.dir, 'import.db'), HITS).split('\n').length, rounds);
  for (const format of ['chrome', 'jsonl', 'csv']) {
    assert.match((await run('export', path, '--format', format)).stdout, new RegExp(`hit for ${rounds * 5}`), format);
  }
}

const asOwner = (args) => new Program('porthole', { args });

test('a session of format 1 opens whole, and nothing in its folder changes', async () => {
  const { folder, path } = unpack('format-1-clean');
  const before = contentsOf(folder);
  await assertWhole(asOwner, path, { rounds: 2, ended: 'clean' });
  assert.deepEqual(contentsOf(folder), before);
});

test('so it does in a read-only folder', async (t) => {
  const { folder, path } = unpack('format-1-clean');
  await assertWhole(lockedOut(t, folder), path, { rounds: 2, ended: 'clean' });
});

test('a crashed folder of format 1 gets back what only its journal held', async () => {
  const { folder, path } = unpack('format-1-crashed');
  await assertWhole(asOwner, path, { rounds: 2, ended: 'crashed' });
  assert.match(sqlite(path, 'SELECT text FROM logs'), /^lost 1\nlost 2\nCrashed with SIGSEGV/);
  assert.equal(sqlite(path, 'PRAGMA integrity_check; PRAGMA journal_mode'), 'ok\ndelete');
  assert.deepEqual(readdirSync(folder).filter((name) => /\.db./.test(name)), []);
});

test('recovered, it opens in a read-only folder', async (t) => {
  const { folder, path } = unpack('format-1-crashed');
  await porthole(['recover', path]);
  execFileSync('rm', ['-rf', join(folder, 'reports')]);
  await assertWhole(lockedOut(t, folder), path, { rounds: 2, ended: 'crashed' });
});

test('not yet recovered and in a read-only folder, it opens whole too', async (t) => {
  const { folder, path } = unpack('format-1-crashed');
  await assertWhole(lockedOut(t, folder), path, { rounds: 2, ended: 'crashed' });
});

test('a note and a pin leave the format as it is, so the release that recorded it still opens it', async (t) => {
  const { path } = unpack('format-1-clean');
  const viewer = await startViewer([path]);
  t.after(() => viewer.stop());
  assert.deepEqual(await viewer.list('/notes'), []);
  assert.equal((await porthole(['note', path, 'odd', '--at', '0.01'])).code, 0);
  assert.equal((await porthole(['pin', path])).code, 0);
  assert.equal((await viewer.list('/notes'))[0].text, 'odd');
  assert.equal(sqlite(path, 'PRAGMA user_version; SELECT pinned FROM session'), '1\n1');
});

test('a file that a released game still records into takes a note, and keeps its format', async (t) => {
  const { path } = unpack('format-1-crashed');
  const game = new Program('/usr/bin/env', { args: ['flock', `${path}.journal`, 'cat'] });
  t.after(() => game.stop());
  await game.ask('locked');
  const reader = await holdInSqlite({ sessionPath: path }, 'BEGIN');
  t.after(() => reader.stop());
  assert.equal((await porthole(['note', path, 'odd', '--at', '0.001'])).code, 0);
  const query = 'PRAGMA user_version; SELECT ended IS NULL FROM session; SELECT text FROM notes';
  assert.equal(sqlite(path, query), '1\n1\nodd');
});

test('the fixtures hold no path of the machine that made them', () => {
  for (const fixture of ['format-1-clean', 'format-1-crashed']) {
    for (const [name, bytes] of contentsOf(unpack(fixture).folder)) {
      assert.doesNotMatch(bytes.toString('latin1'), /\/(home|root|tmp|usr|work)\//, name);
    }
  }
});
