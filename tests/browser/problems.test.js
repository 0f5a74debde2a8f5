// No problem is hidden: on Overview, in the banners and in the sidebar's counts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProgram, startViewer } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { button, eventually, expectText, pageLink, region } from './support/game.js';
import { startLiveScene, viewFolder } from './support/scene.js';

const open = useDashboard();

async function start(t, ...orders) {
  const game = await startProgram('problems_game');
  t.after(() => game.stop());
  game.order = async (...lines) => {
    for (const line of lines) assert.equal(await game.ask(line), 'done');
  };
  await game.order(...orders);
  return game;
}

const latest = (page) => region(page, 'Latest problems').locator('.what');
const selectedLine = (page) => page.getByRole('group', { name: 'Text' }).locator('pre');

test('Overview has problems of every kind once, and counts that were seen stay seen', async (t) => {
  const game = await start(t, 'begin Load level');
  const { page, screenshot, checkAccessibility } = await open(t, game.url);
  await page.getByText('No warnings, errors or failed reports').waitFor();
  await game.order('error No route', 'bot Lost its target');
  await expectText(latest(page), ['Lost its target', 'No route']);
  await game.order('jams 20', 'report Slot 2', 'error Out of ammo', 'fail timed out');
  await expectText(latest(page),
    /^Load level: timed out \(after .*\) \| Out of ammo \| Report failed: Slot 2: the disk is full \| Jam 20 /);
  await pageLink(page, 'Timeline 1 error 20 warnings').waitFor();
  await pageLink(page, 'Logs 2 errors 1 warning').waitFor();
  await screenshot('overview-problems');
  await checkAccessibility();

  await latest(page).getByText('Load level').click();
  await expectText(region(page, 'Selected row'), /timed out/);
  await page.goBack();
  await latest(page).getByText('Out of ammo').click();
  await expectText(selectedLine(page), ['Out of ammo']);
  await page.goBack();
  await region(page, 'Latest problems').getByRole('link', { name: 'Logs 2 errors 1 warning' }).click();
  await expectText(page.locator('.logs-words'), ['No route', 'Lost its target', 'Out of ammo']);

  await pageLink(page, 'Overview').click();
  await page.reload();
  await pageLink(page, 'Reports 1 error').waitFor();
  await expectText(pageLink(page, 'Logs'), ['Logs']);
  await expectText(pageLink(page, 'Timeline'), ['Timeline']);
  await game.order('error One more');
  await pageLink(page, 'Logs 1 error').waitFor();
});

test('Pause on error names the error that paused the game, and leads to it', async (t) => {
  const game = await start(t, 'error Before it was asked for');
  const { page, screenshot } = await open(t, game.url);
  await button(page, 'Pause on error').click();
  await page.getByRole('button', { name: 'Pause on error', pressed: true }).waitFor();
  await game.order('client In another world', 'error No route', 'error While paused');
  const banner = page.getByRole('alert').filter({ hasText: 'Paused on an error' });
  await expectText(banner, /^Paused on an error: No route \(Game · [\d:.]+\)$/);
  await screenshot('paused-on-error');
  await banner.getByRole('link').click();
  await expectText(selectedLine(page), ['No route']);
  await button(page, 'Resume game').click();
  await banner.waitFor({ state: 'detached' });
});

