// The public headers keep their own rules, and C++ gets its conveniences with Porthole on and off.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, runProgram, scratchDir } from '../support/program.js';

const INCLUDE = join(ROOT, 'server/include');
const read = (name) => readFileSync(join(INCLUDE, name), 'utf8').replace(/\/\*[^]*?\*\//g, '');
const headerNames = ['porthole.h', ...readdirSync(join(INCLUDE, 'porthole')).map((name) => `porthole/${name}`)];
const headers = headerNames.map(read).join('\n');
const namesIn = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]).sort();
const functions = namesIn(headers, /^PH_API [^(;]*\b(ph_\w*[a-z\d])\(/gm);

test('each function has a stand-in for PORTHOLE_DISABLE', () => {
  assert.ok(functions.length > 100);
  assert.deepEqual(namesIn(read('porthole/disabled.h'), /^#define (ph_\w*[a-z\d])\(/gm), functions);
});

test('each function that takes a size has the macro that passes it', () => {
  const sized = functions.filter((name) => name.endsWith('_sized'));
  assert.deepEqual(
    sized.filter((name) => !headers.includes(`#define ${name.replace(/_sized$/, '')}(`)),
    [],
  );
});

test('each field of an option struct says what its default is, or that it is required', () => {
  const commented = [...headerNames, 'porthole_ping.h']
    .map((name) => readFileSync(join(INCLUDE, name), 'utf8'))
    .join('');
  const passed = namesIn(commented, /(?:PH_OPTIONS_|PH_PING_DESC_)\((ph_\w+),/g);
  assert.ok(passed.includes('ph_config'));
  for (const type of [...passed, 'ph_report_entry_desc', 'ph_ping_settings', 'ph_ping_type', 'ph_ping_view']) {
    const [, body] = commented.match(new RegExp(`struct ${type} \\{([^]*?)\\n\\} ${type};`));
    for (const field of body.split(/;\n/)) assert.match(field, /Default:|Required/, type);
  }
});

test('lambdas serve as callbacks for as long as their guards last', async () => {
  const { code, stdout, stderr } = await runProgram('from_cpp');
  assert.equal(code, 0, stderr);
  assert.match(stdout, /Health: 70\n[^]*there is no command or variable "hurt"/);
});

test('a C game keeps a bool of its own, and Porthole the standard one', async () => {
  const include = '#include <porthole.h>\n#include <porthole_ping.h>';
  const games = {
    macro: ['#define bool int', include],
    typedef: ['#define PORTHOLE_OWN_BOOL', 'typedef enum { false, true } bool;', include],
    later: ['#define PORTHOLE_OWN_BOOL', include, '#ifndef bool', '#define bool int', '#endif'],
  };
  const uses = `
    typedef struct foe { bool is_dead; _Bool is_seen; } foe;
    _Static_assert(sizeof(bool) == sizeof(int), "the game's");
    _Static_assert(sizeof(((ph_field *)0)->editable) == 1, "Porthole's");
    _Static_assert(sizeof(((ph_ping_place *)0)->has_target) == 1, "the ping module's");
    const ph_field fields[] = {{PH_FIELD(foe, is_dead)}, {PH_FIELD(foe, is_seen)}};
    int play(foe *it) {
      PH_LOG_SCOPE();
      PH_ZONE("play");
      PH_WROTE(ph_obj(0, 1), "is_dead", it->is_dead);
      return ph_is_running() && PH_ENSURE(ph_in(0), it->is_seen, "%s", PH_TYPE_NAME(it->is_seen));
    }`;
  const dir = scratchDir();
  for (const [name, lines] of Object.entries(games)) writeFileSync(join(dir, `${name}.c`), [...lines, uses].join('\n'));
  const files = Object.keys(games).map((name) => join(dir, `${name}.c`));
  for (const mode of ['-UPORTHOLE_DISABLE', '-DPORTHOLE_DISABLE']) {
    const args = ['cc', '-std=gnu17', '-Wall', '-Werror', '-fsyntax-only', `-I${INCLUDE}`, mode, ...files];
    const { code, stderr } = await runProgram('/usr/bin/env', { args });
    assert.equal(code, 0, stderr);
  }
});

test('C++20 passes options in braces, and compiled out it needs no library', async () => {
  const dir = scratchDir();
  writeFileSync(
    join(dir, 'braces.cpp'),
    `#include <porthole.h>
    int main() {
      int calls = 0;
      ph_start({.app = "braces", .port = PH_PORT_NONE});
      ph::provider provider({.category = "A", .name = "B"}, [&](ph_snapshot *) { calls++; });
      ph::log_output output({}, [&](const ph_log_entry *) { calls++; });
      ph::report report(ph_report_begin(ph_in(0), "S", "T", "Title"));
      ph_report_entry_with(report, {.severity = PH_WARNING, .category = "C"}, "%d", calls++);
      provider.release();
      return calls;
    }`,
  );
  const flags = ['-std=c++20', '-Wall', '-Wpedantic', '-Werror', `-I${INCLUDE}`, join(dir, 'braces.cpp')];
  for (const args of [['-fsyntax-only'], ['-DPORTHOLE_DISABLE', '-o', join(dir, 'braces')]]) {
    const { code, stderr } = await runProgram('/usr/bin/env', { args: ['c++', ...flags, ...args] });
    assert.equal(code, 0, stderr);
  }
  assert.equal((await runProgram(join(dir, 'braces'))).code, 0);
});
