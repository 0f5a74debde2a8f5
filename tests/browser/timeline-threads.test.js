// The Timeline's lanes by thread, its least duration and its sort by duration.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { useDashboard } from './support/dashboard.js';
import { eventually, expectText } from './support/game.js';
import { openTimeline, startScene } from './support/timeline.js';

const open = useDashboard({ sharesTab: true });

const span = (name, tid, ts, dur) => ({ ph: 'X', pid: 1, tid, name, ts, dur });
const threadName = (tid, name) => ({ ph: 'M', pid: 1, tid, name: 'thread_name', args: { name } });
/** Times are in microseconds. */
const TRACE = [
  threadName(11, 'Render'), threadName(12, 'Loader'),
  span('cull', 11, 0, 900), span('read', 12, 1000, 30000), span('draw', 11, 2000, 5000), span('parse', 12, 40000, 4999),
  { ph: 'i', pid: 1, tid: 12, name: 'ready', ts: 50000 }, span('swap', 11, 60000, 100),
];

let game;
let worlds;
before(async () => {
  game = await startScene();
  const upload = { method: 'POST', body: JSON.stringify(TRACE) };
  worlds = (await (await fetch(`${game.url}/api/v1/import?name=threads.json`, upload)).json()).worlds[0].id;
});
after(() => game.stop());

test('each thread gets a lane under its name, whose dots and menu are of that thread alone', async (t) => {
  const { page, timeline, checkAccessibility } = await openTimeline(open, t, game, { worlds });
  await timeline.button('Thread').click();
  await timeline.expectLanes(['Loader', 'Render']);
  const [ready] = await game.list('/events', { world: worlds });
  await page.mouse.move(...await timeline.pointAt(ready.time_ns, 'Loader'));
  await expectText(timeline.preview, /ready/);
  await timeline.button('Lane Render').click();
  await timeline.choose('Only Render');
  await timeline.expectTexts(['cull', 'draw', 'swap']);
  await checkAccessibility();
  await page.reload();
  await timeline.expectLanes(['Render']);
});

test('in a game, all sources of one thread share its lane', async (t) => {
  const { timeline } = await openTimeline(open, t, game, { worlds: 'server', lanes: 'thread' });
  const { thread, thread_name } = game.row('Last shot');
  await timeline.expectLanes([thread_name ?? `Thread ${thread}`]);
});

test('a least duration keeps the spans that reach it, and refuses what is no duration', async (t) => {
  const { page, timeline } = await openTimeline(open, t, game, { worlds });
  const field = page.getByRole('textbox', { name: 'Least duration' });
  await field.fill('5ms');
  await field.press('Enter');
  await timeline.expectTexts(['read', 'draw']);
  await expectText(page.locator('.tl-total'), ['2 rows']);
  await field.fill('long');
  await field.press('Enter');
  assert.match(await field.evaluate((input) => input.validationMessage), /such as 5 ms/);
  assert.equal(await timeline.param('min_duration'), '5000000');
});

test('the list sorts by duration under the filters, and a row of it can be selected', async (t) => {
  const { timeline, checkAccessibility } = await openTimeline(open, t, game, { worlds });
  await timeline.button('Longest first').click();
  await timeline.expectTexts(['read', 'draw', 'parse', 'cull', 'swap']);
  await timeline.search.fill('ra');
  await timeline.expectTexts(['draw']);
  await timeline.row('draw').click();
  await eventually(() => timeline.detail.innerText(), /5\.00 ms/);
  await checkAccessibility();
});
