// Live: editing a provider's rows and pressing its buttons.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { button, eventually, expectText, rowValues } from './support/game.js';

const open = useDashboard();

test('a row is edited, a refusal is corrected, a button is pressed, and the past takes neither', async (t) => {
  const game = await startProgram('controls_game');
  t.after(() => game.stop());
  const { page, checkAccessibility } = await open(t, game.url, '#/live', { expectErrors: /400/ });
  const health = rowValues(page, 'Health');
  await button(page, 'Edit Health: 40').click();
  await page.keyboard.type('400');
  await page.keyboard.press('Enter');
  await page.getByText('Health was not set: Body/Health must be from 0 to 100, not 400').waitFor();
  assert.equal(await health.getByRole('textbox').inputValue(), '400');
  await checkAccessibility();
  await page.keyboard.press('Control+a');
  await page.keyboard.type('12');
  await page.keyboard.press('Enter');
  await button(page, 'Edit Health: 12').waitFor();

  await page.keyboard.press('Enter');
  await page.keyboard.type('13');
  await page.keyboard.press('Escape');
  await page.getByRole('switch', { name: 'Flying' }).click();
  await eventually(() => page.getByRole('switch', { name: 'Flying' }).isChecked(), true);
  await expectText(health, ['12']);
  const { now_ns: woundedNs } = await game.get('/status');
  await button(page, 'Heal').click();
  await expectText(health, ['100']);

  await page.evaluate((timeNs) => (location.hash = `#/live?t=${timeNs}`), woundedNs);
  await expectText(health, ['12']);
  assert.equal(await button(page, /^Edit /).count(), 0);
  assert.ok(await button(page, 'Heal').isDisabled());
});
