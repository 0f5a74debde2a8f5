// Numbers over time, drawn as a line inside the band of each bucket's minimum and maximum.
/** @import { PlotPoint } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import uPlot from '/vendor/uplot.js';
import { colorTokenAt } from '../lib/colors.js';
import { SECOND_NS, formatNumber, formatTime, timeOriginNs } from '../lib/format.js';
import { alignPlots, valueAxis } from '../lib/plot-data.js';
import { decimalsFor } from '../lib/timeline-viewport.js';
import { theme, themeValue } from '../state/theme.js';
import { cursorNs, setCursor } from '../state/time.js';
import { View } from './view.js';

/** @typedef {{ label: string, points: PlotPoint[], colorToken?: string }} PlotSeries */

const TICK_STEPS_NS = [
  ...[1e3, 1e4, 1e5, 1e6, 1e7, 1e8].flatMap((power) => [power, 2 * power, 5 * power]),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400].map((seconds) => seconds * SECOND_NS),
];
const SERIES_PER_PLOT = 3;
/** The height that the value axis gives each step. The axis may add a step at its ends. */
const VALUE_STEP_PX = 20;
const TIME_AXIS_PX = 22;

/**
 * @param {PlotSeries} series
 * @param {number} index
 */
const tokenOf = (series, index) => series.colorToken ?? colorTokenAt(index);

/** Give it a height in CSS. It shows the time cursor, and a click moves that unless it has an `onPick`. */
class PlotView extends View {
  static properties = {
    series: { attribute: false },
    fromNs: { type: Number },
    toNs: { type: Number },
    label: {},
    timeAxis: { type: Boolean },
    gutterPx: { type: Number },
    onPick: { attribute: false },
    hovered: { state: true },
  };

  /** @type {uPlot | null} */
  #chart = null;
  #chartKey = '';
  #resizing = new ResizeObserver(() => this.requestUpdate());
  /** @type {PlotSeries[] | null} */
  #drawnSeries = null;
  #axis = valueAxis([], 1);

  constructor() {
    super();
    /** @type {PlotSeries[]} */
    this.series = [];
    this.fromNs = 0;
    this.toNs = 1;
    this.label = '';
    this.timeAxis = true;
    /** The width of the value axis. The rest of the element's width is exactly `fromNs` to `toNs`. */
    this.gutterPx = 44;
    /** @type {((timeNs: number, nsPerPx: number) => unknown) | undefined} */
    this.onPick = undefined;
    /** @type {number | null} */
    this.hovered = null;
  }

  connectedCallback() {
    super.connectedCallback();
    this.#resizing.observe(this);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#resizing.disconnect();
    this.#chart?.destroy();
    this.#chart = null;
  }

