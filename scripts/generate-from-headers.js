// Writes the files that list every public function, from the declarations in the public headers.
// usage: node scripts/generate-from-headers.js [--check]
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { csharpDeclarations } from './lib/csharp-declarations.js';
import { declarations, headers } from './lib/public-api.js';

const SERVER = fileURLToPath(new URL('../server/', import.meta.url));
const EXPORTS = 'exports.def';
const DISABLED = 'include/porthole/disabled.h';
const GENERATED = 'Generated from the public headers by scripts/generate-from-headers.js. Do not edit.';

/**
 * What a function yields when Porthole is compiled out, by its return type: the kind in stand_ins.h, and the value.
 * A handle's type that is not listed goes by the integer that it is defined as.
 * @type {Record<string, [string, string]>}
 */
const VALUE_BY_TYPE = {
  'bool': ['bool', '0'],
  'uint32_t': ['u32', '0'],
  'uint64_t': ['u64', '0'],
  'int64_t': ['i64', '0'],
  'size_t': ['size', '0'],
  'double': ['double', '0'],
  'const char *': ['text', '""'],
  'const ph_draw_list *': ['list', 'NULL'],
  'ph_status': ['status', 'PH_OK'],
  'ph_shape': ['shape', 'ph_screen_message("")'],
  'ph_ref': ['ref', 'ph_in(PH_NO_WORLD)'],
  'ph_world': ['u32', 'PH_NO_WORLD'],
  'ph_log_channel': ['u32', 'PH_CHANNEL_GAME'],
};

/**
 * The functions for which that would be the wrong answer.
 * @type {Record<string, string>}
 */
const STAND_IN_BY_NAME = {
  ph_log_flush: 'PH_OFF_AS_(bool, 1, ph_log_flush(__VA_ARGS__))',
  ph_version: 'PH_VERSION',
  ph_variable_get: 'ph_variable_double(__VA_ARGS__)',
  ph_variable_get_string: 'ph_variable_string(__VA_ARGS__)',
  ph_read_snapshot_text: 'PH_OFF_SNAPSHOT_TEXT_(__VA_ARGS__)',
};

/** @param {string} path from the server's folder */
const read = (path) => readFileSync(SERVER + path, 'utf8');

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @param {import('./lib/public-api.js').Declaration} declaration */
function standIn({ type, name, parameters }) {
  const [formal, actual] = parameters === 'void' ? ['', ''] : ['...', '__VA_ARGS__'];
  const call = `${name}(${actual})`;
  let body = STAND_IN_BY_NAME[name];
  if (type === 'void') body ??= `PH_OFF_(${call})`;
  if (body === undefined) {
    const integer = headers.match(new RegExp(`^typedef (\\w+) ${type.replace(/\W/g, '')};`, 'm'))?.[1] ?? '';
    const value = VALUE_BY_TYPE[type] ?? VALUE_BY_TYPE[integer];
    if (!value) fail(`${name} returns ${type}, which has no stand-in. Add one to VALUE_BY_TYPE.`);
    body = `PH_OFF_AS_(${value.join(', ')}, ${call})`;
  }
  return `#define ${name}(${formal}) ${body}`;
}

const names = declarations.map(({ name }) => name);
if (names.length !== headers.match(/^PH_API /gm)?.length) fail('A PH_API declaration was not understood.');
const removed = (read(EXPORTS).match(/^ph_\w+/gm) ?? []).filter((name) => !names.includes(name));
if (removed.length > 0) {
  fail(`The headers lack ${removed.join(', ')}. A released name must stay; delete any other from ${EXPORTS}.`);
}

// The macros do not use the functions that take words when Porthole is compiled out.
const callable = declarations.filter(({ name, parameters }) => parameters !== undefined && !name.endsWith('_words_'));

const files = {
  'bindings/dotnet/package/Native.cs': csharpDeclarations(GENERATED),
  [EXPORTS]: `; Every name that the libraries export. The DLL is linked from this list, and tests hold the others to it.
; ${GENERATED}
EXPORTS
${declarations.map(({ name, parameters }) => (parameters === undefined ? `${name} DATA` : name)).join('\n')}
`,
  [DISABLED]: `/* With PORTHOLE_DISABLE, turns each function into an expression that calls nothing.
 * ${GENERATED} */
#ifndef PORTHOLE_DISABLED_H
#define PORTHOLE_DISABLED_H

#include "stand_ins.h"

/* clang-format off */
${callable.map(standIn).join('\n')}
/* clang-format on */

#endif
`,
};

for (const [path, text] of Object.entries(files)) {
  if (read(path) === text) continue;
  if (process.argv.includes('--check')) fail(`server/${path} is stale. Run: node scripts/generate-from-headers.js`);
  writeFileSync(SERVER + path, text);
}
