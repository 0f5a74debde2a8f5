// Builds and runs the tests of the tiers given, --quick and --slow, and with --lint the linters. The builds come
// first and the linters last, as each fills the processors alone. Crowding them with tests makes all dearer.
import { spawn, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';

const JOBS = Number(process.env.JOBS ?? availableParallelism());
/** A test spends about a third of its time waiting. */
const TESTS_AT_ONCE = Math.ceil(JOBS * 1.5);
const TEST_TIMEOUT_MS = 6 * 60_000;
const BUILDS = {
  plain: { folder: 'build', sanitize: '' },
  asan: { folder: 'build-asan', sanitize: 'address,undefined' },
  tsan: { folder: 'build-tsan', sanitize: 'thread' },
};
/** The JavaScript tests of these folders drive a build. Those of other folders need none. */
const FOLDERS_WITH_A_BUILD = ['api', 'browser', 'consumer'];
/** Long games take several times as long with sanitizers, whose allocators also deadlock in the child of a fork. */
const UNSANITIZED = ['tests/api/sharing.test.js', 'tests/api/fork.test.js', 'tests/api/lua-love.test.js'];
/** Long tests that belong to the slow tier even with no sanitizer. */
const SLOW = [
  'tests/api/own-files.test.js',
  'tests/api/recovery.test.js',
  'tests/api/rest-limits.test.js',
  'tests/api/sharing.test.js',
  'tests/browser/firefox.test.js',
  'tests/unit/closed_worlds_test.c',
  'tests/unit/power_cut_test.c',
  'tests/unit/recording_threads_test.c',
  'tests/unit/size_cap_test.c',
];
/** Tests that mostly wait, and so need no turn. */
const SLEEPERS = ['tests/api/breakpoint.soak.test.js', 'tests/api/stacks-stress.soak.test.js'];
/** Older sanitizers crash at random under the wider address randomization of newer kernels. */
const FIXED_ADDRESSES = spawnSync('setarch', ['-R', 'true']).status === 0 ? ['setarch', '-R'] : [];

/**
 * @typedef {{folder: string, sanitize: string}} Build
 * @typedef {{passed: number, failed: number, skipped: number}} Counts
 * @typedef {object} Job
 * @property {string} name
 * @property {string} tier the option that selects it
 * @property {Build} [build]
 * @property {string} target what it needs of that build
 * @property {string[]} command
 * @property {(output: string) => Counts} count
 */

const totals = { passed: 0, failed: 0, skipped: 0 };
const running = new Set();
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    for (const child of running) process.kill(-child.pid, 'SIGTERM');
    process.exit(1);
  });
}

/**
 * @param {string[]} command
 * @param {{env?: object, timeoutMs?: number}} [options]
 * @returns {Promise<{ok: boolean, output: string, seconds: number}>}
 */
function run([program, ...args], { env, timeoutMs } = {}) {
  const start = performance.now();
  // In a process group of its own, so that all it started can be ended with it.
  const child = spawn(program, args, { env: { ...process.env, ...env }, detached: true });
  child.stdin.end();
  let output = '';
  const timer = timeoutMs && setTimeout(() => {
    output += `\nStopped after ${timeoutMs / 1000} s\n`;
    process.kill(-child.pid, 'SIGKILL');
  }, timeoutMs);
  running.add(child);
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  return new Promise((resolve) => child.on('close', (code) => {
    clearTimeout(timer);
    running.delete(child);
    resolve({ ok: code === 0, output, seconds: (performance.now() - start) / 1000 });
  }));
}

/**
 * @param {string} name
 * @param {{ok: boolean, output: string, seconds: number}} result
 * @param {Counts} [counts]
 */
