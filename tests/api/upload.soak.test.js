// porthole upload and porthole sessions URL, against two real shards, one real server and a current ClickHouse.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { basename, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import {
  LOGIN, PASSWORD, ask, serve, skipChdb, skipServer, startChdb, startClickHouse,
} from '../support/clickhouse.js';
import { Program, ROOT, porthole, runProgram, scratchDir, startProgram } from '../support/program.js';

const AWKWARD_TEXT = '\'); DROP TABLE logs; --\t\\N \\x41 "é" `%s`\nsecond line';
const BOT = '18446744073709551614';
/** What is compared of each table, row by row, with what `porthole sql` reads from the files. */
const COLUMNS = {
  events: 'seq, time_ns, frame, world, source, category, severity, text, object, object_name, file, line',
  spans: 'seq, begin_ns, duration_ns, world, text, end_text, object',
  logs: 'seq, time_ns, channel, severity, text',
  plots: 'world_id, name, time_ns, frame',
  reports: 'id, time_ns, duration_ns, title, result, warnings',
};
const TABLES = [...Object.keys(COLUMNS), 'report_entries', 'report_metadata', 'frames', 'zone_totals', 'sessions',
  'notes'];

const { stderr: refusal } = await porthole(['sessions', 'no-scheme://']);
const skipCurl = refusal.includes('without libcurl') && 'the porthole command was built without libcurl';

async function succeed(args, env = LOGIN) {
  const { code, stdout, stderr } = await porthole(args, { env });
  assert.equal(code, 0, `porthole ${args.join(' ')}\n${stderr}`);
  return stdout;
}

const json = async (args, env) => JSON.parse(await succeed([...args, '--json'], env));

async function fails(args, message, env = LOGIN) {
  const { code, stdout, stderr } = await porthole(args, { env });
  assert.match(stderr, message);
  assert.deepEqual([code, stdout], [2, '']);
  assert.ok(!stderr.includes(env.PORTHOLE_CLICKHOUSE_PASSWORD || PASSWORD), stderr);
}

/** Plays a game that records into `folder`, and resolves to its session's path. */
async function play(folder, build, frames, ending) {
  const args = [build, `${frames}`, ending];
  const { stdout } = await runProgram('upload_game', { args, env: { PORTHOLE_DIR: folder } });
  return stdout.split('\n')[1];
}

/** Each game records into a folder of its own, as a later one would recover the crashed ones. */
async function makePlaytest() {
  const folder = scratchDir();
  const gather = (path) => {
    const from = join(path, '..');
    for (const name of readdirSync(from).filter((it) => it.startsWith(basename(path)))) {
      copyFileSync(join(from, name), join(folder, name));
    }
    return join(folder, basename(path));
  };
  const paths = [];
  for (const [build, ending] of [['1', 'clean'], ["it's 2", 'crash'], ['3', 'crash'], ['3', 'clean']]) {
    const path = await play(scratchDir(), build, 40, ending);
    if (ending === 'crash') await succeed(['recover', path]);
    paths.push(gather(path));
  }
  // Format 1's have fixed ids, and the crashed one has not been recovered.
  for (const fixture of ['format-1-clean', 'format-1-crashed']) {
    const from = join(ROOT, 'tests/fixtures', fixture);
    for (const name of readdirSync(from)) {
      writeFileSync(join(folder, name.replace(/\.gz$/, '')), gunzipSync(readFileSync(join(from, name))));
    }
  }
  // Ids choose the shard, and these make sure that both shards get some.
  for (const [i, path] of paths.entries()) edit(path, `UPDATE session SET id = '${String(i).repeat(32)}'`);
  return { folder, paths };
}

const edit = (path, statement) => execFileSync('sqlite3', [path, statement]);

class Database {
  static #count = 0;
  name = `test_${++Database.#count}`;

  /** @param {{url: string, options?: string[]}} site */
  constructor({ url, options = [] }) {
    this.url = url;
    this.options = [...options, '--database', this.name];
  }

  upload(source) {
    return json(['upload', source, '--to', this.url, ...this.options]);
  }

