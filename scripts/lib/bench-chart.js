// Draws the benchmarks' comparisons with peers as an SVG, with a panel of bars for each chart that rows name.

/** @typedef {import('../../tests/support/bench.js').Row} Row */

const WIDTH_PX = 720;
const LABEL_PX = 130;
const LONGEST_BAR_PX = 500;
const LINE_PX = 24;

/** @param {string} text */
const escaped = (text) => text.replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * @param {string} title
 * @param {Row[]} rows of one measure, each against another baseline
 * @returns {((y: number) => string)[]} its lines
 */
function panel(title, rows) {
  const bars = [['Porthole', rows[0].ours], ...rows.map((row) => [row.against, row.baseline])];
  const pxPerUnit = LONGEST_BAR_PX / Math.max(...bars.map(([, value]) => value));
  return [
    (y) => `<text x="16" y="${y}" font-weight="600">${escaped(title)}</text>`,
    ...bars.map(([name, value], index) => (y) => {
      const widthPx = Math.round(value * pxPerUnit);
      const fill = index === 0 ? '#3b82f6' : '#aab2bf';
      return `<text x="${LABEL_PX - 10}" y="${y}" text-anchor="end">${escaped(name)}</text>
<rect x="${LABEL_PX}" y="${y - 13}" width="${widthPx}" height="17" rx="2" fill="${fill}"/>
<text x="${LABEL_PX + widthPx + 8}" y="${y}">${value.toPrecision(3)} ${escaped(rows[0].unit)}</text>`;
    }),
    () => '',
  ];
}

/** @param {Row[]} rows */
export function drawChart(rows) {
  const charted = rows.filter((row) => row.chart !== undefined && row.baseline !== undefined);
  const lines = [...new Set(charted.map((row) => row.chart))].flatMap((title) =>
    panel(title, charted.filter((row) => row.chart === title)),
  );
  const size = `width="${WIDTH_PX}" height="${lines.length * LINE_PX}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1f2630">
<rect ${size} rx="6" fill="#fff"/>
${lines.map((line, index) => line((index + 1) * LINE_PX + 4)).join('\n')}</svg>
`;
}
