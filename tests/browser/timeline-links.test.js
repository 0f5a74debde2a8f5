// What a link to the Timeline keeps for whoever opens it, and how wide the list's columns are.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useDashboard } from './support/dashboard.js';
import { BOTH_WORLDS, CLIENT, INFO, eventually, pageLink, recordTexts, startGame } from './support/game.js';
import { Timeline, openTimeline } from './support/timeline.js';

const open = useDashboard();

/** Opens a page's address in a browser that has never seen the dashboard. */
async function passOn(t, from, prepare) {
  const page = await from.context().browser().newPage();
  t.after(() => page.close());
  await prepare?.(page);
  await page.goto(from.url());
  return new Timeline(page);
}

const plotNames = (page) => page.locator('.tl-plot').evaluateAll((plots) => plots.map((plot) => plot.ariaLabel));

test('a link keeps lanes by world and the chosen plots, whatever its reader last chose', async (t) => {
  const game = await startGame(t, [...BOTH_WORLDS, ['event', 'server', INFO, 'AI', 'Spawned']]);
  const sender = await openTimeline(open, t, game, { worlds: 'server,client' });
  await eventually(() => plotNames(sender.page), ['Frame time']);
  await eventually(() => sender.timeline.param('lanes'), 'source');
  const plainLink = new URL(sender.page.url()).hash;
  await sender.timeline.button('World').click();
  await sender.timeline.button('Plots').click();
  await sender.timeline.choose('Steps', 'Frame time');
  await eventually(() => sender.timeline.param('plot'), 'Steps');
  await eventually(() => sender.timeline.param('lanes'), 'world');
  const reader = await passOn(t, sender.page);
  await reader.expectLanes(['server', 'client']);
  await eventually(() => plotNames(reader.page), ['Steps']);

  // This browser now remembers the other choice.
  await sender.page.goto(`${game.url}/${plainLink}`);
  await sender.timeline.expectLanes(['AI']);
  await eventually(() => plotNames(sender.page), ['Frame time']);
  await sender.page.goto(`${game.url}/#/timeline?worlds=server,client`);
  await sender.timeline.expectLanes(['server', 'client']);
});

test('a link keeps the zoom of a live track, and the stretch around a row that was picked on it', async (t) => {
  const game = await startGame(t, BOTH_WORLDS);
  const sender = await openTimeline(open, t, game, { worlds: 'server' });
  await eventually(async () => (await sender.timeline.view()).widthNs > 1e9, true);
  await sender.page.keyboard.press('w');
  const { widthNs } = await sender.timeline.view();
  await eventually(() => sender.timeline.param('zoom'), String(widthNs));

  let heldNowNs = null;
  const withHeldNow = (message) => message.replace(/(?<="now_ns":)\d+/g, (nowNs) => heldNowNs ?? nowNs);
  const timeline = await passOn(t, sender.page, (page) => page.routeWebSocket(/\/live/,
    (socket) => socket.connectToServer().onMessage((message) => socket.send(withHeldNow(message)))));
  await sender.page.goto('about:blank');
  await eventually(async () => (await timeline.view()).widthNs, widthNs);
  // The track scrolls in steps, so a row can be newer than its right edge.
  heldNowNs = (await game.get('/status')).now_ns;
  await game.order('event', 'server', INFO, 'AI', 'Fell through');
  await timeline.row('Fell through').click();
  await eventually(() => timeline.param('zoom'), /^\d+,\d+$/);
  heldNowNs = null;
  const [fromNs, toNs] = (await timeline.param('zoom')).split(',').map(Number);
  const view = { fromNs, toNs, widthNs };
  await eventually(() => timeline.view(), view);
  const timeNs = Number(await timeline.param('t'));
  assert.ok(fromNs <= timeNs && timeNs <= toNs, `${timeNs} is in ${fromNs} to ${toNs}`);

  await eventually(async () => (await game.get('/status')).now_ns > view.toNs + widthNs, true);
  const later = await passOn(t, timeline.page);
  const { page } = later;
  await timeline.page.close();
  await eventually(() => later.view(), view);
  await pageLink(page, 'Logs').click();
  await pageLink(page, 'Timeline').click();
  await eventually(() => later.view(), view);
  await page.keyboard.press('n');
  await eventually(() => later.param('zoom'), String(widthNs));
});

test('Back to an event of an earlier run says so, and selects no event of the new one', async (t) => {
  const start = (text, options) => startGame(t, [...BOTH_WORLDS, ['event', 'server', INFO, 'AI', text]], options);
  const first = await start('Of the first run');
  const { page, timeline, screenshot } = await openTimeline(open, t, first, { worlds: 'server' });
  await timeline.row('Of the first run').click();
  await eventually(() => timeline.param('seq'), /\d/);
  const seq = Number(await timeline.param('seq'));
  await pageLink(page, 'Logs').click();
  await first.stop();
  const second = await start('Of the second run', { replacing: first });
  assert.equal((await second.get(`/events/${seq}`)).text, 'Of the second run');
  const { session_id } = await second.get('/status');
  await eventually(() => timeline.param('run'), session_id.slice(0, 6));

  const notices = await recordTexts(page, '.notice');
  await page.goBack();
  await timeline.expectTexts(['Of the second run']);
  await eventually(notices, /This link was to another run/);
  assert.deepEqual([await timeline.selectedRow.count(), await timeline.detail.count()], [0, 0]);
  await screenshot('timeline-earlier-run');
});

test('long names of worlds, sources and objects are whole where there is room', async (t) => {
  const [world, source] = ['Dedicated server West Europe', 'WorldPartitionStreaming'];
  const game = await startGame(t, [...BOTH_WORLDS, ['open', world, CLIENT],
    ['event', world, INFO, source, 'Loaded'], ['awkward', 'server', 'BP_Goblin_Archer_C_12']]);
  const { page, timeline, screenshot } = await openTimeline(open, t, game, { worlds: 'all' }, { width: 1600 });
  await timeline.row('Loaded').waitFor();
  const cutTexts = () => page.locator(':is(.list-row, .track-names) .clip').evaluateAll((cells) =>
    cells.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent));
  await eventually(cutTexts, []);
  await screenshot('timeline-columns');
  await page.setViewportSize({ width: 900, height: 800 });
  await eventually(async () => (await cutTexts()).some((text) => text.startsWith('Dedicated')), true);
});