  /** Resolves to the rows as arrays of text. `$` stands for the database. */
  async rows(statement) {
    const url = `${this.url}/?output_format_json_quote_64bit_integers=1`;
    const { data } = JSON.parse(await ask(url, `${statement.replaceAll('$', this.name)} FORMAT JSONCompact`));
    return data.map((row) => row.map((value) => String(value ?? '')));
  }

  /** Every row of every view, as a user's plain SELECT gives them. */
  async contents() {
    const contents = {};
    for (const table of TABLES) contents[table] = (await this.rows(`SELECT * FROM $.${table}`)).map(String).sort();
    return contents;
  }

  async assertAnswersAs(folder) {
    const { sessions, ...findings } = await json(['sessions', folder]);
    const { sessions: uploaded, ...found } = await json(['sessions', this.url, '--database', this.name]);
    assert.deepEqual(found, { ...findings, left_out: {} });
    const byId = (a, b) => a.id.localeCompare(b.id);
    const counted = sessions.filter((it) => !it.is_copy && ['ended', 'unrecovered'].includes(it.state))
      .map((it) => Object.fromEntries(Object.keys(uploaded[0]).map((key) => [key, it[key]])));
    assert.deepEqual(uploaded.sort(byId), counted.sort(byId));
    return found;
  }
}

/** Passes requests on to ClickHouse. `after` sees each statement that has run, before its answer goes back. */
function relay(url, after) {
  return serve(async (request, body, response) => {
    const headers = { authorization: request.headers.authorization, connection: 'close' };
    const answer = await fetch(url + request.url, { method: 'POST', body, headers });
    const text = await answer.text();
    await after(new URL(request.url, url).searchParams.get('query') ?? '');
    response.writeHead(answer.status).end(text);
  });
}

const playtest = skipCurl ? null : await makePlaytest();
const servers = skipCurl || skipServer ? [] : await startClickHouse(2);
const cluster = { url: servers[0]?.url, options: ['--cluster', 'shards', '--shard', servers[1]?.url] };
const single = { url: servers[0]?.url };
const current = skipCurl || skipChdb ? null : await startChdb();

