// What a page shows does not depend on the order of the server's answers, or on one that fails.
import { after, before, test } from 'node:test';
import { startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import { pageLink } from './support/game.js';
import { Timeline } from './support/timeline.js';

const open = useDashboard({ sharesTab: true });

// Its world has ended, so no later commit makes a page ask again.
let game;
before(async () => (game = await startProgram('playtest')));
after(() => game.stop());

test('a row is marked when its note comes after the list has been drawn for the last time', async (t) => {
  const [hit] = await game.list('/events', { q: 'Hit in round 2' });
  const { page } = await open(t, game.url, '#/timeline');
  const row = new Timeline(page).row('Hit in round 2');
  await row.waitFor();
  // The note's commit makes the list ask again. A row added to that answer shows when it is on screen.
  await page.route(/\/api\/v1\/notes/, async (route) => {
    await page.getByText('Drawn again').waitFor();
    await route.continue();
  });
  await page.route(/\/events\?.*limit=200/, (route) =>
    route.fulfill({ json: { events: [{ ...hit, seq: 1e6, time_ns: 1e12, text: 'Drawn again' }], next: null } }));
  await game.post('/notes', { seq: hit.seq, text: 'Late' });
  await row.getByRole('img', { name: 'Has a note' }).waitFor();
});

test('a request that is lost, or that the server is too busy for, is made again', async (t) => {
  const { page } = await open(t, game.url, '#/sql');
  const busy = { status: 503, json: { error: { code: 'busy', message: 'Too many requests' } } };
  await page.route(/\/events\?.*limit=200/, (route) => route.abort(), { times: 1 });
  await page.route(/\/events\/\d+/, (route) => route.fulfill(busy), { times: 1 });
  await pageLink(page, 'Timeline').click();
  const timeline = new Timeline(page);
  await timeline.row('Hit in round 3').getByText('Hit in round 3').click();
  await timeline.detail.getByText('Hit in round 3').waitFor();
});
