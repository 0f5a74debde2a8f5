// Builds a game on Porthole as its users would, and checks that it works.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT, runProgram, scratchDir, sharedFile, startProgram, waitUntil } from '../support/program.js';

export const GAME = join(ROOT, 'tests/consumer/game.c');
export const HELLO = sharedFile('contract/hello.c');
export const STRICT = ['-Wall', '-Wextra', '-Wconversion', '-Wshadow', '-Wpedantic', '-Werror'];

/**
 * Resolves to a command's stdout, and fails with all its output.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').ExecFileOptions} [options]
 */
export async function run(command, args, options = {}) {
  const env = { ...process.env, ...options.env };
  const done = promisify(execFile)(command, args, { ...options, env, maxBuffer: 1 << 26 });
  return (await done.catch((error) => assert.fail(`${error.message}${error.stdout}`))).stdout;
}

/**
 * Builds tests/consumer with CMake, and resolves to its build folder.
 * @param {Record<string, string>} variables
 */
export async function buildConsumer(variables) {
  const folder = scratchDir();
  const all = { HELLO: HELLO.skip ? '' : HELLO.path, CMAKE_EXPORT_COMPILE_COMMANDS: 'ON', ...variables };
  const defines = Object.entries(all).map(([name, value]) => `-D${name}=${value}`);
  await run('cmake', ['-S', join(ROOT, 'tests/consumer'), '-B', folder, '-G', 'Ninja', ...defines]);
  await run('cmake', ['--build', folder]);
  return folder;
}

/** The names in server/exports.def, sorted. */
export function listedExports() {
  return readFileSync(join(ROOT, 'server/exports.def'), 'utf8').match(/^ph_\w+/gm).sort();
}

/** @param {string} program */
export async function needsSharedLibrary(program) {
  return /NEEDED.*libporthole/.test(await run('readelf', ['--dynamic', program]));
}

/** @param {string} program a build of game.c */
export async function assertGameWorks(program) {
  const game = await startProgram(program);
  assert.equal(await game.readLine(), '1 evaluated');
  assert.deepEqual((await game.list('/events', { source: 'Combat' })).map((row) => row.text), ['hit for 12']);
  assert.equal((await game.list('/spans')).filter((span) => span.end_ns !== null).length, 2);
  assert.match(await (await fetch(game.url)).text(), /<title>.*Porthole/);
  assert.ok((await (await fetch(`${game.url}/vendor/lit.js`)).text()).includes('export'));
  await game.stop();
}

/** @param {string} program a build of game.c with PORTHOLE_DISABLE */
export async function assertCompiledOut(program) {
  assert.equal((await runProgram(program)).stdout, '\n\n0 evaluated\n');
  assert.doesNotMatch(await run('nm', ['--undefined-only', program]), /\bph_/);
}

/** @param {string} program a build of hello.c */
export async function assertHelloWorks(program) {
  const game = await startProgram(program, { args: ['1000000'] });
  const curl = async (route) => JSON.parse(await run('curl', ['-s', '--noproxy', '*', `${game.url}/api/v1/${route}`]));
  const event = await waitUntil(async () => (await curl('events?source=Combat')).events[0]);
  assert.deepEqual([event.text, event.object], ['Goblin hit for 7 at 2.5 m', '568105584918935294']);
  const snapshot = await waitUntil(async () => (await curl('snapshots?category=Combat')).snapshots?.[0]);
  assert.equal(snapshot.rows.find((row) => row.name === 'Weapon').text, 'Sword +2');
  const report = await waitUntil(async () => (await curl('reports')).reports[0]);
  assert.deepEqual([report.title, report.result], ['Load slot 1', 'warning']);
  await game.kill();
  assert.equal((await runProgram(program, { args: ['2'] })).code, 0);
}
