// Every page loads and does its main job in Firefox, on the demo game.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PAGES } from '../../web/pages/registry.js';
import { NEEDS_WATCHPOINTS } from '../support/catch.js';
import { startProgram, waitUntil } from '../support/program.js';
import { FIREFOX_PATH, Firefox, KEYS } from './support/firefox.js';

/** Runs in the page. A canvas that has been drawn on has more colours than a background and a line. */
function hasPicture(canvas) {
  const copy = new OffscreenCanvas(canvas.width || 1, canvas.height || 1).getContext('2d');
  if (canvas.width && canvas.height) copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, copy.canvas.width, copy.canvas.height);
  return new Set(new Uint32Array(data.buffer)).size > 8;
}

/** By the title of the page. */
const JOBS = {
  async Overview(firefox) {
    await firefox.see('.source-card', 'Match');
    await firefox.see('ph-plot canvas', '', hasPicture);
  },
  async Timeline(firefox) {
    await firefox.see('.track-canvas', '', hasPicture);
    await firefox.type('/A test marker');
    await firefox.see('ph-timeline-list', '', (list) => list.querySelectorAll('.list-row').length === 1);
    await firefox.click('.list-row', 'A test marker');
    await firefox.see('.tl-detail', 'A test marker');
  },
  async Profile(firefox) {
    await firefox.click('.pf-worst button', 'Frame');
    await firefox.see('.pf-verdict', 'took');
    await firefox.click('.pf-view-bar button', 'Longest');
    await firefox.click('.pf-view-bar button', 'Run');
    await firefox.click('.list-row .pf-name');
    await firefox.see('ph-profile-inspector', 'Began');
    await firefox.see('ph-profile-strip canvas', '', hasPicture);
    await firefox.see('ph-profile-flame canvas', '', hasPicture);
  },
  async Live(firefox) {
    await firefox.type('/Blue 1');
    await firefox.click('.list-row', 'Blue 1');
    await firefox.see('ph-snapshot-card .row-value');
  },
  async World(firefox) {
    await firefox.see('ph-world-viewport canvas', '', hasPicture);
  },
  async Reports(firefox) {
    await firefox.click('.list-row .title', 'Load the arena');
    await firefox.see('.step.section');
  },
  async Logs(firefox, game) {
    const [{ text }] = (await game.get('/logs', { limit: 1 })).logs;
    await firefox.type(`/${text}`);
    await firefox.see('.logs-count', '1 matching line');
    await firefox.click('.list-row', text);
    await firefox.see('.logs-detail pre', text);
  },
  async Objects(firefox) {
    await firefox.type('/team == Red');
    await firefox.press(KEYS.enter);
    await firefox.see('.objects-table tbody tr:first-child', 'Red 1');
    await firefox.click('th button', 'health');
    await firefox.see('th[aria-sort=ascending]', 'health');
  },
  async Trace(firefox) {
    await firefox.click('[role=option]', 'Blue 1');
    await firefox.see('.trace-grid', 'After');
  },
  async Catches(firefox, game) {
    if (NEEDS_WATCHPOINTS.skip) return;
    await game.post('/catches', { world: 'server', object: '1', field: 'x' });
    await game.post('/time', { world: 'server', step: 2 });
    await firefox.see('.catch-writer .call-stack', 'main');
  },
  async SQL(firefox) {
    await firefox.click('textarea', 'Query');
    await firefox.type('SELECT 6 * 7');
    await firefox.press(KEYS.control, KEYS.enter);
    await firefox.see('.sql-results', '42');
  },
  async Notes(firefox) {
    await firefox.click('textarea', 'Text of the note');
    await firefox.type('From Firefox');
    await firefox.press(KEYS.control, KEYS.enter);
    await firefox.see('.note-text', 'From Firefox');
  },
  async Sessions(firefox) {
    await firefox.see('.sessions-ended', 'running');
    await firefox.click('th button', 'Build');
    await firefox.see('th[aria-sort=ascending]', 'Build');
    await firefox.click('.segmented button', 'Across runs');
    await firefox.see('.sessions-findings', '1 running');
  },
  async Blocks(firefox) {
    await firefox.see('.gallery-row', 'problemCounts');
  },
  async Online(firefox) {
    await firefox.see('.panel', 'Services');
  },
  async Camera(firefox) {
    await firefox.see('.share-bar');
  },
  async Pings(firefox) {
    await firefox.click('button', 'Resume game');
    await firefox.click('button', 'danger');
    await firefox.click('svg', 'Map: click to ping');
    await firefox.see('.panel', 'Asked for danger');
  },
};

test('every page does its main job in Firefox', { skip: !FIREFOX_PATH && 'there is no firefox-esr' }, async (t) => {
  assert.deepEqual(PAGES.filter(({ title }) => !(title in JOBS)), []);
  const game = await startProgram('arena', { stopSignal: 'SIGTERM' });
  t.after(() => game.stop());
  await game.post('/variables', { name: 'ping.auto', value: false });
  await waitUntil(async () => (await game.get('/frame', { world: 'server' })).frame?.tick > 30, 'some frames');
  await game.post('/markers', { text: 'A test marker' });
  // Rows keep their place in a paused game, so that a click hits what it was aimed at.
  await game.post('/time', { world: 'server', paused: true });

  const firefox = await Firefox.launch(t);
  await firefox.goto(game.url.replace('localhost', '127.0.0.1'));
  for (const [title, job] of Object.entries(JOBS)) {
    await t.test(title, async () => {
      await firefox.click('.page-links a', title);
      await firefox.type('n'); // This leaves the time cursor that the last page may have set.
      await firefox.see('h1', title);
      await firefox.see('ph-page-host :is(button, a, .panel)');
      await job(firefox, game).finally(() => firefox.screenshot(`firefox-${title}`));
    });
  }
  assert.deepEqual(firefox.errors, []);
});
