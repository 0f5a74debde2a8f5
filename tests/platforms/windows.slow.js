// Windows builds under Wine, used from outside: scripts/test-platforms makes the build and starts Wine.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { HELLO, assertGameWorks, assertHelloWorks, buildConsumer, listedExports, run } from '../consumer/consumer.js';
import { lineOf } from '../support/catch.js';
import { numberedLines } from '../support/logs.js';
import { BUILD_DIR, ROOT, runProgram, scratchDir, startProgram, waitUntil } from '../support/program.js';
import { LiveClient, OPCODE, openSocket } from '../support/wire.js';

const TOOLCHAIN = basename(BUILD_DIR);
const IS_MINGW = TOOLCHAIN === 'mingw';
const OWN_EXIT_CODE = 42;
const WINE_WATCHPOINTS = { PORTHOLE_WINE_WATCHPOINTS: '1' };
const FOLDER = 'Sitzungen ü 会话 🎮';
process.env.LC_ALL = 'C.UTF-8'; // Wine reads names in the locale's encoding.

// These tests run outside Wine, where a game cannot tell whose they are. So games and clients get a token.
const TOKEN = 'token-of-the-windows-tests';
const AUTHORIZATION = { Authorization: `Bearer ${TOKEN}` };
const plainFetch = fetch;
globalThis.fetch = (url, options) =>
  plainFetch(url, { ...options, headers: { ...AUTHORIZATION, ...options?.headers } });
process.env.CURL_HOME = scratchDir();
writeFileSync(join(process.env.CURL_HOME, '.curlrc'), `header = "Authorization: Bearer ${TOKEN}"\n`);

/** A script that stands for a Windows program, so that it is started like any other. */
function underWine(program, token = TOKEN) {
  const script = join(scratchDir(), basename(program));
  writeFileSync(script, `#!/bin/sh\nPORTHOLE_TOKEN=${token} exec wine '${program}.exe' "$@"\n`, { mode: 0o755 });
  return script;
}
const built = (name, token) => underWine(join(BUILD_DIR, 'bin', name), token);
const porthole = (args, dir, env) => runProgram(built('porthole'), { args, dir, env });

async function startGame({ args, dir = scratchDir(), folder = FOLDER } = {}) {
  const game = await startProgram(built('windows_game'), { args, dir, env: { PORTHOLE_DIR: folder } });
  game.session = `${folder}/${basename(game.sessionPath)}`;
  return game;
}

/** The first column, through the porthole command, which recovers a session first. */
async function column(game, query) {
  const { code, stdout, stderr } = await porthole(['sql', '--json', game.session, query], game.dir);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).map((row) => Object.values(row)[0]);
}
const logOf = (game) => column(game, 'SELECT text FROM logs ORDER BY seq');
const endOf = async (game) => (await column(game, 'SELECT ended FROM session'))[0];
const filesOf = (game) => readdirSync(join(game.dir, dirname(game.session)));

async function endBy(order, args) {
  const game = await startGame({ args });
  game.send(order);
  await game.ended();
  return game;
}

describe('files', () => {
  for (const [what, folder] of [['is not ASCII', FOLDER], ['is new at each level', 'a\\b/c']]) {
    test(`a session folder that ${what} gets one file and its log`, async () => {
      const game = await startGame({ folder });
      await game.ask('log');
      await game.stop();
      game.session = game.session.replaceAll('\\', '/');
      assert.deepEqual(filesOf(game).sort(), [basename(game.session), 'windows.log'].sort());
      assert.deepEqual(await logOf(game), numberedLines(500));
    });
  }

  test('a killed game loses nothing, and the next one recovers it', async () => {
    const killed = await endBy('kill');
    assert.ok(existsSync(join(killed.dir, `${killed.session}.journal`)));
    await (await startGame({ dir: killed.dir })).stop();
    assert.deepEqual(filesOf(killed).filter((name) => !/\.(db|log)$/.test(name)), []);
    assert.deepEqual(await logOf(killed), numberedLines(500));
    assert.equal(await endOf(killed), 'killed');
  });

  test('a running game is read, and not taken for a dead one', async () => {
    const game = await startGame();
    await game.ask('log');
    await porthole(['recover', game.session], game.dir);
    assert.equal(await endOf(game), null);
    await game.ask('log');
    assert.equal((await logOf(game)).length, 1000);
    await game.stop();
  });

  test('the porthole command takes and gives names that are not ASCII', async () => {
    const game = await startGame();
    await game.ask('log');
    await game.stop();
    for (const args of [['export', game.session, '-o', 'é→.json'], ['import', 'é→.json', '-o', 'é→.db']]) {
      const { code, stderr } = await porthole(args, game.dir);
      assert.equal(code, 0, stderr);
    }
    assert.deepEqual(await column({ ...game, session: 'é→.db' }, 'SELECT text FROM events'), ['begun']);
    assert.match((await porthole(['sql', 'kein ü.db', 'SELECT 1'], game.dir)).stderr, /kein ü\.db/);
  });
});

