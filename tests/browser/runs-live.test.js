// A live game beside a killed client, an unrelated game and imports: nothing is shown or done in another's place.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { porthole, scratchDir, startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import {
  SERVER, button, choose, downloadFrom, eventually, expectText, importFile, pageLink, startGame,
} from './support/game.js';
import { OLD_LOG, startLiveScene } from './support/scene.js';

const open = useDashboard();
const { game, client, other, killClient } = await startLiveScene({ after }, { keepsClient: true });

const worldButton = (page) => button(page, /^World:/);
const sql = async (path, query) => JSON.parse((await porthole(['sql', path, query, '--json'])).stdout);
const markersOf = async (server) => (await server.list('/events', { kind: 'marker' })).map(({ text }) => text);

async function save(page, name, fileName) {
  const path = join(scratchDir(), fileName);
  await (await downloadFrom(page, button(page, name))).saveAs(path);
  return path;
}

test('Mark, Download and Pause game reach the chosen game and no other', async (t) => {
  const { page } = await open(t, game.url);
  await expectText(worldButton(page), /server/);
  assert.equal(await button(page, 'Pause game').count(), 0, 'only the other game has time control');

  await choose(page, /^World:/, 'track');
  await expectText(page.locator('.brand b'), ['racer']);
  await button(page, 'Pause game').waitFor();
  await button(page, 'Mark').click();
  await eventually(() => markersOf(other), ['Mark 1']);
  assert.deepEqual(await markersOf(game), []);
  assert.deepEqual(await sql(await save(page, 'Download', 'copy.db'), 'SELECT app FROM session'), [{ app: 'racer' }]);
});

test('when a client dies, its controls say so and do not turn to the server', async (t) => {
  const expectErrors = /status of 409.*\/(switches|history)\?/; // These may be on their way as it dies.
  const { page, screenshot } = await open(t, game.url, '#/notes', { expectErrors });
  await choose(page, /^World:/, 'client');
  await button(page, 'Recording').click();
  await page.getByRole('switch', { name: 'Drawing' }).waitFor();
  await killClient();
  await expectText(page.getByRole('dialog', { name: 'Recording' }), [`castle ${client.pid} was killed.`]);
  await screenshot('runs-killed-client');
  await page.keyboard.press('Escape');
  await expectText(worldButton(page), /client .*killed/);
  assert.ok(await button(page, 'Recording').isDisabled());
  assert.ok(await button(page, 'Mark').isDisabled());

  await page.getByRole('switch', { name: 'Pin this session' }).click();
  await page.getByRole('switch', { name: 'Pin this session', checked: true }).waitFor();
  assert.deepEqual(await sql(client.sessionPath, 'SELECT pinned FROM session'), [{ pinned: 1 }]);
  assert.equal((await game.get('/status')).pinned, false);
});

test('an imported log has its own wall clock, and neither a pause nor a filter hides it', async (t) => {
  const { page, screenshot } = await open(t, game.url, '#/logs');
  await page.getByText('Log line of the game').waitFor();
  await pageLink(page, 'Timeline').click();
  await page.getByRole('row').filter({ hasText: 'Event of the game' }).click({ button: 'right' });
  await page.getByRole('menuitem', { name: /^(Show )?only .*Match/i }).click();
  await eventually(() => page.url(), /source=Match/);
  await pageLink(page, 'Logs').click();
  await page.getByRole('searchbox').click();
  await page.keyboard.type('of the game');
  await button(page, 'Pause view').click();

  // Its last line is an hour in, and so later than the live game's pause.
  const buffer = Buffer.concat([OLD_LOG.buffer, Buffer.from('[2024.03.05-15.30.00:000][ 99]LogExit: Old game ends\n')]);
  await importFile(page, { ...OLD_LOG, name: 'Long.log', buffer });
  await page.getByText('Old game ends').click();
  const clockOf = (text) => new Date(text).toTimeString().slice(0, 8);
  await expectText(worldButton(page), new RegExp(`Long.log imported, 2024-03-0\\d ${clockOf('2024-03-05T14:30Z')}`));
  await expectText(page.getByRole('main'),
    new RegExp(`1:00:00.000000 at 2024-03-0\\d ${clockOf('2024-03-05T15:30Z')}`));
  await screenshot('runs-imported-log');
  await pageLink(page, 'Timeline').click();
  await eventually(() => page.url(), /timeline/);
  assert.doesNotMatch(page.url(), /source=/);
});

test('an imported session is compared with the same world of the game, and trims under its own names', async (t) => {
  const own = await startProgram('trace_scene');
  t.after(() => own.stop());
  await own.ask('frames 15');
  const { page } = await open(t, own.url, '#/trace');
  await importFile(page, await save(page, 'Download', 'good.db'));
  await expectText(worldButton(page), /good.db: server/);
  await button(page, 'Diff').click();
  await page.getByText('A is server in good.db, and B is server in this game.').waitFor();
  await page.getByText('No difference in 15 frames').waitFor();

  await pageLink(page, 'Notes').click();
  for (const name of ['Trim to a file', 'Download']) {
    const worlds = await sql(await save(page, name, 'part.db'), 'SELECT name FROM worlds WHERE id > 0');
    assert.deepEqual(worlds.map((world) => world.name), ['server', 'client']);
  }
});

test('a long name is whole in the world button while the bar has room', async (t) => {
  const name = 'The dedicated server of the northern highlands';
  const own = await startGame(t, [['open', name, SERVER]]);
  const { page } = await open(t, own.url, '', { width: 1440 });
  await expectText(worldButton(page).locator('b'), [name]);
  const isCut = () => worldButton(page).locator('b').evaluate((text) => text.scrollWidth > text.clientWidth);
  assert.equal(await isCut(), false);
  await page.setViewportSize({ width: 800, height: 600 });
  await eventually(isCut, true);
});
