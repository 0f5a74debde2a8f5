// arena's Pings page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { eventually, recordTexts } from './support/game.js';

const open = useDashboard();

test('a ping from the map is followed to its receivers, and a burst to its refusals', async (t) => {
  const game = await startProgram('arena', { stopSignal: 'SIGTERM' });
  await game.post('/variables', { name: 'ping.auto', value: false });
  const { page, checkAccessibility, screenshot } = await open(t, game.url, '#/game/pings');
  t.after(() => game.stop());
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const rows = (text) => page.getByRole('region', { name: 'Requests' }).getByRole('row').filter({ hasText: text });

  const labels = await recordTexts(page, 'svg text');
  await press('danger');
  await page.getByRole('img', { name: 'Map: click to ping' }).click();
  const inTheMiddle = /Asked for danger at (31\.9|32\.[01]), (19\.9|20\.[01])/;
  await rows(inTheMiddle).filter({ hasText: /client 1[^]*client 2/ }).waitFor();
  await eventually(labels, /danger \(Blue 1\)/);

  await press('client 2');
  await press('Change team');
  await page.getByRole('region', { name: 'Rate windows' }).getByText('Red 2').waitFor();
  await press('Burst of five');
  // How many pass depends on how evenly the game's frames came, but never all five.
  await eventually(() => rows(/Asked for location[^]*(Accepted|Refused)/).count(), 5);
  await rows('Refused: Too').first().waitFor();
  await rows('Accepted location for 1 receiver').filter({ hasText: 'client 2' }).first().waitFor();
  assert.equal(await rows('Accepted location').filter({ hasText: 'client 1' }).count(), 0);
  await screenshot('pings');
  await checkAccessibility();
});
