// Lets arena play for a while, and takes a picture of the dashboard's pages.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../../tests/browser/support/dashboard.js';
import { startProgram, waitUntil } from '../../tests/support/program.js';

const PLAY_MS = 25_000;
const SETTLE_MS = 3000;
const IN_THE_DOCS = ['timeline', 'live', 'world', 'objects', 'trace', 'profile', 'catches'];

const [folder = 'docs/images'] = process.argv.slice(2);
const game = await startProgram('arena', { stopSignal: 'SIGINT' });
// Profile and Catches each show a planted fault being found.
const [slow, stray] = await Promise.all(
  ['hitch', 'stray'].map((bug) => startProgram('arena', { args: ['--bug', bug], stopSignal: 'SIGINT' })));
/** @type {Record<string, typeof game>} */
const gameFor = { profile: slow, catches: stray };
const browser = await launchBrowser();
try {
  await waitUntil(async () => (await stray.get('/worlds')).worlds.some(({ frame }) => frame > 0), 'the first frames');
  await stray.post('/catches', { world: 'server', object: '4', field: 'health' });
  await sleep(PLAY_MS);
  const [bot] = await game.list('/objects', { world: 'server', q: 'Blue 1' });
  const turns = await game.list('/writes', { world: 'server', object: bot.object, field: 'vx' });
  const turn = turns.findLast((write) => Math.abs(write.new) > 2);
  const [report] = await game.list('/reports');
  /** @type {Record<string, string>} */
  const parameters = {
    overview: '',
    timeline: 'plot=Blue health',
    profile: '',
    live: '',
    reports: `report=${report.id}`,
    logs: '',
    world: `object=${bot.object}`,
    objects: 'sort=health',
    trace: `object=${bot.object}&t=${turn.time_ns}`,
    catches: '',
    sql: '',
    notes: '',
  };
  mkdirSync(folder, { recursive: true });
  for (const name of process.argv[2] ? Object.keys(parameters) : IN_THE_DOCS) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, colorScheme: 'dark' });
    await page.goto(`${(gameFor[name] ?? game).url}/#/${name}?${parameters[name]}`);
    await page.locator(`ph-${name === 'world' ? 'drawing' : name}-page`).waitFor();
    if (name === 'profile') await page.getByRole('button', { name: 'Why was the worst frame slow?' }).click();
    await sleep(SETTLE_MS);
    await page.screenshot({ path: join(folder, `${name}.png`) });
    await page.close();
  }
} finally {
  await browser.close();
  await Promise.all([game, slow, stray].map((it) => it.stop()));
}
