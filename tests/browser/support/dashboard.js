// Opens the dashboard in the system's Chromium, and fails a test on any error in its console.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { PATIENCE_MS } from '../../support/wait.js';

/** The first is Chromium without its windows and services, which takes the least time. */
const BROWSER_NAMES = ['chromium-headless-shell', 'chromium', 'google-chrome'];
/** Without a graphics card, pages are otherwise drawn on an emulated one. WebGL still is. */
const BROWSER_FLAGS = ['--disable-gpu', '--enable-unsafe-swiftshader'];
const GAME_GONE = /net::ERR_|WebSocket connection|status of 503/;

/** The one in PORTHOLE_CHROMIUM or on the PATH, or else the one that Playwright has fetched. */
export function launchBrowser() {
  const onPath = BROWSER_NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name)));
  const executablePath = process.env.PORTHOLE_CHROMIUM ?? onPath.find((path) => existsSync(path));
  return chromium.launch({ executablePath, args: BROWSER_FLAGS });
}

/** Fails on a serious or critical axe-core finding in either theme. */
async function checkAccessibility(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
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

/**
 * Gives a test file one browser. The function it returns opens a tab with storage of its own, closed with the test.
 * Its `expectErrors` option is a pattern for console errors that the test provokes, such as a refused request.
 */
export function useDashboard() {
  let launching;
  after(async () => (await launching)?.close());

  return async function open(t, url, hash = '', { width = 1280, height = 800, expectErrors } = {}) {
    const browser = await (launching ??= launchBrowser());
    const context = await browser.newContext({
      viewport: { width, height },
      colorScheme: 'dark',
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    context.setDefaultTimeout(Number(process.env.PORTHOLE_PATIENCE_MS ?? PATIENCE_MS));
    const page = await context.newPage();
    const errors = [];
    page.on('console', (message) => {
      if (message.type() === 'error') errors.push(`${message.text()} ${message.location().url}`);
    });
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('dialog', (dialog) => errors.push(`A dialog opened: ${dialog.message()}`) && dialog.dismiss());

    /** Writes a picture only where PORTHOLE_SCREENSHOTS names a folder. */
    const screenshot = async (name) => {
      const folder = process.env.PORTHOLE_SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
    };
    t.after(async () => {
      // A game that has stopped, or is not ticking, makes the tab's requests fail, which is no fault of the page.
      const unexpected = errors.filter((text) => !expectErrors?.test(text) && !GAME_GONE.test(text));
      await screenshot(`end of ${t.name.replace(/\W+/g, ' ').slice(0, 80)}`);
      await context.close();
      assert.deepEqual(unexpected, [], 'errors in the console');
    });
    await page.goto(`${url}/${hash}`);
    return {
      page,
      screenshot,
      checkAccessibility: () => checkAccessibility(page),
      clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    };
  };
}
