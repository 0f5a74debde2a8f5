// Drives tests/programs/stacks_game.cpp, and finds the lines that it marks.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, startProgram } from './program.js';

export const SOURCE = join(ROOT, 'tests/programs/stacks_game.cpp');

/** The number of the line that ends in `// [mark]`. */
export const lineOf = (mark) =>
  1 + readFileSync(SOURCE, 'utf8').split('\n').findIndex((it) => it.endsWith(`// [${mark}]`));

/** Starts the game, or a copy of it. Its `order` runs some orders in turn. */
export async function startStacksGame(t, program = 'stacks_game', options = {}) {
  const env = { ASAN_OPTIONS: 'handle_segv=0:use_sigaltstack=0', ...options.env };
  const game = await startProgram(program, { ...options, env });
  t.after(() => game.kill());
  game.order = async (...lines) => {
    for (const line of lines) assert.equal(await game.ask(line), 'done');
  };
  return game;
}
