// Builds one of the programs in ../shared against the shared library, as a game would.
import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { BUILD_DIR, ROOT, scratchDir } from './scratch.js';

/**
 * Returns the program's path.
 * @param {string} source
 */
export function buildContractProgram(source) {
  const program = join(scratchDir(), basename(source, '.c'));
  const library = join(BUILD_DIR, 'lib');
  const isSanitized = /libasan/.test(execFileSync('ldd', [join(library, 'libporthole.so')]));
  execFileSync('cc', ['-std=c17', '-O2', '-g', ...(isSanitized ? ['-fsanitize=address,undefined'] : []), source, '-I',
    join(ROOT, 'server/include'), '-L', library, '-lporthole', `-Wl,-rpath,${library}`, '-pthread', '-o', program]);
  return program;
}
