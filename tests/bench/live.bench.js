// A running game with a dashboard open, and with none: the gather budget, the delay to the page, and idle cost.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../browser/support/dashboard.js';
import { median, percentile } from '../support/bench.js';
import { startProgram } from '../support/program.js';

const FRAME_MS = 1000 / 60;
const BUDGET_MS = 1;
const PINGS = 40;

const ask = async (game, line = 'report') => JSON.parse(await game.ask(line));

async function reportIdle(report, game) {
  await sleep(2000);
  const before = await ask(game);
  await sleep(8000);
  const after = await ask(game);
  const share = (after.otherThreadsMs - before.otherThreadsMs) / (after.wallMs - before.wallMs);
  report({
    measure: "Porthole's threads, in an idle game with no viewer",
    unit: '% of a core',
    ours: 100 * share,
    atMost: 0.5,
  });
  report({
    measure: 'Providers called with nothing looking, of 10,000',
    ours: before.gathers + after.gathers,
    atMost: 0,
  });
}

async function reportProviders(report, game, page) {
  await page.goto(`${game.url}/#/live`);
  await page.getByText('Unit 0', { exact: true }).first().click();
  const keysMs = [];
  for (let unit = 1; unit <= 20; unit++) {
    await sleep(400);
    const start = performance.now();
    await page.keyboard.press('ArrowDown');
    await page.evaluate(() => new Promise(requestAnimationFrame));
    keysMs.push(performance.now() - start);
  }
  const { busyTicksMs } = await ask(game);
  report({
    measure: 'Tick with 10,000 providers and Live open, 99th percentile',
    unit: 'ms',
    ours: percentile(busyTicksMs, 0.99),
    baseline: BUDGET_MS,
    against: 'the budget',
    atMost: 1.5,
  });
  report({ measure: 'A key press on that page, to the next frame', unit: 'ms', ours: median(keysMs) });
}

/** Until the event's row is in the Timeline page's list. */
async function reportDelay(report, game, page) {
  await page.goto(`${game.url}/#/timeline`);
  await ask(game, 'ping');
  await page
    .getByText(/^at \d+/)
    .first()
    .waitFor();
  await page.evaluate(() => {
    window.delaysMs = new Map();
    new MutationObserver(() => {
      for (const [, sentMs] of document.body.textContent.matchAll(/at (\d+\.\d{3})/g)) {
        if (!window.delaysMs.has(sentMs)) window.delaysMs.set(sentMs, Date.now() - Number(sentMs));
      }
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  for (let i = 0; i < PINGS; i++) {
    await ask(game, 'ping');
    await sleep(230 + ((i * 37) % 50));
  }
  const delaysMs = await page.evaluate(() => [...window.delaysMs.values()].slice(1));
  report({
    measure: 'From a recording call to its row on the page',
    unit: 'ms',
    ours: median(delaysMs),
    baseline: FRAME_MS,
    against: 'a 60 Hz frame',
    atMost: 3,
  });
}

/** The time that arena's own thread takes for a frame, in which its providers are included. */
async function arenaFrameMs(page) {
  const game = await startProgram('arena', { stopSignal: 'SIGINT', env: { PORTHOLE_OFF: page ? undefined : '1' } });
  const busyMs = () => parseInt(readFileSync(`/proc/${game.pid}/task/${game.pid}/schedstat`, 'utf8')) / 1e6;
  await page?.goto(`${game.url}/#/timeline`);
  await sleep(3000);
  const [startMs, startBusyMs] = [performance.now(), busyMs()];
  await sleep(10_000);
  const frameMs = (busyMs() - startBusyMs) / ((performance.now() - startMs) / FRAME_MS);
  await page?.goto('about:blank');
  await game.stop();
  return frameMs;
}

async function reportArena(report, page) {
  const ours = (await arenaFrameMs(page)) - (await arenaFrameMs());
  report({
    measure: "Added to arena's frame, with a dashboard open",
    unit: 'ms',
    ours,
    baseline: FRAME_MS,
    against: 'a 60 Hz frame',
    atMost: 0.01,
  });
}

export default async function (report) {
  const crowded = await startProgram('busy_game', { args: ['10000'] });
  await reportIdle(report, crowded);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    await reportProviders(report, crowded, page);
    await crowded.stop();
    const quiet = await startProgram('busy_game', { args: ['0'] });
    await reportDelay(report, quiet, page);
    await quiet.stop();
    await reportArena(report, page);
  } finally {
    await browser.close();
  }
}
