// Samples name the function that took the time, and stay out of the way of a game that has its own plans.
import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { porthole, runProgram, startViewer } from '../support/program.js';
import { columnOf, rowsOf, runScene, sessionsOf, skip, startScene } from '../support/stacks-watched.js';

/** The functions on the stacks of a session's samples. */
const sampledFunctions = (session) => columnOf(session, 'SELECT DISTINCT function FROM sample_frames');

/** The functions, innermost first, of the commonest stack that has this one on it. */
async function stackThrough(session, name) {
  return columnOf(session, `SELECT function FROM sample_frames WHERE stack_id = (SELECT stack_id FROM sample_points
    WHERE stack_id IN (SELECT stack_id FROM sample_frames WHERE function = '${name}')
    GROUP BY 1 ORDER BY count(*) DESC LIMIT 1) ORDER BY depth, inline_depth`);
}

describe('a game with one slow frame', { skip }, () => {
  let game;
  let viewer;
  let slow;
  before(async () => {
    game = await runScene('slow_frame');
    viewer = await startViewer([game.sessionPath]);
    [slow] = await rowsOf(game.sessionPath, 'SELECT begin_ns AS "from", end_ns AS "to" FROM frames WHERE frame = 10');
  });
  after(() => viewer.stop());

  test('the frame has the function, its inlined callee, and its recursive caller counted once', async () => {
    const { functions, sampling } = await viewer.get('/samples/functions', slow);
    const named = Object.fromEntries(functions.map((it) => [it.name, it]));
    assert.equal(functions[0].name, 'mix_numbers');
    assert.equal(basename(functions[0].file), 'stacks_watched.cpp');
    assert.ok(named.bake_lighting.total_samples >= functions[0].self_samples);
    assert.ok(named.descend.total_samples >= named.bake_lighting.total_samples);
    assert.ok(named.descend.total_samples <= sampling.samples);
    assert.equal(functions.reduce((sum, it) => sum + it.self_samples, 0), sampling.samples);
    assert.deepEqual(sampling.notes, []);
    const [count] = await columnOf(game.sessionPath, 'SELECT count(*) FROM samples WHERE frame = 10');
    assert.equal(count, sampling.samples);
  });

  test('a thread with a name is sampled, and one without is not', async () => {
    const functions = await sampledFunctions(game.sessionPath);
    assert.ok(functions.includes('decode_audio') && !functions.includes('compress_save'), String(functions));
    const [thread] = await columnOf(game.sessionPath, 'SELECT thread_id FROM samples WHERE thread = \'Audio\'');
    const names = (await viewer.get('/samples/functions', { thread_id: thread })).functions.map((it) => it.name);
    assert.ok(names.includes('decode_audio') && !names.includes('bake_lighting'), String(names));
  });

  test('a trim keeps the samples of its range, and no name of the others', async () => {
    const copy = join(game.dir, 'trimmed.db');
    const range = ['--from', (slow.from / 1e9).toFixed(9), '--to', (slow.to / 1e9).toFixed(9)];
    const { code, stderr } = await porthole(['trim', game.sessionPath, '-o', copy, ...range]);
    assert.equal(code, 0, stderr);
    const count = 'SELECT count(*) FROM samples';
    assert.deepEqual(await columnOf(copy, count), await columnOf(game.sessionPath, `${count} WHERE frame = 10`));
    const names = await columnOf(copy, 'SELECT name FROM stack_functions');
    assert.ok(names.includes('bake_lighting') && !names.includes('decode_audio'), String(names));
  });
});

test('a tiny fiber, generated code, a signal handler and a lost stack are all sampled', { skip }, async () => {
  const { sessionPath } = await runScene('odd_stacks');
  assert.ok((await stackThrough(sessionPath, 'run_on_fiber')).length > 0);
  const acrossJit = await stackThrough(sessionPath, 'called_from_jit');
  assert.deepEqual(acrossJit.slice(1, 4), ['called_from_jit', null, 'enter_jit']);
  assert.ok((await stackThrough(sessionPath, 'work_in_handler')).includes('raise_own_signal'));
  assert.deepEqual(await stackThrough(sessionPath, 'lose_the_stack'), ['lose_the_stack']);
});

for (const [scene, what, message] of [
  ['handler_first', 'handles the signal itself', /No samples are taken: the game has its own handler for SIGURG/],
  ['handler_later', 'takes the signal over', /Samples are missing: the game has replaced the handler for SIGURG/],
  ['signals_reset', 'resets every signal', /Samples are missing: the game has replaced the handler for SIGURG/],
  ['signals_blocked', 'blocks the signal', /Thread \d+ is not sampled: it blocks SIGURG/],
  ['sandboxed', 'runs in a sandbox', /No samples are taken: the system refuses process_vm_readv/],
]) {
  test(`sampling steps aside, and says so once, in a game that ${what}`, { skip }, async () => {
    const { stderr, sessionPath } = await runScene(scene);
    assert.match(stderr, new RegExp(`^porthole: ${message.source}.*\n$`));
    assert.match(String(await columnOf(sessionPath, 'SELECT text FROM sample_notes')), message);
    assert.ok(!(await sampledFunctions(sessionPath)).includes('bake_lighting'));
  });
}

test('ppoll is not cut short by a sample that waited for it to unblock the signal', { skip }, async () => {
  await runScene('masked_poll');
});

test('a sleep that a stop has disturbed goes on, even if a sample lands just as it is resumed', { skip }, async () => {
  await runScene('resumed_sleep');
});

test('a second session and the child of a fork each get their own samples', { skip }, async () => {
  const game = await runScene('restart');
  const work = ['decode_audio', 'bake_lighting', 'compress_save'];
  const found = await Promise.all(sessionsOf(game).map(sampledFunctions));
  assert.deepEqual(found.map((names) => work.filter((name) => names.includes(name))), work.map((name) => [name]));
});

test('the program that a sampled game turns into is left alone', { skip }, async () => {
  const game = await startScene('replace_program');
  await game.stop();
});

test('sampling can be turned off, and a rate out of range is refused', { skip }, async (t) => {
  const { sessionPath, stderr } = await runScene('handler_later', { PORTHOLE_SAMPLE_HZ: '0' });
  assert.equal(stderr, '');
  const viewer = await startViewer([sessionPath]);
  t.after(() => viewer.stop());
  const { functions, sampling } = await viewer.get('/samples/functions');
  assert.deepEqual([functions, sampling.notes], [[], ['No samples are taken: that is turned off']]);
  for (const rate of ['5000', 'fast', '-1', 'nan']) {
    const refused = await runProgram('stacks_watched', { args: ['slow_frame'], env: { PORTHOLE_SAMPLE_HZ: rate } });
    assert.equal(refused.stderr,
      `PORTHOLE_SAMPLE_HZ is "${rate}", and must be from 1 to 1000, or 0 to turn that off\n`);
  }
});
