// Drives the Profile page as a user does.
import { startProgram } from '../../support/program.js';
import { button, eventually, region } from './game.js';

const EDGE_PX = 8;
const ROW_PX = 18;

/** Starts profile_scene. `hitch` is the instance of `load_chunk` that makes its frame 30 slow. */
export async function startScene(mode) {
  const game = await startProgram('profile_scene', { args: mode ? [mode] : [] });
  const [hitch] = (await game.get('/profile/search', { name: 'load_chunk' })).zones;
  return Object.assign(game, { hitch });
}

export class Profile {
  constructor(page) {
    this.page = page;
    this.flame = page.getByRole('application', { name: 'Flame chart' });
    this.strip = page.getByRole('application', { name: 'Frame times' });
    this.zone = region(page, 'Selected zone');
    this.zoneName = this.zone.getByRole('heading', { level: 2 });
    this.verdict = page.getByRole('group', { name: 'Verdict' });
    this.threads = page.getByRole('group', { name: 'Threads' });
    this.tooltip = page.getByRole('tooltip');
    this.search = page.getByRole('searchbox', { name: 'Search zones' });
  }

  button(name) {
    return button(this.page, name);
  }

  row(text) {
    return this.page.getByRole('row').filter({ hasText: text }).first();
  }

  /** The rows that are drawn, in the column of this heading. */
  column(heading) {
    return this.page.locator(`.list-row > [aria-description="${heading}"]`)
      .evaluateAll((cells) => cells.map((cell) => cell.textContent.trim().replace(/\s+/g, ' ')));
  }

  expectColumn(heading, texts) {
    return eventually(() => this.column(heading), texts);
  }

  /** A chart's viewport, once it has its data. */
  async view(canvas = this.flame) {
    const { fromNs, toNs } = await canvas.and(this.page.locator('[aria-busy=false]'))
      .evaluate((element) => ({ ...element.dataset }));
    return { fromNs: Number(fromNs), toNs: Number(toNs), widthNs: toNs - fromNs };
  }

  async xOf(timeNs, canvas = this.flame) {
    const [{ fromNs, widthNs }, { x, width }] = [await this.view(canvas), await canvas.boundingBox()];
    return x + EDGE_PX + ((timeNs - fromNs) / widthNs) * (width - 2 * EDGE_PX);
  }

  /** Where a moment is in the window, on one row of a thread. */
  async pointAt(timeNs, thread, depth) {
    const x = await this.xOf(timeNs);
    const { y } = await this.threads.getByRole('button', { name: thread }).boundingBox();
    return [x, y + 12 + depth * ROW_PX];
  }

  pointOn({ begin_ns, end_ns, thread, depth }) {
    return this.pointAt((begin_ns + end_ns) / 2, thread, depth);
  }

  /** Resolves to a function that gives the texts that the flame chart has painted since. */
  async recordLabels() {
    const labels = await this.flame.evaluateHandle((canvas) => {
      const [pen, texts] = [canvas.getContext('2d'), new Set()];
      pen.fillText = (text, ...place) => {
        texts.add(text);
        CanvasRenderingContext2D.prototype.fillText.call(pen, text, ...place);
      };
      canvas.closest('ph-profile-flame').requestUpdate();
      return texts;
    });
    return () => labels.evaluate((texts) => [...texts].join('\n'));
  }
}

/** Opens the page with these URL parameters. */
export async function openProfile(open, t, game, params, options) {
  const tab = await open(t, game.url, `#/profile?${new URLSearchParams(params)}`, options);
  return { ...tab, profile: new Profile(tab.page) };
}
