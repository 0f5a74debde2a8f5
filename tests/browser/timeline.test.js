// The Timeline page on worlds that have ended, so that nothing moves: the track, the list and the filters.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, before, test } from 'node:test';
import { colorToken } from '../../web/lib/colors.js';
import { formatDuration, formatTime } from '../../web/lib/format.js';
import { waitUntil } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { downloadFrom, eventually, expectText } from './support/game.js';
import { openTimeline, startScene } from './support/timeline.js';

const CROWD = 100000;
const HIT = 'Took 30 damage from a rocket';
const SOUNDS = 'Load sounds → 2 missing';
const ROUND_1 = ['Round 1', 'Load level → 12 rooms', SOUNDS, 'Spawned at the gate', HIT];
const STORY = [...ROUND_1, 'Round 2', 'Lost a player', 'Round 3', 'Overtime', 'Last shot'];

const open = useDashboard({ sharesTab: true });
let game;
before(async () => (game = await startScene('end', 'names', 'extras', `crowd ${CROWD}`, 'empty')));
after(() => game.stop());

const timeOf = (text) => game.row(text).time_ns;
const show = (t, params = {}, options = {}) => openTimeline(open, t, game, { worlds: 'server', ...params }, options);

test('the track draws dots, rings, stacked bars and markers, in a lane for each source or world', async (t) => {
  const { timeline } = await show(t, { worlds: 'server,client' });
  await timeline.expectLanes(['Assets', 'Combat', 'Net']);
  await timeline.expectColor([timeOf('Spawned'), 'Combat'], colorToken('Combat'));
  await timeline.expectColor([timeOf('Joined'), 'Net'], colorToken('Net'));
  await timeline.expectColor([timeOf('Spawned'), 'Combat'], '--warning', { reachPx: 7, present: false });
  await timeline.expectColor([timeOf('Took'), 'Combat'], '--warning', { reachPx: 7 });
  await timeline.expectColor([timeOf('Lost'), 'Net'], '--error', { reachPx: 7 });
  await timeline.expectColor([timeOf('Load level'), 'Assets', 0], colorToken('Assets'));
  await timeline.expectColor([timeOf('Load sounds'), 'Assets', 1], colorToken('Assets'));
  await timeline.expectColor([timeOf('Load level'), 'Assets'], colorToken('Assets'), { present: false });
  await timeline.expectColor([timeOf('Round 2'), 'Assets'], '--line-strong');

  await timeline.button('World').click();
  await timeline.expectLanes(['server', 'client']);
  await timeline.expectColor([timeOf('Joined'), 'client'], colorToken('Net'));
  await timeline.expectColor([timeOf('Joined'), 'server'], colorToken('Net'), { present: false });
});

test('the wheel zooms at the pointer, a drag pans, and a double click, a button or a key fits all', async (t) => {
  const { page, timeline } = await show(t);
  const whole = await timeline.view();
  const point = await timeline.emptyPoint(timeOf('Took'));
  await page.mouse.move(...point);
  await page.mouse.wheel(0, -480);
  await eventually(async () => Math.round(whole.widthNs / (await timeline.view()).widthNs), 4);
  assert.ok(Math.abs((await timeline.pointAt(timeOf('Took')))[0] - point[0]) < 4, 'the moment stays under the pointer');

  const [beforePx] = await timeline.pointAt(timeOf('Took'));
  await timeline.drag(point, [point[0] + 90, point[1]]);
  await eventually(async () => Math.round((await timeline.pointAt(timeOf('Took')))[0] - beforePx), 90);
  await timeline.expectColor([timeOf('Took'), 'Combat'], '--warning', { reachPx: 7 });

  await page.mouse.dblclick(...point);
  await eventually(() => timeline.view(), whole);
  await timeline.button('Zoom in').click();
  assert.ok((await timeline.view()).widthNs < whole.widthNs);
  await timeline.button('Fit everything').click();
  await eventually(() => timeline.view(), whole);

  await timeline.canvas.focus();
  for (const key of ['ArrowUp', 'w', 'Home']) await page.keyboard.press(key);
  assert.equal((await timeline.view()).fromNs, whole.fromNs);
  await page.keyboard.press('ArrowRight');
  assert.ok((await timeline.view()).fromNs > whole.fromNs);
  await page.keyboard.press('f');
  await eventually(() => timeline.view(), whole);
});

