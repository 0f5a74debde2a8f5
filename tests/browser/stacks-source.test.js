// Stacks on Overview, Logs and Timeline, and their links into the user's editor.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startViewer } from '../support/program.js';
import { lineOf, startStacksGame } from '../support/stacks.js';
import { useDashboard } from './support/dashboard.js';
import { button, expectText, region } from './support/game.js';

const open = useDashboard();

const linkTo = (place, mark) => place.getByRole('link', { name: `stacks_game.cpp:${lineOf(mark)}` }).first();

test('a crash and errors show their stacks, whose lines open in the chosen editor', async (t) => {
  const game = await startStacksGame(t);
  await game.order('error', 'others');
  game.send('crash');
  await game.ended();
  const viewer = await startViewer([game.sessionPath]);
  t.after(() => viewer.stop());
  const folder = (await viewer.get('/crash')).crash.stack.frames[0].file.replace(/\/tests\/programs\/.*/, '');
  const { page, screenshot, clipboard, checkAccessibility } = await open(t, viewer.url);

  const crash = region(page, 'Crash');
  await expectText(crash.getByRole('group', { name: 'Stack' }), /#0 play_sound\(\) stacks_game.cpp:\d+ #1 crash\(\) /);
  await expectText(crash.getByRole('group', { name: 'Open zones' }), /^Audio .*Update /);
  await expectText(crash.getByRole('group', { name: 'Last lines' }), /No item in slot 0 .*The last words /);
  await screenshot('overview-crash-lines');

  await button(page, 'Editor').click();
  await page.getByLabel('Open source files in').selectOption('Rider');
  await page.getByLabel('Folders').fill(`${folder} = D:\\My Game`);
  await screenshot('editor-settings');
  await checkAccessibility();
  await page.keyboard.press('Escape');
  await page.reload();
  const url = (mark) => `rider://open?file=D:/My%20Game/tests/programs/stacks_game.cpp&line=${lineOf(mark)}`;
  assert.equal(await linkTo(crash, 'crash').getAttribute('href'), url('crash'));
  await linkTo(crash, 'crash').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Copy the path' }).click();
  assert.equal(await clipboard(), `${folder}/tests/programs/stacks_game.cpp:${lineOf('crash')}`);

  await region(page, 'Latest problems').getByText('No item in slot 0').click();
  assert.equal(await linkTo(region(page, 'Selected line'), 'use').getAttribute('href'), url('use'));
  await screenshot('logs-error-stack');
  await checkAccessibility();
  await page.goBack();
  await region(page, 'Latest problems').getByText('No route').click();
  const details = page.getByRole('group', { name: 'Details' });
  await expectText(details.getByRole('list', { name: 'Frames' }), /^#0 fail_in_other_ways\(\) /);
  await screenshot('timeline-error-stack');

  await button(page, 'Editor').click();
  await page.getByLabel('URL pattern').fill('javascript://x/{path}');
  await page.getByText('A javascript: URL opens no editor').waitFor();
  assert.equal(await details.getByRole('link', { name: 'stacks_game.cpp' }).count(), 0);
});
