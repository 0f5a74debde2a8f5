// The Profile page on other kinds of run: an import, two runs compared, no zones, lost zones, and very many of them.
import { test } from 'node:test';
import { startViewer } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { eventually, expectText, importFile } from './support/game.js';
import { openProfile, startScene } from './support/profile.js';

const open = useDashboard();

async function start(t, mode) {
  const game = await startScene(mode);
  t.after(() => game.stop());
  return game;
}

const span = (name, ts, dur) => ({ ph: 'X', pid: 1, tid: 5, name, ts, dur });
const THREE_DAYS_US = 3 * 86400e6;
const TRACE = [
  { ph: 'M', pid: 1, tid: 5, name: 'thread_name', args: { name: '<b>Render' } },
  span('start', 0, 10), span('draw', THREE_DAYS_US, 900), span('tiny', THREE_DAYS_US + 1, 0.003),
];

test('a game with no zones has its frames and says how to add zones, and an import needs no frames', async (t) => {
  const { page, profile, checkAccessibility } = await openProfile(open, t, await start(t, 'bare'), {});
  await page.getByText('PH_ZONE("physics");').waitFor();
  await profile.button('Why was the worst frame slow?').click();
  await expectText(profile.verdict, /^Frame 30 /);
  await checkAccessibility();

  const buffer = Buffer.from(JSON.stringify(TRACE));
  await importFile(page, { name: 'trace.json', mimeType: 'application/json', buffer });
  await expectText(profile.threads.getByRole('button'), ['<b>Render']);
  await profile.strip.waitFor({ state: 'detached' });
  await profile.button('Longest').click();
  await profile.expectColumn('Zone', ['draw', 'start', 'tiny']);
  const labels = await profile.recordLabels();
  await profile.row('tiny').click();
  await expectText(profile.zone, /Duration 3 ns .*Began 72:00:00\.000001000/);
  await eventually(labels, /^tiny$/m);
});

test('two runs are compared zone by zone, and the link holds both', async (t) => {
  const paths = [];
  for (const mode of [undefined, 'heavy']) {
    const game = await startScene(mode);
    await game.stop();
    paths.push(game.sessionPath);
  }
  const viewer = await startViewer(paths.toReversed());
  t.after(() => viewer.stop());
  const { page, profile, checkAccessibility } = await openProfile(open, t, viewer, { view: 'compare' });
  await profile.button('Choose the base run').click();
  await page.getByRole('menuitemcheckbox').click();
  await expectText(profile.row('physics'), /^physics Slower .* \+[\d.]+%/);
  await checkAccessibility();
  await page.reload();
  await expectText(profile.row('shadows'), /Same|Within noise/);
});

test('dropped zones and a zone that a kill left open are shown as such', async (t) => {
  const game = await startScene('small');
  await game.ask('flood');
  await game.ask('hang');
  await game.kill();
  const viewer = await startViewer([game.sessionPath]);
  t.after(() => viewer.stop());
  const { page, profile } = await openProfile(open, t, viewer, { q: 'stuck', view: 'longest' });
  await expectText(page.locator('.pf-view .banner'), /dropped/);
  const labels = await profile.recordLabels();
  await profile.row('stuck').click();
  await expectText(profile.zone, /Duration ≥ .* never ended/);
  await eventually(labels, /stuck \(never ended\)/);

  const { gaps } = await viewer.get('/profile/flame');
  const [gap] = gaps.sort((a, b) => (b.end_ns - b.begin_ns) - (a.end_ns - a.begin_ns));
  await page.evaluate((zoom) => (location.hash = `#/profile?zoom=${zoom}`), `${gap.begin_ns},${gap.end_ns}`);
  await eventually(labels, /Zones were dropped/);
});

test('of hundreds of threads and ten thousand names, any one is a search away', async (t) => {
  const game = await start(t);
  await game.ask('crowd');
  const { page, profile } = await openProfile(open, t, game, {});
  await eventually(() => profile.threads.getByRole('button').count(), 303);
  await expectText(page.locator('.pf-view .banner'), /The cheapest are left out: 6 zones/);
  await profile.search.fill('script 9998');
  await profile.expectColumn('Zone', ['script 9998']);
  await profile.search.clear();

  await profile.threads.getByRole('button', { name: 'Worker 299' }).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Only Worker 299' }).click();
  await profile.expectColumn('Zone', ['mix']);
  await profile.row('mix').dblclick();
  await expectText(profile.zone, /Began .* Worker 299/);
  const labels = await profile.recordLabels();
  await eventually(labels, /^mix$/m);
});
