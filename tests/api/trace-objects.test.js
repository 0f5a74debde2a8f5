// Tracked objects through REST, SQL, MCP and the commands: how values read, the table, and the differences of runs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { ROOT, porthole, scratchDir, startProgram, startViewer } from '../support/program.js';
import { Schemas } from '../support/schemas.js';

async function record(fault = '', count = 12) {
  const game = await startProgram('objects_scene', { args: [String(count), fault] });
  await game.ask('frames 10');
  await game.stop();
  return game.sessionPath;
}

const [plain, twin, stray, roll, spawn, repeat] =
  await Promise.all(['', '', 'stray', 'roll', 'spawn', 'repeat'].map((fault) => record(fault)));
const viewer = await startViewer([plain]);
after(() => viewer.stop());

const ids = async (query, from = viewer) =>
  (await from.get('/tracked', { frame: 5, ...query })).objects.map(({ object }) => Number(object));
const printed = async (...args) => (await porthole(args)).stdout;
const diff = async (a, b, ...more) => JSON.parse(await printed('diff', a, b, '--json', ...more));
const listed = ({ differences }) => differences.map(({ stage, object, field }) => `${stage} ${object} ${field}`);

test("why takes a layout's name for its only object", async () => {
  assert.match(await printed('why', plain, '--object', 'Door', '--field', 'state'), /^state of object 50000 \(Door\)/);
  const { stderr } = await porthole(['why', plain, '--object', 'Monster']);
  assert.match(stderr, /several objects called "Monster"; give one of their ids, such as 1, 2/);
});

test('why says when an absent object lived, and offers no catch for a birth or an end', async () => {
  assert.match((await viewer.get('/why', { object: 4 })).summary, /Its history ended in frame 6\./);
  assert.match((await viewer.get('/why', { object: 13, frame: 2 })).summary, /Its history begins in frame 6\./);
  const commandFor = async (object, field) => (await viewer.get('/why', { object, field })).catch_command;
  assert.equal(await commandFor(4, 'health'), null);
  assert.equal(await commandFor(13, 'health'), null);
  assert.match(await commandFor(4, 'x'), /--frame 6 /);
});

test('a row has raw values, how they read, and what they were before the frame', async () => {
  const table = await viewer.get('/tracked', { frame: 5, where: 'id == 3' });
  assert.deepEqual(table.layouts, [{ layout: 'Monster', count: 12 }, { layout: 'Door', count: 1 }]);
  assert.deepEqual(table.columns, ['x', 'y', 'velocity', 'health', 'state', 'flags', 'target']);
  assert.deepEqual(table.objects[0].cells, [
    { value: 229376, value_text: '3.5 m' },
    { value: 65536, value_text: '1 m' },
    { value: [0.3, -1] },
    { value: 15, before: 30 },
    { value: 1, value_text: 'chase', before: 0, before_text: 'idle' },
    { value: 7, value_text: 'solid|shootable|flying' },
    { value: 2, value_text: 'object 2 (<b>Boss</b>)', value_link: '2' },
  ]);
  let state = 1;
  for (let draw = 0; draw < 6 * 6; draw++) state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  assert.deepEqual(table.globals.map(({ field, value }) => [field, value]), [['random_state', state]]);

  const schemas = new Schemas(await viewer.get('/openapi.json'));
  schemas.check('GET', '/tracked', 200, table);
  schemas.check('GET', '/positions', 200, await viewer.get('/positions'));
  schemas.check('GET', '/why', 200, await viewer.get('/why', { field: 'random_state' }));
  schemas.check('GET', '/why', 200, await viewer.get('/why', { object: 5, field: 'target' }));
  schemas.check('GET', '/writes', 200, await viewer.get('/writes'));
});

test('a filter compares values as people read them', async () => {
  const cases = {
    'health < 20': [1, 3, 11, 12],
    'health<20 AND NOT (id = 1 || id >= 12)': [3, 11],
    'health < 10 or health > 90 and id != 10': [11],
    'state == chase': [3],
    'chase = state': [3],
    'flags has flying|solid': [3, 6, 9, 12],
    'flying and not chase': [6, 9, 12],
    'flags == solid|shootable && id < 3': [1, 2],
    'x == 3.5 m or raw(x) == 0x58000': [3, 5],
    'velocity.x == 0.3 or abs(velocity[1] - 1) * 6 == id': [3, 12],
    'target == 4 or target == null': [1, 5],
    'not target': [1],
    'changed(x) and id < 5 or health < before(health)': [2, 3, 4],
    '"health" <= -(-9)': [11],
  };
  for (const [where, expected] of Object.entries(cases)) assert.deepEqual(await ids({ where }), expected, where);

  const [x] = (await viewer.get('/tracked', { frame: 5, where: 'id == 2' })).objects[0].cells;
  assert.notEqual(Number.parseFloat(x.value_text), x.value / 65536, 'the text is rounded');
  assert.deepEqual(await ids({ where: `x == ${x.value_text}` }), [2]);
});

