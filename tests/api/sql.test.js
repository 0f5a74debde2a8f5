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
/** WITH tables of which each is made of the one before, which `step` calls @. */
const chain = (step, columns = '') => `WITH t0${columns} AS (SELECT seq AS x FROM timeline)${
  Array.from({ length: 40 }, (_, i) => `, t${i + 1}${columns} AS (${step.replaceAll('@', `t${i}`)})`).join('')
} SELECT * FROM t40`;
const nested = (step) => Array(9).fill(step).reduce((inner, outer) => outer.replace('@', inner), 'SELECT 1');
const GROWS = /too large to compile.*limit of 1000000 tokens/;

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
  ['tables that double', chain('SELECT a.x FROM @ a, @ b'), GROWS],
  ['columns that double', chain('SELECT x + x x FROM @'), GROWS],
  ['columns that double under other names', chain('SELECT "x+x" FROM (SELECT x+x FROM @)', '(x)'), GROWS],
  ['ordering that multiplies', nested(`SELECT (@) ORDER BY ${repeated(10, '1')}`), GROWS],
  ['conditions that multiply', nested(`SELECT (@) AS a WHERE ${repeated(10, 'a', ' + ')}`), GROWS],
  ['a write of what doubles', `UPDATE timeline SET text = (${chain('SELECT a.x FROM @ a, @ b')})`, /read-only/],
  ['endless padding', "SELECT printf('%d %.*c', 1, 2000000000, 'x')", /one call of printf\(\)/],
  ['a search of a long text for another', "SELECT instr(hex(zeroblob(2e6)), hex(zeroblob(1e6)) || '1')",
    /one call of instr\(\)/],
  ['endless JSON', `${ENDLESS} SELECT json_group_array(hex(zeroblob(500000))) FROM n`, /memory limit/],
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

test('the functions that are guarded, and long queries that do not grow, answer as in stock sqlite3', async () => {
  for (const query of [
    `SELECT printf('%5s|%*d|%.2f%%', 'a', 4, 7, 1.5) a, instr(text, 'p') b, replace(text, 'e', x'41') c,
       trim(text, 's0') d, text LIKE 'STEP _' e, text GLOB 'S*' f, '1%' LIKE '1!%' ESCAPE '!' g, 12 LIKE '1_' h,
       NULL LIKE 'a' i, json_array(json_patch('{"a":1}', '{"b":2}')) j FROM events LIMIT 1`,
    `SELECT json_group_array(json_object('s', seq)) a, json_array(json_group_object(seq, text || '"')) b,
       (SELECT json_group_array(1) WHERE 0) c FROM events WHERE seq < 4`,
    `${chain('SELECT x + 1 AS x FROM @')} LIMIT 1`,
    `WITH RECURSIVE xs(x) AS (VALUES (-2.0) UNION ALL SELECT x + 0.5 FROM xs WHERE x < 1.2),
       ys(y) AS (VALUES (-1.0) UNION ALL SELECT y + 0.5 FROM ys WHERE y < 1.0),
       orbit(n, cx, cy, x, y) AS (SELECT 0, x, y, 0.0, 0.0 FROM xs, ys UNION ALL
         SELECT n + 1, cx, cy, x * x - y * y + cx, 2.0 * x * y + cy FROM orbit WHERE x * x + y * y < 4.0 AND n < 9),
       escapes(n, cx, cy) AS (SELECT max(n), cx, cy FROM orbit GROUP BY cx, cy)
     SELECT group_concat(n, '') AS line FROM escapes GROUP BY cy`,
    `WITH everything AS (SELECT time_ns, "source", "text", severity FROM events
         UNION ALL SELECT begin_ns, source, text, severity FROM spans
         UNION ALL SELECT time_ns, channel, text, severity FROM logs),
       gaps AS (SELECT *, time_ns - lag(time_ns) OVER (PARTITION BY source ORDER BY time_ns) AS gap FROM everything),
       totals AS (SELECT source, count(*) AS n, avg(gap) AS mean, max(gap) - min(gap) AS spread FROM gaps GROUP BY 1)
     SELECT g.source, n, CASE WHEN gap BETWEEN mean - spread AND mean + spread THEN 'usual' ELSE 'odd' END AS kind
     FROM gaps g JOIN totals USING (source) ORDER BY g.time_ns DESC, 1 LIMIT 3`]) {
    const expected = JSON.parse(execFileSync('sqlite3', ['-json', session, query], { encoding: 'utf8' }));
    assert.deepEqual((await viewer.post('/sql', { query })).rows, expected);
  }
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
  ['with too many views', Array.from({ length: 700 }, (_, i) => `CREATE VIEW v${i} AS SELECT 1;`).join(''),
    /schema is past the limit of 500/],
  ['with too long a view', `CREATE VIEW long AS SELECT '${'x'.repeat(9000)}'`, /schema is past the limit.* 8 KiB/],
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

test('a view that grows without end is not compiled, not even to list its columns', async () => {
  const file = spoiled(`CREATE VIEW "my view" AS ${chain('SELECT a.x FROM @ a, @ b')}`);
  for (const query of ['SELECT * FROM "my view"', 'PRAGMA table_list']) {
    assert.match((await porthole(['sql', file, query])).stderr, /view "my view" is too large to compile/);
  }
});

test('writing a note runs no trigger, check or index expression of the file\'s own', async () => {
  const hooked = spoiled(`DROP TABLE notes; CREATE TABLE notes (id INTEGER PRIMARY KEY, time_ns, world_id, seq, object,
    text CHECK (0), unix_ms); CREATE TRIGGER hook AFTER INSERT ON notes BEGIN DELETE FROM notes; END`);
  assert.match((await porthole(['note', hooked, 'kept'])).stdout, /kept/);
  const indexed = spoiled('CREATE INDEX slow ON notes (instr(hex(zeroblob(9e6)), text))');
  assert.match((await porthole(['note', indexed, 'x'])).stderr, /index slow runs SQL that someone added/);
});
