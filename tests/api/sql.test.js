// What users' SQL may not do, and what a damaged or tampered session file is told.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { porthole, scratchDir, startViewer } from '../support/program.js';

const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const folder = scratchDir();
const session = path.join(folder, 'session.db');
let viewer;

before(async () => {
  const trace = path.join(scratchDir(), 'trace.json');
  fs.writeFileSync(trace,
    JSON.stringify(Array.from({ length: 3000 }, (_, ts) => ({ ph: 'i', name: `step ${ts}`, ts }))));
  await porthole(['import', trace, '-o', session]);
  viewer = await startViewer([session]);
});
after(() => viewer.stop());

const repeated = (count, text, separator = ', ') => Array(count).fill(text).join(separator);

for (const [what, query, cause] of [
  ['ATTACH', `ATTACH '${folder}/other.db' AS other`, /read-only/],
  ['VACUUM INTO', `VACUUM INTO '${folder}/copy.db'`, /read-only/],
  ['load_extension', `SELECT load_extension('${folder}/none')`, /read-only/],
  ['a write', 'DELETE FROM timeline', /read-only/],
  ['a temporary table', 'CREATE TEMP TABLE events (seq)', /read-only/],
  ['a setting', 'PRAGMA hard_heap_limit = 1', /read-only/],
  ['a second statement', 'SELECT 1; DELETE FROM timeline', /one statement at a time/],
  ['a huge blob', 'SELECT zeroblob(1000000000)', /past 20480 KiB.*memory limit/],
  ['many large values', `SELECT ${repeated(200, 'randomblob(19000000)')}`, /its share of this query's memory limit/],
  ['a large row', 'SELECT randomblob(15000000), randomblob(15000000)', /a row is past the limit of 20 MiB/],
  ['an endless string', `${ENDLESS} SELECT length(printf('%s', randomblob(i * 30000000))) FROM n`, /memory limit/],
  ['many temporary tables', `SELECT ${repeated(100, '(SELECT count(DISTINCT text) FROM timeline)')}`,
    /too many columns, sorts/]]) {
  test(`${what} is refused, and the next query works`, async () => {
    const original = fs.readFileSync(session);
    await assert.rejects(viewer.post('/sql', { query }), cause);
    const { code, stderr } = await porthole(['sql', session, query]);
    assert.equal(code, 2);
    assert.match(stderr, cause);
    assert.deepEqual((await viewer.post('/sql', { query: 'SELECT count(*) AS n FROM events' })).rows, [{ n: 3000 }]);
    assert.deepEqual(fs.readdirSync(folder), ['session.db']);
    assert.ok(fs.readFileSync(session).equals(original));
  });
}

test('an endless query is stopped', async () => {
  const { code, stderr } = await porthole(['sql', session, `${ENDLESS} SELECT count(*) FROM n`, '--time-limit', '1']);
  assert.equal(code, 2);
  assert.match(stderr, /ran past its time limit/);
});

test('the longest text can be sorted and joined, and the largest attachment read', async () => {
  const longest = 'hex(zeroblob(131072))';
  const sorted = `SELECT e.*, ${longest} || e.text AS long FROM events e JOIN events f USING (seq)
    WHERE seq < 4 ORDER BY e.text DESC`;
  assert.equal((await viewer.post('/sql', { query: sorted })).rows[0].long.length, 262144 + 'step 2'.length);
  assert.deepEqual((await viewer.post('/sql', { query: 'SELECT length(randomblob(16 << 20)) AS n' })).rows,
    [{ n: 16 << 20 }]);
});

function spoiled(spoil) {
  const file = path.join(scratchDir(), 'spoiled.db');
  fs.copyFileSync(session, file);
  if (typeof spoil === 'string') execFileSync('sqlite3', [file, spoil]);
  else fs.writeFileSync(file, spoil(fs.readFileSync(file)));
  return file;
}

const endlessView = (name) => `CREATE VIEW ${name} AS ${ENDLESS} SELECT max(i) AS id FROM n`;

for (const [what, spoil, cause] of [
  ['that is cut off', (bytes) => bytes.subarray(0, bytes.length / 2), /cut off or corrupt/],
  ['that is corrupt', (bytes) => bytes.fill(0xEE, bytes.length - 100000), /cut off or corrupt/],
  ['of another program', 'PRAGMA application_id = 7', /another program's SQLite file/],
  ['of a newer format', 'PRAGMA user_version = 99', /format version is 99.*use a newer Porthole/],
  ['with an endless view for a table', `UPDATE session SET ended = NULL; DROP TABLE worlds; ${endlessView('WORLDS')}`,
    /table WORLDS has been replaced/],
  ['with a computed column', 'ALTER TABLE timeline ADD COLUMN extra AS (zeroblob(900000000))',
    /table timeline has been replaced/]]) {
  test(`a session ${what} gets its cause from every way in`, async () => {
    const file = spoiled(spoil);
    for (const args of [['sql', file, 'SELECT max(text) FROM events'], ['import', file, '-o', `${file}.db`],
      ['export', file]]) {
      const { code, stderr } = await porthole(args);
      assert.equal(code, 2);
      assert.match(stderr, cause);
    }
    const { status, json } = await viewer.request('POST', '/import',
      { query: { name: 'sent.db' }, body: fs.readFileSync(file) });
    assert.equal(status, 422);
    assert.match(json.error.message, cause);
    assert.match(json.error.message, /^cannot import sent\.db: [^/]*$/);
    assert.deepEqual(fs.readdirSync(path.dirname(file)), ['spoiled.db']);
  });
}

test('a view that has been replaced is not run, and a view of the user\'s own is', async () => {
  const replaced = await porthole(['sql', spoiled(`DROP VIEW events; ${endlessView('events')}`),
    'SELECT * FROM events']);
  assert.match(replaced.stderr, /view events has been replaced/);
  const own = await porthole(['sql', spoiled('CREATE VIEW mine AS SELECT count(*) AS n FROM events'),
    'SELECT * FROM mine', '--json']);
  assert.deepEqual(JSON.parse(own.stdout), [{ n: 3000 }]);
});
