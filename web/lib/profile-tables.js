// The rows of the Profile page's tables: their order, a call tree's open branches, and a histogram's bars.
/** @import { CallNode, ZoneHistogram } from './types.js' */
import { compareNames } from './util.js';

/** The costliest branch starts open for as long as a child has at least this share of its parent's time. */
const HOT_SHARE = 0.25;

/** @typedef {CallNode & { path: string, hasChildren: boolean, isOpen: boolean }} TreeRow */
/** @typedef {{ node: CallNode, path: string, children: Branch[], hasMatch: boolean }} Branch */

/**
 * Whether a name passes a search. A blank search passes all.
 * @param {string} name
 * @param {string} search
 */
export const matchesSearch = (name, search) => name.toLowerCase().includes(search.toLowerCase());

/**
 * Rows without a value come last in either direction.
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string | number | null | undefined} valueOf
 * @param {boolean} isDescending
 */
export function sortedBy(rows, valueOf, isDescending) {
  const sign = isDescending ? -1 : 1;
  return rows.toSorted((first, second) => {
    const [a, b] = [valueOf(first) ?? null, valueOf(second) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === 'string' ? compareNames(a, String(b)) : a - Number(b));
  });
}

/**
 * @param {CallNode[]} nodes each is followed by its children
 * @param {string} search
 */
function branchesOf(nodes, search) {
  /** @type {Branch[]} */
  const roots = [];
  /** @type {Branch[]} */
  const ancestors = [];
  for (const node of nodes) {
    ancestors.length = Math.min(ancestors.length, node.depth);
    const parent = ancestors.at(-1);
    const path = `${parent?.path ?? ''}\n${node.name}`;
    const branch = { node, path, children: [], hasMatch: false };
    (parent?.children ?? roots).push(branch);
    ancestors.push(branch);
    if (search && matchesSearch(node.name, search)) for (const each of ancestors) each.hasMatch = true;
  }
  return roots;
}

/**
 * The rows of a call tree that are on show. Until the user says otherwise, the costliest path is open, or in a search
 * the way to each match.
 * @param {CallNode[]} nodes as the server lists them
 * @param {Map<string, boolean>} choices whether the user has opened or closed a row, by its path
 * @param {string} search
 * @returns {TreeRow[]}
 */
export function treeRows(nodes, choices, search) {
  /** @type {TreeRow[]} */
  const rows = [];
  /** @type {{ branch: Branch, isHot: boolean, isInMatch: boolean }[]} */
  const pending = branchesOf(nodes, search)
    .map((branch, i) => ({ branch, isHot: i === 0, isInMatch: false })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, path, children, hasMatch } = next.branch;
    if (search && !hasMatch && !next.isInMatch) continue;
    const opensByDefault = search ? children.some((child) => child.hasMatch) : next.isHot;
    const isOpen = children.length > 0 && (choices.get(path) ?? opensByDefault);
    rows.push({ ...node, path, hasChildren: children.length > 0, isOpen });
    if (!isOpen) continue;
    const isInMatch = next.isInMatch || matchesSearch(node.name, search);
    for (let i = children.length - 1; i >= 0; i--) {
      const isHot = next.isHot && i === 0 && children[i].node.total_ns >= HOT_SHARE * node.total_ns;
      pending.push({ branch: children[i], isHot, isInMatch });
    }
  }
  return rows;
}

/**
 * Places a histogram's buckets, as shares of its box. Both axes are logarithmic, so that one slow instance among
 * millions is still seen.
 * @param {ZoneHistogram['buckets']} buckets at least one, the shortest first
 */
export function histogramBars(buckets) {
  const [lowNs, highNs] = [buckets[0].low_ns, buckets[buckets.length - 1].high_ns];
  /** @param {number} durationNs */
  const shareOf = (durationNs) => Math.log((durationNs + 1) / (lowNs + 1)) / Math.log((highNs + 1) / (lowNs + 1));
  const peak = Math.max(...buckets.map(({ count }) => count));
  const bars = buckets.map((bucket) => ({
    ...bucket,
    left: shareOf(bucket.low_ns),
    width: shareOf(bucket.high_ns) - shareOf(bucket.low_ns),
    height: Math.log1p(bucket.count) / Math.log1p(peak),
  }));
  return { lowNs, highNs, bars, shareOf };
}
