// A world that stops leaves a warning with its thread's stack, and a world that has a reason to stand still does not.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntil } from '../support/program.js';
import { columnOf, runScene, skip, startScene } from '../support/stacks-watched.js';

const QUICK = { PORTHOLE_HANG_SECONDS: '1' };
const LINES = 'SELECT text FROM logs ORDER BY seq';

/** Waits for the game's hang with this index, and gives its line and its stack's functions. */
async function hangOf(game, index) {
  const line = await waitUntil(async () => (await game.list('/logs', { severity: 'warning' }))[index]);
  if (!/#0 /.test(line.text)) return { text: line.text, functions: [] };
  const stack = await waitUntil(async () => {
    const { stack_id: id } = (await game.list('/logs', { severity: 'warning' }))[index];
    const found = id && await game.get(`/stacks/${id}`);
    return found && !found.is_pending && found;
  });
  return { text: line.text, functions: stack.frames.map((frame) => frame.function) };
}

/** The functions of the scene itself, innermost first. */
const ownOf = ({ functions }) =>
  functions.filter((name) => /^(find_route|take_inventory|load_level|play_match|main)$/.test(name));

describe('hangs', { skip, concurrency: true }, () => {
  for (const [how, env] of [['with samples', {}], ['without samples', { PORTHOLE_SAMPLE_HZ: '0' }]]) {
    test(`a loop, a mutex and a poll are each named and not disturbed, ${how}`, async () => {
      const game = await startScene('hangs', { ...QUICK, ...env });
      const expected = [['running', 'find_route'], ['blocked', 'take_inventory'], ['blocked', 'load_level']];
      for (const [index, [state, name]] of expected.entries()) {
        const hang = await hangOf(game, index);
        const start = `^Hang: world "Match" has not ticked for \\d\\.\\d s, in frame ${index + 1}00\\.`;
        assert.match(hang.text, new RegExp(`${start} Thread ${game.pid} is ${state}\n[^]*#\\d+ ${name} `));
        assert.deepEqual(ownOf(hang), [name, 'play_match', 'main']);
        game.send('');
      }
      assert.equal(await game.readLine(), 'done');
      await game.stop();
      const ends = (await columnOf(game.sessionPath, LINES)).filter((_, index) => index % 2 === 1);
      assert.equal(ends.length, 3);
      for (const text of ends) assert.match(text, /^The hang is over after \d+\.\d s: world "Match" goes on$/);
    });
  }

  test('a hang is one of the problems, and is there after a kill', async () => {
    const game = await startScene('hangs', QUICK);
    const problems = await waitUntil(async () => (await game.list('/problems')).length > 0 && game.list('/problems'));
    assert.deepEqual(problems.map((it) => [it.severity, it.text.slice(0, 19)]), [['warning', 'Hang: world "Match"']]);
    await game.kill();
    assert.ok((await columnOf(game.sessionPath, 'SELECT function FROM error_frames')).includes('find_route'));
  });

  test('a world that is closed, paused, polled, left behind or without a thread has not hung', async () => {
    const game = await startScene('no_hangs', QUICK);
    await hangOf(game, 0);
    await game.stop();
    const lines = await columnOf(game.sessionPath, LINES);
    assert.equal(lines.length, 2, lines.join('\n'));
    assert.match(lines[0], /^Hang: world "Last" .* It was the last of this thread's 2 worlds to tick\. Thread/);
    assert.match(lines[1], /^The hang is over after \d+\.\d s: world "Last" has ended$/);
  });

  test('a world that ticks rarely is reported only until its pace is known', async () => {
    const game = await runScene('rare_ticks', { PORTHOLE_HANG_SECONDS: '0.1' });
    assert.deepEqual(await columnOf(game.sessionPath, 'SELECT count(*) FROM logs WHERE severity = \'warning\''), [1]);
  });

  test('the time for which a process is stopped does not count', async () => {
    const game = await startScene('steady_ticks', QUICK);
    await waitUntil(async () => (await game.get('/worlds')).worlds.length > 0);
    game.child.kill('SIGSTOP');
    await sleep(2000);
    game.child.kill('SIGCONT');
    await game.stop();
    assert.deepEqual(await columnOf(game.sessionPath, LINES), []);
  });

  test('in a sandbox the hang is still reported, and says why it has no stack', async () => {
    const game = await startScene('sandboxed', QUICK);
    assert.match((await hangOf(game, 0)).text, /^Hang: the game .* is unknown: the system refuses process_vm_readv/);
    await game.stop();
  });
});