  /** @returns {uPlot.Axis[]} */
  #axes() {
    const appearance = {
      stroke: themeValue('--text-faint'),
      font: `10px ${themeValue('--font')}`,
      grid: { stroke: themeValue('--line-soft'), width: 1 },
      ticks: { show: false },
    };
    /** @type {uPlot.Axis.DynamicValues} */
    const times = (_chart, ticks, _axis, _space, stepNs) => ticks.map((tick) => formatTime(tick, decimalsFor(stepNs)));
    /** @type {uPlot.Axis.Splits} */
    const timeTicks = (_chart, _axis, fromNs, toNs, stepNs) => {
      const firstNs = timeOriginNs() + Math.ceil((fromNs - timeOriginNs()) / stepNs) * stepNs;
      return Array.from({ length: Math.floor((toNs - firstNs) / stepNs) + 1 }, (_, i) => firstNs + i * stepNs);
    };
    const timeAxis = { show: this.timeAxis, size: TIME_AXIS_PX, gap: 6, space: 80, incrs: TICK_STEPS_NS };
    const heights = () => this.#axis.ticks.map(({ height }) => height);
    const labels = () => this.#axis.ticks.map(({ label }) => label);
    return [
      { ...appearance, ...timeAxis, splits: timeTicks, values: times },
      { ...appearance, size: this.gutterPx, gap: 4, space: 1, splits: heights, values: labels },
    ];
  }

  #create() {
    const colors = this.series.map((series, index) => themeValue(tokenOf(series, index)));
    /** @param {string} color */
    const edge = (color) => ({ stroke: `${color}80`, width: 1, points: { show: false } });
    /** @param {string} stroke */
    const line = (stroke) => ({ stroke, width: 1.25, points: { size: 4, fill: stroke } });
    const chart = new uPlot({
      width: this.clientWidth,
      height: this.clientHeight,
      padding: [6, 0, this.timeAxis ? 0 : 6, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, bind: { dblclick: () => null } },
      scales: {
        x: { time: false, range: () => [this.fromNs, Math.max(this.toNs, this.fromNs + 1)] },
        y: { range: () => [0, 1] },
      },
      axes: this.#axes(),
      // Series 0 is the time. Each plot then has three: its maximum, its minimum and its value.
      series: [{}, ...colors.flatMap((stroke) => [edge(stroke), edge(stroke), line(stroke)])],
      bands: colors.map((color, index) => {
        const maxSeries = 1 + index * SERIES_PER_PLOT;
        return { series: [maxSeries, maxSeries + 1], fill: `${color}40` };
      }),
      hooks: { setCursor: [({ cursor }) => (this.hovered = cursor.idx ?? null)] },
    }, [[]], /** @type {HTMLElement} */ (this.querySelector('.plot-canvas')));
    chart.over.addEventListener('click', ({ offsetX }) => {
      const timeNs = chart.posToVal(offsetX, 'x');
      if (this.onPick) this.onPick(timeNs, chart.posToVal(offsetX + 1, 'x') - timeNs);
      else setCursor(timeNs);
    });
    return chart;
  }

  #readout() {
    const timeNs = this.hovered === null ? undefined : this.#chart?.data[0][this.hovered];
    if (timeNs === undefined) return nothing;
    return html`<div class="plot-readout">${formatTime(timeNs)}${this.series.map((series, index) => {
      const point = series.points.findLast((candidate) => candidate.time_ns <= timeNs);
      return point && html`
        <span class="swatch" .style=${`--color:var(${tokenOf(series, index)})`}></span>
        ${this.series.length > 1 ? series.label : nothing} <b>${formatNumber(point.value, 4)}</b>
        ${point.min === point.max ? nothing : `(${formatNumber(point.min, 4)} to ${formatNumber(point.max, 4)})`}`;
    })}</div>`;
  }

  #axisNote() {
    const { base, hasOffScale } = this.#axis;
    const notes = [base !== null && `From ${base}`, hasOffScale && 'Huge values are drawn at the edge'].filter(Boolean);
    if (!notes.length) return nothing;
    return html`<div class="plot-note" .style=${`left:${this.gutterPx}px`}>${notes.join(' · ')}</div>`;
  }

  /** @param {Map<string, unknown>} changed */
  willUpdate(changed) {
    const isResized = this.#chart?.height !== this.clientHeight;
    if (!changed.has('series') && !isResized) return;
    const heightPx = this.clientHeight - (this.timeAxis ? TIME_AXIS_PX : 0);
    this.#axis = valueAxis(this.series, Math.max(Math.floor(heightPx / VALUE_STEP_PX), 2));
    this.#drawnSeries = null;
  }

  render() {
    const share = ((cursorNs() ?? NaN) - this.fromNs) / (this.toNs - this.fromNs);
    const left = `left:calc(${this.gutterPx}px + (100% - ${this.gutterPx}px) * ${share})`;
    return html`
      <div class="plot-canvas" role="img" aria-label="Plot of ${this.label}"></div>
      ${share >= 0 && share <= 1 ? html`<div class="cursor-line" .style=${left}></div>` : nothing}
      ${this.#axisNote()}${this.#readout()}`;
  }

  /** @param {Map<string, unknown>} changed */
  updated(changed) {
    if (!this.isConnected || !this.clientWidth) return;
    const key = JSON.stringify([theme.value, this.timeAxis, this.gutterPx, timeOriginNs(), this.series.map(tokenOf)]);
    if (!this.#chart || key !== this.#chartKey) {
      this.#chart?.destroy();
      this.#chart = this.#create();
      this.#chartKey = key;
      this.#drawnSeries = null;
    }
    if (this.#chart.width !== this.clientWidth || this.#chart.height !== this.clientHeight) {
      this.#chart.setSize({ width: this.clientWidth, height: this.clientHeight });
    }
    if (this.series !== this.#drawnSeries) this.#chart.setData(alignPlots(this.series, this.#axis));
    else if (changed.has('fromNs') || changed.has('toNs')) this.#chart.setData(this.#chart.data);
    this.#drawnSeries = this.series;
  }
}
customElements.define('ph-plot', PlotView);
