// Where tests find the checkout and the build, and scratch files that are gone when the test process ends.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = resolve(fileURLToPath(new URL('../..', import.meta.url)));
export const BUILD_DIR = resolve(process.env.PORTHOLE_BUILD_DIR ?? join(ROOT, 'build'));

/** @type {(() => void)[]} */
const cleanups = [];
process.on('exit', () => cleanups.reverse().forEach((cleanup) => cleanup()));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** @param {() => void} cleanup runs when the process ends, the newest first */
export function atExit(cleanup) {
  cleanups.push(cleanup);
}

/** A new, empty folder. */
export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), 'porthole-test-'));
  atExit(() => {
    const remove = () => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    try {
      remove();
    } catch {
      execFileSync('chmod', ['-R', 'u+rwX', dir]); // Some tests make folders read-only.
      remove();
    }
  });
  return dir;
}

/**
 * A file in the `shared` folder beside the checkout, and the `skip` option for a test that needs it.
 * @param {string} name
 */
export function sharedFile(name) {
  const path = resolve(ROOT, '../shared', name);
  return { path, skip: existsSync(path) ? false : `../shared/${name} is absent` };
}
