// A folder as it comes back from a playtest: each run was recorded elsewhere, and nobody has recovered the crashes.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { scratchDir, startProgram, waitUntil } from './program.js';

const FAULTS_REACH_THE_GAME = { ASAN_OPTIONS: 'handle_segv=0:use_sigaltstack=0' };

export const sqlite = (path, query) => execFileSync('sqlite3', [path, query], { encoding: 'utf8' }).trim();

/** Build 1.0 is playtest_game, and any other is the one whose lines have moved. */
export const startRun = (build, ending, env = {}) =>
  startProgram(build === '1.0' ? 'playtest_game' : 'playtest_game_moved',
    { args: [build, ending], env: { ...FAULTS_REACH_THE_GAME, ...env } });

/** Records one run, and moves its files into the folder. Resolves to the session's path there. */
export async function addRun(folder, build, ending) {
  const game = await startRun(build, ending, ending === 'hang' ? { PORTHOLE_HANG_SECONDS: '0.1' } : {});
  if (ending === 'hang') {
    await waitUntil(async () => (await game.list('/logs', { q: 'wait_for_lobby' })).length, 'a hang');
    game.child.stdin.end();
  }
  await game.ended();
  const own = dirname(game.sessionPath);
  for (const name of readdirSync(own)) renameSync(join(own, name), join(folder, name));
  const path = join(folder, basename(game.sessionPath));
  const id = sqlite(`file:${path}?immutable=1`, 'SELECT id FROM session');
  rmSync(`/dev/shm/porthole-${id}.journal`, { force: true }); // It would have stayed on the tester's machine.
  return path;
}

/**
 * @param {[build: string, ending: string][]} runs oldest first
 */
export async function recordPlaytest(runs) {
  const folder = scratchDir();
  const paths = [];
  for (const [build, ending] of runs) paths.push(await addRun(folder, build, ending));
  return { folder, paths };
}

/**
 * Copies a cleanly ended session many times, each time as a session of its own that started a second earlier. Returns
 * their paths.
 */
export function cloneSession(path, folder, count) {
  const paths = Array.from({ length: count }, (_, index) => join(folder, `clone-${index}.db`));
  const small = join(scratchDir(), 'small.db'); // Most of a short session is the empty room in its pages.
  copyFileSync(path, small);
  sqlite(small, 'PRAGMA page_size = 1024; VACUUM');
  for (const clone of paths) copyFileSync(small, clone);
  const changes = paths.map((clone, index) => `.open '${clone}'\nPRAGMA synchronous = OFF;
    UPDATE session SET id = printf('%06x%026d', ${index}, 0),
      started_unix_ns = started_unix_ns - ${index + 1}000000000;\n`);
  execFileSync('sqlite3', [], { input: changes.join('') });
  return paths;
}
