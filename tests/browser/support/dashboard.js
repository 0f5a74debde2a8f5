// Opens the dashboard in the system's Chromium, and fails a test on any error in its console.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { PATIENCE_MS } from '../../support/wait.js';

/** The first is Chromium without its windows and services, which takes the least time. */
const BROWSER_NAMES = ['chromium-headless-shell', 'chromium', 'google-chrome'];
/** Without a graphics card, pages are otherwise drawn on an emulated one. WebGL still is. */
const BROWSER_FLAGS = ['--disable-gpu', '--enable-unsafe-swiftshader'];
const AXE_PATH = createRequire(import.meta.url).resolve('axe-core/axe.min.js');
const GAME_GONE = /net::ERR_|WebSocket connection|status of 503/;

/** The one in PORTHOLE_CHROMIUM or on the PATH, or else the one that Playwright has fetched. */
export function launchBrowser() {
  const onPath = BROWSER_NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name)));
  const executablePath = process.env.PORTHOLE_CHROMIUM ?? onPath.find((path) => existsSync(path));
  return chromium.launch({ executablePath, args: BROWSER_FLAGS });
}

/** Fails on a serious or critical axe-core finding in either theme. */
async function checkAccessibility(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(readFileSync(AXE_PATH, 'utf8'));
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    const findings = await page.evaluate(async (onlyColors) => {
      const rules = onlyColors && { runOnly: ['color-contrast'] };
      const options = { resultTypes: ['violations'], preload: false, ...rules };
      const { violations } = await window.axe.run(document, options);
      return violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    }, colorScheme === 'light');
    assert.deepEqual(findings, [], `in the ${colorScheme} theme`);
  }
}

/** To bring out races, delays each request and each answer by up to `jitterMs`. */
async function slowDown(page, jitterMs) {
  if (!jitterMs) return;
  await page.addInitScript((mostMs) => {
    const { fetch } = window;
    const pause = () => new Promise((resolve) => setTimeout(resolve, Math.random() ** 3 * mostMs));
    window.fetch = (...args) => pause().then(() => fetch(...args)).finally(pause);
  }, jitterMs);
}

/** A tab with storage of its own, and the errors that it has had. */
async function openTab(browser, url) {
  const context = await browser.newContext(
    { colorScheme: 'dark', reducedMotion: 'reduce', permissions: ['clipboard-read', 'clipboard-write'] });
  context.setDefaultTimeout(Number(process.env.PORTHOLE_PATIENCE_MS ?? PATIENCE_MS));
  const page = await context.newPage();
  await slowDown(page, Number(process.env.PORTHOLE_JITTER_MS));
  const errors = [];
  page.on('console', (message) => {
    if (message.type() === 'error') errors.push(`${message.text()} ${message.location().url}`);
  });
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
  page.on('dialog', (dialog) => errors.push(`A dialog opened: ${dialog.message()}`) && dialog.dismiss());
  return { page, url, errors };
}

/** Leaves the page, and forgets what a test did to the tab. */
async function resetTab(page) {
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await page.mouse.move(0, 0);
  await page.evaluate(() => {
    location.hash = '#/none';
    localStorage.clear();
    dispatchEvent(new StorageEvent('storage'));
  });
  await page.getByRole('heading', { name: 'Porthole' }).waitFor({ state: 'attached' });
}

/**
 * Gives a test file one browser. The function it returns opens the dashboard. Loading that is much of what a test
 * costs, so with `sharesTab`, tests in a row on one server use one tab. The `expectErrors` option is a pattern for
 * console errors that the test provokes, such as a refused request.
 */
export function useDashboard({ sharesTab = false } = {}) {
  let launching;
  let tab;
  after(async () => (await launching)?.close());

  return async function open(t, url, hash = '', { width = 1280, height = 800, expectErrors } = {}) {
    if (sharesTab && tab?.url === url) {
      await resetTab(tab.page);
    } else {
      await tab?.page.context().close();
      tab = await openTab(await (launching ??= launchBrowser()), url);
    }
    const { page, errors } = tab;

    /** Writes a picture only where PORTHOLE_SCREENSHOTS names a folder. */
    const screenshot = async (name) => {
      const folder = process.env.PORTHOLE_SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
    };
    t.after(async () => {
      // A game that has stopped, or is not ticking, makes the tab's requests fail, which is no fault of the page.
      const unexpected = errors.splice(0).filter((text) => !expectErrors?.test(text) && !GAME_GONE.test(text));
      await screenshot(`end of ${t.name.replace(/\W+/g, ' ').slice(0, 80)}`);
      if (!sharesTab) await page.context().close();
      assert.deepEqual(unexpected, [], 'errors in the console');
    });

    await page.setViewportSize({ width, height });
    await page.goto(`${url}/${hash}`);
    await page.locator('.brand[title]').waitFor(); // connected, and so listening for keys
    return {
      page,
      screenshot,
      checkAccessibility: () => checkAccessibility(page),
      clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    };
  };
}