const sites = [['two shards', skipServer, cluster], ['a current ClickHouse', skipChdb, current]];
for (const [title, skip, site] of sites) {
  describe(title, { skip: skipCurl || skip }, () => {
    let whole, contents;
    before(async () => {
      whole = new Database(site);
      assert.equal((await whole.upload(playtest.folder)).uploaded, 6);
      contents = await whole.contents();
    });

    test("the answers across sessions equal the folder's", async () => {
      const { crashes } = await whole.assertAnswersAs(playtest.folder);
      assert.deepEqual([crashes[0].count, crashes[0].first_build], [2, "it's 2"]);
      assert.match(await succeed(['sessions', site.url, '--database', whole.name, '--limit', '2']), /and 4 older/);
    });

    test('every row of every file is there, and text stays as it was', async () => {
      for (const [table, columns] of Object.entries(COLUMNS)) {
        const local = await json(['sql', playtest.folder, `SELECT ${columns} FROM ${table}`]);
        assert.ok(local.length > 4, table);
        assert.deepEqual((await whole.rows(`SELECT ${columns} FROM $.${table}`)).sort(),
          local.map((row) => Object.values(row).map((value) => String(value ?? ''))).sort());
      }
      const mine = "WHERE build = '1' AND app = 'upload'";
      assert.deepEqual(await whole.rows(`SELECT title, toString(object) FROM $.reports ${mine}`),
        [[AWKWARD_TEXT, BOT]]);
      assert.deepEqual(await whole.rows(`SELECT severity, text FROM $.report_entries ${mine}`),
        [['warning', 'No navmesh']]);
      assert.deepEqual(await whole.rows(`SELECT key, value FROM $.report_metadata ${mine}`), [['map', 'docks']]);
      const values = await whole.rows(`SELECT toString(value) FROM $.plots ${mine} AND name = 'Score'
        ORDER BY time_ns LIMIT 4`);
      assert.deepEqual(values.flat(), ['0', `${1 / 3}`, 'nan', '1']);
    });

    test("each frame's zone totals are the sums of its zones, in each world", async () => {
      const expected = await json(['sql', playtest.paths[0], `SELECT f.world_id, f.tick, z.name, count(*) AS count,
        sum(z.self_ns) AS self_ns, sum(z.duration_ns) AS total_ns FROM zones z CROSS JOIN frames f
        WHERE f.tick > 0 AND z.begin_ns >= f.begin_ns AND z.begin_ns < f.end_ns GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`]);
      assert.equal(expected.length, 2 * (39 + 9));
      assert.deepEqual(await whole.rows(`SELECT world_id, tick, name, count, self_ns, total_ns FROM $.zone_totals
        WHERE build = '1' ORDER BY world_id, tick, name`), expected.map((row) => Object.values(row).map(String)));
    });

    test('a second upload sends no row', async () => {
      const inserts = [];
      const { url } = await relay(site.url, (statement) => statement && inserts.push(statement));
      const result = await json(['upload', playtest.folder, '--to', url, '--database', whole.name]);
      assert.deepEqual([result, inserts], [{ uploaded: 0, rows: 0, updated: 0, unchanged: 6, skipped: [] }, []]);
    });

    test('a killed upload shows nothing, and two more at once double and lose nothing', async () => {
      const database = new Database(site);
      const { url } = await relay(site.url, (statement) => statement.includes('.plots_rows') && running.kill());
      const args = ['upload', playtest.folder, '--to', url, ...database.options];
      const running = new Program('porthole', { args, env: LOGIN });
      assert.equal((await running.ended()).signal, 'SIGKILL');
      assert.deepEqual(Object.values(await database.contents()).flat(), []);

      // Neither may complete its sessions until both have sent every other row.
      let resolve;
      const haveBothSent = new Promise((given) => (resolve = given));
      let sentCount = 0;
      const both = await relay(site.url, (statement) => {
        if (!statement.includes('.zone_totals_rows')) return null;
        if (++sentCount === 2) resolve();
        return haveBothSent;
      });
      const upload = () => json(['upload', playtest.folder, '--to', both.url, ...database.options]);
      assert.deepEqual((await Promise.all([upload(), upload()])).map((it) => it.uploaded), [6, 6]);
      assert.deepEqual(await database.contents(), contents);
    });

    test('a trimmed copy before or after its original, and a note, double and lose nothing', async () => {
      const folder = scratchDir();
      const [original, early, late] = ['original.db', 'early.db', 'late.db'].map((name) => join(folder, name));
      copyFileSync(playtest.paths[0], original);
      const [{ seconds }] = await json(['sql', original,
        "SELECT time_ns / 1e9 AS seconds FROM plots WHERE name = 'Score' AND value = 7"]);
      await succeed(['trim', original, '--to', seconds.toFixed(9), '-o', early]);
      await succeed(['trim', original, '--from', seconds.toFixed(9), '-o', late]);
      const database = new Database(site);
      for (const file of [early, original, late]) assert.equal((await database.upload(file)).uploaded, 1);
      const ofOriginal = Object.entries(contents)
        .map(([table, rows]) => [table, rows.filter((row) => row.startsWith('0'.repeat(32)))]);
      assert.deepEqual(await database.contents(), Object.fromEntries(ofOriginal));

      copyFileSync(original, join(folder, 'twin.db'));
      await succeed(['note', original, AWKWARD_TEXT]);
      await succeed(['note', late, 'On the copy']);
      assert.deepEqual(await database.upload(folder), { uploaded: 0, rows: 0, updated: 2, unchanged: 2, skipped: [] });
      assert.deepEqual(await database.rows('SELECT text FROM $.notes ORDER BY text'),
        [[AWKWARD_TEXT], ['On the copy']]);
      await database.assertAnswersAs(folder);
      edit(original, "UPDATE notes SET text = 'Edited'");
      await database.upload(original);
      assert.deepEqual(await database.rows('SELECT text FROM $.notes ORDER BY text'), [['Edited'], ['On the copy']]);
    });

    test("the manual's queries run", async () => {
      const queries = [...readFileSync(join(ROOT, 'docs/clickhouse.md'), 'utf8').matchAll(/^SELECT[^;]+/gm)];
      assert.ok(queries.length > 0);
      for (const [query] of queries) {
        assert.ok((await whole.rows(query.replaceAll('porthole.', '$.'))).length > 0, query);
      }
    });
  });
}

