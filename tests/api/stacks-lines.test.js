// Errors and crashes have stacks with files and lines: live, after a kill, and after `porthole symbolize`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { holdInSqlite } from '../support/outside-lock.js';
import { BUILD_DIR, porthole, scratchDir, startViewer, waitUntil } from '../support/program.js';
import { lineOf, startStacksGame } from '../support/stacks.js';

const GAME = join(BUILD_DIR, 'bin/stacks_game');
const USE = 'game::Inventory<int>::use(int)';

const brief = (frame) => `${frame.function} ${basename(frame.file ?? '')}:${frame.line}`;
const at = (name, mark) => `${name} stacks_game.cpp:${lineOf(mark)}`;

/** The stack of the first row of a list that has this text, once its lines have been looked up. */
function stackOf(server, text, route = '/logs') {
  return waitUntil(async () => {
    const [row] = await server.list(route, { q: text });
    const stack = row?.stack_id && await server.get(`/stacks/${row.stack_id}`);
    return stack && !stack.is_pending && stack;
  }, `the stack of "${text}"`);
}

async function view(t, path, options) {
  const viewer = await startViewer([path], options);
  t.after(() => viewer.stop());
  return viewer;
}

async function sql(path, query) {
  const { code, stdout, stderr } = await porthole(['sql', path, query, '--json']);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).map((row) => `${Object.values(row)}`);
}

const CRASH_LINES = "SELECT line FROM error_frames WHERE kind = 'crash' AND depth < 2 ORDER BY depth";
const crashLines = [lineOf('crash'), lineOf('play')].map(String);

function copyOfGame(...stripOptions) {
  const copy = join(scratchDir(), 'stacks_game');
  execFileSync('objcopy', [...stripOptions, GAME, copy]);
  return copy;
}

/** Builds a library whose function reports `text` from this line. */
function buildPlugin(path, text, line, ...flags) {
  const source = `${path}.c`;
  const code = `void run_plugin(void (*report)(const char *)) { report("${text}"); }\n`;
  writeFileSync(source, '\n'.repeat(line - 1) + code);
  execFileSync('cc', ['-g', '-shared', '-fPIC', ...flags, source, '-o', path]);
  return path;
}

