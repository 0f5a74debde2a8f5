// Chromium's script time for each frame of a drag across the track, in a large session against a small one.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { launchBrowser } from '../browser/support/dashboard.js';
import { Timeline } from '../browser/support/timeline.js';
import { median } from '../support/bench.js';
import { runProgram, scratchDir, startViewer } from '../support/program.js';

const SMALL_EVENTS = 100_000;
const LARGE_EVENTS = Number(process.env.PORTHOLE_BENCH_EVENTS ?? 10_000_000);
const RECORDING_MS = 600_000;
const ROUNDS = 7;
const FRAMES_PER_DRAG = 90;
const PX_PER_FRAME = 10;

async function viewSession(events) {
  const dir = scratchDir();
  const run = await runProgram('panning_session', { args: [`${events}`], dir, timeoutMs: RECORDING_MS });
  assert.equal(run.code, 0, run.stderr);
  return startViewer([resolve(dir, run.stdout.trim())]);
}

/** Opens a tab on half the session, and gives a function that drags once and returns ms of script per frame. */
async function openPanner(browser, viewer) {
  const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
  const timeline = new Timeline(page);
  await page.goto(`${viewer.url}/#/timeline`);
  await timeline.button('Lane Render').waitFor();
  const { fromNs, widthNs } = await timeline.view();
  const zoom = [0, 0.5].map((share) => Math.round(fromNs + share * widthNs));
  await page.goto(`${viewer.url}/#/timeline?zoom=${zoom}`);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const scriptMs = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ScriptDuration').value * 1000;

  return async (direction) => {
    const [, y] = await timeline.emptyPoint(fromNs);
    const startPx = 1000 - (direction * FRAMES_PER_DRAG * PX_PER_FRAME) / 2;
    await page.mouse.move(startPx, y);
    await page.mouse.down();
    const beforeMs = await scriptMs();
    for (let frame = 1; frame <= FRAMES_PER_DRAG; frame++) {
      await page.mouse.move(startPx + direction * frame * PX_PER_FRAME, y);
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    const spentMs = await scriptMs() - beforeMs;
    await page.mouse.up();
    return spentMs / FRAMES_PER_DRAG;
  };
}

export default async function (report) {
  const viewers = [await viewSession(LARGE_EVENTS), await viewSession(SMALL_EVENTS)];
  const browser = await launchBrowser();
  try {
    const panners = [await openPanner(browser, viewers[0]), await openPanner(browser, viewers[1])];
    const samples = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, drag] of panners.entries()) samples[i].push(await drag(round % 2 ? 1 : -1));
    }
    report({
      measure: `Script time per frame while panning, ${LARGE_EVENTS.toLocaleString('en')} events`,
      unit: 'ms',
      ours: median(samples[0]),
      baseline: median(samples[1]),
      against: `${SMALL_EVENTS.toLocaleString('en')} events`,
      atMost: 1.5,
    });
  } finally {
    await browser.close();
    await Promise.all(viewers.map((viewer) => viewer.stop()));
  }
}
