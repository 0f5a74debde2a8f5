// Answers say what they do not know, and mean what was asked: diff's exit code, SQL, MCP, and files that a kill leaves.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { buildContractProgram } from '../support/contract.js';
import {
  Program, ROOT, porthole, scratchDir, sharedFile, startProgram, startViewer, waitUntil,
} from '../support/program.js';

const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

async function playFrames(count) {
  const game = await startProgram('trace_scene');
  await game.ask(`frames ${count}`);
  await game.stop();
  return game.sessionPath;
}

function copyOf(original, change) {
  const file = path.join(scratchDir(), 'copy.db');
  fs.copyFileSync(original, file);
  if (change) execFileSync('sqlite3', [file, change]);
  return file;
}

let short, long, lossy;
before(async () => {
  [short, long] = await Promise.all([playFrames(5), playFrames(10)]);
  lossy = copyOf(long, "UPDATE session SET dropped = 12; INSERT INTO cuts VALUES ('logs', 1500000000)");
});

async function rows(file, query) {
  const { code, stdout, stderr } = await porthole(['sql', file, query, '--json']);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

const mcpLines = async (files, lines) =>
  (await porthole(['mcp', ...files], { input: lines.join('\n') })).stdout.trimEnd().split('\n');
async function mcp(files, method, params) {
  const [line] = await mcpLines(files, [JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })]);
  return JSON.parse(line).result;
}

test('diff exits with 3, and names the frames, where it could not compare everything', async () => {
  const withoutStart = copyOf(long,
    "DELETE FROM trace_frames WHERE frame < 3; INSERT INTO cuts VALUES ('writes', 1)");
  const withoutClient = copyOf(long,
    "DELETE FROM trace_frames WHERE world_id = (SELECT id FROM worlds WHERE name = 'client')");
  for (const [args, code, text] of [
    [[long, long], 0, /No difference in 10 frames/],
    [[short, long], 3, /in B, there is no match in the other run for frames 5 to 9\./],
    [[short, long, '--to-frame', '4'], 0, /No difference in 5 frames/],
    [[long, long, '--frame-offset', '100'], 3, /No frame could be compared/],
    [[withoutStart, withoutStart, '--world', 'server'], 3, /size cap has cut away the trace of frames 0 to 2/],
    [[long, withoutClient], 3, /client: Only A has this world/],
  ]) {
    const answer = await porthole(['diff', ...args]);
    assert.match(answer.stdout, text);
    assert.equal(answer.code, code, answer.stdout);
    const json = JSON.parse((await porthole(['diff', ...args, '--json'])).stdout);
    assert.equal(json.is_sure, code === 3 ? false : undefined);
  }
});

test('MCP\'s diff says the same', async () => {
  const { content } = await mcp([long], 'tools/call',
    { name: 'diff', arguments: { a: 'server', b: 'client', frame_offset: 100 } });
  assert.match(content[0].text, /^No frame could be compared\.[^]*in A, there is no match .* frames 0 to 9/);
});

const openStage = sharedFile('faults/open_stage.c');
test('a program with a stage that is always open parts in frame 20', { skip: openStage.skip }, async () => {
  const program = buildContractProgram(openStage.path);
  for (const args of [[], ['overlap']]) {
    const dir = scratchDir();
    execFileSync(program, args, { env: { ...process.env, PORTHOLE_DIR: dir, PORTHOLE_PORT: '0' }, stdio: 'ignore' });
    const file = path.join(dir, fs.readdirSync(dir).find((name) => name.endsWith('.db')));
    const { code, stdout } = await porthole(['diff', file, '--world', 'a', '--world-b', 'b']);
    assert.match(stdout, /^The runs part in frame 20, at x/);
    assert.equal(code, 1);
  }
});

const LOSSES = /12 records were dropped[^]*size cap has cut away logs before 1\.500 s/;