test('shift-drag narrows the list to a shaded range, and a click on empty space undoes that', async (t) => {
  const { page, timeline } = await show(t);
  const between = (a, b) => (timeOf(a) + timeOf(b)) / 2;
  const inside = await timeline.emptyPoint(between('Round 2', 'Lost'));
  await timeline.drag(await timeline.emptyPoint(between('Joined', 'Took')),
    await timeline.emptyPoint(between('Lost', 'Round 3')), 'Shift');
  await timeline.expectTexts([SOUNDS, HIT, 'Round 2', 'Lost a player']);
  await eventually(() => timeline.hasColor(inside, '--surface'), false);
  await page.mouse.click(...inside);
  await timeline.expectTexts(STORY);
  await eventually(() => timeline.hasColor(inside, '--surface'), true);

  await timeline.row('Spawned').getByText('Spawned').click();
  for (const key of ['[', 'ArrowDown', 'ArrowDown', ']']) await page.keyboard.press(key);
  await timeline.expectTexts([...ROUND_1.slice(1), 'Round 2']);
});

test('a range lists, counts and exports the spans that merely cross it', async (t) => {
  const { page, timeline, screenshot } = await show(t);
  const [fromNs, toNs] = [timeOf('Joined'), timeOf('Took')];
  const pointAt = (share) => timeline.emptyPoint(fromNs + share * (toNs - fromNs));
  await timeline.drag(await pointAt(0.25), await pointAt(0.75), 'Shift');
  await timeline.expectTexts([SOUNDS]);
  await expectText(page.locator('.tl-total'), ['1 row']);
  await screenshot('timeline-crossing');
  const download = await downloadFrom(page, timeline.button('Export'));
  assert.deepEqual(JSON.parse(await readFile(await download.path())).events.map(({ text }) => text), ['Load sounds']);
  await timeline.search.pressSequentially('level');
  await timeline.expectTexts([]);
});

test('a span that was open when its world ended is unfinished, and crosses no later range', async (t) => {
  const { page, timeline, screenshot } = await show(t, { worlds: 'server,names' });
  await timeline.row('Overtime').getByText('unfinished').waitFor();
  const [later] = await game.list('/events', { world: 'names', q: '100%' });
  await timeline.expectColor([timeOf('Last shot'), 'Combat', 0], '--surface', { reachPx: 0, present: false });
  await timeline.expectColor([later.time_ns, 'Combat', 0], '--surface', { reachPx: 0 });
  await screenshot('timeline-unfinished');
  await timeline.row('100%').getByRole('gridcell').first().click();
  for (const key of '[]') await page.keyboard.press(key);
  await timeline.expectTexts(['100%']);
});

test('hover previews, a click selects the row, and the time cursor follows rows and the ruler', async (t) => {
  const { page, timeline } = await show(t);
  await timeline.expectLanes(['Assets', 'Combat', 'Net']);
  await page.getByRole('group', { name: 'Frame time' }).waitFor(); // the last part that moves the others
  const places = {
    'Lost a player': [timeOf('Lost'), 'Net'],
    'Load sounds': [timeOf('Joined'), 'Assets', 1],
    'Round 3': [timeOf('Round 3'), 'Assets'],
  };
  for (const [text, place] of Object.entries(places)) {
    const point = await timeline.pointAt(...place);
    await page.mouse.move(...point);
    await timeline.preview.getByText(text).waitFor();
    await page.mouse.click(...point);
    await timeline.selectedRow.getByText(text).waitFor();
    await eventually(() => timeline.param('t'), String(timeOf(text)));
  }
  await timeline.expectColor([timeOf('Round 3'), 'Net'], '--accent');
  await page.mouse.click(...await timeline.pointAt(timeOf('Load level')));
  await timeline.expectColor([timeOf('Load level'), 'Net'], '--accent', { reachPx: 3 });
  await timeline.drag(await timeline.pointAt(timeOf('Load level')), await timeline.pointAt(timeOf('Last shot')));
  await timeline.expectColor([timeOf('Last shot'), 'Assets'], '--accent', { reachPx: 3 });
});

