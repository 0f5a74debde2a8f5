// The Objects page, and tracked objects on the Trace and World pages, on a real game and with real input.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProgram, startViewer, waitUntil } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';

const open = useDashboard();

async function openScene(t, count) {
  const game = await startProgram('objects_scene', { args: [String(count)] });
  await game.ask('frames 10');
  const dashboard = await open(t, game.url, '#/objects', { expectErrors: /status of 400/ });
  t.after(() => game.stop());
  const { page } = dashboard;
  const firstCells = () => page.locator('.objects-name .link').allTextContents();
  return {
    ...dashboard,
    game,
    press: (name) => page.getByRole('button', { name, exact: true }).first().click(),
    see: (text) => page.getByText(text).first().waitFor(),
    row: (name) => page.getByRole('row').filter({ has: page.getByRole('button', { name, exact: true }) }),
    seeRows: (names) => waitUntil(async () => (await firstCells()).join() === names.join(), `the rows ${names}`),
    async filter(text) {
      await page.getByRole('searchbox', { name: 'Filter' }).fill(text);
      await page.keyboard.press('Enter');
    },
  };
}

test('a filter at a past frame leads along a link, and to why', async (t) => {
  const { page, game, press, see, row, seeRows, filter, checkAccessibility, screenshot } =
    await openScene(t, 12);
  await see('Frame 9 · 12 objects');
  const { time_ns: timeNs } = await game.get('/tracked', { frame: 6 });
  await page.goto(`${game.url}/#/objects?t=${timeNs}`);
  await see('Frame 6 · 12 objects · 1 new · 1 ended');
  await page.keyboard.press(',');
  await see('Frame 5 · 12 objects');
  await screenshot('objects');
  await filter('helth < 20');
  await see('Monster has no field "helth"');
  await screenshot('objects-refusal');
  await filter('health < 20');
  await seeRows(['#1', '#3', '#11', '#12']);
  await press('health');
  await seeRows(['#11', '#1', '#3', '#12']);
  await press('health');
  await seeRows(['#12', '#3', '#1', '#11']);
  await press('Changed');
  await seeRows(['#12', '#3']);
  assert.deepEqual((await row('#3').locator('.changed').allTextContents()), ['15', 'chase']);
  assert.equal(await row('#3').getByText('chase').getAttribute('title'),
    'chase [raw 1]\nBefore this frame: idle [raw 0]');
  await press('Columns');
  await page.getByRole('menuitemcheckbox', { name: 'velocity' }).click();
  await page.keyboard.press('Escape');
  await page.getByRole('columnheader', { name: 'velocity' }).waitFor({ state: 'detached' });
  await screenshot('objects-filtered');
  await checkAccessibility();

  await row('#3').getByRole('link', { name: 'object 2 (<b>Boss</b>)' }).click();
  await page.locator('tr.chosen').getByText('<b>Boss</b>').waitFor();
  await page.goBack();
  await seeRows(['#12', '#3']);
  await row('#3').getByRole('link', { name: 'chase' }).click();
  await see('In frame 5, sight took state from idle to chase.');
  await page.locator('.trace-grid').getByText('3.5 m').first().waitFor();
  await screenshot('objects-why');

  await page.getByRole('link', { name: 'Show in its table' }).click();
  await page.getByRole('button', { name: 'Globals' }).click();
  await page.getByRole('region', { name: 'Globals' }).getByRole('link').click();
  await see('In frame 5, think took random_state from');
  await page.getByRole('img', { name: 'Plot of random_state' }).waitFor();
});

test('an edit reaches the live game, and the trace blames the dashboard', async (t) => {
  const { page, game, press, see, row, checkAccessibility, screenshot } = await openScene(t, 12);
  game.send('live');
  await press('Edit health of #5');
  await page.keyboard.type('lots');
  await page.keyboard.press('Enter');
  await see('health takes a whole number');
  await screenshot('objects-edit');
  await checkAccessibility();
  await page.getByRole('textbox', { name: 'health of #5' }).fill('77');
  await page.keyboard.press('Enter');
  await row('#5').getByRole('link', { name: '77', exact: true }).click();
  await page.locator('.trace-changes').getByRole('row', { name: /dashboard.*48 → 77/ }).waitFor();
  await page.getByRole('link', { name: 'Show in its table' }).click();
  await row('#5').waitFor();
  assert.equal(await page.getByRole('button', { name: /^Edit / }).count(), 0, 'the past cannot be edited');
});

test('many objects come in pages, and are dots on the World page', async (t) => {
  const { page, press, see, row, screenshot } = await openScene(t, 1000);
  await see('1–100');
  await press('Next page');
  await row('#201').waitFor();
  await page.getByRole('link', { name: 'World', exact: true }).click();
  await page.getByRole('checkbox', { name: 'Tracked objects' }).waitFor();
  await page.getByRole('searchbox', { name: 'Find an object' }).fill('923');
  await press('#923 Monster');
  await page.getByRole('link', { name: 'Show its fields' }).waitFor();
  await screenshot('objects-world');
  await page.getByRole('link', { name: 'Show its fields' }).click();
  await page.locator('tr.chosen').getByText('23.5 m').waitFor();
  await screenshot('objects-many');
});

test('the diff lists every difference, and each leads to its why', async (t) => {
  const games = await Promise.all(['', 'roll'].map((fault) => startProgram('objects_scene', { args: ['12', fault] })));
  await Promise.all(games.map((game) => game.ask('frames 10').then(() => game.stop())));
  const viewer = await startViewer(games.map((game) => game.sessionPath));
  const { page, checkAccessibility, screenshot } = await open(t, viewer.url, '#/trace?diff=true');
  t.after(() => viewer.stop());
  const list = page.getByRole('region', { name: 'Differences in frame 8' });
  await list.waitFor();
  assert.deepEqual(await list.locator('td:nth-child(3)').allTextContents(), ['random_state', 'x', 'x', 'x', 'x', 'x']);
  await screenshot('objects-diff');
  await checkAccessibility();
  await list.getByRole('link').nth(1).click();
  await page.getByText('In frame 8, think took random_state from').waitFor();
});
