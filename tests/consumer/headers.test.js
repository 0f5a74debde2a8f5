// The public headers, in each language and compiler, with Porthole on and off.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, scratchDir } from '../support/program.js';
import { GAME, HELLO, STRICT, assertCompiledOut, run } from './consumer.js';

const INCLUDE = join(ROOT, 'server/include');
const HEADERS = readdirSync(INCLUDE).filter((name) => name.endsWith('.h'));
const DIALECTS = [
  ['gcc', 'c17'], ['g++', 'c++17'], ['g++', 'c++20'], ['clang', 'c17'], ['clang++', 'c++17'], ['clang++', 'c++20'],
];
const dir = scratchDir();

const compile = (compiler, standard, args) =>
  run(compiler, [`-std=${standard}`, '-x', standard.replace(/\d+/, ''), `-I${INCLUDE}`, ...STRICT, ...args]);

function sourceWith(statement) {
  const path = join(dir, 'snippet.c');
  const parameters = '(const char *name, ph_ref here)';
  writeFileSync(path, `#include <porthole.h>\nvoid f${parameters} { (void)name; (void)here; ${statement}; }\n`);
  return path;
}

for (const [compiler, standard] of DIALECTS) {
  test(`${compiler} ${standard}: a game compiles with no warning, and when disabled needs no library`, async () => {
    const everyHeader = HEADERS.flatMap((name) => ['-include', name]);
    const program = join(dir, 'game');
    await compile(compiler, standard, [...everyHeader, '-O2', '-c', GAME, '-o', `${program}.o`]);
    await compile(compiler, standard, [...everyHeader, '-DPORTHOLE_DISABLE', GAME, '-o', program]);
    await assertCompiledOut(program);
  });
}

test('a call that returns a struct needs no library either, with no optimization', async () => {
  const source = sourceWith('here = ph_ref_of(here.world, name); here = ph_track_object(here, 1, name)');
  for (const [compiler, standard] of DIALECTS) {
    const flags = ['-DPORTHOLE_DISABLE', '-O0', '-shared', '-fPIC', '-Wl,--no-undefined'];
    await compile(compiler, standard, [...flags, source, '-o', join(dir, 'snippet.so')]);
  }
});

test('hello.c builds disabled, with no library and no warning', { skip: HELLO.skip }, async () => {
  for (const compiler of ['gcc', 'clang']) {
    await compile(compiler, 'c17', ['-DPORTHOLE_DISABLE', HELLO.path, '-o', join(dir, 'hello')]);
    assert.equal(await run(join(dir, 'hello'), ['0']), '\n\n');
  }
});

test('what a call site caches must be a literal, and formats are checked, on and off', async () => {
  const wrong = [
    'PH_EVENT(here, "Source", name, PH_INFO, "text")',
    'PH_EVENT(here, name, "Category", PH_INFO, "text")',
    'PH_EVENT(here, "Source", "Category", PH_INFO, name, 1)',
    'PH_EVENT(here, "Source", "Category", PH_INFO, "%d", name)',
    'ph_span_close(PH_SPAN_BEGIN(here, "Source", name, "text"))',
  ];
  for (const [compiler, standard] of DIALECTS.slice(0, 2)) {
    for (const mode of [[], ['-DPORTHOLE_DISABLE']]) {
      const check = (statement) => compile(compiler, standard, [...mode, '-fsyntax-only', sourceWith(statement)]);
      await check('PH_EVENT(here, "Source", "Category", PH_INFO, "%s", name)');
      for (const statement of wrong) await assert.rejects(check(statement), /error/, `${compiler} ${mode} ${statement}`);
    }
  }
});
