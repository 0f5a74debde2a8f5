// Runs scripts with the Lua module, in each Lua that it is built for.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { sessionRows } from './logs.js';
import { BUILD_DIR, ROOT, scratchDir } from './program.js';

/** @param {string} name */
export const findCommand = (name) =>
  process.env.PATH.split(delimiter).map((dir) => join(dir, name)).find((path) => existsSync(path));

/**
 * @param {string} name
 * @param {string} folder where the build has its module
 * @param {string | undefined} path the interpreter
 */
function runtimeOf(name, folder, path) {
  const module = join(BUILD_DIR, folder, 'porthole.so');
  const skip = !(path && existsSync(module)) && `${name} is not installed`;
  const version = skip ? '' : execFileSync(path, ['-e', 'print(_VERSION)'], { encoding: 'utf8' });
  const lacksClose = /5\.[123]/.test(version) && 'it needs Lua 5.4';
  return { name, folder, path, module, host: `${folder}_example`, skip, lacksClose };
}

export const LUAJIT = runtimeOf('LuaJIT', 'luajit', findCommand('luajit'));
/** PORTHOLE_LUA names the interpreter for a module that was built with another LUA_INCLUDE_DIR. */
export const RUNTIMES = [runtimeOf('Lua', 'lua', process.env.PORTHOLE_LUA ?? findCommand('lua5.4')), LUAJIT];

/** @param {string} name */
export const script = (name) => join(ROOT, 'tests', 'lua', name);

/**
 * The number of the script's line that ends with this comment.
 * @param {string} name
 * @param {string} comment
 */
export const lineOf = (name, comment) =>
  readFileSync(script(name), 'utf8').split('\n').findIndex((line) => line.endsWith(`-- ${comment}`)) + 1;

/**
 * Options with which an interpreter finds the module. It is not built with the sanitizer that the module may have, so
 * that has to be loaded first.
 * @param {typeof LUAJIT} runtime
 * @param {string[]} args
 * @param {string} [variant] "disabled" for the module that is compiled out
 */
export function interpreter(runtime, args, variant = '') {
  const linked = process.platform === 'linux' ? execFileSync('ldd', [runtime.module], { encoding: 'utf8' }) : '';
  const LD_PRELOAD = linked.match(/\/\S*libasan\S*/)?.[0];
  const env = { LUA_CPATH: join(BUILD_DIR, runtime.folder, variant, '?.so'), LD_PRELOAD, HOME: ROOT };
  return { args, env, dir: scratchDir() };
}

/**
 * A query's rows, each as its values with "|" between them.
 * @param {{ sessionPath: string }} game
 * @param {string} query
 */
export const textRows = async (game, query) =>
  (await sessionRows(game, query)).map((row) => Object.values(row).join('|'));
