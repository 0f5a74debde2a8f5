// What a frame, a range or the run came to: by zone, as a call tree, and as its longest instances.
/** @import { VirtualList } from '../../blocks/virtual-list.js' */
/** @import { Params } from '../../lib/api.js' */
/** @import { TreeRow } from '../../lib/profile-tables.js' */
/** @import { ZoneInstance, ZoneStatistics } from '../../lib/types.js' */
/** @import { Column } from './table.js' */
import { html, nothing } from '/vendor/lit.js';
import { icon } from '../../blocks/icon.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { View } from '../../blocks/view.js';
import { formatCount, formatDuration, formatName, formatTime, plural } from '../../lib/format.js';
import { treeRows } from '../../lib/profile-tables.js';
import { attempt } from '../../state/notices.js';
import { query } from '../../state/query.js';
import { param } from '../../state/route.js';
import {
  endingOf, hasFrames, hidesThreads, onlyThread, recording, scope, scopeParams, searchText, selectName,
  selectedName, selectedPlace, showInstance, showSlowest,
} from './choices.js';
import { functionsTable } from './functions.js';
import { durationColumn, nameCell, objectCell, shareCell, table, unknownsNote } from './table.js';

const MAX_ROWS = 10000;
const MAX_INSTANCES = 200;
/** Deeper rows are indented no further, so that their names stay in view. */
const MAX_INDENTS = 24;
const REFRESH = { everyMs: 1000 };

/** @param {Params} more */
function inScope(more) {
  const params = scopeParams();
  return params && { ...params, ...more };
}

const hasZones = () => Boolean(recording.value?.threads.length);
const noZones = () => emptyHint(searchText() ? 'No zone matches' : `No zones in this ${scope()}`);

/**
 * @param {number | undefined} count
 * @param {string} noun
 */
const leftOut = (count, noun) => (count ? [`The cheapest are left out: ${plural(count, noun)}.`] : []);

/** @param {string[]} sentences */
function notes(sentences) {
  const coversHidden = hidesThreads() && !onlyThread();
  return unknownsNote([...sentences, ...(coversHidden ? ['Hidden threads count too, unless only one is shown.'] : [])]);
}

export const hasPerFrame = () => hasFrames.value && scope() !== 'frame' && !onlyThread();
export const countsSelfPerFrame = () => param('per_frame') !== 'total';

/** @returns {Column<ZoneStatistics>[]} */
function perFrameColumns() {
  if (!hasPerFrame()) return [];
  const field = countsSelfPerFrame() ? 'self_per_frame' : 'total_per_frame';
  const what = `${countsSelfPerFrame() ? 'self' : 'total'} time per frame, over the frames in which it ran`;
  return [
    durationColumn('median', 'Median', (row) => row[field]?.median_ns, { title: `The median ${what}` }),
    durationColumn('p99', 'p99', (row) => row[field]?.p99_ns, { title: `The 99th percentile of its ${what}` }),
    durationColumn('max', 'Max', (row) => row[field]?.max_ns, { title: `The most ${what}` }),
  ];
}

const SELF_TITLE = 'Its own time, without that of the zones inside it';
const TOTAL_TITLE = 'With the zones inside it. Recursion is counted once';