test('a click on a bar that begins out of view leaves the track where it is', async (t) => {
  const { page, timeline } = await show(t, { zoom: [timeOf('Load sounds') + 1e6, timeOf('Lost')] });
  const view = await timeline.view();
  await page.mouse.click(...await timeline.pointAt(timeOf('Joined'), 'Assets', 1));
  await timeline.detail.getByText('Load sounds').waitFor();
  assert.deepEqual(await timeline.view(), view);
  await timeline.row('Last shot').click();
  await waitUntil(async () => (await timeline.view()).toNs > timeOf('Last shot'), 'the track to reach the row');
});

test('the list has its columns and one row for a span, merges worlds in time order, and details a row', async (t) => {
  const { page, timeline } = await show(t, {}, { width: 1024 });
  const cellsOf = async (text) =>
    (await timeline.row(text).getByRole('gridcell').allTextContents()).map((cell) => cell.trim());
  await timeline.expectTexts(STORY);
  const level = game.row('Load level');
  assert.deepEqual(await cellsOf('Load level'),
    [formatTime(level.time_ns, 6), 'Assets', 'Load', 'Load level → 12 rooms', formatDuration(level.duration_ns), '']);

  await timeline.row('Took').getByText('Took').click();
  assert.equal(await timeline.detail.locator('pre').textContent(), 'Took 30 damage\nfrom a rocket');
  await timeline.detail.getByText(formatDuration(timeOf('Took') - timeOf('Spawned')), { exact: true }).waitFor();
  await timeline.detail.getByText(`timeline_scene.c:${game.row('Took').line}`).waitFor();
  await timeline.detail.getByRole('button', { name: 'Snapshot' }).waitFor();
  await timeline.detail.getByRole('button', { name: 'Events' }).click();
  await timeline.expectTexts(['Spawned at the gate', HIT]);
  await timeline.button('Remove Object Red 1').click();

  await timeline.button('Merge').click();
  await timeline.choose('client');
  await page.keyboard.press('Escape');
  await eventually(async () => (await timeline.column('text')).slice(4, 7),
    ['Spawned at the gate', 'Joined the match', HIT]);
  assert.deepEqual(await cellsOf('Joined'),
    [formatTime(timeOf('Joined'), 6), 'client', 'Net', 'Join', 'Joined the match', '', '']);
});

test('a lone error shows in a crowd, and the list pages both ways from it in bounded memory', async (t) => {
  const { page, timeline } = await show(t, { worlds: 'crowd' });
  const [error] = await game.list('/events', { world: 'crowd', severity: 'error' });
  const step = (number) => timeline.list.getByText(`Step ${number}.`, { exact: true });
  await timeline.expectColor([error.time_ns, 'Crowd'], '--error', { reachPx: 7 });
  await page.mouse.click(...await timeline.pointAt(error.time_ns, 'Crowd'));
  await timeline.selectedRow.getByText(`Step ${CROWD / 2}.`).waitFor();

  await timeline.list.hover();
  const drawn = async () => (await timeline.column('text')).map((text) => parseInt(text.slice('Step '.length)));
  for (const [direction, goal] of [[1, CROWD / 2 + 2400], [-1, CROWD / 2]]) {
    await waitUntil(async () => {
      await page.mouse.wheel(0, direction * 6000);
      const numbers = await drawn();
      assert.deepEqual(numbers, numbers.map((_, i) => numbers[0] + i));
      return direction * (numbers[0] - goal) > 0;
    }, `row ${goal}`);
    assert.ok(Number(await timeline.list.getAttribute('aria-rowcount')) <= 2000);
  }
  await timeline.list.press('End');
  await timeline.selectedRow.and(timeline.row(`Step ${CROWD - 1}.`)).waitFor();
  await timeline.list.press('Home');
  await timeline.selectedRow.and(timeline.row('Step 0.')).waitFor();
  await timeline.list.press('ArrowDown');
  await timeline.detail.getByText('Step 1.').waitFor();
  await page.goto(`${game.url}/#/timeline?worlds=crowd&seq=${error.seq + 5000}`);
  await step(CROWD / 2 + 5000).waitFor();
});