function report(name, { ok, output, seconds }, counts = { passed: 0, failed: 0, skipped: 0 }) {
  if (!ok) counts.failed ||= 1;
  for (const key of Object.keys(totals)) totals[key] += counts[key];
  const summary = Object.entries(counts).filter(([, count]) => count > 0).map(([key, count]) => `${count} ${key}`);
  if (counts.failed > 0) console.log(output);
  const verdict = counts.failed > 0 ? 'FAIL' : 'ok  ';
  console.log(`${verdict} ${name.padEnd(56)} ${seconds.toFixed(1).padStart(6)} s  ${summary.join(', ')}`);
  for (const [, skipped] of output.matchAll(/^\s*ok \d+ - (.* # SKIP.*)$/gm)) console.log(`       ${skipped}`);
  return counts.failed === 0;
}

/** @param {string} output of Node's test runner */
function countTap(output) {
  const count = (word) => Number(output.match(new RegExp(`^# ${word} (\\d+)$`, 'm'))?.[1] ?? 0);
  return { passed: count('pass'), failed: count('fail') + count('cancelled'), skipped: count('skipped') };
}

/** @param {string} output of cmocka */
function countCmocka(output) {
  const count = (word) => Number(output.match(new RegExp(`\\[ +${word} +\\] (\\d+) test`))?.[1] ?? 0);
  return { passed: count('PASSED'), failed: count('FAILED'), skipped: count('SKIPPED') };
}

/**
 * The builds that a test file runs in. `undefined` stands for a run that needs none.
 * @param {string} file
 * @returns {(Build | undefined)[]}
 */
function buildsOf(file) {
  if (/^tests\/unit\/[^/]+_test\.c$/.test(file)) {
    return [BUILDS.plain, BUILDS.asan, ...(file.endsWith('_threads_test.c') ? [BUILDS.tsan] : [])];
  }
  if (!file.endsWith('.test.js')) return [];
  const folder = file.split('/')[1];
  if (!FOLDERS_WITH_A_BUILD.includes(folder)) return [undefined];
  const isSanitized = folder === 'api' && !UNSANITIZED.includes(file) && !isSoak(file);
  return isSanitized ? [BUILDS.plain, BUILDS.asan] : [BUILDS.plain];
}

/** @param {string} file */
function isSoak(file) {
  return /[._]soak[._]test\.(c|js)$/.test(file);
}

/**
 * @param {string} file
 * @returns {Job[]}
 */
function jobsOf(file) {
  const isScript = file.endsWith('.js');
  return buildsOf(file).map((build) => ({
    name: build?.sanitize ? `${file} (${build.sanitize})` : file,
    tier: build?.sanitize || isSoak(file) || SLOW.includes(file) ? '--slow' : '--quick',
    build,
    target: isScript ? 'porthole_programs' : basename(file, '.c'),
    command: isScript
      ? [process.execPath, '--import=./tests/support/node18.js', '--test-reporter=tap', file]
      : ['ctest', '--test-dir', build.folder, '--verbose', '--no-tests=error', '-R', `^${basename(file, '.c')}$`],
    count: isScript ? countTap : countCmocka,
  }));
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(join(folder, entry.name)) : join(folder, entry.name)));
}

/**
 * Makes a function that runs tasks in the order they come, `width` at a time.
 * @param {number} width
 */
function queue(width) {
  const waiting = [];
  return async (task) => {
    if (width-- <= 0) await new Promise((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      width++;
      waiting.shift()?.();
    }
  };
}

/**
 * Builds only what these jobs need.
 * @param {Build} build
 * @param {Job[]} jobs
 */
async function make(build, jobs) {
  const { folder, sanitize } = build;
  const targets = new Set(jobs.filter((job) => job.build === build).map(({ target }) => target));
  const script = `source scripts/lib/common.sh
    configure_for_tests "$1" -DPORTHOLE_SANITIZE="$2" && build "$1" "\${@:3}"`;
  const command = ['bash', '-o', 'pipefail', '-c', script, 'bash', folder, sanitize, ...targets];
  return report(`build into ${folder}/`, await run(command));
}

async function lint() {
  const result = await run(['scripts/lint']);
  report('lint', result, { passed: Number(result.ok), failed: 0, skipped: 0 });
}

const wantsLint = process.argv.includes('--lint');
const givenTiers = ['--quick', '--slow'].filter((tier) => process.argv.includes(tier));
const tiers = givenTiers.length > 0 ? givenTiers : ['--quick'];
const words = process.argv.slice(2).filter((word) => !['--lint', ...tiers].includes(word));
const jobs = filesUnder('tests').sort().flatMap(jobsOf).filter(({ tier }) => tiers.includes(tier))
  .filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
if (jobs.length === 0) {
  console.error(`No test's path has ${words.join(' or ')} in it.`);
  process.exit(2);
}

const builds = Object.values(BUILDS).filter((build) => jobs.some((job) => job.build === build));
console.log(`Building ${builds.map(({ folder }) => `${folder}/`).join(', ') || 'nothing'}, and testing`);
const broken = [];
for (const build of builds) {
  if (!(await make(build, jobs))) broken.push(build);
}

const inTurn = queue(TESTS_AT_ONCE);
await Promise.all([
  ...jobs.filter(({ build }) => !broken.includes(build)).map(async ({ name, build, command, count }) => {
    const env = { PORTHOLE_BUILD_DIR: build?.folder, UBSAN_OPTIONS: 'print_stacktrace=1' };
    const whole = build?.sanitize ? [...FIXED_ADDRESSES, ...command] : command;
    const start = () => run(whole, { env, timeoutMs: TEST_TIMEOUT_MS });
    const result = await (SLEEPERS.includes(name) ? start() : inTurn(start));
    report(name, result, count(result.output));
  }),
  wantsLint && inTurn(lint),
]);
if (totals.skipped > 0) console.log(`${totals.skipped} skipped`);
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 ? 1 : 0;
