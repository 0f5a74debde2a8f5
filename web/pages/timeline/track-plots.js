// The plots under the track, and the menu that picks them.
/** @import { FetchWindow } from '../../lib/timeline-viewport.js' */
/** @import { Plot } from '../../lib/types.js' */
import { guard, html, nothing } from '/vendor/lit.js';
import { queryError } from '../../blocks/layout.js';
import { openMenu } from '../../blocks/menu.js';
import { endedFigure, plotFigure } from '../../blocks/plot-figure.js';
import '../../blocks/plot.js';
import { View } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { colorTokenAt } from '../../lib/colors.js';
import { formatName, formatNumber, percent } from '../../lib/format.js';
import { widthOf } from '../../lib/timeline-viewport.js';
import { compareNames, groupBy } from '../../lib/util.js';
import { attempt } from '../../state/notices.js';
import { query } from '../../state/query.js';
import { selectedWorldIds } from '../../state/selection.js';
import { worldName } from '../../state/session.js';
import { cursorNs } from '../../state/time.js';
import { hasRange, range } from '../../state/zoom.js';
import { shownPlots, togglePlot } from './layout.js';
import { viewport } from './zoom.js';

/** The width of the value axis. It stands in the gutter, so that the plot itself lines up with the track. */
const AXIS_PX = 44;
/** A line needs fewer points than the track has pixels; each still carries its minimum and maximum. */
const TRACK_BUCKETS_PER_POINT = 2;

/** @param {MouseEvent} click */
export async function openPlotPicker(click) {
  const anchor = /** @type {Element} */ (click.currentTarget);
  const answer = await attempt('Plots', get('/plots', { world: selectedWorldIds(), buckets: 0 }));
  if (!answer) return;
  const named = [...groupBy(answer.plots, (plot) => plot.name)].sort(([a], [b]) => compareNames(a, b));
  openMenu(anchor, 'Plots', () => (named.length ? named.map(([name, [plot]]) => ({
    label: formatName(name),
    detail: plot.last === null ? '' : formatNumber(plot.last, 4),
    checked: shownPlots().includes(name),
    keepOpen: true,
    run: () => togglePlot(name),
  })) : [{ heading: 'No plots yet. Record one with PH_PLOT.' }]));
}

/**
 * Each world has the same colour in every plot.
 * @param {Plot} plot
 */
const colorTokenOf = (plot) => colorTokenAt(Math.max(selectedWorldIds().indexOf(plot.world_id), 0));

/**
 * The value at the time cursor, or else at the right edge.
 * @param {Plot} plot
 */
function currentValue(plot) {
  const cursor = cursorNs();
  const atEdge = plot.points.findLast((point) => point.time_ns <= viewport().toNs);
  const edgeFigure = endedFigure(plot, viewport().toNs) ?? (atEdge && formatNumber(atEdge.value, 3));
  const figure = cursor === null ? edgeFigure : plotFigure(plot, cursor, 3);
  return figure && html`
    <span title=${worldName(plot.world_id)}>
      <span class="swatch" .style=${`--color:var(${colorTokenOf(plot)})`}></span> ${figure}
    </span>`;
}

function rangeShade() {
  if (!hasRange()) return nothing;
  const view = viewport();
  const left = percent(((range().from ?? -Infinity) - view.fromNs) / widthOf(view));
  const right = percent((view.toNs - (range().to ?? Infinity)) / widthOf(view));
  return html`<div class="tl-plot-range"><div .style=${`left:${left};right:${right}`}></div></div>`;
}

class TimelinePlots extends View {
  static properties = { window: { attribute: false } };

  #plots = query(this, '/plots', () => {
    if (!this.window || !shownPlots().length) return null;
    const { fromNs, toNs, bucketNs } = this.window;
    const buckets = (toNs - fromNs) / bucketNs / TRACK_BUCKETS_PER_POINT;
    return { world: selectedWorldIds(), name: shownPlots(), from: fromNs, to: toNs, buckets };
  }, { everyMs: () => (viewport().follows ? 100 : 500) });

  constructor() {
    super();
    /** @type {FetchWindow | null} */
    this.window = null;
  }

  /** @param {string} name */
  #plotRow(name) {
    const plots = this.#plots.data?.plots.filter((plot) => plot.name === name) ?? [];
    if (!plots.length) return nothing;
    const { fromNs, toNs } = viewport();
    const series = () => plots.map((plot) => (
      { label: worldName(plot.world_id), points: plot.points, colorToken: colorTokenOf(plot) }));
    return html`
      <div class="tl-plot" role="group" aria-label=${formatName(name)}>
        <div class="tl-plot-name">
          <div class="clip" title=${name}>${formatName(name)}</div>
          <div class="tl-plot-values">${plots.map(currentValue)}</div>
        </div>
        <ph-plot label=${formatName(name)} .series=${guard([this.#plots.data, name], series)}
          .fromNs=${fromNs} .toNs=${toNs} .timeAxis=${false} .gutterPx=${AXIS_PX}></ph-plot>
        ${rangeShade()}
      </div>`;
  }

  render() {
    return html`${queryError(this.#plots)}${shownPlots().map((name) => this.#plotRow(name))}`;
  }
}
customElements.define('ph-timeline-plots', TimelinePlots);