test('sources and categories have counts, "only" and "hide", on track and list alike', async (t) => {
  const { page, timeline, checkAccessibility } = await show(t);
  await timeline.expectTexts(STORY);
  await page.getByText('10 rows').waitFor();
  await timeline.button('Sources').click();
  assert.equal(await page.locator('.filter-row', { hasText: 'Combat' }).locator('.number').textContent(), '4');
  await checkAccessibility();
  await timeline.button('Only Combat').click();
  await timeline.expectTexts(['Spawned at the gate', HIT, 'Overtime', 'Last shot']);
  await timeline.expectLanes(['Combat']);
  await timeline.button('Categories').click();
  assert.equal(await page.locator('.filter-row', { hasText: 'Hit' }).locator('.number').textContent(), '2');
  await page.getByRole('checkbox', { name: 'Hit' }).click();
  await timeline.expectTexts(['Spawned at the gate', 'Overtime']);
  await timeline.expectColor([timeOf('Took'), 'Combat'], '--warning', { reachPx: 7, present: false });
  await page.goBack();
  await page.goBack();
  await timeline.expectTexts(STORY);

  await timeline.row('Load level').click({ button: 'right' });
  await timeline.choose('Hide source Assets');
  await timeline.expectLanes(['Combat', 'Net']);
  await timeline.row('Last shot').click();
  await page.keyboard.press('Shift+F10');
  await timeline.choose('Only category Hit');
  await timeline.expectTexts([HIT, 'Last shot']);
});

test('problems and search over text, source, category and object narrow track and list, and are counted', async (t) => {
  const { page, timeline } = await show(t);
  await timeline.button('Problems').click();
  await timeline.expectTexts([SOUNDS, HIT, 'Lost a player']);
  await timeline.expectColor([timeOf('Spawned'), 'Combat'], colorToken('Combat'), { present: false });
  await timeline.button('Problems').click();
  const searches = {
    ROCKET: [HIT],
    assets: ['Load level → 12 rooms', SOUNDS],
    timeout: ['Lost a player'],
    'red 1': ['Spawned at the gate', HIT],
  };
  for (const [text, rows] of Object.entries(searches)) {
    await timeline.search.fill(text);
    await timeline.expectTexts(rows);
    await expectText(page.locator('.tl-total'), [rows.length === 1 ? '1 row' : '2 rows']);
  }
  await timeline.expectColor([timeOf('Spawned'), 'Combat'], colorToken('Combat'));
  await timeline.expectColor([timeOf('Lost'), 'Net'], '--error', { reachPx: 7, present: false });
  await timeline.search.pressSequentially(' was');
  await timeline.button('Reset the filters').click();
  await timeline.expectTexts(STORY);
});

test('a search counts all of its rows, also those that the list has not loaded', async (t) => {
  const { page, timeline, screenshot } = await show(t, { worlds: 'crowd' });
  await timeline.search.pressSequentially('00.');
  await expectText(page.locator('.tl-total'), ['999 rows']);
  await screenshot('timeline-count');
});

