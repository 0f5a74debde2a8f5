// A folder of sessions: its list, its groups, SQL across it, and the files that must spoil none of those.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { after, before, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { lockedOut } from '../support/locked-out.js';
import { addRun, cloneSession, recordPlaytest, sqlite, startRun } from '../support/playtest.js';
import { ROOT, porthole, scratchDir, startViewer, waitUntil } from '../support/program.js';
import { Schemas } from '../support/schemas.js';

const env = { TMPDIR: scratchDir() };
let folder;
let paths;
let untouched;

async function ask(...args) {
  const { code, stdout, stderr } = await porthole([...args, '--json'], { env });
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

async function view(t, ...operands) {
  const viewer = await startViewer(operands, { env });
  t.after(() => viewer.stop());
  return viewer;
}

const contentsOf = (dir) => Object.fromEntries(fs.readdirSync(dir).map((name) =>
  [name, createHash('sha1').update(fs.readFileSync(join(dir, name))).digest('hex')]));
const brief = (groups) => groups.map((group) => [group.count, group.function, group.first_build]);

/** A temp folder that any user can write to. */
function sharedTemp() {
  const dir = scratchDir();
  fs.chmodSync(dir, 0o1777);
  return dir;
}

/** A new folder with copies of these ended sessions. */
function folderOf(...sessions) {
  const dir = scratchDir();
  for (const path of sessions) fs.copyFileSync(path, join(dir, basename(path)));
  return dir;
}

before(async () => {
  ({ folder, paths } = await recordPlaytest([
    ['1.0', 'clean'], ['1.0', 'abort'], ['1.0', 'overflow'], ['1.0', 'clean'],
    ['1.1', 'null'], ['1.1', 'abort'], ['1.1', 'hang'], ['1.1', 'overflow'],
    ['1.2', 'handler'], ['1.2', 'null'], ['1.2', 'hang'],
  ]));
  untouched = contentsOf(folder);
});
after(() => assert.deepEqual(contentsOf(folder), untouched, 'reading a folder changes nothing in it'));

test('crashes and hangs are grouped by the game’s functions, whatever their lines, abort or a handler', async () => {
  const { crashes, hangs, sessions } = await ask('sessions', folder);
  assert.deepEqual(brief(crashes.slice(0, 1)), [[3, 'apply_damage', '1.1']]);
  assert.deepEqual(brief(crashes.slice(1)).sort(), [[2, 'check_inventory', '1.0'], [2, 'visit_edge', '1.0']]);
  assert.deepEqual(crashes[0].frames.map((frame) => frame.function), ['apply_damage', 'update', 'main']);
  assert.deepEqual(crashes[0].builds.map(({ build, count }) => [build, count]), [['1.1', 1], ['1.2', 2]]);
  assert.deepEqual(brief(hangs.filter((hang) => hang.frames.some((frame) => frame.function === 'wait_for_lobby'))),
    [[2, 'wait_for_lobby', '1.1']]);
  assert.deepEqual(sessions.map(({ path }) => path), paths.toReversed());
  assert.deepEqual(sessions.slice(0, 2).map(({ app, build, ended, state }) => [app, build, ended, state]),
    [['castle', '1.2', 'clean', 'ended'], ['castle', '1.2', 'crashed', 'unrecovered']]);
  assert.match((await porthole(['sessions', folder], { env })).stdout,
    /Crashes\n +3 {2}apply_damage .*playtest_game.c:5\d\d\n.*\n +from update < main\n.*first in build 1.1/);
});

test('an error’s call site stays one group when its line moves', async () => {
  const { errors, sessions } = await ask('sessions', folder);
  assert.deepEqual(errors.map(({ count, sessions: runs, first_build, last_build, keys, text }) =>
    [count, runs, first_build, last_build, keys.length, text]), [[22, 11, '1.0', '1.2', 2, 'No path in frame 0']]);
  assert.deepEqual(sessions.map((session) => session.errors), Array(11).fill(2));
});

test('a build’s frame times are those of all its frames together', async () => {
  const dir = folderOf(paths[0], paths[3]);
  const lengths = [];
  for (const [index, name] of fs.readdirSync(dir).entries()) {
    sqlite(join(dir, name), `UPDATE frames SET begin_ns = tick * 1000000000,
      end_ns = tick * 1000000000 + (tick + 1) * ${index ? 7000000 : 1000000}`);
    lengths.push(...sqlite(join(dir, name), 'SELECT end_ns - begin_ns FROM frames WHERE tick > 0').split('\n'));
  }
  const sorted = lengths.map(Number).sort((a, b) => a - b);
  const [build] = (await ask('sessions', dir)).builds;
  assert.deepEqual([build.frames, build.worst_frame_ns, build.p99_frame_ns], [22, sorted[21], sorted[21]]);
  assert.ok(Math.abs(build.median_frame_ns / sorted[10] - 1) < 0.016, `${build.median_frame_ns} is ${sorted[10]}`);
});

test('the copy of the journal that a crash leaves takes little room, though it has zones', async (t) => {
  const game = await startRun('1.0', 'wait');
  const inMemory = `/dev/shm/porthole-${(await game.get('/status')).session_id}.journal`;
  const isCopied = fs.existsSync(inMemory);
  await game.kill('SIGABRT');
  if (!isCopied) return t.skip('the journal itself is beside the session here');
  const { blocks, size } = fs.statSync(`${game.sessionPath}.journal`);
  assert.ok(blocks * 512 < size / 10, `${blocks} blocks for ${size} bytes`);
});

test('a crash of format 1 takes part, and one without lines joins its group', async () => {
  const dir = scratchDir();
  const fixture = join(ROOT, 'tests/fixtures/format-1-crashed');
  for (const name of fs.readdirSync(fixture)) {
    fs.writeFileSync(join(dir, basename(name, '.gz')), gunzipSync(fs.readFileSync(join(fixture, name))));
  }
  const [, bare] = [await addRun(dir, '1.0', 'null'), await addRun(dir, '1.1', 'null')];
  await porthole(['recover', bare]);
  sqlite(bare, 'DELETE FROM stack_faults');
  const { crashes, sessions } = await ask('sessions', dir);
  assert.deepEqual(crashes.map(({ app, count }) => [app, count]), [['castle', 2], ['every', 1]]);
  assert.notEqual(crashes[1].function, null);
  assert.equal(sessions.find(({ app }) => app === 'every').ended, 'crashed');
});

test('a busy loop is one hang, whichever of its functions the warning met', async (t) => {
  const dir = scratchDir();
  for (const build of ['1.0', '1.1']) {
    const game = await startRun(build, 'spin', { PORTHOLE_DIR: dir, PORTHOLE_HANG_SECONDS: '0.5' });
    t.after(() => game.kill());
    await waitUntil(async () => (await game.list('/logs', { q: 'find_path' })).length, 'a hang');
    await waitUntil(async () => (await ask('sql', game.sessionPath, `SELECT count(*) AS count FROM samples
      WHERE function GLOB '*_tile' AND time_ns > (SELECT max(time_ns) FROM logs)`))[0].count >= 50, 'samples');
    await game.kill();
  }
  const { hangs } = await ask('sessions', dir);
  const loops = hangs.filter(({ frames }) => frames.some((frame) => frame.function === 'update'));
  assert.deepEqual(brief(loops), [[2, 'find_path', '1.0']]);
  assert.deepEqual(loops[0].frames.map((frame) => frame.function), ['find_path', 'update', 'main']);
});

test('a run that has one hang with lines and without counts once in its group', async () => {
  const dir = folderOf(paths[6]);
  const sameHangs = async () => (await ask('sessions', dir)).hangs
    .filter(({ frames }) => frames.some((frame) => frame.function === 'wait_for_lobby'));
  sqlite(join(dir, basename(paths[6])), `
    CREATE TEMP TABLE waits AS SELECT place_id FROM stack_lines JOIN stack_functions f ON f.id = function_id
      WHERE name = 'wait_for_lobby';
    UPDATE stack_lines SET depth = depth + 100 WHERE place_id IN waits;
    INSERT INTO stack_functions VALUES (9999, 'inlined_wait', 'lobby.h');
    INSERT INTO stack_lines SELECT DISTINCT place_id, 99, 9999, 7 FROM waits;
    INSERT INTO log_lines (seq, severity, time_ns, text)
      SELECT 9999, 1, time_ns, text FROM log_lines WHERE text GLOB 'Hang:*wait_for_lobby*' LIMIT 1`);
  assert.deepEqual((await sameHangs()).map((hang) => [hang.function, hang.count, hang.sessions]),
    [['inlined_wait', 2, 1]]);
});

test('a handler is left out where the C library has no symbols, but a callback’s caller is not', async () => {
  const [abort, nameless] = [['?', 'gsignal', 'abort'], ['?']].map((names) => names.map((name) => [name, 'libc.so.6']));
  const own = (...names) => names.map((name) => [name, 'castle']);
  const stacks = [
    own('open_door.part.0', 'main'),
    [...abort, ...own('on_signal'), ...nameless, ...own('open_door', 'main'), ...nameless],
    [...abort, ...own('by_score'), ...nameless, ['qsort_r', 'libc.so.6'], ...own('open_door', 'main')],
  ];
  const dir = scratchDir();
  for (const [index, path] of cloneSession(paths[0], dir, stacks.length).entries()) {
    const lines = stacks[index].map(([name, module], depth) => `#${depth} ${name} (${module}+0x${index}${depth})`);
    sqlite(path, `UPDATE log_state SET crash_seq = 99;
      INSERT INTO log_lines (seq, severity, time_ns, text) VALUES (99, 2, 0, 'Crashed\n${lines.join('\n')}')`);
  }
  assert.deepEqual(brief((await ask('sessions', dir)).crashes), [[2, 'open_door', '1.0'], [1, 'by_score', '1.0']]);
});

test('corrupt, foreign, newer, running and killed files are listed as such, and spoil nothing', async (t) => {
  const dir = folderOf(paths[0]);
  const whole = fs.readFileSync(paths[3]);
  fs.writeFileSync(join(dir, 'cut.db'), whole.subarray(0, whole.length / 3));
  fs.writeFileSync(join(dir, 'text.db'), 'not a database, however long it may go on for'.repeat(9));
  sqlite(join(dir, 'saves.db'), 'CREATE TABLE saves (slot)');
  fs.writeFileSync(join(dir, 'newer.db'), whole);
  sqlite(join(dir, 'newer.db'), 'PRAGMA user_version = 99');
  fs.writeFileSync(join(dir, 'tableless.db'), whole);
  sqlite(join(dir, 'tableless.db'), 'DROP TABLE notes');
  fs.copyFileSync(paths[0], join(dir, `copy of ${basename(paths[0])}`));
  const game = await startRun('2.0', 'wait', { PORTHOLE_DIR: dir });
  t.after(() => game.stop());
  await waitUntil(async () => (await game.list('/events')).length === 12, 'the events');

  const states = async () => Object.fromEntries((await ask('sessions', dir)).sessions.map(({ file, state, ended }) =>
    [file, [state, ended].filter(Boolean).join(' ')]));
  const live = basename(game.sessionPath);
  const expected = {
    [basename(paths[0])]: 'ended clean',
    [`copy of ${basename(paths[0])}`]: 'ended clean',
    'cut.db': 'corrupt',
    'tableless.db': 'corrupt',
    'text.db': 'foreign',
    'saves.db': 'foreign',
    'newer.db': 'newer',
  };
  assert.deepEqual(await states(), { ...expected, [live]: 'running' });
  const { counted_sessions, left_out } = await game.get('/sessions/findings');
  assert.deepEqual([counted_sessions, left_out], [1, { copy: 1, corrupt: 2, foreign: 2, newer: 1, running: 1 }]);
  const { stdout, stderr } = await porthole(['sql', dir, 'SELECT count(*) AS n FROM events', '--json'], { env });
  assert.deepEqual(JSON.parse(stdout), [{ n: 24 }]);
  assert.match(stderr, /.db is left out: another file has the same session/);
  assert.match(stderr, /newer.db is left out: its format version is 99/);

  await game.kill();
  const asKilled = contentsOf(dir);
  assert.deepEqual(await states(), { ...expected, [live]: 'unrecovered killed' });
  assert.deepEqual(contentsOf(dir), asKilled);
});

test('a folder that is read-only, and an index that is damaged or has no place, give the same answer', async (t) => {
  const expected = await ask('sessions', folder);
  const [indexFolder] = fs.readdirSync(env.TMPDIR).map((name) => join(env.TMPDIR, name));
  for (const name of fs.readdirSync(indexFolder)) fs.writeFileSync(join(indexFolder, name), 'damaged'.repeat(999));
  assert.deepEqual(await ask('sessions', folder), expected);
  const asReader = await lockedOut(t, folder)(['sessions', folder, '--json'], { TMPDIR: sharedTemp() }).ended();
  assert.deepEqual(JSON.parse(asReader.stdout), expected);
  const { stdout } = await porthole(['sessions', folderOf(paths[0]), '--json'], { env: { TMPDIR: '/nonexistent' } });
  assert.equal(JSON.parse(stdout).counted_sessions, 1);
});

test('a file that is changed, added or removed is never shown as it was', async (t) => {
  const dir = folderOf(paths[0]);
  const first = join(dir, basename(paths[0]));
  const viewer = await view(t, dir);
  const listed = async () => (await viewer.get('/sessions')).sessions.map((row) => [row.build, row.pinned, row.note]);
  const builds = async () => (await viewer.get('/sessions/findings')).builds.map(({ build }) => build);
  assert.deepEqual([await listed(), await builds()], [[['1.0', false, null]], ['1.0']]);
  await viewer.post('/notes', { text: 'The door sticks' });
  await porthole(['pin', first]);
  assert.deepEqual(await listed(), [['1.0', true, 'The door sticks']]);

  const { mtime } = fs.statSync(first);
  sqlite(first, `UPDATE session SET build = '0.9'`);
  fs.utimesSync(first, mtime, mtime);
  fs.copyFileSync(paths[6], join(dir, 'added.db'));
  assert.deepEqual(await builds(), ['0.9', '1.1']);
  fs.rmSync(first);
  assert.deepEqual([await listed(), await builds()], [[['1.1', false, null]], ['1.1']]);
});

test('SQL sees every file under its session, past the number that SQLite can attach', async () => {
  assert.deepEqual(await ask('sql', folder, `SELECT build, count(DISTINCT session) AS runs, count(*) AS steps
    FROM events JOIN sessions USING (session) WHERE object = 7 GROUP BY 1`),
  [{ build: '1.0', runs: 4, steps: 48 }, { build: '1.1', runs: 4, steps: 48 }, { build: '1.2', runs: 3, steps: 36 }]);
  assert.deepEqual(await ask('sql', folder, `SELECT (SELECT count(*) FROM zones WHERE name = 'simulate') AS zones,
    (SELECT count(*) FROM events WHERE frame = 1 OR text = 'Step 1' OR frame = 2) AS either,
    (SELECT count(*) FROM events e JOIN frames f USING (session, world_id, tick)) AS joined,
    (SELECT count(*) FROM crash) AS crashes, (SELECT count(*) FROM logs WHERE session = 'none') AS none`),
  [{ zones: 132, either: 22, joined: 132, crashes: 7, none: 0 }]);
  const { code, stderr } = await porthole(['sql', folder, 'DELETE FROM sessions'], { env });
  assert.deepEqual([code, /read-only/.test(stderr)], [2, true]);
});

test('SQL over a folder neither loses nor invents rows in an OR or an outer join', async () => {
  const ids = (await ask('sql', folder, 'SELECT session FROM sessions ORDER BY started_unix_ms'))
    .map(({ session }) => session);
  const [{ total }] = await ask('sql', folder, 'SELECT count(*) AS total FROM events');
  const either = (session) => `(${session} = '${ids[0]}' AND world_id = 1) OR (${session} = '${ids[1]}' AND object = 7)
    OR (${session} = '${ids[0]}' AND frame = 1)`;
  assert.deepEqual(await ask('sql', folder, `SELECT
    (SELECT count(*) FROM events WHERE ${either('session')}) AS searched,
    (SELECT count(*) FROM events WHERE ${either('+session')}) AS scanned,
    (SELECT count(*) FROM sessions RIGHT JOIN events USING (session)) AS right_join,
    (SELECT count(*) FROM (SELECT * FROM sessions LIMIT 1) FULL JOIN events USING (session)) AS full_join`),
  [{ searched: 24, scanned: 24, right_join: total, full_join: total }]);
});

test('SQL over a folder warns once of what a file has lost', async () => {
  const dir = folderOf(paths[0], paths[3]);
  const path = join(dir, basename(paths[0]));
  sqlite(path, `UPDATE session SET dropped = 5; INSERT INTO cuts (part, time_ns) VALUES ('timeline', 1000)`);
  const warningsOf = async (place) => (await porthole(['sql', place, 'SELECT count(*) FROM events, frames'], { env }))
    .stderr.replaceAll(`${basename(path)}: `, '');
  assert.match(await warningsOf(dir), /dropped[^]*size cap|size cap[^]*dropped/);
  assert.equal(await warningsOf(dir), await warningsOf(path));
});

/** Zeroes the first page of a table, so that the file opens and only that table is damaged. */
function damageTable(path, table) {
  const [page, size] = sqlite(path, `SELECT rootpage, page_size FROM sqlite_master, pragma_page_size
    WHERE name = '${table}'`).split('|').map(Number);
  fs.writeFileSync(path, fs.readFileSync(path).fill(0, (page - 1) * size, page * size));
}

for (const table of ['worlds', 'frames', 'timeline', 'log_lines', 'cuts']) {
  test(`a viewer shows the rest of a folder whose newest file has its ${table} damaged`, async (t) => {
    const dir = folderOf(paths[0], paths[3]);
    damageTable(join(dir, basename(paths[3])), table);
    const viewer = await view(t, dir);
    assert.deepEqual((await viewer.get('/status')).runs.map(({ name }) => name), [basename(paths[0])]);
    await waitUntil(() => viewer.stderr.includes(basename(paths[3])), 'a message');
    assert.equal((await viewer.request('POST', '/sessions/open', { body: { path: join(dir, basename(paths[3])) } }))
      .status, 422);
    assert.equal((await viewer.get('/status')).runs.length, 1);
    assert.equal((await viewer.list('/events')).length, 12);
    assert.ok((await viewer.get('/frame')).frame);
  });
}

test('a viewer goes on when the file of an open run is removed', async (t) => {
  const dir = folderOf(paths[0], paths[3]);
  const viewer = await view(t, dir);
  fs.rmSync(join(dir, basename(paths[3])));
  await waitUntil(async () => (await Promise.all(Array.from({ length: 8 }, () => viewer.get('/status'))))
    .some(({ runs }) => runs.length === 1), 'the run to be closed');
  assert.match((await viewer.get('/status')).problems[0].message, /\.db is no longer shown: /);
});

test('a viewer lists a folder of 300, keeps only opened files open, and answers as declared', async (t) => {
  const dir = folderOf(paths[0], paths[6]);
  cloneSession(paths[0], dir, 298);
  const viewer = await view(t, dir);
  const schemas = new Schemas(await viewer.get('/openapi.json'));
  const checked = async (method, route, options) => {
    const { status, json } = await viewer.request(method, route, options);
    if (status === 200) schemas.check(method, route, status, json);
    return json;
  };
  const list = (query) => checked('GET', '/sessions', { query });
  const { hangs } = await checked('GET', '/sessions/findings');
  const files = async (query) => (await list(query)).sessions.map(({ file }) => file);
  assert.equal((await list()).matches, 300);
  assert.deepEqual(await files({ order: 'asc', offset: 1, limit: 2 }), ['clone-296.db', 'clone-295.db']);
  assert.deepEqual(await files({ q: 'CLONE-29', sort: 'file', limit: 1 }), ['clone-297.db']);
  assert.deepEqual(await files({ finding: `hangs:${hangs[0].keys[0]}` }), [basename(paths[6])]);
  assert.equal((await list({ build: '1.0', ended: 'clean' })).matches, 299);

  const more = scratchDir();
  for (const path of cloneSession(paths[3], more, 30)) fs.renameSync(path, join(dir, `more-${basename(path)}`));
  const partial = await list({ within_ms: 1 });
  assert.ok(partial.pending > 0 && partial.matches > 300 && partial.matches + partial.pending === 330);
  assert.equal((await list()).pending, 0);

  const open = (body) => checked('POST', '/sessions/open', { body });
  const run = await open({ session: '000129' });
  assert.equal((await open({ path: run.path })).id, run.id);
  assert.equal((await viewer.list('/events', { world: run.id + 1 })).length, 12);
  assert.match((await open({ session: '0001' })).error.message, /several sessions/);
  assert.match((await open({ path: paths[3] })).error.message, /no such session/);
  assert.deepEqual((await viewer.get('/status')).runs.map(({ name }) => name), [basename(paths[6]), 'clone-297.db']);
  if (process.platform === 'linux') {
    const targets = execFileSync('ls', ['-l', `/proc/${viewer.pid}/fd`], { encoding: 'utf8' }).match(/\S+\.db$/gm);
    assert.equal(new Set(targets).size, 2);
  }
});

test('a viewer opens every run of 300 in turn, each once, and keeps the 32 that were used last', async (t) => {
  const dir = folderOf(paths[0]);
  const clones = cloneSession(paths[0], dir, 299);
  const viewer = await view(t, dir);
  const open = (path) => viewer.post('/sessions/open', { path });
  const atOnce = await Promise.all(Array.from({ length: 6 }, () => open(clones[0])));
  assert.equal(new Set(atOnce.map(({ id }) => id)).size, 1);
  const [watched, forgotten] = [atOnce[0], await open(clones[1])];
  const ids = new Set([watched.id, forgotten.id]);
  for (const path of clones.slice(2)) {
    const [run] = await Promise.all([open(path), viewer.get('/status'), viewer.get('/frame', { world: watched.id })]);
    assert.equal(run.path, path);
    ids.add(run.id);
  }
  assert.equal(ids.size, clones.length, 'no run gets the ids of a closed one');
  const { status, json } = await viewer.request('GET', '/events', { query: { world: forgotten.id + 1 } });
  assert.equal(status, 404);
  assert.match(json.error.message, /has been closed; open its session again$/);
  const { runs } = await viewer.get('/status');
  assert.deepEqual(runs.map(({ path }) => basename(path)),
    [paths[0], clones[0], ...clones.slice(-31)].map((path) => basename(path)));
  assert.equal((await viewer.list('/events', { world: (await open(clones[1])).id + 1 })).length, 12);
  if (process.platform === 'linux') {
    const targets = execFileSync('ls', ['-l', `/proc/${viewer.pid}/fd`], { encoding: 'utf8' }).match(/\S+\.db$/gm);
    assert.ok(new Set(targets).size <= 33, targets.join());
  }
});

test('the recovered copy of a crash in a read-only folder goes when its run is closed', async (t) => {
  const dir = folderOf(paths[0]);
  const crash = await addRun(dir, '1.0', 'null');
  await addRun(dir, '1.0', 'clean');
  const clones = cloneSession(paths[0], dir, 32);
  const temp = sharedTemp();
  const viewer = await lockedOut(t, dir)(['view', '--no-open', dir], { TMPDIR: temp });
  t.after(() => viewer.stop('SIGTERM'));
  viewer.url = await viewer.readLine();
  const before = fs.readdirSync(temp);
  assert.equal((await viewer.post('/sessions/open', { path: crash })).ended, 'crashed');
  assert.equal(fs.readdirSync(temp).length, before.length + 1);
  for (const path of clones) await viewer.post('/sessions/open', { path });
  assert.deepEqual(fs.readdirSync(temp), before);
});

test('an MCP client finds the commonest crash, and opens its example', async () => {
  const dir = scratchDir();
  fs.cpSync(folder, dir, { recursive: true });
  const { crashes: [{ example }] } = await ask('sessions', folder);
  const calls = [['findings', {}], ['sessions', { ended: 'crashed', limit: 2 }],
    ['open_session', { session: example.session }]];
  const input = calls.map(([name, args], id) =>
    JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: args } })).join('\n');
  const { stdout } = await porthole(['mcp', dir], { env, input });
  const [findings, sessions, opened] = stdout.trim().split('\n').map((line) => JSON.parse(line).result.content[0].text);
  assert.match(findings, new RegExp(`3 {2}apply_damage.*?Example: ${example.session.slice(0, 6)}`, 's'));
  assert.match(sessions, /^7 of 11 files match\n.* crashed {2}castle 1.2.*\n.*\nMore: call again with offset=2/);
  assert.match(opened, /is open.*\n\d+ match\n/s);
});