describe('crashes', () => {
  const source = readFileSync(join(ROOT, 'tests/platforms/windows_game.c'), 'utf8').split('\n');
  const line = source.findIndex((text) => text.includes('the line of the crash')) + 1;
  const place = `touch_forbidden \\(windows_game.exe\\+0x\\w+\\) at windows_game.c:${line}`;
  const fault = new RegExp(`^Crashed with EXCEPTION_ACCESS_VIOLATION .* at 0x\\w+\n#0 ${place}\n#1 main `);
  const overflow = /^Crashed with EXCEPTION_STACK_OVERFLOW .*\n#\d+ recurse .*, \d+ times/s;
  const abort = /^Crashed with SIGABRT \(abort\)\n.* main /s;

  for (const [order, description] of Object.entries({ fault, overflow, 'thread-overflow': overflow, abort })) {
    test(`${order}: the game dies, and the last entry says so with a stack`, async () => {
      const game = await endBy(order);
      assert.notEqual(game.exit.code, 0);
      const texts = await logOf(game);
      assert.deepEqual(texts.slice(0, 500), numberedLines(500));
      assert.match(texts.at(-1), description);
      assert.equal(await endOf(game), 'crashed');
    });
  }

  test('the stacks of a crash and of an error are stored with their lines', async () => {
    const innermost = "SELECT function || ' ' || line FROM error_frames WHERE depth = 0";
    assert.deepEqual(await column(await endBy('fault'), innermost), [`touch_forbidden ${line}`]);
    const game = await startGame();
    await game.ask('error');
    const hasLines = async ([error]) => error?.stack_id && !(await game.get(`/stacks/${error.stack_id}`)).is_pending;
    await waitUntil(async () => hasLines(await game.list('/logs', { severity: 'error' })), 'the lines');
    await game.stop();
    const errorLine = source.findIndex((text) => text.includes('the line of the error')) + 1;
    assert.deepEqual(await column(game, innermost), [`log_error ${errorLine}`]);
    const symbolize = (name) => porthole(['symbolize', game.session, join(BUILD_DIR, 'bin', name)], game.dir);
    assert.match((await symbolize('windows_game.exe')).stdout, /windows_game.exe: [1-9]\d* of/);
    assert.match((await symbolize('porthole.exe')).stderr, /is not a build that this session ran/);
  });

  test('the game\'s own filter and abort handler still run', async () => {
    const faulted = await endBy('fault', ['own']);
    assert.equal(faulted.exit.code, OWN_EXIT_CODE);
    assert.match((await logOf(faulted)).at(-1), fault);
    const aborted = await endBy('abort', ['own']);
    assert.equal(aborted.exit.code, OWN_EXIT_CODE);
    assert.match((await logOf(aborted)).at(-1), abort);
  });

  test('a fault that the game mends is no crash, and ph_stop puts its handlers back', async () => {
    const game = await startGame({ args: ['own'] });
    assert.equal(await game.ask('survive'), 'done');
    assert.equal(await game.ask('stop'), 'restored');
    await game.stop();
    assert.equal(await endOf(game), 'clean');
  });
});