test('a long search shows its progress, and can be cancelled and resumed', async (t) => {
  const { page, timeline } = await show(t, { worlds: 'crowd' });
  await timeline.row('Step 0.').waitFor();
  // No session of a test's size takes several steps to search, so each step is made to stop at the first row.
  const [first] = (await game.get('/events', { world: 'crowd', limit: 1 })).events;
  let steps = 0;
  await page.route(/\/events\?.*q=/, (route) => {
    steps++;
    return route.fulfill({ json: { events: [], next: first.cursor, progress: 0.25 } });
  });
  await timeline.search.fill(`Step ${CROWD - 1}`);
  await page.getByRole('progressbar').getByText('Searching 25%').waitFor();
  await timeline.button('Cancel').click();
  await page.getByText('Search cancelled at').waitFor();
  const stepsByThen = steps;
  for (let i = 0; i < 8; i++) await page.evaluate(() => fetch('/api/v1/status').then(() => {}));
  assert.ok(steps <= stepsByThen + 2, 'only the steps under way, one in each direction, are finished');
  await timeline.expectTexts([]);
  await timeline.button('Resume').click();
  await page.unrouteAll({ behavior: 'wait' });
  await timeline.expectTexts([`Step ${CROWD - 1}.`]);
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
});

test('a range goes from a marker to the next, a later one or the end, is named and shaded, and copies', async (t) => {
  const { page, timeline, clipboard } = await show(t);
  await timeline.button('Markers').click();
  await timeline.choose('Round 1', 'To the next marker');
  await timeline.expectTexts([...ROUND_1, 'Round 2']);
  await page.getByRole('button', { name: 'Remove Round 1 → Round 2' }).waitFor();
  const isShaded = async (text) => !await timeline.hasColor(await timeline.emptyPoint(timeOf(text)), '--surface');
  await eventually(async () => [await isShaded('Spawned'), await isShaded('Lost')], [true, false]);

  await timeline.row('Round 1').click({ button: 'right' });
  await timeline.choose('To Round 3');
  await timeline.expectTexts(STORY.slice(0, 8));
  await timeline.row('Round 3').click({ button: 'right' });
  await timeline.choose('To the end');
  await timeline.expectTexts(['Round 3', 'Overtime', 'Last shot']);
  await timeline.button('Remove Round 3 → end').waitFor();

  await timeline.button('Copy').click();
  await eventually(clipboard, /Last shot/);
  const lines = (await clipboard()).trimEnd().split('\n');
  assert.equal(lines.length, 3);
  assert.deepEqual(lines[2].split(/ {2,}/), [formatTime(timeOf('Last shot'), 6), 'info', 'Combat', 'Hit', 'Last shot']);
});

test('plots are picked, share the axis of the track, and keep a lone spike when zoomed out', async (t) => {
  const { page, timeline } = await show(t, { worlds: 'extras', plot: 'Bodies' });
  const plot = (name) => page.getByRole('group', { name, exact: true });
  await plot('Frame time').waitFor();
  await plot('Bodies').waitFor();
  await timeline.button('Plots').click();
  await timeline.choose('<b>100%', 'Frame time');
  await page.keyboard.press('Escape');
  await plot('Frame time').waitFor({ state: 'detached' });
  await plot('<b>100%').getByText('NaN').waitFor();

  const [spike] = await game.list('/events', { world: 'extras', q: 'Spike' });
  const peaksAt = (xPx) => plot('Bodies').locator('canvas').evaluate((canvas, x) => {
    const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height / 2);
    const firstRow = (isWanted) => Math.floor(data.findIndex((_, at) => at % 4 === 0 && data[at + 3] > 8
      && data[at + 2] - data[at] > 80 && isWanted(canvas.getBoundingClientRect().left + (at / 4) % width)) / 4 / width);
    const [here, anywhere] = [firstRow((column) => Math.abs(column - x) < 4), firstRow(() => true)];
    return here >= 0 && here === anywhere;
  }, xPx);
  const isAtSpike = async () => peaksAt((await timeline.pointAt(spike.time_ns))[0]);
  await eventually(isAtSpike, true);
  const { widthNs } = await timeline.view();
  await page.mouse.move((await timeline.pointAt(spike.time_ns))[0] - 40, (await plot('Bodies').boundingBox()).y + 20);
  await page.mouse.wheel(0, -240);
  await waitUntil(async () => (await timeline.view()).widthNs < widthNs && isAtSpike(), 'both to zoom');
});

