// Games that are instrumented for Tracy, built against the installed package and changed in no way.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { BUILD_DIR, ROOT, porthole, runProgram, scratchDir, sharedFile } from '../support/program.js';
import { STRICT, needsSharedLibrary, run } from './consumer.js';

const SOURCES = join(ROOT, 'tests/consumer/tracy');
const CONTRACT = sharedFile('contract/tracy.cpp');
const ZONES = 'SELECT name, count(*) FROM zones GROUP BY name ORDER BY name';
const FRAMES = `SELECT name, count(*) FROM frames JOIN worlds ON worlds.id = world_id GROUP BY worlds.id ORDER BY name`;
const prefix = scratchDir();
const read = (...parts) => readFileSync(join(...parts), 'utf8');
const compilerOf = (source) => (source.endsWith('.c') ? 'cc' : 'c++');

before(() => run('cmake', ['--install', BUILD_DIR, '--prefix', prefix]));

async function pkgConfig(...args) {
  const env = { PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig:${prefix}/lib64/pkgconfig` };
  return (await run('pkg-config', args, { env })).trim().split(' ');
}

async function build(source, flags = [], name = 'porthole-tracy') {
  const program = join(scratchDir(), 'game');
  const path = source.startsWith('/') ? source : join(SOURCES, source);
  const given = await pkgConfig('--cflags', '--libs', name);
  await run(compilerOf(source), [...STRICT, path, '-o', program, ...given, '-pthread', ...flags]);
  return program;
}

async function buildWithCMake(variables) {
  const folder = scratchDir();
  const defines = Object.entries({ CMAKE_PREFIX_PATH: prefix, ...variables }).map((pair) => `-D${pair.join('=')}`);
  await run('cmake', ['-S', SOURCES, '-B', folder, '-G', 'Ninja', ...defines]);
  await run('cmake', ['--build', folder]);
  return join(folder, 'game');
}

/** Runs a game. For each session that it leaves, oldest first, there is a function that gives a query's rows. */
async function play(program, args = [], env = {}) {
  const dir = scratchDir();
  const { code, stdout, stderr } = await runProgram(program, { args, env, dir });
  assert.equal(code, 0, stderr);
  const folder = join(dir, 'porthole-sessions');
  const sessions = [];
  for (const file of existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.db')) : []) {
    const rows = async (query) => {
      const answer = await porthole(['sql', join(folder, file), query, '--json']);
      assert.equal(answer.code, 0, answer.stderr);
      return JSON.parse(answer.stdout).map((row) => Object.values(row).join('|'));
    };
    const [started, ended] = (await rows('SELECT started_unix_ns / 1000, ended FROM session'))[0].split('|');
    assert.equal(ended, 'clean');
    sessions.push({ started: Number(started), rows });
  }
  return { stdout, stderr, sessions: sessions.sort((a, b) => a.started - b.started).map(({ rows }) => rows) };
}

async function onlySession(...args) {
  const { sessions } = await play(...args);
  assert.equal(sessions.length, 1);
  return sessions[0];
}

async function assertContract(program) {
  const rows = await onlySession(program);
  assert.deepEqual(await rows(ZONES), ['entity|150', 'update|50']);
  assert.deepEqual(await rows('SELECT thread, text FROM zones WHERE frame = 49 AND depth = 1 ORDER BY begin_ns'),
    ['Main|bot 0', 'Main|bot 1', 'Main|bot 2']);
  assert.deepEqual(await rows("SELECT count(*), sum(value = frame) FROM plots WHERE name = 'Bots'"), ['50|50']);
  assert.deepEqual(await rows('SELECT text, app FROM logs, session'), ['started|game']);
}

test('the contract program records through pkg-config', { skip: CONTRACT.skip }, async () => {
  await assertContract(await build(CONTRACT.path));
});

test('the contract program records through find_package', { skip: CONTRACT.skip }, async () => {
  await assertContract(await buildWithCMake({ SOURCE: CONTRACT.path }));
});

test('Porthole::tracy follows PORTHOLE_STATIC, TRACY_ENABLE and PORTHOLE_ENABLED', async () => {
  const cases = [['PORTHOLE_STATIC', 'ON', 1], ['TRACY_ENABLE', 'OFF', 0], ['PORTHOLE_ENABLED', 'OFF', 0]];
  for (const [name, value, count] of cases) {
    const program = await buildWithCMake({ SOURCE: 'every_macro.c', [name]: value });
    assert.equal((await play(program)).sessions.length, count, name);
    assert.equal(await needsSharedLibrary(program), false, name);
  }
});

test('add_subdirectory gives the target too', async () => {
  const program = await buildWithCMake({ SOURCE: 'every_macro.c', FROM_FOLDER: ROOT, PORTHOLE_ENABLED: 'OFF' });
  assert.deepEqual((await play(program)).sessions, []);
});

test('the example says where its dashboard is, and why it has none', async () => {
  const { stderr, sessions } = await play('tracy_example', ['3']);
  assert.match(stderr, /^Porthole: the dashboard is at http:\S+\n$/);
  assert.deepEqual(await sessions[0](ZONES), ['bird|6', 'steer|3', 'wait for the display|3']);
  const refused = await play('tracy_example', ['3'], { PORTHOLE_PORT: 'x' });
  assert.match(refused.stderr, /^Porthole did not start: .*PORT.*\n$/);
  assert.deepEqual(await play('tracy_example', ['3'], { PORTHOLE_OFF: '1' }), { stdout: '', stderr: '', sessions: [] });
});

const DETAILS = 'SELECT depth, name, text, number FROM zones ORDER BY begin_ns, depth';
const PLOTS = "SELECT name, value FROM plots WHERE name NOT LIKE 'Frame%' ORDER BY name";

async function assertFramesAndMessages(rows) {
  assert.deepEqual(await rows("SELECT group_concat(text, ' ') FROM logs WHERE channel = 'Game'"),
    ['1 2 3 4 5%s 6 7 8 9 10']);
  assert.deepEqual(await rows("SELECT text FROM logs WHERE channel = 'App info'"), ['build 5']);
  assert.deepEqual(await rows('SELECT source, text, count(end_ns) FROM spans'), ['Frames|Audio|3']);
  assert.deepEqual(await rows(FRAMES), ['Physics|6', 'default|3']);
  assert.deepEqual(await rows('SELECT DISTINCT thread FROM zones'), ['Main']);
  assert.deepEqual(await rows("SELECT text FROM events WHERE source = 'Porthole'"), []);
}

test('each C++ macro records what the manual says, and lockables lock', async () => {
  const rows = await onlySession(await build('every_macro.cpp'));
  assert.deepEqual(await rows(DETAILS), [
    '0|scoped|one\n2%|7', '1|N|18446744073709551615|', '1|renamed||', '1|NC||', '1|S5||', '1|NS||',
    '1|scoped||', '1|NCS||',
    '0|named|a\nb|8', '1|c||', '2|d||', '3|e||', '4|f||', '5|named||', '6|h||',
    '0|transient||', '1|t0||', '1|t2||', '1|tc||', '2|transient||', '3|te||', '4|engine||', '5|script||',
  ]);
  assert.deepEqual(await rows("SELECT function, file, line FROM zones WHERE name = 'script'"), ['run|a.lua|3']);
  const colors = "SELECT printf('%06X', color) FROM zone_sites WHERE color >> 16 IN (3, 0x4F) GROUP BY color";
  assert.deepEqual(await rows(colors), ['030303', '4F94CD']);
  assert.deepEqual(await rows(PLOTS), ['Active|1', 'Inactive|0', 'Running|1']);
  assert.deepEqual(await rows("SELECT text, severity, app FROM logs, session WHERE severity != 'info'"),
    ['9|warning|every', '10|error|every']);
  await assertFramesAndMessages(rows);
});

test('each C macro and function records what the manual says', async () => {
  const rows = await onlySession(await build('every_macro.c'));
  assert.deepEqual(await rows(DETAILS), [
    '0|zones|one|7', '1|renamed||', '1|d||', '1|zones||', '1|f||', '1|zones||', '1|h||',
    '0|fixed||', '0|step||', '0|made||',
  ]);
  assert.deepEqual(await rows('SELECT function, file, line FROM zones WHERE line < 6 ORDER BY line'),
    ['run|a.zig|3', 'step|a.rs|4', 'Update|a.cs|5']);
  assert.deepEqual(await rows(PLOTS), ['Double|0.5', 'Float|1.5', 'Running|2']);
  await assertFramesAndMessages(rows);
});

test('compiled out in either way, the macros need no library, and lockables still lock', async () => {
  const includes = await pkgConfig('--cflags-only-I', 'porthole-tracy');
  for (const source of ['every_macro.c', 'every_macro.cpp']) {
    for (const defines of [[], ['-DTRACY_ENABLE', '-DPORTHOLE_DISABLE']]) {
      const program = join(scratchDir(), 'game');
      await run(compilerOf(source), [...STRICT, ...includes, ...defines, join(SOURCES, source), '-o', program]);
      assert.deepEqual((await play(program)).sessions, []);
    }
  }
});

const MINGW = 'x86_64-w64-mingw32';
for (const [c, cxx] of [['gcc', 'g++'], ['clang', 'clang++'], [`${MINGW}-gcc`, `${MINGW}-g++`]]) {
  const skip = !process.env.PATH.split(':').some((folder) => existsSync(join(folder, cxx))) && `${cxx} is missing`;
  test(`${c} compiles every macro, on and off, with no warning`, { skip }, async () => {
    const flags = [...STRICT, '-fsyntax-only', ...await pkgConfig('--cflags-only-I', 'porthole-tracy')];
    const on = '-DTRACY_ENABLE';
    for (const defines of [[], [on], [on, '-DPORTHOLE_DISABLE'], [on, '-DTRACY_MANUAL_LIFETIME']]) {
      await run(c, [...flags, ...defines, '-std=c99', join(SOURCES, 'every_macro.c')]);
      await run(cxx, [...flags, ...defines, '-std=c++11', join(SOURCES, 'every_macro.cpp')]);
    }
  });
}

test('each macro is used above, and the manual lists just those that record nothing', () => {
  const listed = read(ROOT, 'docs/tracy.md').split('## What records nothing')[1].match(/(?<=`)[A-Z]\w+\*?(?=`)/g)
    .map((name) => new RegExp(`^${name.replace('*', '\\w*')}$`));
  const folder = join(ROOT, 'server/bindings/tracy/include/tracy');
  const headers = read(folder, 'Tracy.hpp') + read(folder, 'TracyC.h');
  const macros = [...new Set(headers.match(/(?<=^#define )(?!PH_|PORTHOLE_)\w+/gm))];
  const parts = ['every_macro.c', 'every_macro.cpp']
    .map((name) => read(SOURCES, name).split('What follows records nothing'));
  const [recorded, ignored] = [0, 1].map((at) => new Set(parts.flatMap((part) => part[at].match(/\w+/g))));
  const isListed = (name) => listed.some((pattern) => pattern.test(name));
  assert.ok(macros.length > 150);
  assert.deepEqual(macros.filter((name) => !(isListed(name) ? ignored : recorded).has(name)), []);
  assert.deepEqual(listed.filter((pattern) => !macros.some((name) => pattern.test(name))), []);
});

test('with a manual lifetime, only what lies between the calls is recorded', async () => {
  const { stdout, sessions } = await play(await build('manual.c', ['-DTRACY_MANUAL_LIFETIME']));
  assert.equal(stdout, '00 11 00 11 ');
  const query = 'SELECT logs.text, zones.name, worlds.name FROM logs, zones, worlds WHERE worlds.id > 0';
  assert.deepEqual(await Promise.all(sessions.map((rows) => rows(query))),
    [['first|play|Physics'], ['second|play|Physics']]);
});

for (const name of ['porthole-tracy', 'porthole-tracy-static']) {
  test(`Porthole starts and stops by itself with ${name}`, async (t) => {
    const game = await build('lifetimes.cpp', ['-ldl', '-Wl,--export-dynamic-symbol=ph_*'], name);
    const zonesOf = async (...args) => Promise.all((await play(game, ...args)).sessions.map((rows) => rows(ZONES)));

    await t.test('around static constructors and destructors', async () => {
      assert.deepEqual(await zonesOf(['none'], { STATICS: '1' }), [['constructor|1', 'destructor|1']]);
    });
    await t.test('under a thread that outlives main', async () => {
      assert.match((await zonesOf(['outlive'])).join(), /^worker\|\d+$/);
    });
    await t.test('once, when threads race to the first zone', async () => {
      const rows = await onlySession(game, ['race']);
      assert.deepEqual(await rows(ZONES), ['racer|8']);
      assert.deepEqual(await rows('SELECT text, count(end_ns) FROM spans'), ['Load|1']);
    });
    await t.test('unless the game does so, before its first zone or after it', async () => {
      assert.deepEqual(await zonesOf(['own']), [['own|1']]);
      assert.deepEqual(await zonesOf(['own'], { STATICS: '1' }), [['constructor|1'], ['own|1']]);
    });
    await t.test('but not in the child of a fork', async () => {
      assert.deepEqual(await zonesOf(['fork']), [['parent|1']]);
    });
    await t.test('and warns of contexts that end out of order', async () => {
      const rows = await onlySession(game, ['disorder']);
      assert.deepEqual(await rows('SELECT name, depth FROM zones ORDER BY begin_ns'), ['outer|0', 'inner|1', 'next|0']);
      assert.match((await rows("SELECT text FROM events WHERE severity = 'warning'")).join(), /"inner" never ended/);
    });
    await t.test('for a plugin that is the first to record, and is unloaded', async () => {
      const rows = await onlySession(game, ['plugin', await build('plugin.c', ['-shared', '-fPIC'], name)]);
      assert.deepEqual(await rows(ZONES), ['host|2', 'plugin|2']);
      assert.deepEqual(await rows(FRAMES), ['Shared|4']);
    });
  });
}
