import { chmodSync, copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BUILD_DIR, Program, scratchDir } from './program.js';

/** Runs the porthole command as a user who cannot write to the folder. Permissions mean nothing to root. */
export function lockedOut(t, folder) {
  const home = scratchDir();
  copyFileSync(join(BUILD_DIR, 'bin/porthole'), join(home, 'porthole'));
  chmodSync(home, 0o777);
  for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o444);
  chmodSync(folder, 0o555);
  t.after(() => chmodSync(folder, 0o755));
  const asUser = process.getuid() === 0 ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
  return (args, env) =>
    new Program('/usr/bin/env', { dir: home, env, args: [...asUser, join(home, 'porthole'), ...args] });
}