test('sql and export say what a session has lost, and nothing of a whole one', async (t) => {
  for (const command of [(file) => ['sql', file, 'SELECT 1', '--json'], (file) => ['export', short, file]]) {
    const { code, stdout, stderr } = await porthole(command(lossy));
    assert.equal(code, 0);
    assert.match(stderr, LOSSES);
    assert.match(stderr, /copy\.db/);
    assert.ok(JSON.parse(stdout));
    assert.equal((await porthole(command(long))).stderr, '');
  }
  const viewer = await startViewer([lossy]);
  t.after(() => viewer.stop());
  assert.match((await viewer.post('/sql', { query: 'SELECT 1' })).warnings.join('\n'), LOSSES);
});

test('MCP says so too, whichever of its files it is', async () => {
  for (const [name, args] of [['events', {}], ['logs', {}], ['sql', { query: 'SELECT 1' }]]) {
    assert.match((await mcp([short, lossy], 'tools/call', { name, arguments: args })).content[1].text, LOSSES);
  }
  assert.equal((await mcp([short], 'tools/call', { name: 'events' })).content.length, 1);
});

test('a misspelt column in double quotes is an error', async () => {
  const { code, stderr } = await porthole(['sql', long, 'SELECT * FROM events WHERE "sevrity" = \'error\'']);
  assert.equal(code, 2);
  assert.match(stderr, /no such column: "?sevrity/);
  assert.deepEqual(await rows(long, 'SELECT count(*) AS n FROM events WHERE "severity" = \'none\''), [{ n: 0 }]);
});

test('a number finds the same objects as its text, in every table and in format 1', async () => {
  const withObjects = `UPDATE timeline SET object = 7; UPDATE log_lines SET object = 7;
    UPDATE report_heads SET object = 7`;
  const old = copyOf(path.join(ROOT, 'tests/fixtures/format-1.db'), withObjects);
  for (const table of ['events', 'spans', 'logs', 'reports', 'shapes', 'writes']) {
    const file = table === 'writes' ? long : old;
    const [{ object }] = await rows(file, `SELECT object FROM ${table} WHERE object IS NOT NULL LIMIT 1`);
    const count = (condition) => `(SELECT count(*) FROM ${table} WHERE object ${condition})`;
    const [found] = await rows(file, `SELECT ${count(`= '${object}'`)} AS text, ${count(`= ${object}`)} AS number,
      ${count(`IN (${object}, 999999)`)} AS listed`);
    assert.ok(found.text > 0);
    assert.deepEqual(found, { text: found.text, number: found.text, listed: found.text }, table);
  }
});

test('SQL may call what SQLite has built in, but for functions with effects, and extensions', async () => {
  assert.deepEqual(await rows(long, "SELECT changes() AS a, sqlite_compileoption_used('NONE') AS b, ABS(-1) AS c"),
    [{ a: 0, b: 0, c: 1 }]);
  for (const call of ["load_extension('none')", "fts3_tokenizer('simple')", "contains('a', 'a')", 'accepts(1)']) {
    assert.match((await porthole(['sql', long, `SELECT ${call}`])).stderr, /cannot call|no such function/);
  }
});

test('the functions of a new SQLite work, within the limits', async (t) => {
  if (/no such function/.test((await porthole(['sql', long, 'SELECT median(1), json_pretty(1)'])).stderr)) {
    t.skip('this SQLite has no median; LD_LIBRARY_PATH can name a newer one');
    return;
  }
  assert.deepEqual(await rows(long, `SELECT CAST(unhex('68-69', '-') AS TEXT) AS a, json_pretty('[1]') AS b,
      median(column1) AS c, json(jsonb_group_array(column1)) AS d FROM (VALUES (1), (2), (9))`),
  [{ a: 'hi', b: '[\n    1\n]', c: 2, d: '[1,2,9]' }]);
  assert.deepEqual(await rows(long, `SELECT percentile(column1, 25) OVER w AS a,
      percentile_disc(column1, 0.9) OVER w AS b
      FROM (VALUES (8), (NULL), (4), (0), (2)) WINDOW w AS (ROWS 2 PRECEDING)`),
  [{ a: 8, b: 8 }, { a: 8, b: 8 }, { a: 5, b: 4 }, { a: 1, b: 0 }, { a: 1, b: 2 }]);
  const upAndDown = `${ENDLESS} SELECT median(min(i, 2000000 - i)) AS m FROM (SELECT i FROM n LIMIT 2000000)`;
  assert.equal((await porthole(['sql', long, upAndDown, '--time-limit', '0'])).stdout, 'm\n500000\n');
  const deep = "printf('%.900c%s1%.900c', '[', replace(hex(zeroblob(50000)), '0', '1,'), ']')";
  for (const [query, cause] of [
    [`${ENDLESS} SELECT median(i) FROM n`, /too many rows to stay within the memory limit/],
    [`${ENDLESS} SELECT jsonb_group_array(hex(zeroblob(500000))) FROM n`, /memory limit/],
    [`SELECT json_pretty(${deep})`, /one call of json_pretty\(\)/],
    ['SELECT unhex(hex(zeroblob(1e6)), hex(zeroblob(1e6)))', /one call of unhex\(\)/],
  ]) assert.match((await porthole(['sql', long, query, '--time-limit', '0'])).stderr, cause);
  const slow = `${ENDLESS} SELECT median(i) FROM n WHERE i < 0`;
  assert.match((await porthole(['sql', long, slow, '--time-limit', '1'])).stderr, /ran past its time limit/);
});

test('MCP gives an id back digit for digit, and none where it could not read one', async () => {
  const ids = ['9007199254740991', '-9007199254740993', '123456789012345678901234567890', '0', '"7"'];
  const ping = (id) => `{"params":{"a\\"1":[-2.5e3,{"id":3}]},"jsonrpc":"2.0","method":"ping","id":${id}}`;
  const pong = (id) => `{"jsonrpc":"2.0","id":${id},"result":{}}`;
  const lines = await mcpLines([short], [...ids.map(ping), `[${ids.map(ping)}]`, '{"id":1,']);
  assert.deepEqual(Object.keys(JSON.parse(lines.pop())), ['jsonrpc', 'error']);
  assert.deepEqual(lines, [...ids.map(pong), `[${ids.map(pong)}]`]);
});

test('MCP describes each view and virtual table with the columns that a session has', async () => {
  const { description } = (await mcp([short], 'tools/list')).tools.find(({ name }) => name === 'sql');
  const views = await rows(short, "SELECT name FROM sqlite_master WHERE type = 'view'");
  for (const table of [...views.map(({ name }) => name), 'shapes', 'writes', 'zones']) {
    const columns = await rows(short, `SELECT name FROM pragma_table_info('${table}')`);
    assert.ok(description.includes(`${table}(${columns.map(({ name }) => name).join(', ')})`), description);
  }
});

test('the next command removes what a killed one left, and nothing of a running one or of the user', async (t) => {
  const input = path.join(scratchDir(), 'long.json.gz');
  fs.writeFileSync(input,
    Buffer.concat([gzipSync('['), ...Array(2000).fill(gzipSync('{"ph":"i","ts":1},'.repeat(20000)))]));
  const folder = scratchDir();
  fs.writeFileSync(path.join(folder, 'mine.part'), 'a download');
  const listed = () => fs.readdirSync(folder).sort();
  const begin = async (name) => {
    const earlier = listed();
    const program = new Program('porthole', { args: ['import', input, '-o', path.join(folder, name)] });
    const isInUse = (entry) => !earlier.includes(entry) && fs.readdirSync(path.join(folder, entry)).length > 0;
    await waitUntil(() => listed().some(isInUse), 'the import to begin');
    return program;
  };
  const running = await begin('running.db');
  t.after(() => running.kill());
  const kept = listed();
  await (await begin('killed.db')).kill();
  assert.equal((await porthole(['trim', long, '--from', '0', '-o', path.join(folder, 'trim.db')])).code, 0);
  assert.deepEqual(listed(), [...kept, 'trim.db'].sort());
});

test('an export of an old session has no home folder in its source paths', async () => {
  const old = copyOf(path.join(ROOT, 'tests/fixtures/format-1.db'),
    "UPDATE sites SET file = '/home/robin/game/' || id || '.c'");
  for (const format of ['json', 'jsonl', 'csv', 'chrome']) {
    const { stdout } = await porthole(['export', old, '--format', format]);
    assert.match(stdout, /~\/game\/\d+\.c/);
    assert.doesNotMatch(stdout, /robin/);
  }
});
