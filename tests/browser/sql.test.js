// The SQL page, on a running game and on a file that is imported beside it.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { SAMPLES } from '../../web/pages/sql/samples.js';
import { startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';

const open = useDashboard({ sharesTab: true });
let game;
before(async () => (game = await startProgram('timeline_scene')));
after(() => game.stop());

async function run(page, query) {
  await page.getByLabel('Query', { exact: true }).fill(query);
  await page.keyboard.press('Control+Enter');
}

const cell = (page, name) => page.getByRole('cell', { name, exact: true });

test('every sample is a query that runs', async () => {
  for (const { query } of SAMPLES) assert.ok((await game.post('/sql', { query })).columns.length > 1);
});

test('a sample shows its rows, a cell its whole value, and the schema leads to a table', async (t) => {
  const { page, checkAccessibility, screenshot } = await open(t, game.url, '#/sql');
  await page.getByRole('button', { name: 'Latest problems' }).click();
  await cell(page, 'Took 30 damage from a rocket').click();
  assert.equal(await page.getByRole('region', { name: 'Value' }).locator('pre').textContent(),
    'Took 30 damage\nfrom a rocket');
  await page.locator('summary', { hasText: /^spans$/ }).click();
  await screenshot('sql');
  await checkAccessibility();

  await page.getByRole('button', { name: 'Show first rows' }).click();
  await cell(page, '12 rooms').waitFor();
  await screenshot('sql-wide');
  await page.getByLabel('Query', { exact: true }).fill('SELECT ');
  await page.getByRole('button', { name: /^end_text/ }).click();
  assert.equal(await page.getByLabel('Query', { exact: true }).inputValue(), 'SELECT end_text');
});

test('text stays text, in the page and when copied; a mistake, a write and a cut are said', async (t) => {
  const { page, clipboard } = await open(t, game.url, '#/sql', { expectErrors: /status of 40[03]/ });
  await run(page, 'SELECT \'<img src=x onerror=alert(1)>\' AS a, \'=1+1\' AS a, -2 AS n, NULL AS none');
  await cell(page, '<img src=x onerror=alert(1)>').waitFor();
  await page.getByRole('button', { name: 'Copy rows' }).click();
  assert.equal(await clipboard(), 'a\ta_2\tn\tnone\n<img src=x onerror=alert(1)>\t\'=1+1\t-2\t');

  await run(page, 'SELECT nothing_here FROM events');
  await page.getByRole('alert').getByText('no such column: nothing_here').waitFor();
  await run(page, 'DELETE FROM timeline');
  await page.getByRole('alert').getByText(/read-only/).waitFor();
  await run(page, 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n');
  await page.getByRole('alert').getByText(/There are more rows/).waitFor();
  await page.getByText(/^1,000 rows in/).waitFor();
});

test('a link fills the editor, and the query goes to the chosen world\'s file', async (t) => {
  const body = '[{"ph":"X","name":"From a trace","ts":1,"dur":2}]';
  const { json } = await game.request('POST', '/import', { query: { name: 'trace.json' }, body });
  const { page } = await open(t, game.url, `#/sql?worlds=${json.worlds[0].id}&query=SELECT+text+FROM+spans`);
  await page.getByText('on all worlds of trace.json').waitFor();
  await page.getByText('Ask the session anything').waitFor();
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await cell(page, 'From a trace').waitFor();
  await page.getByRole('button', { name: 'SELECT text FROM spans' }).waitFor();
});
