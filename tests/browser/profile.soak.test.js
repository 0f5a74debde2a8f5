// The Profile page on a running game: the strip, the flame chart, the views under it, and the way there from Overview.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { useDashboard } from './support/dashboard.js';
import { downloadFrom, eventually, expectText, region, rowValues } from './support/game.js';
import { Profile, openProfile, startScene } from './support/profile.js';

const open = useDashboard({ sharesTab: true });

let game;
/** The slow frame, and the parameters of a link to it. */
let slow;
let atSlowFrame;
before(async () => {
  game = await startScene();
  ({ frame: slow } = await game.get('/frame', { at: game.hitch.end_ns }));
  atSlowFrame = { t: slow.end_ns };
});
after(() => game.stop());

test('from the spike on Overview, two clicks lead to the guilty zone and one more to its object', async (t) => {
  const { page, checkAccessibility, screenshot } = await open(t, game.url, '#/overview');
  const profile = new Profile(page);
  const plot = page.getByRole('group', { name: 'Frame time' });
  await expectText(plot, new RegExp(`Why did frame ${slow.frame} take`));
  await page.keyboard.press('p');
  const spikeShare = await plot.locator('ph-plot')
    .evaluate((it, ns) => (ns - it.fromNs) / (it.toNs - it.fromNs), (slow.begin_ns + slow.end_ns) / 2);
  const { x, y, width } = await plot.locator('.u-over').boundingBox();
  await page.mouse.click(x + width * spikeShare, y + 10);
  await expectText(profile.verdict, new RegExp(`Frame ${slow.frame} (Waiting|Off the CPU)`));
  await eventually(async () => (await profile.column('What grew'))[0], 'load_chunk cell <12>, in update');

  await profile.row('load_chunk').locator('.pf-name').click();
  await expectText(profile.zone, /load_chunk Duration \d+ ms .*Goblin Monster Text cell <12> .*profile_scene\.c:\d+/);
  await checkAccessibility();
  await screenshot('profile of a slow frame');

  await profile.zone.getByRole('link', { name: 'Goblin' }).click();
  await expectText(rowValues(page, 'Health'), ['40']);
  await page.keyboard.press('p');
});

test('a spike of the strip, the list of the worst and one button each choose the slow frame', async (t) => {
  const { page, profile } = await openProfile(open, t, game, { strip: `0,${2 * slow.end_ns}` });
  const expectChosen = async () => {
    await expectText(profile.verdict, new RegExp(`^Frame ${slow.frame} (?!the longest)`));
    await eventually(async () => Math.round((await profile.view()).widthNs / (slow.end_ns - slow.begin_ns) * 4), 5);
    await page.goBack();
    await profile.verdict.waitFor({ state: 'detached' });
  };
  const { y, height } = await profile.strip.boundingBox();
  await page.mouse.click(await profile.xOf(game.hitch.end_ns - 1e8, profile.strip), y + height - 5);
  await expectChosen();
  await region(page, 'Worst frames').getByRole('button', { name: /^Frame/ }).first().click();
  await expectChosen();
  await profile.button('Why was the worst frame slow?').click();
  await expectChosen();

  await page.getByRole('textbox', { name: 'Budget' }).fill('1 s');
  await page.keyboard.press('Enter');
  await expectText(page.locator('.pf-figures'), /Over budget 0$/);
});

test('each thread and track has a lane, and a zone is hovered, selected and kept by a reload', async (t) => {
  const { page, profile } = await openProfile(open, t, game, atSlowFrame);
  await expectText(profile.threads.getByRole('button'), /^Main \| (Audio \| GPU track|GPU track \| Audio)$/);
  await eventually(async () => (await profile.view()).fromNs < slow.begin_ns, true);
  await page.mouse.move(...await profile.pointOn(game.hitch));
  await expectText(profile.tooltip, /^load_chunk \d+ ms/);
  await page.mouse.down();
  await page.mouse.up();
  await expectText(profile.zone, /Inside update/);
  const view = await profile.view();

  await page.reload();
  await expectText(profile.zone, /load_chunk.*cell <12>/);
  assert.deepEqual(await profile.view(), view);
  await profile.zone.getByRole('button', { name: 'update' }).click();
  await expectText(profile.zoneName, ['update']);
  await page.keyboard.press('Escape');
  await profile.zone.waitFor({ state: 'detached' });
});

test('keys zoom to nanoseconds, go from zone to zone and from frame to frame', async (t) => {
  const { page, profile } = await openProfile(open, t, game, atSlowFrame);
  await eventually(async () => (await profile.view()).fromNs < slow.begin_ns, true);
  await profile.flame.focus();
  for (const [key, name] of [['Down', 'update'], ['Down', 'load_chunk'], ['Up', 'update']]) {
    await profile.view();
    await page.keyboard.press(`Shift+Arrow${key}`);
    await expectText(profile.zoneName, [name]);
  }
  for (let i = 0; i < 40; i++) await page.keyboard.press('w');
  await eventually(async () => (await profile.view()).widthNs, 50);
  const labels = await profile.recordLabels();
  await eventually(labels, new RegExp(`^Frame ${slow.frame}$`, 'm'));
  const { fromNs } = await profile.view();
  await page.keyboard.press('ArrowLeft');
  await eventually(async () => Math.abs((await profile.view()).fromNs - (fromNs - 7.5)), 0.5);

  await page.keyboard.press('.');
  const { frame: next } = await game.get('/frame', { tick: slow.tick + 1 });
  await eventually(async () => {
    const view = await profile.view();
    return view.fromNs < next.begin_ns && view.toNs > next.end_ns && view.widthNs < 2 * (next.end_ns - next.begin_ns);
  }, true);
});

