// A game built for musl or aarch64, used from outside: what the platform lacks is said, and the rest works.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { BUILD_DIR, scratchDir, startProgram, waitUntil } from '../support/program.js';

const IS_X86 = basename(BUILD_DIR) === 'musl';

describe(basename(BUILD_DIR), () => {
  let game;
  let catchAnswer;
  let hang;
  before(async () => {
    const script = join(scratchDir(), 'game');
    const emulator = IS_X86 ? '' : 'qemu-aarch64 -L /usr/aarch64-linux-gnu';
    writeFileSync(script, `#!/bin/sh\nexec ${emulator} '${BUILD_DIR}/bin/linux_game'\n`, { mode: 0o755 });
    game = await startProgram(script, { env: { PORTHOLE_HANG_SECONDS: '1' } });
    catchAnswer = await game.readLine();
    const isTheLoop = ({ text }) => /^Hang: .* in frame 3/.test(text);
    hang = await waitUntil(async () => (await game.list('/logs')).find(isTheLoop), 'the hang');
  });
  after(() => game.stop());

  test('zones nest in a stage, and the trace has its write', async () => {
    const zones = await game.list('/profile/zones');
    assert.deepEqual(zones.map(({ name, depth }) => [name, depth]), [['hurt', 1], ['fight', 0]]);
    assert.deepEqual((await game.list('/writes')).map((it) => [it.stage, it.old, it.new]), [['fight', 100, 90]]);
  });

  test('with musl, a hang, samples and a catch name their functions', { skip: !IS_X86 }, async () => {
    assert.match(hang.text, /is running\n[^]*#\d+ find_route /);
    const isSampled = async () => (await game.list('/samples/functions')).some(({ name }) => name === 'find_route');
    await waitUntil(isSampled, 'a sample');
    assert.equal(catchAnswer, 'catching');
    const stackOfWrite = async () => (await game.get('/catches/1')).writers[0].stack;
    await waitUntil(async () => !(await stackOfWrite()).is_pending, 'the names');
    assert.deepEqual((await stackOfWrite()).frames.slice(0, 2).map((frame) => frame.function), ['hurt', 'main']);
  });

  test('on aarch64, a hang, samples and a catch each say that they need x86-64', { skip: IS_X86 }, async () => {
    assert.match(hang.text, /x86-64/);
    const { samples, notes } = (await game.get('/samples/functions')).sampling;
    assert.deepEqual([samples, notes.length], [0, 1]);
    assert.match(notes[0], /x86-64/);
    assert.match(catchAnswer, /^ph_catch: watchpoints need x86-64 on Linux or Windows, and this is .*aarch64/);
    assert.doesNotMatch(game.stderr, /x86-64/);
  });
});