describe('a running game', () => {
  test('threads that end give their part of the journal back', async () => {
    const game = await startGame();
    await game.ask('workers');
    await game.stop();
    assert.equal((await logOf(game)).filter((text) => text === 'worker').length, 300);
  });

  test('a busy loop is named by the samples, and by the warning of a hang', async (t) => {
    const game = await startProgram(built('windows_game'), { env: { PORTHOLE_HANG_SECONDS: '1' } });
    t.after(() => {
      writeFileSync(join(game.dir, 'route-found'), '');
      return game.stop();
    });
    game.send('loop');
    const isHang = ({ text }) => /^Hang: [^]*#\d+ find_route /.test(text);
    await waitUntil(async () => (await game.list('/logs', { severity: 'warning' })).some(isHang), 'the hang');
    await waitUntil(async () => (await game.list('/samples/functions'))[0]?.name === 'find_route', 'its samples');
  });

  test('a game that exits without ph_stop is not left suspended by a sample', async () => {
    for (let run = 0; run < 20; run++) {
      const env = { PORTHOLE_SAMPLE_HZ: '1000' };
      assert.equal((await runProgram(built('windows_game'), { env, input: 'exit\n' })).code, OWN_EXIT_CODE);
    }
  });

  test('numbers ignore its locale, which is kept', { skip: IS_MINGW && 'msvcrt.dll has one locale' }, async () => {
    const game = await startGame();
    assert.equal(await game.ask('german'), ',');
    await game.stop();
    assert.equal((await logOf(game)).at(-1), '2.5 m');
  });

  test('a WebSocket is pushed to, answers a ping, and is told when the game stops', async () => {
    const game = await startGame();
    const [live, idle] = [await LiveClient.open(game, '', AUTHORIZATION), await openSocket(game)];
    await waitUntil(() => live.messages.length > 0, 'a first message');
    live.sendFrame(OPCODE.ping, 'hello');
    await waitUntil(() => live.pongs.includes('hello'), 'a pong');
    assert.equal(await game.ask('stop'), 'stopped');
    await waitUntil(() => live.isClosed, 'the close');
    assert.equal(live.closeCode, 1001);
    idle.destroy();
    await game.stop();
  });

  test('with no token, a program of the same user gets in', async () => {
    const game = await startProgram(built('windows_game', ''));
    const { code, stderr } = await runProgram(built('porthole', ''), { args: ['exec', 'help', '--url', game.url] });
    assert.equal(code, 0, stderr);
    await game.stop();
  });

  test('two games find each other, and one sees the other end', async () => {
    const [hub, other] = [await startGame(), await startGame()];
    await other.ask('log');
    const seen = async () => (await hub.get('/processes')).processes.find((it) => it.url === other.url);
    const worldOfOther = async () => (await hub.get('/status')).worlds.find((it) => it.process);
    const { id } = await waitUntil(seen, 'the other game');
    const world = (await waitUntil(worldOfOther, 'its world')).id;
    assert.equal((await hub.list('/logs', { world })).length, 500);
    other.send('kill');
    await other.ended();
    const state = async () => (await hub.get('/processes')).processes.find((it) => it.id === id).state;
    await waitUntil(async () => await state() === 'ended', 'its end');
    await hub.stop();
  });

  test('the demo game plays, with its workers and Lua', { skip: !IS_MINGW && 'it is not built' }, async () => {
    const { code, stderr } = await runProgram(built('arena'), { args: ['--fast', '--frames', '300'] });
    assert.equal(code, 0, stderr);
  });
});

