// Remembers how snapshot rows have changed while they were on screen, for their glow and their graph.
/** @import { Snapshot, SnapshotRow } from './types.js' */
import { keyRows } from './snapshots.js';

const GRAPH_VALUES = 60;
export const GLOW_MS = 2000;

/** @typedef {{ content: string, changedAtMs: number | null, values: number[] }} RowHistory */

/** @param {SnapshotRow} row */
const contentOf = (row) => JSON.stringify([row.text, row.value, row.state]);

export class ValueHistory {
  /** @type {Map<number, { timeNs: number, rows: Map<string, RowHistory> }>} */
  #providers = new Map();
  /** @type {Snapshot[] | undefined} */
  #observed;

  /**
   * Takes in what is now on screen, and forgets the rest. Going back in time starts the graphs afresh.
   * @param {Snapshot[] | undefined} snapshots
   * @param {number} nowMs
   */
  observe(snapshots, nowMs) {
    if (snapshots === this.#observed) return;
    this.#observed = snapshots;
    this.#providers = new Map(snapshots?.map((snapshot) => {
      const before = this.#providers.get(snapshot.id);
      const timeNs = snapshot.time_ns ?? 0;
      const rows = new Map(keyRows(snapshot.rows).map(({ key, row }) => {
        const past = before?.rows.get(key);
        const content = contentOf(row);
        if (past?.content === content) return [key, past];
        const earlier = past && before && before.timeNs <= timeNs ? past.values : [];
        const isNumber = row.value !== undefined && typeof row.value !== 'boolean';
        const values = isNumber ? [...earlier, Number(row.value)].slice(-GRAPH_VALUES) : [];
        return [key, { content, changedAtMs: past ? nowMs : null, values }];
      }));
      return [snapshot.id, { timeNs, rows }];
    }));
  }

  /**
   * @param {number} providerId
   * @param {string} rowKey
   */
  of(providerId, rowKey) {
    return this.#providers.get(providerId)?.rows.get(rowKey);
  }
}