test('a mistake in a question names its cause', async () => {
  const cases = [
    [{ where: 'helth < 20' }, /Monster has no field "helth"; it has x, y, velocity, health, state, flags and target/],
    [{ where: 'state == chace' }, /state has no value named "chace"; it has idle,chase,dead/],
    [{ where: 'flags has wings' }, /flags has no bit named "wings"/],
    [{ where: 'health <' }, /ends where it needs a field, a name or a number/],
    [{ where: 'health 20' }, /needs an operator.* at "20"/],
    [{ where: '1 < health < 20' }, /needs "and" between two comparisons/],
    [{ where: '(health' }, /needs a closing parenthesis/],
    [{ where: '"health' }, /closing quote/],
    [{ where: 'velocity > 1' }, /velocity has 2 components; pick one, as in velocity\[0\]/],
    [{ where: '('.repeat(500) }, /nests more than 32 deep/],
    [{ where: '1+'.repeat(300) }, /too long/],
    [{ sort: 'speed' }, /no field "speed"/],
    [{ field: 'speed' }, /no field "speed"/],
    [{ layout: 'Imp' }, /no layout "Imp"; it has "Monster", "Door"/],
    [{ frame: 99 }, /no trace of frame 99/],
  ];
  for (const [query, message] of cases) {
    const response = await viewer.request('GET', '/tracked', { query });
    assert.match(response.json.error.message, message);
  }
});

test('the table sorts and pages, finds an object, and tells what a frame changed', async () => {
  assert.deepEqual(await ids({ sort: 'health', limit: 4 }), [11, 1, 3, 12]);
  assert.deepEqual(await ids({ sort: 'health', order: 'desc', offset: 1, limit: 2 }), [9, 8]);
  assert.deepEqual(await ids({ order: 'desc', limit: 2 }), [12, 11]);
  assert.equal((await ids({ sort: 'target' })).at(-1), 1, 'a null link comes last');
  assert.deepEqual(await ids({ offset: 500 }), []);
  assert.deepEqual(await ids({ object: 7, limit: 3 }), [7, 8, 9]);
  assert.equal((await viewer.get('/tracked', { object: 50000 })).layout, 'Door');
  assert.deepEqual(await ids({ changed: true }), [2, 3, 4, 6, 8, 10, 12]);

  const next = await viewer.get('/tracked', { frame: 6, changed: true, field: 'target' });
  assert.deepEqual([next.new_count, next.ended_count], [1, 1]);
  assert.deepEqual(next.objects.filter(({ is_new }) => is_new).map(({ object }) => object), ['13']);
  assert.deepEqual(await ids({ frame: 7, where: 'target == untracked or id == 4' }), [5]);
});

test('ten thousand objects are filtered, sorted and placed as a scan would', async (t) => {
  const large = await startViewer([await record('', 10000)]);
  t.after(() => large.stop());
  const health = (id) => id * 10 % 101;
  const expected = Array.from({ length: 10000 }, (_, i) => i + 1).filter((id) => health(id) < 20)
    .sort((a, b) => health(b) - health(a) || a - b);
  const query = { frame: 2, where: 'health < 20', sort: 'health', order: 'desc', offset: 700, limit: 100 };
  assert.deepEqual(await ids(query, large), expected.slice(700, 800));
  const [{ objects, positions }, ...others] = (await large.get('/positions', { frame: 2 })).layouts;
  const at = 3 * objects.indexOf('9123');
  assert.deepEqual([objects.length, positions.slice(at, at + 3), others], [10000, [23.5, 92, 0], []]);
});

