// From a cell of the Objects table, or from Trace, to the line that writes the field.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_WATCHPOINTS, lineOf } from '../support/catch.js';
import { startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { button, expectText, pageLink, region } from './support/game.js';

const open = useDashboard();

test('a field is caught, its writers show with their lines, and the catch is stopped', NEEDS_WATCHPOINTS, async (t) => {
  const game = await startProgram('catch_game');
  t.after(() => game.stop());
  const { page, checkAccessibility } = await open(t, game.url, '#/catches');
  await page.getByText('No field is caught').waitFor();
  await pageLink(page, 'Objects').click();
  await button(page, 'Catch the writer of health of Ada').click();
  await page.getByText('The next write shows up here').waitFor();
  for (const order of ['fight', 'thread', 'fight']) await game.ask(order);
  await expectText(page.locator('.catch-writer > header'),
    [`poison catch_game.c:${lineOf('the poison')} 1 write`, `hurt catch_game.c:${lineOf('the hurt')} 2 writes`]);
  const writes = region(page, 'Latest writes').locator('tbody td:not(.number)');
  await button(page, '1 write').click();
  await expectText(writes, ['jobs', '90 → 89', 'poison']);
  await checkAccessibility();

  await region(page, 'Writer poison').locator('p').getByRole('link').click();
  await page.getByText(/jobs took health from 90 to 89/).waitFor();
  await button(page, 'Catch the writer').click();
  await button(page, 'Stop').click();
  await page.getByText(/Caught 3 writes .* It was stopped/).waitFor();
  await button(page, 'Catch again').click();
  await expectText(page.getByRole('navigation', { name: 'Catches' }).getByRole('link'),
    ['health of Ada 0', 'health of Ada 3']);
  assert.deepEqual((await game.list('/catches')).map(({ is_running }) => is_running), [false, true]);
});
