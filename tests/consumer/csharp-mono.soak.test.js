// The C# binding as source that Mono compiles, and as a Unity package against a mock of Unity.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { headers } from '../../scripts/lib/public-api.js';
import { GAME, rowsOf, runTool, testBinding } from '../support/csharp.js';
import { BUILD_DIR, ROOT, scratchDir } from '../support/program.js';

const PACKAGE = join(ROOT, 'server/bindings/dotnet/package');
const sources = readdirSync(PACKAGE).filter((name) => name.endsWith('.cs')).map((name) => join(PACKAGE, name));
const env = { LD_LIBRARY_PATH: join(BUILD_DIR, 'lib') };

async function compile(program, ...flags) {
  const out = join(scratchDir(), 'game.exe');
  await runTool(['mcs', '-unsafe', '-langversion:7.2', '-debug', `-out:${out}`, ...flags, ...sources, program]);
  return ['mono', '--debug', out];
}

const on = compile(GAME, '-define:PORTHOLE');
testBinding(async (kind) => ({ args: await (kind === 'off' ? compile(GAME) : on), env: kind === 'on' ? env : {} }));

test('the Unity component ticks, passes the log on, and gives each domain its own session', async () => {
  const args = await compile(join(ROOT, 'tests/dotnet/UnityMock.cs'), '-define:PORTHOLE;UNITY_5_3_OR_NEWER');
  const paths = (await runTool(args, { env })).trimEnd().split('\n');
  assert.equal(new Set(paths).size, 3);
  for (const path of paths) {
    assert.deepEqual(await rowsOf(path, 'SELECT build, ended FROM session'), ['1.2|clean']);
    assert.deepEqual(await rowsOf(path, "SELECT frame FROM events WHERE source = 'Game'"), ['40', '41']);
    assert.deepEqual(await rowsOf(path, "SELECT channel, text FROM logs WHERE severity = 'error'"),
      ['Unity|No target']);
    assert.deepEqual(await rowsOf(path, 'SELECT function, file, line FROM error_frames ORDER BY depth'),
      ['Goblin.Attack|Assets/Goblin.cs|12', 'Arena.Update|Assets/Arena.cs|30']);
  }
});

test('the Unity package has the library’s version, and each native callback is one that IL2CPP compiles', () => {
  const { version } = JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8'));
  assert.ok(headers.includes(`#define PH_VERSION "${version}"`));
  const source = sources.map((path) => readFileSync(path, 'utf8')).join('\n');
  const callbacks = [...source.matchAll(/PointerTo\(new (\w+)\((\w+)\)\)/g)];
  assert.equal(callbacks.length, source.match(/PointerTo\(/g).length);
  for (const [, type, name] of callbacks) {
    assert.ok(source.includes(`[MonoPInvokeCallback(typeof(${type}))]\n        private static void ${name}(`), name);
  }
});
