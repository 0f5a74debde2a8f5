// What a zone costs from C# on .NET, through the NuGet package, beside one in C.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { runTool } from '../support/csharp.js';
import { newProject } from '../support/dotnet.js';
import { BUILD_DIR, ROOT } from '../support/program.js';

export default async function (report) {
  if (!spawnSync('dotnet', ['--list-sdks'], { encoding: 'utf8' }).stdout) {
    report({ measure: 'A zone from C#', skipped: 'there is no .NET SDK; scripts/test-dotnet says where to get one' });
    return;
  }
  await runTool([join(ROOT, 'scripts/pack-dotnet')], { env: { PORTHOLE_BUILD_DIR: BUILD_DIR } });
  const build = await newProject(join(ROOT, 'tests/dotnet/ZoneCost.cs'));
  const costs = JSON.parse(await runTool(['dotnet', join(await build(), 'Game.dll')]));
  const { scoped } = JSON.parse(await runTool([join(BUILD_DIR, 'bin/zone_cost'), 'calls']));
  assert.equal(costs.dropped, 0);
  report({
    measure: 'A zone from C#', unit: 'ns', ours: costs.zone, baseline: scoped, against: '`PH_ZONE`', atMost: 2.5,
  });
  report({ measure: 'An event with fixed text from C#', unit: 'ns', ours: costs.fixedEvent });
  report({ measure: 'Garbage from those', unit: 'bytes', ours: costs.zoneBytes + costs.eventBytes, atMost: 0 });
}
