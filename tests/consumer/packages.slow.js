// Each way to get Porthole from its source, from the last commit. These compile it anew, so scripts/test leaves them
// to scripts/test-packages.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { ROOT, scratchDir } from '../support/program.js';
import {
  HELLO, assertCompiledOut, assertGameWorks, assertHelloWorks, buildConsumer, needsSharedLibrary, run,
} from './consumer.js';

const commandsIn = (folder) => JSON.parse(readFileSync(join(folder, 'compile_commands.json'), 'utf8'));

async function assertConsumerWorks(folder) {
  await assertGameWorks(join(folder, 'game'));
  if (!HELLO.skip) await assertHelloWorks(join(folder, 'hello'));
}

async function assertParentUntouched(folder) {
  const { command } = commandsIn(folder).find(({ file }) => file.endsWith('/game.c'));
  assert.doesNotMatch(command, / -(W|O|f|std|D_GNU|DNDEBUG|DPORTHOLE_BUILDING)|storage/);
  assert.doesNotMatch(await run('ninja', ['-C', folder, '-t', 'targets', 'all']), /arena|_test\b|porthole_cli/);
  const prefix = scratchDir();
  await run('cmake', ['--install', folder, '--prefix', prefix]);
  assert.deepEqual(readdirSync(prefix), []);
}

test('FetchContent builds it from git, and adds nothing to the parent', async () => {
  const commit = (await run('git', ['-C', ROOT, 'rev-parse', 'HEAD'])).trim();
  const folder = await buildConsumer({ FROM_GIT: `file://${ROOT}`, GIT_TAG: commit });
  await assertConsumerWorks(folder);
  await assertParentUntouched(folder);
});

test('add_subdirectory with PORTHOLE_ENABLED off looks for no dependency', async () => {
  const folder = await buildConsumer({ FROM_FOLDER: ROOT, PORTHOLE_ENABLED: 'OFF' });
  await assertCompiledOut(join(folder, 'game'));
  assert.doesNotMatch(readFileSync(join(folder, 'CMakeCache.txt'), 'utf8'), /sqlite|cjson|civetweb|zstd|_NODE/i);
});

describe('CPack', () => {
  const dir = scratchDir();
  const build = join(dir, 'clone/build-release');
  const packageLike = (pattern) => join(build, readdirSync(build).find((name) => pattern.test(name)));
  before(async () => {
    await run('git', ['clone', '--quiet', ROOT, join(dir, 'clone')]);
    await run('cmake', ['--preset', 'release'], { cwd: join(dir, 'clone') });
    await run('cmake', ['--build', build, '--target', 'package_source']);
    await run('cmake', ['--build', build, '--target', 'package']);
  });

  test('the .deb names its dependencies, has the licences, and can be built against', async () => {
    const deb = packageLike(/\.deb$/);
    assert.match(await run('dpkg-deb', ['--field', deb, 'Depends']), /civetweb.*cjson.*sqlite/);
    await run('dpkg-deb', ['--extract', deb, join(dir, 'deb')]);
    assert.match(readFileSync(join(dir, 'deb/usr/share/doc/porthole/third-party-licenses.txt'), 'utf8'), /== uplot ==/);
    assert.ok(existsSync(join(dir, 'deb/usr/bin/porthole')));
    await assertConsumerWorks(await buildConsumer({ CMAKE_PREFIX_PATH: join(dir, 'deb/usr') }));
  });

  test('the source archive builds with no Node.js, statically, on the parent\'s own libraries', async () => {
    const source = scratchDir();
    await run('tar', ['-xf', packageLike(/\.tar\.gz$/), '-C', source, '--strip-components=1']);
    assert.deepEqual(readdirSync(source).filter((name) => /^(build|node_modules|\.git$)/.test(name)), []);
    assert.match(readFileSync(join(source, 'vendor/LICENSES.txt'), 'utf8'), /== uplot ==/);

    const folder = await buildConsumer({ FROM_FOLDER: source, PORTHOLE_STATIC: 'ON', OWN_LIBRARIES: 'ON' });
    assert.doesNotMatch(await run('ninja', ['-C', folder, '-t', 'commands']), /vendor\.(js|cmake)/);
    const { command } = commandsIn(folder).find(({ file }) => file.endsWith('/http.c'));
    assert.match(command, /OWN_civetweb.*OWN_cjson.*OWN_sqlite3/);
    assert.equal(await needsSharedLibrary(join(folder, 'game')), false);
    await assertConsumerWorks(folder);
    await assertParentUntouched(folder);
  });
});
