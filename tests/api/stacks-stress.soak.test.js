// A minute of samples in threads that do all that a signal could upset: plain, under gdb and under the sanitizers.
// The games run side by side and mostly sleep.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { BUILD_DIR, ROOT, Program, scratchDir } from '../support/program.js';
import { columnOf, compile, finishNames, rowsOf, sessionsOf, skip } from '../support/stacks-watched.js';

const SECONDS = process.env.PORTHOLE_STRESS_SECONDS ?? '60';
const JOBS = ['allocate', 'load', 'throw', 'fork', 'fibers', 'poll', 'nanosleep', 'read'];
const SOURCE = join(ROOT, 'tests/programs/stacks_stress.cpp');
const PLAIN = join(BUILD_DIR, 'bin', 'stacks_stress');
const GDB = ['gdb', '-nx', '-q', '-batch', '-return-child-result', '-iex', 'set debuginfod enabled off',
  '-iex', 'set print thread-events off', '-iex', 'set auto-solib-add off'];
const withoutGdb = spawnSync('gdb', ['--version']).status === 0 ? false : 'gdb is not installed';
/** Older sanitizers crash at random under the wider address randomization of newer kernels. */
const FIXED_ADDRESSES = spawnSync('setarch', ['-R', 'true']).status === 0 ? ['setarch', '-R'] : [];
/** ThreadSanitizer sees the library's memcpy, but not the atomics that order it. A unit test checks the library. */
const UNINSTRUMENTED = { TSAN_OPTIONS: 'ignore_noninstrumented_modules=1' };

/** Runs a command to its clean end, and gives what it printed and its session. */
async function run(command, { env, isDisturbed } = {}) {
  const game = new Program('/usr/bin/env', { args: command, env });
  // Each stop wakes every sleeping call. The kernel resumes them all, unless a signal has been waiting in one.
  const disturb = () => game.child.kill('SIGSTOP') && game.child.kill('SIGCONT');
  const timer = isDisturbed ? setInterval(disturb, 5) : undefined;
  const { code, stdout, stderr } = await game.ended(240_000).finally(() => clearInterval(timer));
  assert.equal(code, 0, stdout + stderr);
  assert.doesNotMatch(stdout + stderr, /porthole:|received signal/);
  const [session] = sessionsOf(game);
  await finishNames(session);
  return { stdout, session };
}

describe('sampling under stress', { skip, concurrency: true }, () => {
  let library;
  const sanitized = {};
  before(() => {
    const source = join(scratchDir(), 'library.c');
    writeFileSync(source, 'void work(void) { for (volatile int i = 0; i < 50000; i++) {} }\n');
    library = compile(source, ['-shared', '-fPIC']);
    for (const name of ['address', 'thread']) {
      sanitized[name] = compile(SOURCE, [`-fsanitize=${name}`, '-lporthole', '-ldl']);
    }
  });

  for (const [how, command, options = {}] of [
    ['by itself', () => [PLAIN]],
    ['while it is stopped and continued', () => [PLAIN], { isDisturbed: true }],
    ['under gdb', () => [...GDB, '-ex', 'run', '--args', PLAIN], { skip: withoutGdb }],
    ['with AddressSanitizer', () => [...FIXED_ADDRESSES, sanitized.address]],
    ['with ThreadSanitizer', () => [...FIXED_ADDRESSES, sanitized.thread], { env: UNINSTRUMENTED }],
  ]) {
    test(`no call is cut short and nothing hangs ${how}`, { skip: options.skip }, async () => {
      const { stdout, session } = await run([...command(), SECONDS, library], options);
      const sampled = await columnOf(session, 'SELECT DISTINCT thread FROM samples');
      for (const job of JOBS) assert.match(stdout, new RegExp(`^${job} [1-9]`, 'm'));
      for (const job of ['allocate', 'throw', 'fibers', 'poll']) assert.ok(sampled.includes(job), `${job}: ${sampled}`);
      const [{ all, whole }] = await rowsOf(session, `SELECT count(*) AS "all", sum(stack_id IN
        (SELECT stack_id FROM sample_frames WHERE function LIKE 'repeat%')) AS whole
        FROM samples WHERE thread = 'throw'`);
      assert.ok(whole >= all * 0.8, `${whole} of ${all} stacks of the thread that throws reach its first function`);
    });
  }

  test('a breakpoint, and stepping from it, is no hang', { skip: withoutGdb }, async () => {
    const steps = Array.from({ length: 6 }, () => ['-ex', 'shell sleep 0.5', '-ex', 'next']).flat();
    const script = ['-ex', 'set breakpoint pending on', '-ex', 'break say', '-ex', 'run', '-ex', 'shell sleep 3',
      ...steps, '-ex', 'continue'];
    const game = join(BUILD_DIR, 'bin', 'stacks_watched');
    const env = { PORTHOLE_HANG_SECONDS: undefined };
    const { stdout, session } = await run([...GDB, ...script, '--args', game, 'breakpoint'], { env });
    assert.match(stdout, /Breakpoint 1[.\d]*, /);
    assert.deepEqual(await columnOf(session, 'SELECT text FROM logs'), []);
  });
});
