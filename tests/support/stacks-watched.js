// What the tests of samples and hangs share: running a scene, and reading its session.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { BUILD_DIR, ROOT, porthole, scratchDir, startProgram } from './program.js';

/** The `skip` option for a test that needs samples. */
export const skip = process.platform === 'linux' && process.arch === 'x64' ? false : 'it needs Linux on x86-64';

/**
 * Starts a scene of stacks_watched.cpp.
 * @param {string} scene
 * @param {Record<string, string | undefined>} [env]
 */
export function startScene(scene, env) {
  return startProgram('stacks_watched', { args: [scene], env });
}

/**
 * The sessions whose paths a program has printed.
 * @param {{ stdout: string, dir: string }} game
 */
export function sessionsOf({ stdout, dir }) {
  return stdout.split('\n').filter((line) => line.endsWith('.db')).map((path) => resolve(dir, path));
}

/**
 * Looks up the names that a busy machine has left ph_stop no time for.
 * @param {string} session
 */
export async function finishNames(session) {
  const { code, stderr } = await porthole(['symbolize', session]);
  assert.equal(code, 0, stderr);
}

/**
 * Runs a scene to its end, which must be clean.
 * @param {string} scene
 * @param {Record<string, string | undefined>} [env]
 */
export async function runScene(scene, env) {
  const game = await startScene(scene, env);
  await game.stop();
  await Promise.all(sessionsOf(game).map(finishNames));
  return game;
}

/**
 * The rows of a statement, as objects.
 * @param {string} session
 * @param {string} query
 */
export async function rowsOf(session, query) {
  const { code, stdout, stderr } = await porthole(['sql', '--json', session, query]);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

/**
 * The first column of a statement.
 * @param {string} session
 * @param {string} query
 */
export async function columnOf(session, query) {
  return (await rowsOf(session, query)).map((row) => Object.values(row)[0]);
}

/**
 * Compiles a program as a user would, with -O2 -g, and returns its path.
 * @param {string} source
 * @param {string[]} [flags]
 */
export function compile(source, flags = []) {
  const program = join(scratchDir(), 'game');
  const library = join(BUILD_DIR, 'lib');
  execFileSync(source.endsWith('.c') ? 'cc' : 'c++', ['-O2', '-g', '-pthread', `-I${ROOT}/server/include`, source,
    '-o', program, `-L${library}`, `-Wl,-rpath,${library}`, ...flags]);
  return program;
}
