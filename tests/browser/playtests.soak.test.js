// The Sessions page: from a folder to its commonest crash, an example and a comparison, and a game's earlier runs.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { addRun, cloneSession, recordPlaytest, startRun } from '../support/playtest.js';
import { porthole, scratchDir, startViewer } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { button, choose, eventually, expectText, pageLink } from './support/game.js';

const open = useDashboard();
const env = { TMPDIR: scratchDir() };
const { folder, paths } = await recordPlaytest([['1.0', 'clean'], ['1.1', 'null'], ['1.1', 'null'], ['1.2', 'clean']]);
cloneSession(paths[0], folder, 110);
writeFileSync(join(folder, 'saves.db'), 'This is not a session at all, nor any other kind of database.'.repeat(9));
await porthole(['note', paths[0], 'The door <b>sticks</b>']);
const viewer = await startViewer([folder], { env });
after(() => viewer.stop());

const runButton = (page) => button(page, /^Run:/);
const panel = (page, name) => page.getByRole('region', { name });
const listedFiles = (page) => page.locator('.sessions-list .sessions-file');

test('a large folder opens on its commonest crash, which leads to an example at its last frame', async (t) => {
  const { page, checkAccessibility } = await open(t, viewer.url);
  await expectText(panel(page, 'Crashes').locator('tbody tr'), /^2 apply_damage .*playtest_game.c:\d+ 2 1.1 1.1/);
  await button(page, /^apply_damage/).click();
  await expectText(panel(page, 'Crashes').getByRole('listitem'),
    /^apply_damage .* update .* main .* 1.0 0 of 111 runs . 1.1 2 of 2 runs . 1.2 0 of 1 run$/);
  await checkAccessibility();

  await panel(page, 'Crashes').getByRole('button', { name: 'Open an example' }).click();
  await expectText(runButton(page), /castle 1.1 .*crashed/);
  await expectText(page.getByRole('main'), /SIGSEGV.*apply_damage/);
  await eventually(() => page.url(), /[?&]t=/);
  const { hash } = new URL(page.url());
  const params = new URLSearchParams(hash.split('?')[1]);
  const { frame, last_tick } = await viewer.get('/frame', { world: params.get('worlds') });
  assert.deepEqual([frame.tick, frame.end_ns], [last_tick, Number(params.get('t'))]);

  // Another viewer has not opened that file, and does so for the link.
  const another = await startViewer([folder], { env });
  t.after(() => another.stop());
  await page.goto(`${another.url}/${hash}`);
  await expectText(runButton(page), /castle 1.1 .*crashed/);
  await eventually(() => page.url(), /[?&]t=/);
  assert.equal(await page.locator('.notice').count(), 0);
});

test('a build is compared with the one before, and an error leads to its line', async (t) => {
  const { page } = await open(t, viewer.url, '#/sessions?tab=findings');
  await button(page, 'Compare with 1.0').click();
  await button(page, /^Against castle 1.0/).waitFor();
  await expectText(runButton(page), /castle 1.1/);
  await page.getByRole('row').filter({ hasText: 'simulate' }).waitFor();
  await pageLink(page, 'Sessions').click();
  await panel(page, 'Errors').getByRole('button', { name: 'Open an example' }).click();
  await expectText(page.locator('.logs-detail pre'), /No path in frame 0/);
  await expectText(runButton(page), /castle 1.2/);
});

test('the list is paged, sorted and filtered, follows its folder, and compares two runs', async (t) => {
  const { page, checkAccessibility } = await open(t, viewer.url, '#/sessions');
  await expectText(page.locator('.sessions-pager'), /1 to 100 of 115 files/);
  await button(page, 'Next page').click();
  await expectText(page.getByRole('row').last(), /saves.db not a session .*not a SQLite file/);
  await checkAccessibility();
  await button(page, 'Notes').click();
  await expectText(page.getByRole('row').nth(1), /The door <b>sticks<\/b>/);
  await page.getByRole('checkbox', { name: basename(paths[0]) }).check();
  await choose(page, 'Any ending', 'Crashed');
  await expectText(listedFiles(page), [basename(paths[2]), basename(paths[1])]);
  const added = await addRun(folder, '1.3', 'abort');
  await expectText(listedFiles(page), [added, paths[2], paths[1]].map((path) => basename(path)));
  await page.getByRole('searchbox').fill('1.3');
  await expectText(listedFiles(page), [basename(added)]);
  await page.getByRole('checkbox').check();
  await button(page, 'Compare').click();
  await button(page, /^Against castle 1.0/).waitFor();
  await expectText(runButton(page), /castle 1.3/);
});

test('a running game lists its earlier runs, and opens one', async (t) => {
  const { folder: own } = await recordPlaytest([['1.0', 'clean']]);
  const game = await startRun('1.1', 'wait', { ...env, PORTHOLE_DIR: own });
  t.after(() => game.stop());
  const { page } = await open(t, game.url, '#/sessions');
  await expectText(page.locator('.sessions-ended'), ['running', 'stopped']);
  await page.getByRole('rowheader').last().getByRole('button').click();
  await expectText(runButton(page), /castle 1.0 .*stopped/);
  await choose(page, /^Run:/, 'running');
  await expectText(page.locator('.brand'), /castle 1.1/);
});
