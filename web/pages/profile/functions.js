// The functions in which samples found the game's threads. They need no zones, so they stand in where there are none.
/** @import { FunctionStatistics, Sampling } from '../../lib/types.js' */
/** @import { Column } from './table.js' */
import { html, nothing } from '/vendor/lit.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { sourceLink } from '../../blocks/source-link.js';
import { View } from '../../blocks/view.js';
import { formatCount, plural } from '../../lib/format.js';
import { query } from '../../state/query.js';
import { param, setParams } from '../../state/route.js';
import { hidesThreads, onlyThread, scope, scopeParams, searchText } from './choices.js';
import { durationColumn, table, unknownsNote } from './table.js';

/** @typedef {{ functions: FunctionStatistics[], sampling: Sampling }} Sampled */

const MAX_ROWS = 10000;
const MAX_NAMED = 3;

/**
 * @param {number} mostNs
 * @returns {Column<FunctionStatistics>[]}
 */
const columns = (mostNs) => [
  {
    key: 'name',
    label: 'Function',
    kind: 'name',
    value: (row) => row.name,
    cell: (row) => html`
      <span class="clip" title=${row.name}>${row.name}</span>
      <span class="faint clip">${sourceLink(row.file, row.line)}</span>`,
  },
  {
    key: 'samples',
    label: 'Samples',
    title: 'Those in which it was the innermost function',
    value: (row) => row.self_samples,
    cell: (row) => formatCount(row.self_samples),
  },
  durationColumn('self', 'Self', (row) => row.self_ns,
    { title: 'The running time that those samples stand for', mostNs }),
  durationColumn('total', 'Total', (row) => row.total_ns,
    { title: 'With the functions that it calls. Recursion is counted once' }),
];

/**
 * The sampled functions that match the search, and what their figures leave out.
 * @param {Sampled | undefined} answer undefined while it loads
 * @param {string[]} [more] further sentences for the note under the table
 */
export function functionsTable(answer, more = []) {
  const wanted = searchText().toLowerCase();
  const rows = answer?.functions.filter(({ name }) => name.toLowerCase().includes(wanted));
  const omitted = answer ? answer.sampling.function_count - answer.functions.length : 0;
  const notes = [
    ...answer?.sampling.notes.map((note) => `${note}.`) ?? [],
    ...(omitted > 0 ? [`The cheapest are left out: ${plural(omitted, 'function')}.`] : []),
    ...more,
  ];
  return html`
    ${table({
      label: 'Sampled functions',
      columns: columns((rows ?? []).reduce((most, row) => Math.max(most, row.self_ns), 0)),
      rows,
      sort: '-samples',
      isSelected: (row) => row.name === param('function'),
      onPick: (row, options) => setParams({ function: row.name }, options),
      empty: answer?.functions.length
        ? emptyHint('No function matches')
        : emptyHint(`No samples in this ${scope()}`, 'A thread gives samples only while it runs outside the kernel.'),
    })}
    ${unknownsNote(notes)}`;
}

/**
 * One sentence on a frame's samples, which leads to all of them.
 * @param {Sampled} answer
 */
export function frameSamples({ functions, sampling }) {
  const named = functions.filter((row) => row.self_samples > 0).slice(0, MAX_NAMED);
  if (named.length === 0) return nothing;
  return html`
    <p>
      <button type="button" class="link" @click=${() => setParams({ view: 'functions', scope: 'frame', sort: null })}>
        ${plural(sampling.samples, 'sample')}</button>:
      ${named.map((row) => `${row.self_samples} in ${row.name}`).join(', ')}
    </p>`;
}

class FunctionsView extends View {
  #statistics = query(this, '/profile/statistics', () => {
    const params = scopeParams();
    return params && { ...params, limit: MAX_ROWS };
  }, { everyMs: 1000 });

  render() {
    const hidden = hidesThreads() && !onlyThread() ? ['Hidden threads count too, unless only one is shown.'] : [];
    return html`${queryError(this.#statistics)}${functionsTable(this.#statistics.data, hidden)}`;
  }
}
customElements.define('ph-profile-functions', FunctionsView);