test('a running game\'s errors', async (t) => {
  const game = await startStacksGame(t);
  await game.order('error', 'others', 'recurse', 'fiber');

  await t.test('start at the game\'s own line, with inlined functions and C++ names', async () => {
    const { frames, notes, is_cut } = await stackOf(game, 'No item');
    assert.deepEqual(frames.slice(0, 2).map(brief).map((it) => it.replace(/^(game.*::)?check\S*/, 'check')),
      [at('check', 'check'), at(USE, 'use')]);
    assert.deepEqual(frames.slice(0, 2).map((frame) => frame.is_inlined), [true, false]);
    assert.ok(frames.some((frame) => frame.function === 'main'));
    assert.deepEqual([notes, is_cut], [[], false]);
  });

  await t.test('have a stack as an event, a span\'s end, a failed PH_ENSURE and PH_LOG_STACK', async () => {
    const places = [['No route', '/events', 'event'], ['Load level', '/spans', 'span'], ['Ensure', '/logs', 'ensure'],
      ['Ensure', '/events', 'ensure'], ['Got here', '/logs', 'asked']];
    for (const [text, route, mark] of places) {
      const { frames } = await stackOf(game, text, route);
      assert.equal(brief(frames[0]), at('fail_in_other_ways()', mark), text);
    }
    const problems = await game.list('/problems');
    assert.deepEqual(problems.filter((problem) => !problem.stack_id).map((problem) => problem.text), ['Slow route']);
  });

  await t.test('fold a recursion, say that it was cut, and survive a fiber', async () => {
    const { frames, is_cut } = await stackOf(game, 'Too deep');
    assert.deepEqual(frames.map((frame) => frame.function), ['recurse(int)', 'recurse(int)']);
    assert.ok(frames[1].repeats > 120 && is_cut);
    assert.equal(brief((await stackOf(game, 'On a fiber')).frames[0]), at('fail_on_fiber()', 'fiber'));
  });

  await t.test('get stacks at a bounded rate, of which a flood leaves some for a rare error', async () => {
    await game.order('flood');
    assert.equal(brief((await stackOf(game, 'The rare one')).frames[0]), at('flood()', 'rare'));
    const lines = await game.list('/logs', { q: 'Flood', limit: 2000 });
    const seconds = Math.ceil((lines.at(-1).time_ns - lines[0].time_ns) / 1e9);
    const count = lines.filter((line) => line.stack_id).length;
    assert.ok(count >= 5 && count <= 5 + seconds, `${count} stacks in ${seconds} s`);
  });

  await t.test('have the lines of a library that was unloaded at once, and of the next in its place', async () => {
    const folder = scratchDir();
    const plugins = [buildPlugin(join(folder, 'a.so'), 'Plugin A', 3),
      buildPlugin(join(folder, 'b.so'), 'Plugin B', 7, '-Wl,--build-id=none')];
    await game.order(...plugins.map((path) => `plugin ${path}`));
    assert.equal(brief((await stackOf(game, 'Plugin A')).frames[1]), 'run_plugin a.so.c:3');
    assert.equal(brief((await stackOf(game, 'Plugin B')).frames[1]), 'run_plugin b.so.c:7');
    await game.order(`plugin ${buildPlugin(plugins[0], 'Plugin C', 11)}`);
    assert.equal(brief((await stackOf(game, 'Plugin C')).frames[1]), 'run_plugin a.so.c:11');
    const { modules } = await game.get('/modules');
    const buildId = execFileSync('readelf', ['-n', plugins[0]], { encoding: 'utf8' }).match(/Build ID: (\w+)/)[1];
    assert.equal(modules.findLast((module) => module.name === 'a.so').build_id, buildId);
  });

  await t.test('are told to an assistant', async () => {
    const call = async (name, args) => (await game.request('POST', '/mcp', {
      body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } },
    })).json.result.content[0].text;
    const id = Number((await call('logs', { q: 'No item' })).match(/\[stack (\d+)\]/)[1]);
    assert.match(await call('stack', { id }), new RegExp(`\n#0 game::Inv.* at .*stacks_game.cpp:${lineOf('use')}\n`));
  });

  await t.test('have left the game no child process', async () => {
    assert.equal(await game.ask('children'), '0 signals, wait gives -1, done');
  });

  await t.test('keep their stacks in a trimmed copy, which has no others', async () => {
    const [kept] = await game.list('/logs', { q: 'On a fiber' });
    await game.stop();
    const trimmed = join(game.dir, 'trimmed.db');
    const range = ['--from', `${kept.time_ns / 1e9 - 1e-8}`, '--to', `${kept.time_ns / 1e9 + 1e-8}`];
    assert.equal((await porthole(['trim', game.sessionPath, ...range, '-o', trimmed])).code, 0);
    const lines = await sql(trimmed, "SELECT line FROM error_frames WHERE file LIKE '%stacks_game.cpp'");
    assert.deepEqual(lines, [`${lineOf('fiber')}`]);
    assert.doesNotMatch(readFileSync(trimmed, 'latin1'), /Inventory|run_plugin|a\.so/);
  });
});

test('a crash has its lines even if the program is gone before recovery, with its zones and last lines', async (t) => {
  const copy = copyOfGame();
  const game = await startStacksGame(t, copy);
  game.send('crash');
  assert.equal((await game.ended()).signal, 'SIGSEGV');
  rmSync(copy);
  const viewer = await view(t, game.sessionPath);
  const { crash } = await viewer.get('/crash');
  assert.match(crash.cause, /^Crashed with SIGSEGV.* at 0x0$/);
  assert.deepEqual(crash.stack.frames.slice(0, 2).map(brief), [at('play_sound()', 'crash'), at('crash()', 'play')]);
  assert.deepEqual(crash.zones.map((zone) => zone.name), ['Audio', 'Update']);
  assert.equal(crash.zones[1].line, lineOf('zone'));
  assert.deepEqual(crash.last_lines.map((line) => line.text), ['The last words']);
  const [problem] = await viewer.list('/problems', { kind: 'crash' });
  assert.match(problem.detail, new RegExp(`^#0 play_sound.* at .*stacks_game.cpp:${lineOf('crash')}\n#1 `));
});

