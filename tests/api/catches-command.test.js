// porthole catch, and the why and diff that lead to it and from it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { NEEDS_WATCHPOINTS, lineOf } from '../support/catch.js';
import { buildContractProgram } from '../support/contract.js';
import { sqlite } from '../support/playtest.js';
import { BUILD_DIR, porthole, runProgram, sharedFile } from '../support/program.js';

const GAME = join(BUILD_DIR, 'bin/catch_game');

async function caught(args) {
  const { code, stdout, stderr } = await porthole(['catch', '--json', ...args]);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

const placeOf = ({ frame, stage, stack }) => [frame, stage, stack[0].function, stack[0].line];

test('one frame of a game that never ends is caught in the world that was named', NEEDS_WATCHPOINTS, async () => {
  const options = '--object 1 --field health --world client --frame 5'.split(' ');
  const { writes, ending } = await caught([...options, '--', GAME, 'hurt']);
  assert.deepEqual(writes.map((write) => [...placeOf(write), write.old, write.new]),
    [[5, null, 'hurt', lineOf('the hurt'), 60, 50]]);
  assert.equal(ending, 'frame_passed');
});

test('what cannot be caught ends with its cause', NEEDS_WATCHPOINTS, async () => {
  const cases = [
    [['--field', 'x', '--', 'sh', '-c', 'echo mine; exit 3'], /^mine\n.* sh exited with 3 without starting Porthole/],
    [['--field', 'x', '--wait', '1', '--', 'sleep', '600'], /sleep was ended without starting Porthole.*--wait/],
    [['--field', 'x', '--', './absent'], /cannot run .\/absent: No such file/],
    [['--object', '9', '--field', 'health', '--frame', '2', '--', GAME, 'hurt'], /had not tracked health of object 9 by that frame/],
    [['--field', 'seed', '--world', 'nowhere', '--', GAME], /exited with 0, and had not tracked the global seed in a world "nowhere"/],
    [['--', GAME], /--field is missing/],
    [['--object', 'Ada', '--field', 'health', '--', GAME], /--object must be an id/],
  ];
  await Promise.all(cases.map(async ([args, message]) => {
    const { code, stdout, stderr } = await porthole(['catch', ...args]);
    assert.match(stderr, message);
    assert.deepEqual([code, stdout], [2, '']);
  }));
});

test('diff blames no write for a longer run, or for lines that only one session has', NEEDS_WATCHPOINTS, async () => {
  const options = '--object 1 --field health --world server'.split(' ');
  const [short, long] = await Promise.all(['10', '20'].map((count) => caught([...options, '--', GAME, 'hurt', count])));
  const doubts = async () => {
    const { stdout } = await porthole(['diff', short.session, long.session, '--json']);
    const { caught_write: blamed = null, notes = [] } = JSON.parse(stdout);
    assert.equal(blamed, null);
    return notes.filter((note) => note.includes('caught writes')).join('\n');
  };
  assert.equal(await doubts(), '');
  sqlite(short.session, 'DELETE FROM stack_lines');
  assert.equal(await doubts(), '');
  sqlite(short.session, "UPDATE stack_modules SET build_id = build_id || '00'");
  assert.match(await doubts(), /^server: The caught writes to health were not compared: .* A lacks their lines.*$/);
  sqlite(long.session, 'DELETE FROM caught_writes WHERE id = 3');
  assert.match(await doubts(), /\n.* B has lost some of them\.$/);
});

const heapSource = sharedFile('contract/heap.c');
const withHeap = { skip: NEEDS_WATCHPOINTS.skip || heapSource.skip };

test('the command that diff prints names the stray write, and then the extra draw', withHeap, async () => {
  const heap = buildContractProgram(heapSource.path);
  const record = async (...args) => (await runProgram(heap, { args })).stdout.split('\n')[1];
  const [plain, stray, roll] = [await record(), await record('stray'), await record('roll')];
  const commandIn = ({ stdout }) => stdout.match(/^ {2}porthole catch (.*) -- PROGRAM$/m)[1].split(' ');

  const afterDiff = commandIn(await porthole(['diff', plain, stray]));
  assert.deepEqual(afterDiff, '--object 3 --field health --world sim --frame 40'.split(' '));
  assert.deepEqual(commandIn(await porthole(['why', stray, '--object', '3', '--field', 'health'])), afterDiff);
  const { writes } = await caught([...afterDiff, '--', heap, 'stray']);
  assert.deepEqual(writes.map(placeOf), [[40, 'sight', 'check_sight', lineOf('the stray write', heapSource.path)]]);

  const afterRoll = commandIn(await porthole(['diff', plain, roll]));
  const [a, same, b] = await Promise.all(['', '', 'roll'].map((fault) => caught([...afterRoll, '--', heap, fault])));
  assert.deepEqual([a.writes.length, b.writes.length], [5, 6]);
  const { run, stack } = JSON.parse((await porthole(['diff', a.session, b.session, '--json'])).stdout).caught_write;
  assert.deepEqual([run, stack[0].function, stack[1].function, stack[1].line],
    ['b', 'roll', 'flinch', lineOf('the extra draw', heapSource.path)]);
  assert.equal((await porthole(['diff', a.session, same.session])).code, 0);
});
