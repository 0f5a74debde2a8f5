// Lets arena play for a while, and takes a picture of the dashboard's pages.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../../tests/browser/support/dashboard.js';
import { startProgram } from '../../tests/support/program.js';

const PLAY_MS = 25_000;
const SETTLE_MS = 3000;
const IN_THE_DOCS = ['timeline', 'live', 'world', 'objects', 'trace'];

const [folder = 'docs/images'] = process.argv.slice(2);
const game = await startProgram('arena', { stopSignal: 'SIGINT' });
const browser = await launchBrowser();
try {
  await sleep(PLAY_MS);
  const [bot] = await game.list('/objects', { world: 'server', q: 'Blue 1' });
  const turns = await game.list('/writes', { world: 'server', object: bot.object, field: 'vx' });
  const turn = turns.findLast((write) => Math.abs(write.new) > 2);
  const [report] = await game.list('/reports');
  /** @type {Record<string, string>} */
  const parameters = {
    overview: '',
    timeline: 'plot=Blue health',
    live: '',
    reports: `report=${report.id}`,
    logs: '',
    world: `object=${bot.object}`,
    objects: 'sort=health',
    trace: `object=${bot.object}&t=${turn.time_ns}`,
    sql: '',
    notes: '',
  };
  mkdirSync(folder, { recursive: true });
  for (const name of process.argv[2] ? Object.keys(parameters) : IN_THE_DOCS) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, colorScheme: 'dark' });
    await page.goto(`${game.url}/#/${name}?${parameters[name]}`);
    await page.locator(`ph-${name === 'world' ? 'drawing' : name}-page`).waitFor();
    await sleep(SETTLE_MS);
    await page.screenshot({ path: join(folder, `${name}.png`) });
    await page.close();
  }
} finally {
  await browser.close();
  await game.stop();
}