test('`why` and SQL read a field by the layout of its object, and a global needs no object', async () => {
  const monster = await printed('why', plain, '--object', '3', '--field', 'state', '--frame', '5');
  assert.match(monster, /^state of object 3 \(Monster\)[^]*5 +sight +idle -> chase +\[raw 0 -> 1\]/);
  assert.match(monster, /think +ran and did not write state\n[^]*In frame 5, sight took state from idle to chase\./);
  assert.match(await printed('why', plain, '--object', '50000', '--field', 'state'), /shut -> open/);
  assert.match(await printed('why', plain, '--object', '4', '--field', 'flags'), /solid\|shootable -> nothing/);
  assert.match(await printed('why', plain, '--field', 'random_state'), /^the global random_state[^]*think took/);
  assert.match((await porthole(['why', plain, '--field', 'health'])).stderr,
    /--object is missing.*"health" is not a global; the one global is "random_state"/);

  const sql = async (query) => JSON.parse(await printed('sql', plain, query, '--json')).map(Object.values);
  assert.deepEqual(await sql('SELECT object, new, old_text, new_text FROM writes WHERE field = \'state\' ORDER BY 1'),
    [['3', 1, 'idle', 'chase'], ['50000', 1, 'shut', 'open']]);
  assert.deepEqual(await sql('SELECT DISTINCT field FROM writes WHERE object IS NULL'), [['random_state']]);
});

test('a trimmed copy keeps the layouts, and the objects that were born before it', async (t) => {
  const { time_ns: from } = await viewer.get('/tracked', { frame: 7 });
  const copy = join(scratchDir(), 'trimmed.db');
  const trimmed = await porthole(['trim', plain, '-o', copy, '--from', (from / 1e9).toFixed(9)]);
  assert.equal(trimmed.code, 0, trimmed.stderr);
  const other = await startViewer([copy]);
  t.after(() => other.stop());
  const [whole, kept] = await Promise.all([viewer, other].map((it) => it.get('/tracked', { frame: 9 })));
  assert.deepEqual([kept.layouts, kept.objects, kept.globals], [whole.layouts, whole.objects, whole.globals]);
  await assert.rejects(other.get('/tracked', { frame: 5 }), /no trace of frame 5/);
});

test('`diff` lists every difference of the first frame, causes before effects', async () => {
  assert.deepEqual(await diff(plain, twin), { first: null, differences: [] });

  const strayed = await diff(plain, stray);
  assert.deepEqual(listed(strayed), ['sight 5 health', 'think 1 health']);
  assert.deepEqual([strayed.first.frame, strayed.first.a, strayed.first.b], [8, 50, 49]);

  const rolled = await diff(plain, roll);
  assert.deepEqual(listed(rolled), ['think null random_state', ...[2, 6, 8, 10, 12].map((id) => `think ${id} x`)]);
  const text = await printed('diff', plain, roll, '--limit', '2');
  assert.match(text, /^The runs part in frame 8, at the global random_state: .* In all, 6 values differ in that frame\./);
  assert.match(text, /think +2 \(<b>Boss<\/b>\) +x +2\.\d+ m \[raw \d+\] +2\.\d+ m \[raw \d+\]\n +\.\.\. and 4 more/);

  const spawned = await diff(plain, spawn);
  assert.match(spawned.summary, /frame 8, at object 14 \(Monster\), which exists only in B\./);
  assert.equal(spawned.difference_count, 8);
});

test('`diff` names the call site of a write that only one run made, though no value differs', async () => {
  const source = readFileSync(join(ROOT, 'tests/programs/objects_scene.c'), 'utf8').split('\n');
  const line = source.findIndex((text) => text.includes('the extra write')) + 1;
  for (const [a, b, run] of [[plain, repeat, 'b'], [repeat, plain, 'a']]) {
    const { first, extra_write: extra, summary } = await diff(a, b);
    assert.deepEqual([first.frame, first.kind, extra.run, extra.field, extra.line], [8, 'write', run, 'knocks', line]);
    assert.match(summary, new RegExp(`^No value differs. .* only ${run.toUpperCase()} made .*objects_scene.c:${line}`));
  }
});

test('the MCP tool prints the table', async () => {
  const call = async (args) => (await viewer.post('/mcp',
    { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'objects', arguments: args } })).result;
  const { content: [{ text }] } = await call({ frame: 5, where: 'health < 20', sort: 'health', offset: 2, limit: 1 });
  assert.match(text, /Layout Monster: 12\nLayout Door: 1\nGlobal random_state: \d+ -> \d+\n/);
  assert.match(text, /\n +3 +3\.5 m \[raw 229376\] .* 30 -> 15 +idle -> chase \[raw 1\] .*\nMore: .* offset 3\n/);
  assert.equal((await call({ where: 'health <' })).isError, true);
});
