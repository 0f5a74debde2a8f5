// `porthole why` and `porthole diff`, on the invisible body and on games that end badly.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildContractProgram } from '../support/contract.js';
import {
  porthole, runProgram, scratchDir, sharedFile, startProgram, startViewer,
} from '../support/program.js';

async function record(program) {
  const runs = {};
  await Promise.all(['right', 'hidden', 'swapped'].map(async (variant) => {
    const { code, stdout } = await runProgram(program, { args: [variant], dir: scratchDir() });
    assert.equal(code, 0);
    runs[variant] = { path: stdout.split('\n')[1], stdout };
  }));
  return runs;
}

const why = async (path, ...more) => (await porthole(['why', path, '--object', '0', '--field', 'x', ...more])).stdout;
async function json(args) {
  const { code, stdout } = await porthole([...args, '--json']);
  return { code, answer: JSON.parse(stdout) };
}

async function checkStories({ right, hidden, swapped }) {
  assert.match(await why(right.path), /movement took x from 0 to 1, after acceleration wrote vx=2\./);
  assert.match(await why(hidden.path, '--frame', '0', '--world', 'sim'), /movement +ran and did not write x\n/);
  assert.match(await why(swapped.path), /movement took x from 0 to 0\.5\./);

  assert.deepEqual(await json(['diff', right.path, right.path]), { code: 0, answer: { first: null, differences: [] } });
  const { code, answer } = await json(['diff', right.path, hidden.path]);
  const { frame, stage, object, field, a, b } = answer.first;
  assert.deepEqual([code, frame, stage, object, field, a, b], [1, 0, 'movement', '0', 'x', 1, 0]);
  assert.match((await porthole(['diff', right.path, swapped.path])).stdout,
    /order of the stages differs in frame 0: A ran acceleration then movement, but B ran movement then acceleration/);

  const rows = await json(['sql', right.path, 'SELECT frame, world, stage, object, field, old, new FROM writes']);
  assert.deepEqual(rows.answer.map(Object.values),
    [[0, 'sim', 'acceleration', '0', 'vx', null, 2], [0, 'sim', 'movement', '0', 'x', 0, 1]]);
}

let recording;
const example = () => (recording ??= record('invisible_body'));

test('the invisible body shows a stage that did not write, and stages in the wrong order', async () => {
  const runs = await example();
  assert.match(runs.right.stdout, /render drew 0 bodies\nx = 1, vx = 2\n/);
  await checkStories(runs);
});

const specimen = sharedFile('contract/specimen.c');
test('the contract’s specimen tells the same stories', { skip: specimen.skip }, async () => {
  await checkStories(await record(buildContractProgram(specimen.path)));
});

test('a server compares worlds of two files, and gives ids and times that lead to them', async (t) => {
  const { right, swapped } = await example();
  const viewer = await startViewer([right.path, swapped.path]);
  t.after(() => viewer.stop());
  const [a, b] = (await viewer.get('/worlds')).worlds.filter(({ name }) => name === 'sim').map(({ id }) => id);
  const { first, stage_order: order } = await viewer.get('/diff', { a, b });
  assert.deepEqual(order.b, ['movement', 'acceleration', 'render']);
  const { world_id: world, time_ns: at } = first.runs[1];
  const { changes } = await viewer.get('/why', { world, at, object: first.object, field: first.field });
  assert.equal(changes.at(-1).new, 0.5);
});

test('mistakes on the command line exit with 2 and name the cause', async () => {
  const { path } = (await example()).right;
  const cases = [
    [['why', path, '--field', 'x'], /--object is missing/],
    [['why', path, '--object', '5', '--field', 'x'], /no traced object 5; the nearest is 0 \(Ghost\)/],
    [['why', path, '--object', '0', '--field', 'vy'], /no traced field "vy"; the nearest are "vx" and "x"/],
    [['why', path, '--object', '0', '--world', 'server'], /no traced world "server"; it has "sim"/],
    [['why', path, '--object', '0', '--frame', 'last'], /--frame must be a whole number/],
    [['diff', path], /give two files/],
    [['diff', path, path, '--tolerance', '-1'], /--tolerance must be/],
    [['diff', path, '--world', 'sim', '--world-b', 'sim'], /are one world/],
    [['diff', path, `${path}.missing`], /\.missing/],
  ];
  await Promise.all(cases.map(async ([args, cause]) => {
    const { code, stdout, stderr } = await porthole(args);
    assert.deepEqual([code, stdout], [2, ''], args.join(' '));
    assert.match(stderr, cause);
  }));
});

test('a frame cut short by a kill keeps its writes, and two worlds of one file can be compared', async () => {
  const game = await startProgram('trace_scene');
  await game.ask('frames 14');
  await game.ask('enter');
  await game.kill();
  const { answer } = await json(['why', game.sessionPath, '--object', 'Scout', '--field', 'speed']);
  assert.deepEqual(answer.changes.slice(-2).map((change) => [change.frame, change.stage, change.old, change.new]),
    [[14, 'acceleration', 7, 7.5], [14, 'movement', 7.5, -1]]);
  const { stdout } = await porthole(['why', game.sessionPath, '--object', '1', '--field', 'position']);
  assert.match(stdout, /movement +began, and whether it wrote position is not known/);
  assert.match(stdout, /The trace ends inside movement/);

  const worlds = await porthole(['diff', game.sessionPath, '--world', 'server', '--world-b', 'client']);
  assert.deepEqual([worlds.code, worlds.stdout], [1, 'The runs part in frame 12, at position of object 2 (Tank): '
    + 'in server, it stayed (45.5, 26); in client, combat made it (45.5, 66).\n\n'
    + 'To find the line, catch it in each of the two worlds, and compare the stacks:\n'
    + '  porthole catch --object 2 --field position --world server --frame 12 -- PROGRAM\n'
    + '  porthole catch --object 2 --field position --world client --frame 12 -- PROGRAM\n']);
  assert.equal((await porthole(['diff', game.sessionPath, game.sessionPath])).code, 0);
});

test('from C++, each write keeps its type, and a stage ends with its scope', async () => {
  const path = (await runProgram('trace_types', { dir: scratchDir() })).stdout.split('\n')[1];
  const changes = async (field) => (await json(['why', path, '--object', '0', '--field', field])).answer.changes;
  assert.deepEqual((await changes('value')).map((change) => change.new),
    [-2, false, '18446744073709551615', 0.1, 0.1, [0.1, -1]]);
  assert.deepEqual((await changes('height')).map((change) => [change.stage, change.new]), [['spawn', 1.5]]);
});