test('the details show a message, show an image, and download any other attachment', async (t) => {
  const { page, timeline, checkAccessibility } = await show(t, { worlds: 'extras' });
  await timeline.row('Messages').click();
  await timeline.detail.locator('.pair', { hasText: 'weapon' }).getByText('torch').waitFor();
  await timeline.detail.locator('.pair', { hasText: 'amount' }).getByText('12.5').waitFor();
  await checkAccessibility();
  await page.keyboard.press('ArrowDown');
  await eventually(() => timeline.detail.locator('img').evaluate((image) => image.naturalWidth), 2);
  await page.keyboard.press('ArrowDown');
  const link = timeline.detail.getByRole('link', { name: 'save.html' });
  const download = await downloadFrom(page, link);
  assert.equal(await readFile(await download.path(), 'utf8'), '<p>');
});

test('awkward names show, filter and search as plain text', async (t) => {
  const { page, timeline } = await show(t, { worlds: 'names' });
  const names = ['<img src=x onerror=alert(1)>', 'a"b\\c', "'; DROP TABLE events;--", '100%', '日本語'];
  const all = [...names, '', 'nan and inf at 1000'];
  await timeline.expectTexts(all);
  assert.deepEqual(await timeline.column('source'), [...names, '(unnamed)', 'Math']);
  assert.deepEqual(await timeline.column('object'), [...names, '#5', '']);
  for (const name of [...names, '']) {
    await eventually(() => page.locator('.track-names button').count(), all.length);
    await timeline.button(`Lane ${name || '(unnamed)'}`).click();
    await timeline.choose(`Only source ${name || '(unnamed)'}`);
    await timeline.expectTexts([name]);
    await page.goBack();
    await timeline.expectTexts(all);
    await timeline.search.fill(name || 'NaN');
    await timeline.expectTexts([name || all.at(-1)]);
    await timeline.search.clear();
  }
  await timeline.row('<img').getByRole('gridcell').first().click();
  assert.equal(await timeline.detail.locator('pre').textContent(), names[0]);
  assert.equal(await page.locator('.page img').count(), 0);
});

test('rows imported from before the session began show at their negative times', async (t) => {
  const later = await startScene();
  t.after(() => later.stop());
  const { bytes } = await game.request('GET', '/export', { query: { format: 'json', world: 'server' } });
  const { json } = await later.request('POST', '/import', { query: { name: 'earlier.json' }, body: bytes });
  const world = json.worlds[0].id;
  const [error] = await later.list('/events', { world, severity: 'error' });
  assert.ok(error.time_ns < 0);
  const { page, timeline } = await openTimeline(open, t, later, { worlds: world });
  await timeline.expectTexts(STORY);
  await timeline.expectColor([error.time_ns, 'Net'], '--error', { reachPx: 7 });
  await page.mouse.click(...await timeline.pointAt(error.time_ns, 'Net'));
  await timeline.detail.getByText('Lost a player').waitFor();
});

test('an empty timeline says which call fills it, and zooming it is harmless', async (t) => {
  const { page, timeline } = await show(t, { worlds: 'empty', zoom: '9,x', from: 'NaN' });
  await page.getByText('PH_EVENT(').waitFor();
  await timeline.canvas.hover();
  for (const deltaPx of [-100000, 100000, -500]) {
    await page.mouse.wheel(0, deltaPx);
    await timeline.drag([600, 200], [900, 220]);
    assert.ok((await timeline.view()).widthNs >= 1000);
  }
  await timeline.canvas.dblclick();
});
