// Turns plots from the API into the aligned columns that uPlot draws.
/** @import { Double, PlotPoint } from './types.js' */

/** @param {Double} value */
const finiteOrGap = (value) => (Number.isFinite(Number(value)) ? Number(value) : null);

/**
 * Times, then each plot's maximum, minimum and value. A plot is joined across another's times (undefined), and
 * broken where it is not finite (null).
 * @param {{ points: PlotPoint[] }[]} plots
 * @returns {[number[], ...(number | null | undefined)[][]]}
 */
export function alignPlots(plots) {
  const times = [...new Set(plots.flatMap((plot) => plot.points.map((point) => point.time_ns)))].sort((a, b) => a - b);
  const columns = plots.flatMap((plot) => {
    const byTime = new Map(plot.points.map((point) => [point.time_ns, point]));
    return /** @type {const} */ (['max', 'min', 'value']).map((field) => times.map((time) => {
      const point = byTime.get(time);
      return point && finiteOrGap(point[field]);
    }));
  });
  return [times, ...columns];
}
