// Plugin pages: the sample in the docs, what a page is given, pages that throw, the blocks, and arena's two pages.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, scratchDir, startProgram } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';
import {
  BOTH_WORLDS, button, choose, eventually, expectText, pageLink, recordTexts, region, rowValues, startGame,
} from './support/game.js';

const open = useDashboard();
const GUIDE = readFileSync(join(ROOT, 'docs/plugin-pages.md'), 'utf8');

/** The order that registers a module as a page. */
function pageOrder(id, order, source) {
  const path = join(scratchDir(), `${id}.js`);
  writeFileSync(path, source);
  return ['page', 'server', id, order, path];
}

test('the page in the docs works, and pages that throw break only themselves', async (t) => {
  const sample = GUIDE.match(/```js\n([^]*?)```/)[1];
  assert.ok(sample.split('\n').length < 40);
  execFileSync('cc', ['-fsyntax-only', '-Werror', '-I', join(ROOT, 'server/include'), '-xc', '-'],
    { input: `#include <porthole.h>\nvoid add(void) { ${GUIDE.match(/```c\n([^]*?)```/)[1]} }` });
  const game = await startGame(t, [...BOTH_WORLDS, ['bot', 'server', 'Blue', 10], ['bot', 'server', 'Red', 80],
    pageOrder('Syntax', 2, 'export default ('),
    pageOrder('Draw', 3, 'export default () => () => { throw new Error("cannot draw"); };'),
    pageOrder('Click', 4, `import { button } from '/porthole.js';
      export default () => () => button({ label: 'Go', onClick() { throw new Error('cannot go'); } });`),
    pageOrder('Squad', 1, sample)]);
  const { page } = await open(t, game.url);
  await pageLink(page, 'Squad 1 warning').waitFor();
  await expectText(page.locator('.page-links a[href^="#/game"] > .clip'), ['Squad', 'Syntax', 'Draw', 'Click']);
  await pageLink(page, 'Syntax').click();
  await expectText(page.getByRole('main'), /“Syntax” failed.*Unexpected/);
  await pageLink(page, 'Draw').click();
  await expectText(page.getByRole('main'), /“Draw” failed.*cannot draw/);
  await pageLink(page, 'Click').click();
  await button(page, 'Go').click();
  await expectText(page.getByRole('main'), /“Click” failed.*cannot go/);
  await button(page, 'Load it again').click();
  await button(page, 'Go').waitFor();

  await pageLink(page, 'Squad').click();
  await expectText(page.locator('.tile'), ['Blue 10 server', 'Red 80 server']);
  await game.order('bot', 'server', 'Blue', 60);
  await pageLink(page, /^Squad$/).waitFor();
  await page.locator('.tile', { hasText: 'Blue 60' }).click();
  await expectText(rowValues(page, 'Health'), ['60']);
});

test('a page is told of worlds, cursor, pause and being shown, and can navigate', async (t) => {
  const game = await startGame(t, [...BOTH_WORLDS, pageOrder('Probe', 1, `
    import { button, html } from '/porthole.js';
    export default function (page) {
      const state = () => [page.worlds.map((w) => w.name), page.cursorNs !== null, page.paused, page.shown].join(' ');
      page.onChange(() => page.setBadge({ text: page.shown ? 'shown' : 'hidden' }));
      const mark = () => page.api.post('/markers', { text: 'From a page' }).then(() => page.showSource('Marker'));
      return () => html\`<output>\${state()}</output>\${button({ label: 'Go', onClick: mark })}\`;
    }`)]);
  const { page } = await open(t, game.url, '#/game/Probe');
  await expectText(page.locator('output'), ['server false false true']);
  await choose(page, 'Merge', 'All running worlds');
  await page.keyboard.type(',p');
  await expectText(page.locator('output'), ['server,client true true true']);
  await pageLink(page, 'Probe shown').waitFor();
  await button(page, 'Go').click();
  await pageLink(page, 'Probe hidden').waitFor();
  await eventually(() => page.url(), /#\/timeline\?.*source=Marker/);
});

test('every block is documented and in the gallery, where it responds', async (t) => {
  const game = await startGame(t, BOTH_WORLDS);
  const { page, checkAccessibility } = await open(t, game.url, '#/gallery', { height: 2400 });
  const sample = (name) => page.getByRole('group', { name, exact: true });
  await sample('lanes').waitFor();
  const names = await page.evaluate(async () => Object.keys(await import('/porthole.js')));
  assert.deepEqual(names.filter((name) => !new RegExp(`\`${name}[(\`]`).test(GUIDE)), []);
  const calls = (await page.locator('.gallery-row > code').allInnerTexts()).join();
  const unseen = ['groupBy', 'html', 'nothing', 'queryError', 'repeat', 'snapshotProblems', 'spacer', 'svg'];
  assert.deepEqual(names.filter((name) => !calls.includes(`${name}(`)), unseen);
  await checkAccessibility();

  const notices = await recordTexts(page, '.notice');
  await button(sample('lanes'), /Upload/).click();
  const lane = await sample('Identity').boundingBox();
  await page.mouse.click(lane.x + lane.width * 0.55, lane.y + 5);
  await eventually(notices, ['Picked Upload', 'Picked 0:05']);
  await expectText(page.locator('.share-legend > *'), ['Follow 60%', 'Combat 30%', 'Overview 10%']);
  await button(sample('tile'), /^Store/).click();
  await expectText(page.locator('.tile.selected.failing'), /^Store/);
  await button(sample('toggleChip'), 'Combat').click();
  await sample('toggle').getByRole('button', { pressed: false }).waitFor();
  await button(page, 'Grid').click();
  await expectText(sample('segmented').getByRole('button', { pressed: true }), ['Grid']);
  await button(page, 'Sources').click();
  await page.getByRole('checkbox', { name: 'AI' }).click();
  await button(page, 'Sources: 1 hidden').waitFor();
});

test('arena shows its services, people and requests, and its cameras', async (t) => {
  const game = await startProgram('arena', { stopSignal: 'SIGTERM' });
  t.after(() => game.stop());
  const { page, checkAccessibility } = await open(t, game.url);
  await pageLink(page, 'Online').click();
  await region(page, 'Services').locator('.tile', { hasText: 'Lobby' }).first().waitFor();
  await region(page, 'Services').locator('.chip', { hasText: 'Matchmaking' }).first().waitFor();
  await eventually(() => region(page, 'People').locator('.person-card').count(), 8);
  await region(page, 'Requests').locator('.lane-bar').first().waitFor();
  await checkAccessibility();

  await pageLink(page, 'Camera').click();
  const camera = region(page, 'client 1');
  await camera.locator('.lane-bar').first().waitFor();
  await expectText(camera.locator('.share-legend'), /^Overview \d+% Follow \d+% Combat \d+% Death \d+%$/);
  await checkAccessibility();
});