// A new thread gets its watchpoints from a loader's callback, which each kind of library registers in its own way.
for (const [library, program] of [['DLL', 'windows_objects_shared'], ['static library', 'windows_objects_static']]) {
  describe(`tracked objects, catches and zones, with the ${library}`, () => {
    const source = join(ROOT, 'tests/platforms/windows_objects_game.c');
    const [hurt, poison] = [lineOf('the hurt', source), lineOf('the poison', source)];

    async function start(t, env = WINE_WATCHPOINTS) {
      const game = await startProgram(built(program), { env: { PORTHOLE_DIR: FOLDER, ...env } });
      t.after(() => game.stop());
      const ask = (field, object) => game.request('POST', '/catches', { body: { field, object } });
      const begin = async (field, object) => {
        const { status, json } = await ask(field, object);
        assert.equal(status, 200, JSON.stringify(json));
        return json.id;
      };
      const values = async (id) => (await game.list('/caught-writes', { catch: id }))
        .map((write) => `${write.old} -> ${write.new}`);
      const obey = async (...orders) => {
        for (const order of orders) assert.equal(await game.ask(order), 'ok');
      };
      return { game, ask, begin, values, obey };
    }

    test('a write on the main, an older or a new thread has its stack and stage, until the stop', async (t) => {
      const { game, begin, values, obey } = await start(t);
      const id = await begin('health', '1');
      await obey('fight', 'old', 'new');
      await game.request('DELETE', `/catches/${id}`);
      await obey('fight', 'new');
      assert.deepEqual(await values(id), ['100 -> 90', '90 -> 89', '89 -> 88']);
      const writes = await game.list('/caught-writes', { catch: id });
      const stacks = () => Promise.all(writes.map(({ stack_id }) => game.get(`/stacks/${stack_id}`)));
      await waitUntil(async () => (await stacks()).every((stack) => !stack.is_pending), 'the lines');
      const frames = (await stacks()).map((stack) => stack.frames);
      assert.deepEqual(frames.map(([top], i) => [top.function, top.line, writes[i].stage]),
        [['hurt', hurt, 'fight'], ['poison', poison, 'old jobs'], ['poison', poison, 'new jobs']]);
      assert.equal(frames[0][1].function, 'fight');
      assert.equal(new Set(writes.map((write) => write.thread)).size, 3);
    });

    test('a fifth watchpoint is refused, and a catch ends with its object or in a storm', async (t) => {
      const { game, ask, begin, values, obey } = await start(t);
      const [health, place, seed] = [await begin('health', '1'), await begin('place', '1'), await begin('seed')];
      const { status, json } = await ask('armor', '2');
      assert.match(json.error.message, /this field needs 1, and 4 are in use for health, place, seed$/);
      assert.equal(status, 409);
      await obey('storm', 'fight', 'jump', 'kill');
      const catches = await game.list('/catches');
      assert.deepEqual([health, place, seed].map((id) => catches.find((it) => it.id === id).ending),
        ['untracked', 'untracked', 'too_often']);
      assert.deepEqual([await values(health), await values(place)], [['100 -> 90'], ['0,0,0 -> 0,0,1.5']]);
      const { writes } = catches.find((it) => it.id === seed);
      assert.ok(writes >= 500 && writes <= 1000, `${writes} of a million`);
      assert.equal((await game.get('/tracked')).globals[0].value, 1000000);
    });

    test('a catch from C holds at once, and ph_stop ends one for the next session', async (t) => {
      const { game, begin, values, obey } = await start(t);
      await obey('c');
      assert.deepEqual(await values(1), ['100 -> 90']);
      await begin('health', '1');
      const session = await game.ask('restart');
      await game.stop();
      assert.deepEqual(await column({ ...game, session }, "SELECT old || ' ' || new FROM caught_writes"), ['70 60']);
    });

    test('catches begin and end on a thread that a garbage collector keeps suspending', async (t) => {
      const { game, obey } = await start(t);
      await obey('collector');
      assert.equal((await game.list('/catches')).length, 25);
    });

    test("the game's own breakpoint reaches its handler after a catch", async (t) => {
      const { obey } = await start(t);
      await obey('c', 'hook');
    });

    test('under Wine there are samples or catches, and the one that is missing says why', async (t) => {
      const notesOf = async ({ game }) => (await game.get('/profile/statistics')).sampling.notes;
      const plain = await start(t, {});
      const { status, json } = await plain.ask('health', '1');
      assert.match(json.error.message, /^Wine can hang .* PORTHOLE_WINE_WATCHPOINTS=1/);
      assert.equal(status, 409);
      await plain.obey('fight');
      assert.deepEqual(await notesOf(plain), []);
      assert.match((await notesOf(await start(t))).join(), /^No samples are taken: PORTHOLE_WINE_WATCHPOINTS is set/);
    });

    test('porthole catch passes awkward arguments on, and catches one frame', async () => {
      const dir = scratchDir();
      mkdirSync(join(dir, FOLDER));
      copyFileSync(join(BUILD_DIR, `bin/${program}.exe`), join(dir, FOLDER, 'my game.exe'));
      copyFileSync(join(BUILD_DIR, 'bin/libporthole.dll'), join(dir, FOLDER, 'libporthole.dll'));
      const awkward = ['two words', '', 'say "hi"', 'C:\\my dir\\', '\\"', 'a\\\\b', '会话 🎮', '%PATH% & ^', '--json'];
      const options = 'catch --json --object 1 --field health --frame 5'.split(' ');
      const args = [...options, '--', `${FOLDER}\\my game`, ...awkward];
      const { code, stdout, stderr } = await porthole(args, dir, WINE_WATCHPOINTS);
      assert.equal(code, 0, stderr);
      assert.deepEqual([...stderr.matchAll(/^argument <(.*)>/gm)].map(([, text]) => text), awkward);
      const { writes, ending } = JSON.parse(stdout);
      assert.deepEqual(writes.map(({ frame, stage, old, stack: [top] }) => [frame, stage, old, top.function, top.line]),
        [[5, 'fight', 60, 'hurt', hurt]]);
      assert.equal(ending, 'frame_passed');
    });

    test('objects are listed and edited, a button is pressed, and zones nest on two threads', async (t) => {
      const { game, obey } = await start(t);
      const healths = async () => {
        await obey('wait');
        return (await game.get('/tracked', { field: 'health' })).objects.map(({ cells }) => cells[0].value);
      };
      await obey('fight', 'zones');
      assert.deepEqual(await healths(), [90, 90]);
      const [{ id: provider }] = await game.list('/snapshots');
      const edit = { object: '2', field: 'health', value: '7' };
      for (const [route, body] of [['/controls', { provider, key: 'Heal' }], ['/trace-edit', edit]]) {
        const { status, text } = await game.request('POST', route, { body });
        assert.equal(status, 200, text);
      }
      assert.deepEqual(await healths(), [100, 7]);
      await game.stop();
      const query = `SELECT thread || ' ' || name || ' ' || depth || ' ' || count(*) FROM zones
        WHERE name IN ('update', 'think') GROUP BY thread, name, depth ORDER BY thread, depth`;
      assert.deepEqual(await column({ ...game, session: `${FOLDER}/${basename(game.sessionPath)}` }, query),
        ['Main update 0 1', 'Main think 1 1000', 'Worker update 0 1', 'Worker think 1 1000']);
    });
  });
}

