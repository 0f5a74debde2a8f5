// Sums up the last minute: a card for each source, and plots of the frame time and of the game's own values.
/** @import { Plot, Timeline } from '../../lib/types.js' */
import { html, nothing, repeat } from '/vendor/lit.js';
import { clearedWorlds } from '../../blocks/cleared.js';
import { button } from '../../blocks/controls.js';
import { emptyHint, panel, queryError } from '../../blocks/layout.js';
import { problemCounts, sourceChip, sparkline } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { endedFigure, plotFigure } from '../../blocks/plot-figure.js';
import '../../blocks/plot.js';
import { View } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { colorAt, colorOf, colorTokenAt } from '../../lib/colors.js';
import { SECOND_NS, formatCount, formatDuration, formatName, formatNumber } from '../../lib/format.js';
import { BUCKET, BUCKET_FIELDS } from '../../lib/timeline-summary.js';
import { compareNames, sumCounts, toggled } from '../../lib/util.js';
import { framesOverlapping } from '../../state/frames.js';
import { frameHref, sourceHref } from '../../state/links.js';
import { attempt } from '../../state/notices.js';
import { preference } from '../../state/preferences.js';
import { Query, query } from '../../state/query.js';
import { pageHref } from '../../state/route.js';
import { isMerged, selectedWorldIds } from '../../state/selection.js';
import { worldName } from '../../state/session.js';
import { cursorNs, pausedAtNs, peekNowNs, setCursor, shownRange } from '../../state/time.js';

const MINUTE_NS = 60 * SECOND_NS;

/** A query's arguments. `endNs` is null while the minute moves along with now. */
function minuteScope() {
  const { beginNs, endNs } = shownRange(pausedAtNs.value ?? Infinity);
  return { world: selectedWorldIds(), beginNs, endNs: endNs < Infinity ? endNs : null };
}

/** @param {ReturnType<typeof minuteScope>} scope */
function minuteParams({ world, beginNs, endNs }) {
  const to = Math.max(endNs ?? peekNowNs(), beginNs) + 1;
  return { world, from: Math.max(to - MINUTE_NS, beginNs), to };
}

/**
 * A source's count in each bucket, over all worlds.
 * @param {Timeline} timeline
 * @param {string} source
 */
function activity({ from_ns, to_ns, bucket_ns, lanes, markers }, source) {
  const first = Math.floor(from_ns / bucket_ns);
  const counts = Array(Math.max(Math.ceil(to_ns / bucket_ns) - first, 2)).fill(0);
  for (const { start_ns, buckets } of lanes.filter((lane) => lane.source === source)) {
    for (let i = 0; i < buckets.length; i += BUCKET_FIELDS) {
      const index = Math.floor(start_ns / bucket_ns) + buckets[i + BUCKET.index] - first;
      if (index in counts) counts[index] += buckets[i + BUCKET.count];
    }
  }
  // Markers are listed apart from the lanes.
  if (source === 'Marker') {
    for (const { time_ns } of markers) counts[Math.floor(time_ns / bucket_ns) - first]++;
  }
  return counts;
}

/** @param {ReturnType<typeof minuteScope>} scope */
async function loadCards(scope) {
  const minute = minuteParams(scope);
  const [ever, recent, timeline] = await Promise.all([
    get('/sources', { world: scope.world }), get('/sources', minute), get('/timeline', { ...minute, buckets: 48 }),
  ]);
  return [...new Set(ever.sources.map(({ source }) => source))].sort(compareNames).map((source) => ({
    source,
    counts: sumCounts(recent.sources.filter((entry) => entry.source === source)),
    activity: activity(timeline, source),
  }));
}

class SourceCards extends View {
  #cards = new Query(this, minuteScope, loadCards, { everyMs: 500, poll: true });

  render() {
    if (this.#cards.data?.length === 0) {
      if (clearedWorlds().length) return panel('Sources', emptyHint('No events since Clear'));
      return panel('Sources', emptyHint('No events yet', 'Each source of events gets a card here. Record one with',
        'PH_EVENT(ph_in(world), "Combat", "Hit", PH_INFO, "took %d damage", damage);'));
    }
    return html`
      ${queryError(this.#cards)}
      <nav class="source-cards" aria-label="Sources in the last minute">
        ${this.#cards.data?.map(({ source, counts, activity: values }) => html`
          <a class="source-card" href=${sourceHref(source)}>
            <span class="card-line">${sourceChip(source)}<span class="spacer"></span>${problemCounts(counts)}</span>
            <span class="card-figure">
              <b>${formatCount(counts.count)}</b> <span class="faint">last minute</span>
            </span>
            ${sparkline(values, { color: colorOf(source), fromZero: true })}
          </a>`) ?? nothing}
      </nav>`;
  }
}
customElements.define('ph-source-cards', SourceCards);

const FRAME_TIME = 'Frame time';
const SHOWN_BY_DEFAULT = 2;

/** `names` is null until the user has chosen. */
const choice = preference('overview.plots', { names: /** @type {string[] | null} */ (null) });

/**
 * A plot's value at the time cursor, or else its latest.
 * @param {Plot} plot
 * @param {number} endNs of the minute
 */
