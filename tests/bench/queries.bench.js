// The timeline's queries, over REST, in a session of 10 M events against one of 100,000.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { launchBrowser } from '../browser/support/dashboard.js';
import { Timeline } from '../browser/support/timeline.js';
import { median } from '../support/bench.js';
import { runProgram, scratchDir, startViewer } from '../support/program.js';

const SIZES = [Number(process.env.PORTHOLE_BENCH_EVENTS ?? 10_000_000), 100_000];
const AGAINST = '100,000 events';
const FILTERS = [{}, { source: 'Net' }, { severity: 'warning,error' }, { source: 'Net', severity: 'warning' }];
const REPEATS = 9;

async function record(events) {
  const dir = scratchDir();
  const run = await runProgram('panning_session', { args: [`${events}`], dir, timeoutMs: 600_000 });
  assert.equal(run.code, 0, run.stderr);
  return resolve(dir, run.stdout.trim());
}

async function timeMs(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/** The median time of a task in each session, which take turns. */
async function timeInBoth(both, task, repeats = REPEATS) {
  const samples = [[], []];
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [i, one] of both.entries()) samples[i].push(await timeMs(() => task(one, repeat / repeats)));
  }
  return samples.map(median);
}

/** Reports the question whose ratio is the worst. */
async function reportWorst(report, measure, viewers, questions) {
  const results = [];
  for (const question of questions) results.push(await timeInBoth(viewers, question));
  const [ours, baseline] = results.reduce((worst, it) => (it[0] / it[1] > worst[0] / worst[1] ? it : worst));
  report({
    measure: `${measure}, the worst of ${questions.length}`,
    unit: 'ms',
    ours,
    baseline,
    against: AGAINST,
    atMost: 2,
  });
}

/** A share of the session, starting at a place that changes with each repeat. */
function rangeOf({ firstNs, lastNs }, share, place) {
  const from = Math.round(firstNs + (lastNs - firstNs) * (1 - share) * place);
  return { from, to: Math.round(from + (lastNs - firstNs) * share) + 1 };
}

async function reportQueries(report, viewers) {
  for (const viewer of viewers) {
    const timeAt = async (order) => (await viewer.get('/events', { order, limit: 1 })).events[0].time_ns;
    Object.assign(viewer, { firstNs: await timeAt('asc'), lastNs: await timeAt('desc') });
  }
  await reportWorst(
    report,
    'A timeline viewport',
    viewers,
    FILTERS.flatMap((filter) =>
      [1, 0.3, 0.01, 0.0001].map(
        (share) => (viewer, place) =>
          viewer.get('/timeline', { ...filter, ...rangeOf(viewer, share, place), buckets: 1000 }),
      ),
    ),
  );
  await reportWorst(
    report,
    'A page of the list',
    viewers,
    FILTERS.flatMap((filter) =>
      ['asc', 'desc'].map(
        (order) => (viewer, place) => viewer.get('/events', { ...filter, ...rangeOf(viewer, 0.5, place), order }),
      ),
    ),
  );
}

async function reportSearch(report, viewer, path) {
  const [ours, baseline] = await timeInBoth(
    [
      () => viewer.list('/events', { q: 'zebra' }),
      () => execFileSync('sqlite3', [path, "SELECT count(*) FROM timeline WHERE text LIKE '%zebra%'"]),
    ],
    (search) => search(),
    3,
  );
  report({
    measure: 'A search that matches nothing',
    unit: 'ms',
    ours,
    baseline,
    against: 'a SQLite scan',
    atMost: 1.5,
  });
}

async function reportOpening(report, paths) {
  const browser = await launchBrowser();
  const opened = [];
  const [ours, baseline] = await timeInBoth(
    paths,
    async (path) => {
      const viewer = await startViewer([path]);
      const page = await browser.newPage();
      await page.goto(`${viewer.url}/#/timeline`);
      await new Timeline(page).button('Lane Render').waitFor();
      opened.push(page.close().then(() => viewer.stop()));
    },
    5,
  );
  await Promise.all(opened);
  await browser.close();
  report({
    measure: 'Opening a session, to the first drawn timeline',
    unit: 'ms',
    ours,
    baseline,
    against: AGAINST,
    atMost: 2,
  });
}

export default async function (report) {
  const paths = [await record(SIZES[0]), await record(SIZES[1])];
  const viewers = [await startViewer([paths[0]]), await startViewer([paths[1]])];
  await reportQueries(report, viewers);
  await reportSearch(report, viewers[0], paths[0]);
  await Promise.all(viewers.map((viewer) => viewer.stop()));
  await reportOpening(report, paths);
  rmSync(paths[0]);
}
