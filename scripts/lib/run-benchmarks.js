// Runs benchmarks one after another and prints their rows as one table. Exits with 1 only if one could not run.
import { readdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { formatTable, verdictOf } from '../../tests/support/bench.js';
import { drawChart } from './bench-chart.js';

const CHART = 'docs/images/performance.svg';
const FOLDER = new URL('../../tests/bench/', import.meta.url);
const SUFFIX = '.bench.js';

const known = readdirSync(FOLDER).filter((file) => file.endsWith(SUFFIX)).map((file) => file.slice(0, -SUFFIX.length));
const asked = process.argv.slice(2).filter((word) => word !== '--chart');
const names = asked.length > 0 ? asked : known.sort();
const unknown = names.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}`);
  process.exit(2);
}

/** @type {import('../../tests/support/bench.js').Row[]} */
const rows = [];
let hasFailed = false;
for (const name of names) {
  console.error(`Measuring ${name}`);
  try {
    const { default: measure } = await import(new URL(name + SUFFIX, FOLDER).href);
    await measure((row) => rows.push(row));
  } catch (error) {
    console.error(error);
    rows.push({ measure: name, skipped: 'the benchmark failed' });
    hasFailed = true;
  }
}

/** @param {string} verdict */
const count = (verdict) => rows.filter((row) => verdictOf(row) === verdict).length;
console.log(`\n${formatTable(rows)}\n`);
console.log(`${count('met')} met, ${count('missed')} missed, on ${cpus().length} × ${cpus()[0].model}`);
if (process.argv.includes('--chart') && names.includes('recording')) writeFileSync(CHART, drawChart(rows));
process.exit(hasFailed ? 1 : 0);