class StatisticsTable extends View {
  #statistics = query(this, '/profile/statistics', () => inScope({ q: searchText() || null, limit: MAX_ROWS }),
    REFRESH);

  render() {
    const { data } = this.#statistics;
    if (data?.zones.length === 0 && data.functions.length > 0 && (!searchText() || !hasZones())) {
      return html`${queryError(this.#statistics)}${functionsTable(data, data.unknowns)}`;
    }
    const mostNs = data?.zones[0]?.self_ns ?? 0;
    const perFrame = perFrameColumns();
    /** @type {Column<ZoneStatistics>[]} */
    const columns = [
      { key: 'name', label: 'Zone', kind: 'name', value: (row) => row.name, cell: (row) => nameCell(row.name) },
      { key: 'count', label: 'Count', value: (row) => row.count, cell: (row) => formatCount(row.count) },
      durationColumn('self', 'Self', (row) => row.self_ns, { title: SELF_TITLE, mostNs }),
      durationColumn('total', 'Total', (row) => row.total_ns, { title: TOTAL_TITLE }),
      durationColumn('longest', 'Longest', (row) => row.longest_ns,
        { title: 'Its longest instance', isOptional: perFrame.length > 0 }),
      ...perFrame,
    ];
    return html`
      ${queryError(this.#statistics)}
      ${table({
        label: 'Zones',
        columns,
        rows: data?.zones,
        sort: '-self',
        isSelected: (row) => row.name === selectedName(),
        onPick: (row, options) => selectName(row.name, options),
        onActivate: (row) => attempt('Slowest instance', showSlowest(row.name)),
        empty: noZones(),
      })}
      ${notes([...data?.unknowns ?? [], ...leftOut(data?.zones_omitted, 'zone')])}`;
  }
}
customElements.define('ph-profile-statistics', StatisticsTable);

class CallTreeView extends View {
  static properties = { direction: {} };

  #tree = query(this, '/profile/tree', () => inScope({ direction: this.direction, limit: MAX_ROWS }), REFRESH);
  /** @type {Map<string, boolean>} */
  #opened = new Map();
  /** A zone can have many rows, so its name does not say which is selected. */
  #pickedPath = '';
  /** @type {TreeRow[]} */
  #rows = [];

  constructor() {
    super();
    this.direction = 'top_down';
    this.addEventListener('keydown', (event) => this.#onKey(event));
  }

  /** @param {TreeRow} row */
  #toggle({ path, isOpen }) {
    this.#opened.set(path, !isOpen);
    this.requestUpdate();
  }

  /**
   * @param {TreeRow} row
   * @param {{ replace: boolean }} options
   */
  #pick = (row, options) => {
    this.#pickedPath = row.path;
    selectName(row.name, options);
    this.requestUpdate();
  };

  /** @param {KeyboardEvent} event the right arrow opens a row, and the left closes it or else goes to its parent */
  #onKey(event) {
    const index = this.#rows.findIndex(({ path }) => path === this.#pickedPath);
    if (index < 0 || !['ArrowLeft', 'ArrowRight'].includes(event.key) || event.altKey) return;
    event.preventDefault();
    const row = this.#rows[index];
    const opens = event.key === 'ArrowRight';
    const parent = this.#rows.slice(0, index).findLast(({ depth }) => depth < row.depth);
    if (row.hasChildren && row.isOpen !== opens) {
      this.#toggle(row);
    } else if (!opens && parent) {
      this.#pick(parent, { replace: true });
      /** @type {VirtualList} */ (this.querySelector('ph-virtual-list')).reveal(this.#rows.indexOf(parent));
    }
  }

  /** @param {TreeRow} row */
  #nameCell(row) {
    return html`
      <span class="pf-indent" .style=${`--depth:${Math.min(row.depth, MAX_INDENTS)}`}>
        ${row.hasChildren ? html`
          <button type="button" tabindex="-1" aria-label=${formatName(row.name)} aria-expanded=${row.isOpen}
            @click=${() => this.#toggle(row)} @dblclick=${(/** @type {Event} */ event) => event.stopPropagation()}>
            ${icon(row.isOpen ? 'down' : 'right')}
          </button>` : nothing}
      </span>
      ${nameCell(row.name)}`;
  }

  render() {
    const data = this.#tree.args?.direction === this.direction ? this.#tree.data : undefined;
    this.#rows = treeRows(data?.nodes ?? [], this.#opened, searchText());
    const isTopDown = this.direction === 'top_down';
    const ranked = isTopDown ? 'total_ns' : 'self_ns';
    const mostNs = (data?.nodes ?? []).reduce((most, node) => Math.max(most, node[ranked]), 0);
    /**
     * A tree keeps its order, so its columns do not sort.
     * @type {(key: 'self_ns' | 'total_ns', label: string, title: string) => Column<TreeRow>}
     */
    const time = (key, label, title) =>
      durationColumn(key, label, (row) => row[key], { title, value: undefined, ...(key === ranked && { mostNs }) });
    const nameLabel = isTopDown ? 'Zone' : 'Zone, then its callers';
    /** @type {Column<TreeRow>[]} */
    const columns = [
      { key: 'name', label: nameLabel, kind: 'name', cell: (row) => this.#nameCell(row) },
      { key: 'count', label: 'Count', cell: (row) => formatCount(row.count) },
      time('self_ns', 'Self', SELF_TITLE),
      time('total_ns', 'Total', TOTAL_TITLE),
    ];
    return html`
      ${queryError(this.#tree)}
      ${table({
        label: 'Call tree',
        columns,
        rows: data && this.#rows,
        isSelected: (row) => row.path === this.#pickedPath,
        onPick: this.#pick,
        onActivate: (row) => (row.hasChildren ? this.#toggle(row) : attempt('Slowest instance', showSlowest(row.name))),
        empty: noZones(),
      })}
      ${notes([...data?.unknowns ?? [], ...leftOut(data?.nodes_omitted, 'row')])}`;
  }
}
customElements.define('ph-profile-tree', CallTreeView);

