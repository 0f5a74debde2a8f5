// What it costs a game to have its lines looked up, in a program with 100 MB of debug information.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { percentile } from '../support/bench.js';
import { BUILD_DIR, ROOT, scratchDir, startProgram, waitUntil } from '../support/program.js';

const DEBUG_BYTES = 100e6;
const ERRORS = 40;

/** One source file of the program, with as much debug information as a real C++ file has. */
const PART = `
#include <functional>
#include <map>
#include <sstream>
#include <unordered_map>
#include <vector>
extern "C" void part(void (*fail)(void)) {
    std::map<std::string, std::vector<std::function<void()>>> systems;
    std::unordered_map<int, std::ostringstream> notes;
    systems["ai"].push_back(fail);
    for (auto &[name, steps] : systems) for (auto &step : steps) { step(); notes[1] << name; }
}`;

/** Runs frames of a millisecond's work. For a line N, it has N parts fail. For 0, it prints the frames' lengths. */
const game = (parts) => `
#include <poll.h>
#include <porthole.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
${parts.map((name) => `void ${name}(void (*)(void));`).join('\n')}
static void (*const parts[])(void (*)(void)) = {${parts}};
static char text[32];
static void fail(void) { ph_log(PH_CHANNEL_GAME, PH_ERROR, text, 0); }
static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}
int main(void) {
    ph_start(&(ph_config){.app = "large"});
    printf("%s\\n%s\\n", ph_url(), ph_session_path());
    fflush(stdout);
    static double frames_ms[1 << 16];
    for (int count = 0, to_fail = 0, failed = 0;;) {
        double start_ms = now_ms();
        if (to_fail > 0) {
            sprintf(text, "Part %d", to_fail--);
            parts[failed++ * 7 % ${parts.length}](fail);
        }
        // A game's allocator needs the same lock in the kernel as reading the lines does.
        char *memory = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memory[0] = 1;
        munmap(memory, 1 << 20);
        while (now_ms() < start_ms + 1) {}
        ph_tick(PH_DEFAULT_WORLD);
        frames_ms[count++ % (1 << 16)] = now_ms() - start_ms;
        if (poll(&(struct pollfd){0, POLLIN, 0}, 1, 3) <= 0) continue;
        if (scanf("%d", &to_fail) != 1) break;
        printf("[0");
        for (int i = 0; i < count && i < 1 << 16; i++) printf(",%g", frames_ms[i]);
        puts("]");
        fflush(stdout);
        count = 0;
    }
    ph_stop();
}`;

function debugBytes(path) {
  const sections = execFileSync('size', ['-A', path], { encoding: 'utf8' }).matchAll(/^\.debug_(?!str)\w+\s+(\d+)/gm);
  return [...sections].reduce((sum, [, size]) => sum + Number(size), 0);
}

/** The part is compiled once and linked many times, under other names. */
function buildLargeGame() {
  const cwd = scratchDir();
  const run = (command, ...args) => execFileSync(command, args, { cwd });
  writeFileSync(join(cwd, 'part.cpp'), PART);
  run('c++', '-std=c++17', '-O2', '-g', '-fno-eliminate-unused-debug-types', '-c', 'part.cpp');
  const parts = Array.from({ length: Math.ceil(DEBUG_BYTES / debugBytes(join(cwd, 'part.o'))) }, (_, i) => `part_${i}`);
  for (const name of parts) run('objcopy', `--redefine-sym=part=${name}`, 'part.o', `${name}.o`);
  writeFileSync(join(cwd, 'game.c'), game(parts));
  const lib = join(BUILD_DIR, 'lib');
  run('cc', '-O2', '-g', `-I${ROOT}/server/include`, 'game.c', ...parts.map((name) => `${name}.o`), `-L${lib}`,
    `-Wl,-rpath,${lib}`, '-lporthole', '-lstdc++', '-o', 'large');
  return join(cwd, 'large');
}

const statusMib = ({ pid }, key) =>
  Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(new RegExp(`${key}:\\s*(\\d+)`))[1]) / 1024;

async function waitForLines(large) {
  await waitUntil(async () => {
    const lines = await large.list('/logs');
    if (lines.length < ERRORS) return false;
    const stack = await large.get(`/stacks/${lines.at(-1).stack_id}`);
    return !stack.is_pending && stack.frames.some((frame) => frame.file?.endsWith('part.cpp'));
  }, 'the lines', 60000);
}

export default async function (report) {
  const path = buildLargeGame();
  // Samples would have the file read before the measurement starts.
  const env = { PORTHOLE_SAMPLE_HZ: '0' };
  const large = await startProgram(path, { env });
  await large.ask('0');
  const quietUntilMs = performance.now() + 2000;
  await waitUntil(async () => (await large.list('/logs'), performance.now() > quietUntilMs), 'quiet frames');
  const beforeMib = statusMib(large, 'VmRSS');
  const quietMs = JSON.parse(await large.ask(`${ERRORS}`));
  await waitForLines(large);
  const busyMs = JSON.parse(await large.ask('0'));
  const [afterMib, peakMib] = ['VmRSS', 'VmHWM'].map((key) => statusMib(large, key) - beforeMib);
  await large.stop();

  const stopping = await startProgram(path, { env });
  await stopping.ask('1');
  const stopStartMs = performance.now();
  await stopping.stop();
  const stopMs = performance.now() - stopStartMs;

  report({
    measure: 'While lines are read from 100 MB of debug information: the 99th-percentile frame',
    unit: 'ms',
    ours: percentile(busyMs, 0.99),
    baseline: percentile(quietMs, 0.99),
    against: 'before',
    atMost: 1.25,
  });
  report({ measure: 'The memory that it leaves', unit: 'MiB', ours: afterMib, atMost: 64 });
  report({ measure: 'The memory that it takes at most', unit: 'MiB', ours: peakMib, atMost: 64 });
  report({ measure: 'Stopping right after the first error', unit: 'ms', ours: stopMs, atMost: 1500 });
}
