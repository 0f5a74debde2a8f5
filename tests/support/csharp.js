// The tests of the C# binding, which run tests/dotnet/Game.cs on Mono and on .NET.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, porthole, runProgram, scratchDir, startProgram } from './program.js';

export const GAME = join(ROOT, 'tests/dotnet/Game.cs');
const lineOf = (mark) => 1 + readFileSync(GAME, 'utf8').split('\n').findIndex((it) => it.endsWith(`// [${mark}]`));

/** Runs a tool on the PATH, and fails unless it succeeds. */
export async function runTool(args, options = {}) {
  const { code, stdout, stderr } = await runProgram('/usr/bin/env', { timeoutMs: 300_000, ...options, args });
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** The rows of a query, each as its values with bars between them. */
export async function rowsOf(path, query) {
  const { code, stdout, stderr } = await porthole(['sql', path, query, '--json']);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).map((row) => Object.values(row).join('|'));
}

/**
 * @typedef {{ args: string[], env?: Record<string, string> }} Command
 * @param {(kind: 'on' | 'off' | 'no library') => Promise<Command>} commandOf what runs the game, built in that way
 */
export function testBinding(commandOf) {
  async function optionsOf(scene, kind) {
    const { args, env } = await commandOf(kind);
    return { args: [...args, scene], env: { LC_ALL: 'C.UTF-8', ...env }, dir: scratchDir() };
  }

  async function play(scene, kind = 'on') {
    const { code, stdout, stderr } = await runProgram('/usr/bin/env', await optionsOf(scene, kind));
    assert.equal(code === 0, scene !== 'crash', stdout + stderr);
    const [, path, ...said] = stdout.trimEnd().split('\n');
    return { said, stderr, path, rows: (query) => rowsOf(path, query) };
  }

  const MISUSE = "SELECT text FROM events WHERE source = 'Porthole'";
  const framesOf = (kind) => `SELECT function, line FROM error_frames WHERE kind = '${kind}' AND depth = 0`;

  test('each kind of record arrives with its call site, and the session ends with the process', async () => {
    const { said, rows } = await play('record');
    assert.deepEqual(said, ['11 6 32 3 Hé', '2', '0Outer 1Inner', 'Slot 1 Warning True']);
    assert.deepEqual(await rows('SELECT app, ended FROM session'), ['sharp|clean']);
    assert.deepEqual(await rows("SELECT text, severity, object, object_name, line FROM events WHERE category = 'Hit'"),
      [`100%s é 🙂|warning|18446744073709551614|Åsa|${lineOf('event')}`]);
    assert.deepEqual(await rows("SELECT length(text) FROM events WHERE source = 'Combat' ORDER BY seq"),
      ['9', '9000', '0']);
    const SOURCES = "('Marker', 'Attachments', 'Messages')";
    assert.deepEqual(await rows(`SELECT text FROM events WHERE source IN ${SOURCES} ORDER BY seq`),
      ['Boss', 'Combat.Fire from Åsa, amount 7', 'save.bin']);
    assert.deepEqual(await rows('SELECT thread, name, depth, count(*), sum(number) FROM zones GROUP BY name'),
      ['main|Record|0|3|', 'main|step0|1|2|2', 'main|step1|1|1|1']);
    assert.deepEqual(await rows("SELECT DISTINCT line FROM zones WHERE name = 'Record'"), [`${lineOf('zone')}`]);
    assert.deepEqual(await rows("SELECT sum(value) FROM plots WHERE name = 'Gold'"), ['4.5']);
    assert.deepEqual(await rows('SELECT text, end_text FROM spans'), ['slot 1|done']);
    assert.deepEqual(await rows("SELECT count(*) FROM logs WHERE text LIKE 'Ensure failed%Negative (%.cs:%'"), ['1']);
    assert.equal((await rows(`${framesOf('log')} ORDER BY seq`))[0], `Game.Record|${lineOf('error')}`);
    assert.deepEqual(await rows(MISUSE), []);
  });

  test('callbacks outlive collections until their world ends, and their exceptions are errors', async () => {
    const { said, rows } = await play('callbacks');
    assert.deepEqual(said, [
      'hurt = 90 Angry',
      'hurt 5 calm = 85 Calm',
      'hurt 300 ! amount is out of range for a Byte',
      'greet Åsa true good day = True True good day',
      'greet 1 false = False False hello',
      'explode ! System.InvalidOperationException: No goblins',
      'Health=85',
      'First=true,Exception=System.InvalidOperationException: No goblins',
      'gravity = gravity = 9.8',
      'gravity 20 = gravity = 20',
      'motto Löök out = motto = "Löök out"',
      '20 Löök out',
      'hurt 1 = 99 Angry',
      'sent True',
      'gravity = gravity = 20',
    ]);
    const thrown = await rows(`SELECT substr(text, 1, instr(text, ' threw') - 1), f.function, f.line FROM logs
      JOIN error_frames f ON f.kind = 'log' AND f.seq = logs.seq AND depth = 0 WHERE text LIKE '% threw %' ORDER BY 1`);
    assert.deepEqual(thrown, ['A log output', 'The command "explode"', 'The provider "Faulty"']
      .map((who) => `${who}|Game.Explode|${lineOf('throw')}`));
    const warnings = (await rows("SELECT text FROM logs WHERE severity = 'warning'")).join('\n');
    assert.match(warnings, /"odd" was not added: its parameter "when" is a System.DateTime/);
    assert.match(warnings, /gravity must be from 0 to 50, not 99/);
  });

  test('objects and arrays are traced by their fields while the collector moves them', async () => {
    const { said, rows } = await play('trace');
    assert.deepEqual(said, ['7 False']);
    const writesOf = (stage) => rows(`SELECT object, field, new FROM writes WHERE stage = '${stage}' ORDER BY 1, 2`);
    assert.deepEqual(await writesOf('fight'), [
      '51|Heat|4', '7|At|[0,2.5,0]', '7|Gear|5', '7|Health|60', '7|IsAwake|1', '7|Mood|4', '7|Stats.Luck|-3',
      '7|Stats.Weight|0.25', '7|Target|8', '7|age|4', '9|gold|12',
    ]);
    assert.deepEqual(await writesOf('cool'), ['|Heat|2', '51|Heat|1', '7|Target|-1', '8|Health|0']);
    assert.deepEqual(await rows("SELECT text FROM logs WHERE severity = 'warning'"),
      ['Track takes an object of a class, not Spark[]. For structs, use TrackArray']);
  });

  test('an object that its finalizer brings back has ended, and can be untracked or tracked again', async () => {
    const { said, rows } = await play('finalizer');
    assert.deepEqual(said, ['False', '3']);
    assert.deepEqual(await rows("SELECT object, field, new FROM writes WHERE stage = 'reuse' ORDER BY 1"),
      ['2|Health|5', '3|Speed|2']);
  });

  test('the dashboard edits a tracked field and a row, controls time and selects an object', async (t) => {
    const game = await startProgram('/usr/bin/env', await optionsOf('serve', 'on'));
    t.after(() => game.stop());
    await game.readLine();
    const [{ id: provider }] = await game.list('/snapshots');
    await game.post('/controls', { provider, key: 'Name', value: 'Grüb' });
    await game.post('/trace-edit', { object: '7', field: 'Health', value: '150' });
    await game.post('/trace-edit', { object: '7', field: 'Mood', value: 'Angry' });
    await game.post('/time', { paused: true });
    await game.post('/time', { scale: 2 });
    await game.post('/actions', { action: 'select', object: '7' });
    assert.equal(await game.ask(''), '150 Angry Grüb True 2 7');
  });

  test('await works inside a span, and inside a zone is reported on either thread', async () => {
    const { rows } = await play('await');
    assert.deepEqual(await rows('SELECT text, end_ns > begin_ns FROM spans'), ['awaited|1']);
    const warnings = await rows(MISUSE);
    assert.deepEqual(warnings.map((text) => text.match(/"(\w+)"/)[1]).sort(), ['hop', 'stay']);
    assert.deepEqual(await rows("SELECT line FROM events WHERE text LIKE '%open across an await%'"),
      [`${lineOf('stay')}`]);
  });

  test('a NullReferenceException that is caught is no crash, with sampling and the crash hook on', async () => {
    const { said, rows } = await play('nulls');
    assert.deepEqual(said, ['1000']);
    assert.deepEqual(await rows('SELECT ended, (SELECT count(*) FROM crash) FROM session'), ['clean|0']);
    assert.deepEqual(await rows("SELECT count(end_ns) FROM zones WHERE name = 'fault'"), ['1000']);
    assert.deepEqual(await rows('SELECT count(*) > 0 FROM samples'), ['1']);
  });

  test('an unhandled exception is the crash, with its managed stack', async () => {
    const { rows } = await play('crash');
    assert.deepEqual(await rows('SELECT ended, cause FROM session, crash'),
      ['crashed|Crashed with an unhandled System.InvalidOperationException: No goblins']);
    assert.deepEqual(await rows(framesOf('crash')), [`Game.Explode|${lineOf('throw')}`]);
  });

  test('zones, stages, ticks and fixed records make no garbage', async () => {
    const { said, rows } = await play('garbage');
    assert.deepEqual(said, ['0']);
    assert.deepEqual(await rows("SELECT count(*) FROM events WHERE text = 'Fixed'"), ['2000']);
  });

  test('without the define, no argument is evaluated and no library is needed', async () => {
    const { said, stderr } = await play('absent', 'off');
    assert.deepEqual([said, stderr], [['True 0 20 Hush False 0'], '']);
  });

  test('with the define but no library, Start says so and the game goes on', async () => {
    const { said, stderr } = await play('absent', 'no library');
    assert.deepEqual(said, ['False 1 20 Hush False 0']);
    assert.match(stderr, /^Porthole did not start: The native library libporthole/);
  });
}