test('a crash whose handler ends the game on the spot gets its lines in recovery', async (t) => {
  const game = await startStacksGame(t, 'stacks_game', { args: ['own'] });
  game.send('crash');
  assert.equal((await game.ended()).code, 9);
  assert.deepEqual(await sql(game.sessionPath, CRASH_LINES), crashLines);
});

test('recovery after a kill reads the builds that ran, and never a rebuilt one', async (t) => {
  const game = await startStacksGame(t);
  const plugin = buildPlugin(join(scratchDir(), 'a.so'), 'Plugin A', 3);
  copyFileSync(plugin, `${plugin}.old`);
  const lock = await holdInSqlite(game, 'BEGIN IMMEDIATE');
  await game.order(`plugin ${plugin}`);
  await game.kill();
  await lock.stop();
  buildPlugin(plugin, 'Plugin A', 9);
  const { frames, notes } = await stackOf(await view(t, game.sessionPath), 'Plugin A');
  assert.match(brief(frames[0]), /^report_for_plugin\(char const\*\) stacks_game.cpp:\d+$/);
  assert.deepEqual([frames[1].module, frames[1].function, frames[1].line], ['a.so', null, null]);
  assert.match(notes.join(), /^a.so had been replaced by another build/);
  assert.equal((await porthole(['symbolize', game.sessionPath, `${plugin}.old`])).code, 0);
  assert.deepEqual(await sql(game.sessionPath, "SELECT line FROM error_frames WHERE module = 'a.so'"), ['3']);
});

test('porthole symbolize gives a stripped build its lines, and refuses any other file', async (t) => {
  const stripped = copyOfGame('--strip-all');
  const game = await startStacksGame(t, stripped);
  await game.order('error');
  assert.match((await stackOf(game, 'No item')).notes.join(), /^stacks_game has no debug information/);
  const symbolize = (...paths) => porthole(['symbolize', game.sessionPath, ...paths]);
  assert.match((await symbolize(GAME)).stderr, /still being recorded/);
  game.send('crash');
  await game.ended();

  const refusals = [[join(BUILD_DIR, 'bin/porthole'), /is not a build that this session ran: its build id is \w+, and/],
    [stripped, /is the right build, but has no debug information/], [game.sessionPath, /is not a program/],
    [scratchDir(), /no file in .* is a build/], [join(game.dir, 'absent'), /absent/]];
  for (const [path, message] of refusals) {
    const { code, stderr } = await symbolize(path);
    assert.equal(code, 2, path);
    assert.match(stderr, message);
  }
  assert.deepEqual(await sql(game.sessionPath, 'SELECT count(line) FROM error_frames'), ['0']);
  const { code, stdout } = await symbolize(copyOfGame('--only-keep-debug', '--compress-debug-sections=zlib'));
  assert.equal(code, 0);
  assert.match(stdout, /^stacks_game: \d+ of \d+ places have lines/m);
  assert.deepEqual(await sql(game.sessionPath, CRASH_LINES), crashLines);
});

test('a separate debug file is found by its link, and no stored path names the home folder', async (t) => {
  const home = scratchDir();
  mkdirSync(join(home, '.debug'));
  const plugin = buildPlugin(join(home, 'a.so'), 'Plugin A', 3);
  execFileSync('objcopy', ['--only-keep-debug', plugin, join(home, '.debug/a.dbg')]);
  execFileSync('objcopy', ['--strip-all', `--add-gnu-debuglink=${join(home, '.debug/a.dbg')}`, plugin]);
  const game = await startStacksGame(t, 'stacks_game', { env: { HOME: home } });
  await game.order(`plugin /usr/..${plugin}`);
  await game.stop();
  const places = await sql(game.sessionPath, "SELECT file, line FROM error_frames WHERE module = 'a.so'");
  assert.deepEqual(places, ['~/a.so.c,3']);
  assert.ok(!readFileSync(game.sessionPath, 'latin1').includes(home));
});
