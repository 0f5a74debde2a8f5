// Drives the Timeline page as a user does, and reads what it shows, the canvas's pixels included.
import { startProgram } from '../../support/program.js';
import { button, eventually } from './game.js';

const EDGE_PX = 8;
const DOT_Y_PX = 9.5;
const BAR_Y_PX = [26, 40];

/** Starts timeline_scene and gives it orders. `row(text)` is the first row of the story whose text starts so. */
export async function startScene(...orders) {
  const game = await startProgram('timeline_scene');
  for (const order of orders) await game.ask(order);
  const rows = await game.list('/events', { world: 'server,client', kind: 'event,marker,span' });
  return Object.assign(game, { row: (text) => rows.find((row) => row.text.startsWith(text)) });
}

export class Timeline {
  constructor(page) {
    this.page = page;
    this.canvas = page.getByRole('application', { name: 'Track' });
    this.list = page.getByRole('grid', { name: 'Rows' });
    this.selectedRow = this.list.locator('[aria-selected=true]');
    this.detail = page.getByRole('region', { name: 'Selected row' });
    this.preview = page.getByRole('tooltip');
    this.search = page.getByRole('searchbox', { name: 'Search' });
  }

  button(name) {
    return button(this.page, name);
  }

  async choose(...items) {
    for (const name of items) await this.page.getByRole('menu').getByText(name, { exact: true }).click();
  }

  row(text) {
    return this.list.getByRole('row').filter({ hasText: text });
  }

  param(key) {
    return this.page.evaluate((name) => new URLSearchParams(location.hash.split('?')[1]).get(name), key);
  }

  /** One column of the rows that are drawn. */
  column(name) {
    return this.page.locator(`.list-row .tl-${name}`)
      .evaluateAll((cells) => cells.map((cell) => cell.textContent.trim().replace(/\s+/g, ' ')));
  }

  expectTexts(texts) {
    return eventually(() => this.column('text'), texts);
  }

  expectLanes(names) {
    const lanes = this.page.locator('.track-names button');
    return eventually(async () => (await lanes.allTextContents()).map((name) => name.trim()), names);
  }

  /** The viewport, once the track has its data. */
  async view() {
    const { fromNs, toNs } = await this.canvas.and(this.page.locator('[aria-busy=false]'))
      .evaluate((canvas) => ({ ...canvas.dataset }));
    return { fromNs: Number(fromNs), toNs: Number(toNs), widthNs: toNs - fromNs };
  }

  /** Where a moment is in the window: on the ruler, among a lane's dots, or on a row of its bars. */
  async pointAt(timeNs, lane, barRow) {
    const top = lane === undefined ? this.canvas : this.button(`Lane ${lane}`);
    const [{ fromNs, widthNs }, { y }] = [await this.view(), await top.boundingBox()];
    const { x, width } = await this.canvas.boundingBox();
    return [x + EDGE_PX + ((timeNs - fromNs) / widthNs) * (width - 2 * EDGE_PX), y + (BAR_Y_PX[barRow] ?? DOT_Y_PX)];
  }

  /** A point below the last lane. */
  async emptyPoint(timeNs) {
    const [[x], { y, height }] = [await this.pointAt(timeNs), await this.canvas.boundingBox()];
    return [x, y + height - 10];
  }

  async drag(from, to, key) {
    const { mouse, keyboard } = this.page;
    if (key) await keyboard.down(key);
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 3 });
    await mouse.up();
    if (key) await keyboard.up(key);
  }

  /** Whether the canvas has a pixel in a theme's colour within `reachPx` of a point. */
  hasColor([x, y], token, reachPx = 2) {
    return this.canvas.evaluate((canvas, [x, y, token, reachPx]) => {
      const hex = getComputedStyle(canvas).getPropertyValue(token).trim();
      const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      const { left, top } = canvas.getBoundingClientRect();
      const sizePx = 2 * reachPx + 1;
      const { data } = canvas.getContext('2d').getImageData(x - left - reachPx, y - top - reachPx, sizePx, sizePx);
      return data.some((_, at) => at % 4 === 0 && wanted.every((value, i) => Math.abs(data[at + i] - value) < 10));
    }, [x, y, token, reachPx]);
  }

  /** Waits for a colour at a place, which is given as for `pointAt`. */
  expectColor(place, token, { reachPx, present = true } = {}) {
    return eventually(async () => this.hasColor(await this.pointAt(...place), token, reachPx), present);
  }
}

/** Opens the page with these URL parameters. */
export async function openTimeline(open, t, game, params, options) {
  const tab = await open(t, game.url, `#/timeline?${new URLSearchParams(params)}`, options);
  return { ...tab, timeline: new Timeline(tab.page) };
}
