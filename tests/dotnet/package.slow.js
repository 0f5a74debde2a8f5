// The NuGet package, in new projects on .NET. scripts/test-dotnet runs this.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { GAME, testBinding } from '../support/csharp.js';
import { newProject } from '../support/dotnet.js';
import { Program, ROOT, scratchDir, waitUntil } from '../support/program.js';

const EXAMPLE = join(ROOT, 'server/bindings/dotnet/example/Program.cs');
const build = await newProject(GAME);
const on = await build();

const outputs = {
  'on': () => on,
  'off': async () => {
    const off = await build('-p:PortholeEnabled=false');
    assert.deepEqual([on, off].map((folder) => existsSync(join(folder, 'runtimes'))), [true, false]);
    return off;
  },
  'no library': () => {
    const copy = scratchDir();
    cpSync(on, copy, { recursive: true });
    rmSync(join(copy, 'runtimes'), { recursive: true });
    return copy;
  },
};
testBinding(async (kind) => ({ args: ['dotnet', join(await outputs[kind](), 'Game.dll')] }));

test('the example shows events, zones, a provider, a command and a traced object in under 20 lines', async (t) => {
  const source = readFileSync(EXAMPLE, 'utf8');
  assert.ok(source.split('\n').length < 20);
  assert.ok(readFileSync(join(ROOT, 'docs/csharp.md'), 'utf8').includes(source));
  const output = await (await newProject(EXAMPLE))('-warnaserror');
  const game = new Program('/usr/bin/env', { args: ['dotnet', join(output, 'Game.dll')] });
  t.after(() => game.kill('SIGTERM'));
  game.url = (await game.readLine()).match(/http:\S+/)[0];
  for (const rows of ["events WHERE category = 'Hit'", "zones WHERE name = 'wait'", "writes WHERE stage = 'combat'"]) {
    await waitUntil(async () => (await game.post('/sql', { query: `SELECT 1 FROM ${rows}` })).rows.length > 0, rows);
  }
  assert.ok(Number((await game.post('/commands', { line: 'heal 5000' })).output) > 5000);
  const [{ rows: [health] }] = await game.list('/snapshots');
  assert.equal(health.name, 'Health');
});
