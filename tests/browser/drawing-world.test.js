// The World page: what reaches the screen, the gestures, selection, and the time cursor.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProgram, waitUntil } from '../support/program.js';
import { useDashboard } from './support/dashboard.js';

const open = useDashboard();
const SIZE = { width: 1024, height: 600 };
const SCOUT = [-5, 2, 0];

async function openWorld(t, hash = '#/world') {
  const game = await startProgram('world_scene');
  const tab = await open(t, game.url, hash, SIZE);
  t.after(() => game.stop());
  const { page } = tab;
  await page.getByText(/^Frame \d+ ·/).waitFor();
  const viewport = page.locator('ph-world-viewport');

  /** Where a point of the game's world is in the window, once the picture has been drawn. */
  const placeOf = (point) => viewport.evaluate(async (element, at) => {
    await new Promise(requestAnimationFrame);
    const { left, top } = element.getBoundingClientRect();
    const [x, y] = element.camera.projector()(at);
    return [left + x, top + y];
  }, point);

  const colorAt = (point) => viewport.evaluate(async (element, at) => {
    await new Promise(requestAnimationFrame);
    const [x, y] = element.camera.projector()(at);
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.drawImage(element.querySelector('canvas'), -Math.round(x), -Math.round(y));
    const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
    return alpha < 200 ? 'nothing' : `${red} ${green} ${blue}`;
  }, point);

  const shows = (point, color) => waitUntil(async () => (await colorAt(point)) === color, `${color} at ${point}`);
  const button = (name) => page.getByRole('button', { name, exact: true });
  const requestsAre = (answer) => waitUntil(async () => (await game.ask('')) === answer, `the requests ${answer}`);
  return { ...tab, game, placeOf, colorAt, shows, button, requestsAre };
}

test('clicking a bot selects it, turns on its detail, and leads to its snapshot and tree', async (t) => {
  const { page, placeOf, button, requestsAre, checkAccessibility, screenshot } = await openWorld(t);
  await button('Scout Bot').waitFor();
  await page.mouse.move(...await placeOf(SCOUT));
  await page.getByRole('tooltip').getByText(/^world_scene\.c:\d+$/).waitFor();
  await page.mouse.click(...await placeOf(SCOUT));
  const selection = page.getByRole('complementary', { name: 'Selection' });
  await selection.getByRole('heading', { name: 'Scout' }).waitFor();
  await requestsAre('1 0');
  await page.getByText(/· 5 shapes$/).waitFor(); // with the snapshot's circle and its label
  assert.match(await selection.getByRole('group', { name: 'Jump' }).innerText(), /0%\s+<b>idle<\/b>/);

  await button('Walk').click();
  await requestsAre('1 1');
  await button('see subtree').click();
  assert.match(await page.locator(':focus').innerText(), /Legs\s+100%\s+shared/);
  await checkAccessibility();
  await screenshot('world-selection');

  await button('Snapshot').click();
  await page.locator('ph-snapshot-card').getByRole('group', { name: 'Stride' }).getByText('100%').waitFor();
  await requestsAre('0 0');
});

test('the time cursor, channels, merged worlds and invalid shapes', async (t) => {
  const { page, game, shows, colorAt, button } = await openWorld(t);
  await shows(SCOUT, '0 255 0');
  assert.equal(await colorAt([5, 2, 0]), 'nothing');
  await page.getByRole('checkbox', { name: 'Bodies' }).click();
  await shows(SCOUT, 'nothing');
  await page.getByRole('checkbox', { name: 'Bodies' }).click();

  await button('1 invalid shape').click();
  const row = page.getByRole('row', { name: /line a number is NaN or infinite world_scene\.c:\d+/ });
  await row.getByRole('button').last().click();
  await page.keyboard.press('Escape');
  await page.getByText('Frame 0 · 4 shapes').waitFor();
  await shows([5, 2, 0], '255 0 0');
  await page.keyboard.press('.');
  await page.getByText('Frame 1 · 3 shapes').waitFor();
  await shows([5, 2, 0], 'nothing');

  await page.keyboard.press('n');
  await button('Turn Bodies off in the game').click();
  await page.getByText(/· 1 shape$/).waitFor();
  await page.getByLabel('Show a provider and its shapes').selectOption({ label: 'Game / Match' });
  await page.getByText(/· 3 shapes$/).waitFor();

  const [server, client, empty] = (await game.list('/worlds')).map(({ id }) => id);
  await page.goto(`${game.url}/#/world?worlds=${server},${client}`);
  await shows([1, 0, 0], '233 160 211'); // white, mostly turned to the first merged world's colour
  await page.goto(`${game.url}/#/world?worlds=${empty}`);
  await page.getByText('Nothing is drawn in this frame').waitFor();
});

test('the camera pans, zooms at the pointer, orbits, mirrors and follows', async (t) => {
  const { page, placeOf, shows, button } = await openWorld(t);
  const assertNear = (a, b) => assert.ok(Math.hypot(a[0] - b[0], a[1] - b[1]) < 2, `${a} is not at ${b}`);
  const drag = async ([x, y], dx, dy) => {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + dx, y + dy, { steps: 2 });
    await page.mouse.up();
  };
  const [start, center] = [await placeOf(SCOUT), await placeOf([0, 0, 0])];
  assert.ok(start[0] < center[0] && start[1] < center[1], 'a flat world opens top-down, with +y up the screen');
  await drag(start, 30, 20);
  const moved = [start[0] + 30, start[1] + 20];
  assertNear(await placeOf(SCOUT), moved);
  assert.equal(await button('Scout Bot').getAttribute('aria-pressed'), 'false');
  await page.mouse.wheel(0, -300);
  await waitUntil(async () => (await placeOf([0, 0, 0]))[0] > center[0] + 60, 'the zoom');
  assertNear(await placeOf(SCOUT), moved);
  await page.keyboard.press('f');
  assertNear(await placeOf(SCOUT), start);

  await button('Left-handed').click();
  assert.ok((await placeOf(SCOUT))[1] > center[1]);
  await button('3D').click();
  const before = await placeOf(SCOUT);
  await drag(center, 120, 30);
  assertNear(await placeOf([0, 0, 0]), center);
  assert.notDeepEqual(await placeOf(SCOUT), before);
  await shows(SCOUT, '0 255 0');

  await button('Scout Bot').click();
  await button('Follow object').click();
  const { x, y, width, height } = await page.locator('ph-world-viewport').boundingBox();
  await waitUntil(async () => {
    const [atX, atY] = await placeOf(SCOUT);
    return Math.hypot(atX - x - width / 2, atY - y - height / 2) < 2;
  }, 'the scout in the middle');
});
