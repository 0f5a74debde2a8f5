// The frame around the pages: sidebar, URL, preferences, keys, and what it says when the game is in trouble.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startViewer } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import {
  BOTH_WORLDS, ERROR, WARNING, button, choose, eventually, expectText, pageLink, rowValues, startGame,
} from './support/game.js';

const open = useDashboard();

test('an empty page names the call that fills it, and the keyboard alone gets around', async (t) => {
  const game = await startGame(t);
  const { page, checkAccessibility } = await open(t, game.url);
  await expectText(page.getByRole('main'), /PH_EVENT\(/);
  await checkAccessibility();
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await expectText(page.getByRole('main'), /PH_ZONE\(/);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expectText(page.getByRole('main'), /ph_provider_add\(/);
  const titles = await page.locator('.page-links a > .clip').allInnerTexts();
  await page.keyboard.press(String(titles.indexOf('Reports') + 1));
  await expectText(page.getByRole('main'), /ph_report_begin\(/);
  await page.keyboard.press('?');
  await expectText(page.getByRole('dialog'), /Mark this moment/);
  await page.keyboard.press('Escape');
  await page.keyboard.type('/m1');
  assert.equal(await page.getByRole('searchbox').inputValue(), 'm1', 'keys typed into a field are text');
});

test('the sidebar counts problems until their page is seen', async (t) => {
  const game = await startGame(t, [...BOTH_WORLDS, ['report', 'server', 'Save', 'One', ERROR]]);
  const { page } = await open(t, game.url);
  await game.order('event', 'server', WARNING, 'AI', 'Stuck');
  await game.order('event', 'client', ERROR, 'AI', 'In a world that is not shown');
  await game.order('event', 'server', WARNING, 'AI', 'Stuck again');
  await pageLink(page, /^Timeline 2 warnings$/).waitFor();
  await pageLink(page, /^Reports 1 error$/).click();
  await pageLink(page, /^Reports$/).waitFor();
  await pageLink(page, 'Overview').click();
  await game.order('report', 'server', 'Save', 'Two', WARNING);
  await pageLink(page, /^Reports 1 warning$/).waitFor();
});

test('the URL holds worlds, filter and selection, Back works, and the theme is remembered', async (t) => {
  const game = await startGame(t, [...BOTH_WORLDS, ['bot', 'client', 'Blue', 70], ['bot', 'client', 'Red', 40]]);
  const { page } = await open(t, game.url, '#/live');
  await choose(page, /^World:/, 'client');
  await page.getByRole('option', { name: 'Red' }).click();
  await page.getByRole('searchbox').pressSequentially('rifle');
  await eventually(() => page.url(), /q=rifle/);
  await choose(page, 'Theme', 'Light');
  await page.reload();
  await expectText(rowValues(page, 'Health'), ['40']);
  assert.equal(await page.getByRole('searchbox').inputValue(), 'rifle');
  assert.equal(await page.locator('html').getAttribute('data-theme'), 'light');
  await page.goBack();
  await expectText(rowValues(page, 'Health'), ['70', '40']);
  await page.goBack();
  await expectText(button(page, /^World:/), /server/);
});

test('a hung game and dropped records are said plainly, and the last state stays', async (t) => {
  const game = await startGame(t, [...BOTH_WORLDS, ['bot', 'server', 'Blue', 70]]);
  const { page, checkAccessibility } = await open(t, game.url, '#/live');
  await expectText(rowValues(page, 'Health'), ['70']);
  await game.order('hang', 'server', 1);
  await game.order('flood', 'server');
  await expectText(page.getByRole('alert'), /not ticking: server, client.*\| [\d,]+ records? dropped/);
  await page.reload();
  await expectText(rowValues(page, 'Health'), ['70']);
  await checkAccessibility();
  await game.order('hang', 'server', 0);
  await expectText(page.getByRole('alert'), /^[\d,]+ records? dropped/);
});

test('a saved session shows the same state, with nothing that needs a game', async (t) => {
  const game = await startGame(t, [...BOTH_WORLDS, ['bot', 'server', 'Blue', 70], ['controls', 'server']]);
  await game.get('/snapshots');
  await game.stop();
  const viewer = await startViewer([game.sessionPath]);
  t.after(() => viewer.stop());
  const { page } = await open(t, viewer.url, '#/live');
  await expectText(rowValues(page, 'Health'), ['70']);
  await expectText(button(page, /^World:/), /server Server/);
  await expectText(button(page, /^Run:/), /dashboard .*stopped/);
  assert.equal(await button(page, /^(Mark|Console|Select|Open|Pause game)$/).count(), 0);
});