test('whoever opens a crashed session reads the cause and the stack on Overview, and is told of Clear', async (t) => {
  const game = await start(t, 'error No route', 'jams 1');
  for (const route of ['/logs/clear', '/events/clear']) await game.post(route);
  game.send('crash');
  await game.ended();
  await game.kill();
  const viewer = await startViewer([game.sessionPath]);
  t.after(() => viewer.stop());
  const { page, screenshot, clipboard, checkAccessibility } = await open(t, viewer.url);

  const cause = 'Crashed with SIGSEGV (invalid memory access) at 0x0';
  await region(page, 'Crash').getByText(cause).waitFor();
  await expectText(page.getByRole('group', { name: 'Stack' }), /#\d apply_damage .*#\d main /);
  await expectText(latest(page), [cause]);
  await screenshot('overview-crash');
  await checkAccessibility();
  await button(region(page, 'Crash'), 'Copy').click();
  assert.match(await clipboard(), /^Crashed with SIGSEGV.*\n#0 /);
  await button(page, 'Show them').click();
  await expectText(latest(page), [cause, 'Jam 1', 'No route']);
  await page.goBack();

  await page.getByRole('alert').getByRole('link', { name: 'SIGSEGV (invalid memory access)' }).click();
  await expectText(page.getByRole('group', { name: 'Text' }), /apply_damage/);
  await page.getByText('Earlier lines are hidden by Clear.').waitFor();
  await screenshot('logs-crash');
  assert.equal(await button(page, 'Undo Clear').count(), 0);
  await button(page, 'Show them').click();
  await expectText(page.locator('.logs-words'), ['No route', cause]);
  await expectText(page.locator('.logs-count'), ['2 lines']);
  await page.getByRole('link', { name: 'Show the stack' }).click();
  await region(page, 'Crash').waitFor();
});

test('each run of a folder shows its own ending and problems', async (t) => {
  const { viewer, runs } = await viewFolder(t);
  const { page } = await open(t, viewer.url);
  const banners = () => page.locator('ph-health').innerText();
  await eventually(banners, /^The game was killed at the end of this session\.$/);
  await expectText(latest(page), ['Log line of run 5']);

  await page.goto(`${viewer.url}/#/overview?worlds=${runs[2].serverId}`);
  await eventually(banners, /^The game crashed at 0:[\d.]+: SIGABRT/);
  await expectText(page.getByRole('group', { name: 'Stack' }), /crash_on_order/);
  await expectText(latest(page), /^Crashed with SIGABRT.* \| The last words \| Log line of run 3$/);
  await latest(page).getByText('The last words').click();
  await expectText(selectedLine(page), ['The last words']);

  await page.goto(`${viewer.url}/#/overview?worlds=${runs[3].serverId}`);
  await expectText(latest(page), ['Log line of run 4']);
  assert.equal(await banners(), '');
  assert.equal(await region(page, 'Crash').count(), 0);

  // File names differ only near their ends, so merged runs go by their app and start.
  await page.goto(`${viewer.url}/#/logs?worlds=${runs[3].serverId},${runs[4].serverId}`);
  await expectText(page.locator('.list-row .logs-run'), /^racer [\d: -]+ \| castle [\d: -]+$/);
});

test("another process's problems and crash are its own", async (t) => {
  const { game, other, ids } = await startLiveScene(t);
  const { page, screenshot } = await open(t, game.url, `#/overview?worlds=${ids.client}`);
  await expectText(page.locator('ph-health'), /^castle \d+ \(client\) was killed after its last record, at [\d:.]+$/);
  await expectText(latest(page), ['Log line of the client']);

  // A dead client's last frame time is not its present one.
  await page.goto(`${game.url}/#/overview?worlds=${ids.server},${ids.client}`);
  await expectText(page.getByRole('group', { name: 'Frame time' }).getByTitle('client had ended'), ['–']);
  await pageLink(page, 'Timeline').click();
  await expectText(page.locator('.tl-plot-values').getByTitle('client had ended'), ['–']);

  await page.goto(`${game.url}/#/overview?worlds=${ids.server},${ids.track}`);
  await expectText(latest(page), ['Log line of the other game', 'Log line of the game']);
  other.send('crash\ttrack');
  await other.ended();
  await other.kill();
  await expectText(page.locator('ph-health'), /^racer.* crashed at [\d:.]+: SIGABRT/);
  await expectText(page.getByRole('group', { name: 'Stack' }), /crash_on_order/);
  await expectText(latest(page), /^Crashed with SIGABRT/);
  await screenshot('overview-merged-crash');
  await latest(page).getByText('Log line of the other game').click();
  await expectText(selectedLine(page), ['Log line of the other game']);
});
