// Three processes in one tab.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { skip, startArenas } from '../support/arenas.js';
import { startProgram, waitUntil } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { button, choose, eventually, pageLink, region } from './support/game.js';

const open = useDashboard();

test('a ping is followed through three processes on one time axis, also after one is killed', { skip }, async (t) => {
  const { server, second, stop } = await startArenas();
  const far = await startProgram('server_host', { args: ['token', 'sesame'] });
  const [key] = (await second.post('/commands', { line: 'ping danger 12 7' })).output.match(/#\S+/);
  await waitUntil(async () => (await server.list('/events', { world: 'client 1,client 2', q: `${key} Received` }))[1]);
  const { page, checkAccessibility, screenshot } =
    await open(t, server.url, `#/timeline?q=${encodeURIComponent(`${key} `)}`);
  t.after(() => Promise.all([stop(), far.stop()]));
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const steps = async () => (await page.getByRole('row').allInnerTexts())
    .map((row) => row.match(/(server|client \d)[^]*(Asked|Accepted|Received)/)?.slice(1).join(' ')).filter(Boolean);

  await press('Merge');
  await page.getByText(`arena ${second.pid} · running`).waitFor();
  await page.getByRole('menuitemcheckbox', { name: 'client 1' }).click();
  await page.getByRole('menuitemcheckbox', { name: 'client 2' }).click();
  await waitUntil(async () => (await steps()).length === 4, 'four steps');
  const all = await steps();
  assert.deepEqual([...all.slice(0, 2), ...all.slice(2).sort()],
    ['client 2 Asked', 'server Accepted', 'client 1 Received', 'client 2 Received']);
  await screenshot('processes-ping');
  await page.keyboard.press('Escape');

  await press('Mark');
  await waitUntil(async () => (await second.list('/events', { kind: 'marker', q: 'Mark 1' }))[0], 'the marker');
  await pageLink(page, 'Pings').click();
  await region(page, 'Requests').getByRole('row').filter({ hasText: key })
    .filter({ hasText: /Asked for danger[^]*Accepted/ }).filter({ hasText: 'client 1' }).filter({ hasText: 'client 2' })
    .waitFor();
  await screenshot('processes-pings');

  await choose(page, /^World:/, 'client 2');
  await press('Recording');
  await page.getByText(`Record in arena ${second.pid}`).waitFor();
  await page.getByRole('switch', { name: 'Drawing' }).click();
  const drawing = () =>
    Promise.all([server, second].map(async (game) => (await game.get('/switches')).switches.drawing));
  await eventually(drawing, [true, false]);
  await page.goBack();
  await button(page, 'Remove client 2').waitFor();
  await pageLink(page, 'Timeline').click();

  await second.kill();
  await page.getByRole('searchbox').fill(`${key} Asked`);
  await press('Processes');
  await page.getByText('killed · client 2').waitFor();
  await eventually(steps, ['client 2 Asked']);

  await far.request('POST', '/markers', { query: { token: 'sesame' }, body: { text: 'Far away' } });
  await page.getByLabel('URL').fill(far.url);
  await page.getByLabel('Token').fill('sesame');
  await press('Attach');
  await page.getByLabel(/^Offset of/).fill('-12.5');
  await page.keyboard.press('Enter');
  await waitUntil(async () => (await server.get('/processes')).processes.at(-1).offset_ns === -12.5e6, 'the offset');
  await screenshot('processes');
  await checkAccessibility();
});