test('statistics cover a frame or a range, sort, and lead to the slowest instance', async (t) => {
  const { page, profile, checkAccessibility } = await openProfile(open, t, game, { ...atSlowFrame, scope: 'frame' });
  await profile.button('Sort by Zone').click();
  await profile.expectColumn('Zone', ['load_chunk', 'physics', 'shadows', 'update', 'walk_tree']);
  await profile.expectColumn('Count', ['1', '1', '1', '1', '7']);

  await page.keyboard.down('Shift');
  await page.mouse.move(...await profile.pointAt(game.hitch.end_ns - 3e8, 'Main', 0));
  await page.mouse.down();
  await page.mouse.move(...await profile.pointAt(game.hitch.end_ns - 2e8, 'Main', 0), { steps: 3 });
  await page.mouse.up();
  await page.keyboard.up('Shift');
  await profile.expectColumn('Zone', ['load_chunk', 'update']);

  await profile.button('Run').click();
  await profile.row('physics').click();
  await expectText(profile.zone, /instances in the run.*Slowest.*profile_scene\.c:\d+/);
  await profile.zone.getByRole('img', { name: /Histogram/ }).waitFor();
  await checkAccessibility();
  await profile.zone.getByTitle('Go to it').click();
  await expectText(profile.zone, /physics Duration.*Inside update/);
});

test('the call tree opens by mouse and by keys, top down and bottom up', async (t) => {
  const { page, profile, checkAccessibility } =
    await openProfile(open, t, game, { ...atSlowFrame, scope: 'frame', view: 'top_down' });
  await profile.expectColumn('Zone', ['update', 'load_chunk', 'physics', 'shadows']);
  await profile.row('physics').click();
  await page.keyboard.press('ArrowRight');
  await profile.expectColumn('Zone', ['update', 'load_chunk', 'physics', 'walk_tree', 'shadows']);
  await checkAccessibility();
  await profile.button('Bottom up').click();
  await profile.search.fill('load');
  await profile.expectColumn('Zone, then its callers', ['load_chunk']);
  await profile.row('load_chunk').getByRole('button').click();
  await profile.expectColumn('Zone, then its callers', ['load_chunk', 'update']);
});

test('a search steps through its matches, by name or by text', async (t) => {
  const { page, profile } = await openProfile(open, t, game, { zoom: `0,${slow.begin_ns}`, view: 'longest' });
  await profile.search.fill('<12>');
  await profile.expectColumn('Zone', ['load_chunk cell <12>']);
  await page.keyboard.press('Enter');
  await expectText(profile.zoneName, ['load_chunk']);
  await profile.search.fill('PHYS');
  await expectText(profile.zone, /cell <12>/);
  await page.keyboard.press('Enter');
  await expectText(profile.zone, new RegExp(`physics.*frame ${slow.frame + 1},`));
  await profile.button('Previous match').click();
  await expectText(profile.zone, new RegExp(`physics.*frame ${slow.frame},`));
});

test('the zones in view are exported as a Chrome trace', async (t) => {
  const { begin_ns, end_ns } = game.hitch;
  const { page, profile } = await openProfile(open, t, game, { zoom: `${begin_ns + 1},${end_ns - 2}` });
  await profile.view();
  const download = await downloadFrom(page, profile.button('Export'));
  const { traceEvents } = JSON.parse(readFileSync(await download.path(), 'utf8'));
  assert.deepEqual(traceEvents.filter(({ ph }) => ph === 'X').map(({ name }) => name).sort(), ['load_chunk', 'update']);
});

test('the events and log lines of the time in view are listed once each, and lead to their pages', async (t) => {
  const { page, profile } = await openProfile(open, t, game, atSlowFrame);
  await profile.button('Events').click();
  await profile.expectColumn('Text', ['Entered a new cell', 'The disk was slow']);
  await profile.row('disk').getByRole('link', { name: 'Logs' }).click();
  await expectText(page.locator('ph-logs-page [aria-selected=true]'), /The disk was slow/);
});

test('the chart follows the game, holds still under the pointer, and stays where it is clicked', async (t) => {
  const { page, profile } = await openProfile(open, t, game, {});
  const labels = await profile.recordLabels();
  const first = await profile.view();
  await eventually(async () => (await profile.view()).fromNs > first.toNs, true);
  await eventually(labels, /Frame \d+/);
  await profile.flame.hover();
  await page.getByText('Held still under the pointer').waitFor();
  const held = await profile.view();
  const figures = page.locator('.pf-figures');
  const counted = await figures.innerText();
  await eventually(async () => await figures.innerText() !== counted, true);
  await profile.flame.click();
  await page.mouse.move(0, 0);
  await page.locator('[aria-label="Scroll along with now"][aria-pressed=false]').waitFor();
  assert.deepEqual(await profile.view(), held);
});