test("a cluster's statements run on a current ClickHouse", { skip: skipCurl || skipChdb }, async () => {
  const database = new Database({ url: current.url, options: ['--cluster', 'alone'] });
  await database.upload(playtest.folder);
  await database.assertAnswersAs(playtest.folder);
  assert.deepEqual(await database.rows("SELECT count() FROM $.events WHERE build = '1'"), [['79']]);
});

describe('real servers', { skip: skipCurl || skipServer }, () => {
  const database = new Database(single);

  test('files that cannot be uploaded are named, and spoil nothing', async () => {
    const folder = scratchDir();
    const copy = (from, name) => (copyFileSync(playtest.paths[from], join(folder, name)), join(folder, name));
    copy(0, 'good.db');
    edit(copy(1, 'newer.db'), 'PRAGMA user_version = 999');
    edit(join(folder, 'foreign.db'), 'CREATE TABLE other (x)');
    writeFileSync(join(folder, 'cut.db'), readFileSync(playtest.paths[2]).subarray(0, 40_000));
    // This one fails only after its other rows have been read.
    edit(copy(3, 'zones.db'), "UPDATE zone_blocks SET events = x'ffffff'; UPDATE zone_periods SET slices = x'ff'");
    const game = await startProgram('upload_game', { args: ['4', '5', 'wait'], env: { PORTHOLE_DIR: folder } });
    const { uploaded, skipped } = await database.upload(folder);
    assert.equal(uploaded, 1);
    assert.deepEqual(Object.fromEntries(skipped.map(({ path, state }) => [basename(path), state])), {
      'newer.db': 'newer', 'foreign.db': 'foreign', 'cut.db': 'corrupt', 'zones.db': 'corrupt',
      [basename(game.sessionPath)]: 'running',
    });
    assert.deepEqual(await database.rows('SELECT DISTINCT build FROM $.events'), [['1']]);
    await fails(['upload', game.sessionPath, '--to', database.url, ...database.options], /is running: its game/);
    await game.stop();
    assert.equal((await database.upload(folder)).uploaded, 1);
  });

  test('a session of many inserts, and a folder of many batches, arrive whole', async () => {
    const folder = scratchDir();
    await play(folder, 'long', 30_000, 'clean');
    const small = join(scratchDir(), 'small.db');
    await succeed(['trim', playtest.paths[0], '--from', '0', '-o', small]);
    const bytes = readFileSync(small).toString('latin1');
    for (let i = 1; i <= 110; i++) {
      writeFileSync(join(folder, `${i}.db`), bytes.replace('0'.repeat(32), `${i}'\\`.padEnd(32, 'f')), 'latin1');
    }
    const large = new Database(single);
    assert.equal((await large.upload(folder)).uploaded, 111);
    assert.deepEqual(await large.rows('SELECT count() FROM $.events'), [[`${60_000 + 110 * 79}`]]);
    assert.deepEqual(await large.rows(`SELECT count(), sum(count) FROM $.zone_totals
      WHERE build = 'long' AND world = 'server' AND name = 'think'`), [['29999', '59999']]);
    assert.equal((await large.upload(folder)).unchanged, 111);
  });

  test('a wrong password or user, and a user who may only read', async () => {
    const upload = ['upload', playtest.folder, '--to', database.url, ...database.options];
    const wrong = { ...LOGIN, PORTHOLE_CLICKHOUSE_PASSWORD: 'hunter2' };
    await fails(upload, /refused the user "studio" with that password/, wrong);
    await fails(['sessions', database.url], /refused the user "studio" with that password/, wrong);
    await fails(upload, /"nobody" without a password/, { PORTHOLE_CLICKHOUSE_USER: 'nobody' });
    const reader = { ...LOGIN, PORTHOLE_CLICKHOUSE_USER: 'reader' };
    await fails(upload, /refused: Code: 164.*readonly/, reader);
    assert.equal((await json(['sessions', database.url, ...database.options], reader)).sessions.length, 2);
  });

  test('a cluster or a database that does not fit the tables is refused', async () => {
    const upload = ['upload', playtest.folder, '--to', database.url];
    await ask(database.url, 'CREATE TABLE default.events (x Int8) ENGINE = Memory');
    await fails([...upload, '--database', 'default'], /has other tables with names that Porthole needs/);
    await fails([...upload, '--cluster', 'nope'], /has no cluster "nope"/);
    await fails([...upload, '--cluster', 'mirrors'], /has replicas/);
    await fails([...upload, ...database.options, '--cluster', 'shards'], /was set up without --cluster/);
    await fails(['sessions', database.url], /nothing has been uploaded to the database porthole/);
    await fails([...upload, '--cluster', 'shards'], /cannot use one of its shards.*--shard/);
  });

  test('a shard that dies fails the upload and the answers, and nothing is lost once it is back', async () => {
    const sharded = new Database(cluster);
    const { url } = await relay(cluster.url, (statement) => statement.includes('.logs_rows') && servers[1].kill());
    await fails(['upload', playtest.folder, '--to', url, ...sharded.options], /cannot use one of its shards/);
    await fails(['sessions', cluster.url, '--database', sharded.name], /cannot use one of its shards/);
    await servers[1].start();
    assert.equal((await sharded.upload(playtest.folder)).uploaded, 6);
    await sharded.assertAnswersAs(playtest.folder);
    const [{ count }] = await json(['sql', playtest.folder, 'SELECT count(*) AS count FROM events']);
    assert.deepEqual(await sharded.rows('SELECT count() FROM $.events'), [[`${count}`]]);
    for (const server of servers) {
      assert.notEqual(await ask(server.url, `SELECT count() FROM ${sharded.name}.sessions_shard`), '0\n');
    }
  });
});