/** @param {ZoneInstance | null} instance */
export function isSelectedInstance(instance) {
  const place = selectedPlace();
  return Boolean(place && instance && instance.thread_id === place.threadId && instance.depth === place.depth
    && instance.begin_ns <= place.atNs && place.atNs <= instance.end_ns);
}

/** @param {ZoneInstance} instance */
export function instanceDuration({ duration_ns, is_open, is_cut_short }) {
  const ending = endingOf({ isOpen: is_open, isCutShort: is_cut_short });
  return ending ? html`<span title=${ending}>≥ ${formatDuration(duration_ns)}</span>` : formatDuration(duration_ns);
}

class LongestInstances extends View {
  #found = query(this, '/profile/search', () => inScope({ q: searchText() || null, limit: MAX_INSTANCES }), REFRESH);

  render() {
    const { data } = this.#found;
    const mostNs = data?.zones[0]?.duration_ns ?? 0;
    const hasObjects = data?.zones.some(({ object }) => object !== null);
    /** @type {Column<ZoneInstance>[]} */
    const columns = [
      {
        key: 'name',
        label: 'Zone',
        kind: 'name',
        cell: (row) => html`${nameCell(row.name)} <span class="faint clip">${row.text}</span>`,
      },
      { key: 'object', label: 'Object', kind: 'short', isOptional: true, cell: (row) => objectCell(row, row.end_ns) },
      { key: 'thread', label: 'Thread', kind: 'short', cell: (row) => html`<span class="clip">${row.thread}</span>` },
      { key: 'time', label: 'Began', kind: 'time', cell: (row) => formatTime(row.begin_ns, 6) },
      { key: 'frame', label: 'Frame', cell: (row) => row.frame },
      {
        key: 'duration',
        label: 'Duration',
        kind: 'share',
        cell: (row) => shareCell(instanceDuration(row), row.duration_ns / mostNs),
      },
    ];
    return html`
      ${queryError(this.#found)}
      ${table({
        label: 'Longest instances',
        columns: columns.filter(({ key }) => (key !== 'frame' || hasFrames.value) && (key !== 'object' || hasObjects)),
        rows: data?.zones,
        isSelected: isSelectedInstance,
        onPick: showInstance,
        empty: noZones(),
      })}
      ${notes(data?.unknowns ?? [])}`;
  }
}
customElements.define('ph-profile-longest', LongestInstances);
