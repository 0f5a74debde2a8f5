// Another language can reach every call, and each binding has them all or says which it leaves out.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { callOf, flatFunctions, functions, headers } from '../../scripts/lib/public-api.js';
import { ROOT, porthole, runProgram } from '../support/program.js';

const BINDINGS = join(ROOT, 'server/bindings');
const callsOf = (names) => new Set([...names].map(callOf));
const calls = callsOf(functions.map(({ name }) => name));

function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(join(folder, entry.name)) : join(folder, entry.name)));
}

test('each printf call has a form with no variadic arguments', () => {
  const flat = callsOf(flatFunctions.map(({ name }) => name));
  assert.ok(calls.size > 100);
  assert.deepEqual([...calls].filter((call) => !flat.has(call)), []);
});

test('each inline function only fills in a struct, or has an exported form', () => {
  const exported = new Set(flatFunctions.map(({ name }) => name));
  const inline = [...headers.matchAll(/^static inline (.*?) ?\b(ph_\w*[a-z\d])\(/gm)];
  const exportedFormOf = (name) => name.replace(/(double|float|int|bool)$/, 'get').replace(/string$/, 'get_string');
  assert.ok(inline.length > 5);
  assert.deepEqual(
    inline.filter(([, type, name]) => !['ph_ref', 'ph_vec3'].includes(type) && !exported.has(exportedFormOf(name))),
    [],
  );
});

// A binding takes part by having left-out.txt. Each line of that has function names, a colon and the reason.
for (const binding of readdirSync(BINDINGS).filter((name) => existsSync(join(BINDINGS, name, 'left-out.txt')))) {
  test(`the ${binding} binding has every call that it does not list as left out`, () => {
    const source = filesUnder(join(BINDINGS, binding))
      .filter((path) => /\.(c|h|cs|lua)$/.test(path) && !/example|\.d\.lua$/i.test(path.slice(BINDINGS.length)))
      .map((path) => readFileSync(path, 'utf8'))
      .filter((text) => !text.includes('Generated from the public headers'))
      .join('\n')
      .replace(/\/\*[^]*?\*\/|^\s*(\/\/|--).*/gm, '');
    const used = callsOf(source.match(/\bph_\w+/g));
    const lines = readFileSync(join(BINDINGS, binding, 'left-out.txt'), 'utf8').match(/^[^#\n].*/gm) ?? [];
    for (const line of lines) assert.match(line, /^ph_\w+( ph_\w+)*: \S/);
    const leftOut = callsOf(lines.flatMap((line) => line.split(':')[0].split(' ')));
    assert.deepEqual([...calls].filter((call) => !used.has(call) && !leftOut.has(call)), [], 'missing');
    assert.deepEqual([...leftOut].filter((call) => used.has(call) || !calls.has(call)), [], 'wrongly listed');
  });
}

test('a program with no macro, variadic or inline function records, and gives its own stacks', async () => {
  const { signal, stdout, stderr } = await runProgram('flat');
  assert.equal(signal, 'SIGABRT', stderr);
  const [version, path, ...printed] = stdout.trimEnd().split('\n');
  const rows = async (query) =>
    JSON.parse((await porthole(['sql', path, query, '--json'])).stdout).map((row) => Object.values(row).join('|'));
  assert.ok(headers.includes(`#define PH_VERSION "${version}"`));
  assert.deepEqual(printed, ['Text=100%s', 'Light=100%s', 'say 1 100%s', 'refuse 0 100%s', '2.5']);
  assert.deepEqual(await rows('SELECT title, result FROM reports'), ['Slot|warning']);
  assert.deepEqual(await rows("SELECT text FROM logs WHERE text LIKE 'Ensure%'"), ['Ensure failed: hp > 0 (a.lua:3)']);
  assert.deepEqual(await rows('SELECT kind, function, file, line FROM error_frames ORDER BY kind, depth'), [
    'crash|inner|a.lua|3',
    'crash|outer|b.lua|9',
    'log|outer|b.lua|9',
  ]);
  assert.deepEqual(await rows('SELECT text FROM logs WHERE seq = (SELECT seq FROM crash)'), [
    'Out of goblins\n#0 inner at a.lua:3\n#1 outer at b.lua:9',
  ]);
});