describe('a server that is no working ClickHouse', { skip: skipCurl }, () => {
  const bothFail = (url, message, options = [], env = LOGIN) => Promise.all([
    fails(['upload', playtest.folder, '--to', url, ...options], message, env),
    fails(['sessions', url, ...options], message, env),
  ]);

  test('down, slow, refusing, or something else', async () => {
    const down = await serve(() => {});
    await down.close();
    await bothFail(down.url, /cannot reach http:\/\/127\.0\.0\.1:\d+/);
    await bothFail((await serve(() => {})).url, /did not answer within 1 s/, ['--timeout', '1']);
    for (const [status, text, message] of [
      [503, 'Busy', /refused with HTTP 503/],
      [500, `Code: 252. DB::Exception: Too many parts for ${PASSWORD}`, /refused: Code: 252.*Too many parts for \*\*\*/],
      [200, 'Code: 241. DB::Exception: Memory limit\n', /refused: Code: 241/],
      [200, `<html>${PASSWORD}</html>\n`, /does not answer as ClickHouse does/],
      [200, '', /does not answer as ClickHouse does/],
    ]) {
      await bothFail((await serve((request, body, response) => response.writeHead(status).end(text))).url, message);
    }
    await bothFail((await serve((request) => request.socket.destroy())).url, /the request to .* failed/);
  });

  test('the password goes to no other address, and is not taken from the URL', async () => {
    let strayCount = 0;
    const other = await serve((request, body, response) => response.end(`${++strayCount}`));
    const { url } = await serve((request, body, response) => response.writeHead(307, { location: other.url }).end());
    const proxied = { ...LOGIN, http_proxy: other.url, ALL_PROXY: other.url, no_proxy: '', NO_PROXY: '' };
    await bothFail(url, /a redirect \(HTTP 307\), which is not followed/, [], proxied);
    const secret = { PORTHOLE_CLICKHOUSE_PASSWORD: 'hunter2' };
    for (const given of [other.url.replace('//', '//me:hunter2@'), `${other.url}/?password=hunter2`]) {
      await bothFail(given, /takes no user, password or parameters/, [], secret);
    }
    await bothFail(other.url, /no option --password;/, ['--password=hunter2'], secret);
    await bothFail(other.url, /--database takes a name/, ['--database', 'a`b']);
    await bothFail(other.url.replace('http', 'ftp'), /as http:\/\/HOST:PORT/);
    assert.equal(strayCount, 0);
  });

  test('https needs a certificate that is trusted', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchDir(), name));
    execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj',
      '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const { port } = await serve((request, body, response) => response.writeHead(503).end(),
      createServer({ key: readFileSync(key), cert: readFileSync(cert) }));
    await bothFail(`https://127.0.0.1:${port}`, /certificate/);
    await bothFail(`https://127.0.0.1:${port}`, /HTTP 503/, ['--ca-file', cert]);
  });
});
