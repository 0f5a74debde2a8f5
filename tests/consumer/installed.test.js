// The installed package, after it has been moved.
import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { BUILD_DIR, ROOT, runProgram, scratchDir } from '../support/program.js';
import {
  GAME, HELLO, STRICT, assertCompiledOut, assertGameWorks, assertHelloWorks, buildConsumer, listedExports,
  needsSharedLibrary, run,
} from './consumer.js';

describe('installed and moved', () => {
  const dir = scratchDir();
  const prefix = join(dir, 'moved');
  before(async () => {
    await run('cmake', ['--install', BUILD_DIR, '--prefix', join(dir, 'installed')]);
    renameSync(join(dir, 'installed'), prefix);
  });

  const findPackage = (variables) => buildConsumer({ CMAKE_PREFIX_PATH: prefix, EXAMPLES_OF: ROOT, ...variables });

  const pkgConfig = async (...args) => {
    const env = { PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig:${prefix}/lib64/pkgconfig` };
    return (await run('pkg-config', args, { env })).trim().split(' ');
  };

  async function buildWithPkgConfig(name, compiler, source) {
    const program = join(scratchDir(), 'program');
    await run(compiler, [...STRICT, source, '-o', program, ...await pkgConfig('--cflags', '--libs', name)]);
    return program;
  }

  async function namesDefinedBy(library, ...flags) {
    const [libdir] = await pkgConfig('--variable=libdir', 'porthole');
    const listing = await run('nm', ['--defined-only', '--extern-only', ...flags, join(libdir, library)]);
    return [...listing.matchAll(/^\w+ (\w) (\S+)$/gm)].map(([, kind, name]) => ({ kind, name }));
  }

  for (const [kind, name] of [['shared', 'porthole'], ['static', 'porthole-static']]) {
    test(`pkg-config links the ${kind} library into C++`, async () => {
      const program = await buildWithPkgConfig(name, 'g++', GAME);
      assert.equal(await needsSharedLibrary(program), kind === 'shared');
      await assertGameWorks(program);
    });

    test(`hello.c runs on the ${kind} library`, { skip: HELLO.skip }, async () => {
      await assertHelloWorks(await buildWithPkgConfig(name, 'cc', HELLO.path));
    });

    test(`find_package links the ${kind} library`, async () => {
      const folder = await findPackage({ PORTHOLE_STATIC: String(kind === 'static') });
      assert.equal(await needsSharedLibrary(join(folder, 'game')), kind === 'shared');
      assert.equal(await needsSharedLibrary(join(folder, 'scripted')), kind === 'shared');
      await assertGameWorks(join(folder, 'game'));
      assert.equal((await runProgram(join(folder, 'pings'))).code, 0);
    });
  }

  test('find_package with PORTHOLE_ENABLED off compiles it out', async () => {
    const folder = await findPackage({ PORTHOLE_ENABLED: 'OFF' });
    await assertCompiledOut(join(folder, 'game'));
    assert.equal(await needsSharedLibrary(join(folder, 'scripted')), false);
  });

  test('the porthole command runs', async () => {
    const { code, stdout } = await runProgram(join(prefix, 'bin/porthole'), { args: ['--help'] });
    assert.equal(code, 0);
    assert.match(stdout, /view/);
  });

  test('both libraries export what server/exports.def lists, and nothing else', async () => {
    const shared = await namesDefinedBy('libporthole.so', '--dynamic');
    assert.deepEqual(shared.map(({ name }) => name).sort(), listedExports());
    assert.deepEqual(await namesDefinedBy('libporthole.a'), shared);
  });

  const preprocess = (...flags) => run('cc', ['-E', ...flags, join(prefix, 'include/porthole.h')]);

  async function exportedFunctions() {
    const names = (await namesDefinedBy('libporthole.so', '--dynamic')).filter(({ kind }) => kind === 'T');
    assert.ok(names.length > 0);
    return names.map(({ name }) => name);
  }

  test('each function that porthole.h declares is in the library', async () => {
    const declarations = (await preprocess('-P')).matchAll(/visibility\("default"\)\)\)[^(;]*\b(ph_\w+)\(/g);
    const declared = [...declarations].map(([, name]) => name);
    assert.ok(declared.includes('ph_tick'));
    const exported = await exportedFunctions();
    assert.deepEqual(declared.filter((name) => !exported.includes(name)), []);
  });

  test('each exported function has a stand-in for PORTHOLE_DISABLE', async () => {
    const macros = await preprocess('-dM', '-DPORTHOLE_DISABLE');
    // Names that end in an underscore are only for the macros, which do not use them then.
    const forGames = (await exportedFunctions()).filter((name) => !name.endsWith('_'));
    assert.deepEqual(forGames.filter((name) => !macros.includes(`#define ${name}(`)), []);
  });
});