function figure(plot, endNs) {
  const cursor = cursorNs();
  if (cursor !== null) return plotFigure(plot, cursor, 4);
  return endedFigure(plot, endNs) ?? formatNumber(plot.points.at(-1)?.value ?? plot.last ?? 'NaN', 4);
}

/** A click on the plot of frame times means the longest frame within this distance. */
const SPIKE_REACH_PX = 8;

/**
 * The longest frame of these worlds in a range.
 * @param {{ world: number[], from: number, to: number }} params
 */
async function longestFrame({ world: worldIds, from, to }) {
  const strips = await Promise.all(
    worldIds.map((world) => framesOverlapping({ world, from, to, buckets: 0, worst: 1 })));
  const frames = strips.flatMap(({ world_id, worst }) => worst.map((frame) => ({ ...frame, world_id })));
  return frames.sort((a, b) => b.duration_ns - a.duration_ns).at(0);
}

/**
 * @param {number} timeNs
 * @param {number} nsPerPx
 */
async function explainSpike(timeNs, nsPerPx) {
  const [from, to] = [-1, 1].map((side) => Math.round(timeNs + side * SPIKE_REACH_PX * nsPerPx));
  const frame = await attempt('Find the frame', longestFrame({ world: selectedWorldIds(), from, to }));
  if (frame) location.assign(frameHref(frame.world_id, frame));
  else setCursor(timeNs);
}

class OverviewPlots extends View {
  #list = query(this, '/plots', () => ({ world: selectedWorldIds(), buckets: 0 }), { everyMs: 2000 });
  #plots = new Query(this, () => ({ ...minuteScope(), name: [FRAME_TIME, ...this.#chosen()] }), async (scope) => {
    const minute = minuteParams(scope);
    return { ...minute, ...await get('/plots', { ...minute, name: scope.name, buckets: 300 }) };
  });

  #longest = new Query(this, minuteScope, (scope) => longestFrame(minuteParams(scope)), { everyMs: 1000 });

  #longestLink() {
    const frame = this.#longest.data;
    return frame && html`
      <a class="link overview-longest" href=${frameHref(frame.world_id, frame)}>
        Why did frame ${frame.frame} take ${formatDuration(frame.duration_ns)}?
      </a>`;
  }

  #available() {
    const names = new Set(this.#list.data?.plots.map((plot) => plot.name));
    return [...names].filter((name) => name !== FRAME_TIME).sort(compareNames);
  }

  #chosen() {
    const { names } = choice.value;
    return this.#available().filter((name, index) => names?.includes(name) ?? index < SHOWN_BY_DEFAULT);
  }

  /** @param {MouseEvent} event */
  #choose(event) {
    openMenu(event, 'Plots', () => this.#available().map((name) => ({
      label: formatName(name),
      checked: this.#chosen().includes(name),
      keepOpen: true,
      run: () => (choice.value = { names: toggled(choice.peek().names ?? this.#chosen(), name) }),
    })));
  }

  /**
   * @param {string} name
   * @param {{ plots: Plot[], from: number, to: number }} data
   */
  #plot(name, { plots, from, to }) {
    const series = plots.filter((plot) => plot.name === name).map((plot) => {
      const index = Math.max(selectedWorldIds().indexOf(plot.world_id), 0);
      return { ...plot, label: worldName(plot.world_id), index, colorToken: colorTokenAt(index) };
    });
    return html`
      <div class="overview-plot" role="group" aria-label=${formatName(name)}>
        <div class="card-line">
          <a class="clip muted" href=${pageHref('timeline', { plot: name })}>${formatName(name)}</a>
          <span class="spacer"></span>
          ${series.map(({ label, index, ...plot }) => html`
            <span class="source-chip" title=${label}>
              ${isMerged() ? html`<span class="swatch" .style=${`--color:${colorAt(index)}`}></span>
                <span class="faint clip">${label}</span>` : nothing}
              <b>${figure(plot, to)}${name === FRAME_TIME ? '\u00a0ms' : ''}</b>
            </span>`)}
        </div>
        <ph-plot label=${name} .series=${series} .fromNs=${from} .toNs=${to}
          .onPick=${name === FRAME_TIME ? explainSpike : undefined}></ph-plot>
        ${name === FRAME_TIME ? this.#longestLink() : nothing}
      </div>`;
  }

  render() {
    const { data } = this.#plots;
    const names = [FRAME_TIME, ...this.#chosen()].filter((name) => data?.plots.some((plot) => plot.name === name));
    const actions = this.#available().length
      ? button({ label: 'Choose plots', menu: true, onClick: (event) => this.#choose(event) })
      : nothing;
    return panel({ title: 'Plots', actions, flush: true }, html`
      ${queryError(this.#list, this.#plots)}
      ${data && repeat(names, (name) => name, (name) => this.#plot(name, data))}
      ${data && !names.length
        ? emptyHint('No frames to plot', 'Frame time is plotted while a world calls', 'ph_tick(world);')
        : nothing}`);
  }
}
customElements.define('ph-overview-plots', OverviewPlots);
