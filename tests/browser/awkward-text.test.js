// Text that looks like markup, SQL or a pattern stays text, on every page and in every filter.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useDashboard } from './support/dashboard.js';
import { SERVER, button, expectText, pageLink, region, rowValues, runCommand, startGame } from './support/game.js';

const open = useDashboard();
const NAMES = ['<img src=x onerror=alert(1)>', 'a"b\\c', `'; DROP TABLE events;--`, '100%', '日本語', 'a,b&c=#+d'];

test('awkward names, NaN, infinity and an empty name show, filter and search as they are', async (t) => {
  const world = NAMES[0];
  const game = await startGame(t, [['open', world, SERVER], ...[...NAMES, ''].map((name) => ['awkward', world, name])]);
  const { page } = await open(t, game.url);
  await expectText(page.locator('.world-button b'), [world]);
  await expectText(region(page, 'Latest problems').locator('.where'), ['(unnamed)', ...[...NAMES].reverse()]);

  await pageLink(page, 'Live').click();
  for (const name of NAMES) {
    await page.getByRole('searchbox').fill(name);
    await expectText(page.locator('.snapshot-cards h2'), [name]);
    await expectText(rowValues(page, name), [name]);
  }
  await expectText(rowValues(page, 'Not a number'), ['NaN']);
  await expectText(rowValues(page, 'Endless'), ['Infinity']);
  await page.getByRole('searchbox').clear();
  await button(page, 'Watch (unnamed)').click();
  await button(page, `Watch ${NAMES[1]}`).click();
  await expectText(region(page, 'Watches').locator('.row-value'), ['', NAMES[1]]);

  await pageLink(page, 'Reports').click();
  const titles = page.getByRole('row').locator('.title');
  for (const name of NAMES) {
    await page.getByRole('searchbox').fill(name);
    await expectText(titles, [name]);
  }
  await page.getByRole('searchbox').clear();
  await button(page, 'Sources').click();
  for (const name of [...NAMES, '(unnamed)']) {
    await button(page, `Only ${name}`).click();
    await expectText(titles, [name]);
  }

  await button(page, 'Console').click();
  await runCommand(page, 'dump');
  await expectText(page.getByRole('log'), /<img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator('img').count(), 1, 'the logo is the only image');
});
