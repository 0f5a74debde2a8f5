// Samples on the Profile page of a game that only ticks, and a hang on Overview.
import { test } from 'node:test';
import { startViewer } from '../support/program.js';
import { runScene, skip, startScene } from '../support/stacks-watched.js';
import { useDashboard } from './support/dashboard.js';
import { eventually, expectText } from './support/game.js';
import { openProfile } from './support/profile.js';

const open = useDashboard();

test('a game with no zones sees its functions in the statistics and in its slow frame', { skip }, async (t) => {
  const viewer = await startViewer([(await runScene('slow_frame')).sessionPath]);
  t.after(() => viewer.stop());
  const { page, profile, checkAccessibility, screenshot } = await openProfile(open, t, viewer, {});
  const first = async () => (await profile.column('Function'))[0];
  await eventually(first, /^mix_numbers stacks_watched\.cpp:\d+$/);

  const { frame } = await viewer.get('/frame', { frame: 10 });
  await page.goto(`${viewer.url}/#/profile?view=why&t=${frame.end_ns}`);
  await expectText(profile.verdict, /^Frame 10 /);
  await profile.row('bake_lighting').waitFor();
  await checkAccessibility();
  await screenshot('sampled functions of a slow frame');

  await profile.button('Functions').click();
  await profile.button('Run').click();
  await page.getByRole('searchbox', { name: 'Search zones' }).fill('DECODE');
  await eventually(first, /^decode_audio /);
});

test('a hang shows on Overview, and leads to its stack', { skip }, async (t) => {
  const game = await startScene('steady_then_stuck', { PORTHOLE_HANG_SECONDS: '1' });
  t.after(() => game.stop());
  const { page, screenshot } = await open(t, game.url, '#/overview');
  const problem = page.getByText(/Hang: the game has not ticked/).first();
  await problem.waitFor();
  await screenshot('a hang on Overview');
  await problem.click();
  await page.getByRole('list', { name: 'Frames' }).getByText(/^stacks_watched\.cpp:\d+$/).first().waitFor();
  await screenshot('the stack of a hang');
});
