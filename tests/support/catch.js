// What the tests of catching share.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './scratch.js';

/** Options for a test that needs the processor's watchpoints. */
export const NEEDS_WATCHPOINTS = { skip: process.arch !== 'x64' && 'watchpoints need x86-64' };

/** The number of the line that has this comment. */
export const lineOf = (comment, path = join(ROOT, 'tests/programs/catch_game.c')) =>
  readFileSync(path, 'utf8').split('\n').findIndex((line) => line.includes(`/* ${comment} */`)) + 1;
