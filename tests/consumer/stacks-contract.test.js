// A game that only ticks, built with -O2 -g, learns which function was slow and which one hung.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import {
  BUILD_DIR, porthole, runProgram, scratchDir, sharedFile, startProgram, waitUntil,
} from '../support/program.js';
import { columnOf, compile, skip } from '../support/stacks-watched.js';

const CONTRACT = sharedFile('contract/stacks.c');
const HUNG_IN = 'SELECT function FROM error_frames WHERE kind = \'log\' AND depth = 0';

async function slowestOf(session) {
  const { code, stdout, stderr } = await porthole(['profile', session, '--frame', '100', '--json']);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).functions[0];
}

/** Lets the game hang with the default limit, kills it, and gives its session. */
async function hangAndKill(program) {
  const game = await startProgram(program, { args: ['hang'], env: { PORTHOLE_HANG_SECONDS: undefined } });
  await waitUntil(async () => (await game.list('/logs', { severity: 'warning' }))[0]?.stack_id);
  await game.kill();
  return game.sessionPath;
}

describe('the contract for stacks', { skip: skip || CONTRACT.skip, concurrency: true }, () => {
  let program;
  before(() => (program = compile(CONTRACT.path, ['-lporthole'])));

  test('a killed game names its slow function and its hang', async () => {
    const session = await hangAndKill(program);
    const slowest = await slowestOf(session);
    assert.equal(slowest.name, 'rebuild_navmesh');
    assert.match(slowest.file, /stacks\.c$/);
    assert.deepEqual(await columnOf(session, HUNG_IN), ['find_path']);
  });

  test('a stripped copy does so once it has been symbolized', async () => {
    execFileSync('strip', ['-o', `${program}-stripped`, program]);
    const session = await hangAndKill(`${program}-stripped`);
    assert.equal((await slowestOf(session)).name, '(unnamed code in game-stripped)');
    const { code, stderr } = await porthole(['symbolize', session, program]);
    assert.equal(code, 0, stderr);
    assert.equal((await slowestOf(session)).name, 'rebuild_navmesh');
    assert.deepEqual(await columnOf(session, HUNG_IN), ['find_path']);
  });
});

const UNLOADING_HOST = `
#include <dlfcn.h>
#include <porthole.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static void (*_Atomic tick)(ph_world);
static atomic_int has_ticked, is_done;

static void *play(void *unused)
{
    while (!is_done) {
        void (*call)(ph_world) = atomic_exchange(&tick, NULL);
        if (call != NULL) {
            call(PH_DEFAULT_WORLD);
            has_ticked = 1;
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, play, NULL);
    for (int round = 0; round < 4; round++) {
        void *library = dlopen(argv[argc - 1], RTLD_NOW);
        ((ph_status (*)(const ph_config *, size_t))dlsym(library, "ph_start_sized"))(NULL, 0);
        tick = (void (*)(ph_world))dlsym(library, "ph_tick");
        while (!atomic_exchange(&has_ticked, 0)) {
            usleep(1000);
        }
        usleep(30000);
        ((void (*)(void))dlsym(library, "ph_stop"))();
        dlclose(library);
        printf("%d", dlopen(argv[argc - 1], RTLD_NOW | RTLD_NOLOAD) == NULL);
        usleep(30000);
    }
    is_done = 1;
    return pthread_join(thread, NULL);
}
`;

test('a busy thread that was sampled outlives the library', { skip }, async () => {
  const source = join(scratchDir(), 'host.c');
  writeFileSync(source, UNLOADING_HOST);
  const args = [join(BUILD_DIR, 'lib', 'libporthole.so')];
  const { code, stdout, stderr } = await runProgram(compile(source, ['-ldl']), { args });
  assert.deepEqual({ code, stdout, stderr }, { code: 0, stdout: '1111', stderr: '' });
});