test('porthole catch says why a program gave it nothing', async () => {
  const failure = async (...command) => (await porthole(['catch', '--field', 'x', '--', ...command])).stderr;
  assert.match(await failure('absent ü'), /cannot run absent ü: \w/);
  assert.match(await failure(join(BUILD_DIR, 'bin/porthole.exe'), 'absent'), /exited with 2 without starting Porthole/);
});

describe('installed', () => {
  const prefix = scratchDir();
  before(() => run('cmake', ['--install', BUILD_DIR, '--prefix', prefix]));
  const headersOf = (file) => run(IS_MINGW ? 'x86_64-w64-mingw32-objdump' : 'llvm-objdump', ['-p', file]);

  test('the DLL exports the listed names, and no others', async () => {
    const headers = await headersOf(join(prefix, 'bin/libporthole.dll'));
    const names = [...headers.matchAll(IS_MINGW ? /^\t\[ *\d+\] (\w+)$/gm : /^ +\d+ +0x\w+ +(\w+)$/gm)];
    assert.deepEqual(names.map(([, name]) => name).sort(), listedExports());
  });

  for (const isStatic of [false, true]) {
    test(`find_package links the ${isStatic ? 'static library' : 'DLL'}, and the dashboard answers`, async () => {
      const hasHello = IS_MINGW && !HELLO.skip; // It calls nanosleep.
      const folder = await buildConsumer({
        CMAKE_TOOLCHAIN_FILE: join(ROOT, `tests/platforms/${TOOLCHAIN}.cmake`),
        CMAKE_PREFIX_PATH: `${prefix};${BUILD_DIR}-root`,
        CMAKE_BUILD_TYPE: 'None',
        PORTHOLE_STATIC: String(isStatic),
        HELLO: hasHello ? HELLO.path : '',
      });
      assert.equal((await headersOf(join(folder, 'game.exe'))).includes('libporthole.dll'), !isStatic);
      process.env.WINEPATH = join(prefix, 'bin');
      await assertGameWorks(underWine(join(folder, 'game')));
      if (hasHello) await assertHelloWorks(underWine(join(folder, 'hello')));
    });
  }
});
