// Runs the transcripts of the README and the walk-through, and compares what they print. "..." stands for anything.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { BUILD_DIR, ROOT, runProgram, scratchDir } from '../support/program.js';

/** The commands of a page's transcripts, each with the lines that follow it. */
const stepsIn = (page) => [...readFileSync(join(ROOT, page), 'utf8').matchAll(/```console\n([^]*?)```/g)]
  .map(([, block]) => block).join('').split(/^\$ /m).slice(1);

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** A line of dots alone is any lines; within a line, they are any part of it. */
const patternOf = (lines) => new RegExp(lines.map((line) => (
  line === '...' ? '[^]*' : line.trim().split('...').map(escaped).join('.*'))).join('\\s*'));

async function replay(steps, prelude = '') {
  const options = { dir: scratchDir(), env: { PATH: join(BUILD_DIR, 'bin') + delimiter + process.env.PATH } };
  for (const step of steps) {
    const [command, ...expected] = step.trim().split('\n');
    const { code, stdout, stderr } = await runProgram('/bin/sh', { ...options, args: ['-c', prelude + command] });
    assert.equal(code, step.includes('The runs part') ? 1 : 0, `${command}\n${stdout}${stderr}`);
    if (expected.length) assert.match(stdout, patternOf(expected), `${command}\n${stdout}`);
  }
}

test("the README's transcript leads from a symptom to its line", async () => {
  const steps = stepsIn('README.md');
  assert.match(steps.at(-1), /\.c:\d+/);
  await replay(steps);
});

test('the walk-through takes each planted fault to its line, and finds nothing between two good runs', async () => {
  const [define, ...steps] = stepsIn('docs/finding-bugs.md');
  assert.equal(steps.filter((step) => /\.c[: ]+\d+/.test(step)).length, 7);
  await replay(steps, define);
});
