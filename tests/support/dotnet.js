// Makes .NET console projects outside the checkout, which install the package that scripts/pack-dotnet has built.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTool } from './csharp.js';
import { BUILD_DIR, scratchDir } from './program.js';

/**
 * Resolves to a function that builds the project with some properties, and resolves to its output folder.
 * @param {string} source the program's one file
 */
export async function newProject(source) {
  const dir = scratchDir();
  const env = { NUGET_PACKAGES: join(scratchDir(), 'packages') }; // An earlier package of this version may be cached.
  const dotnet = (...args) => runTool(['dotnet', ...args], { dir, env });
  writeFileSync(join(dir, 'nuget.config'), `<configuration><packageSources>
    <clear /><add key="local" value="${join(BUILD_DIR, 'nuget')}" />
  </packageSources></configuration>`);
  await dotnet('new', 'console', '--name', 'Game', '--output', '.', '--no-restore', '--no-update-check');
  copyFileSync(source, join(dir, 'Program.cs'));
  await dotnet('add', 'package', 'Porthole');
  return async (...properties) => {
    const output = scratchDir();
    await dotnet('build', '--configuration', 'Release', '--disable-build-servers', '--output', output, ...properties);
    return output;
  };
}
