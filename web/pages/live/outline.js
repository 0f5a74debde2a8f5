// Lays providers out as the rows of the list: each category, then its providers.
/** @import { Provider } from '../../lib/types.js' */
import { compareNames, groupBy } from '../../lib/collections.js';
import { providerLabel } from '../../lib/snapshots.js';

/** @typedef {{ category: string | null, count: number, provider?: undefined }} GroupRow `category` null is "all" */
/** @typedef {GroupRow | { category: string, provider: Provider }} OutlineRow */

/**
 * By category and name, with the same provider of several worlds together.
 * @param {Provider[]} providers
 */
export const sortProviders = (providers) => providers
  .map((provider) => ({ provider, label: providerLabel(provider) }))
  .sort((a, b) => compareNames(a.provider.category, b.provider.category)
    || compareNames(a.label, b.label) || a.provider.world_id - b.provider.world_id)
  .map(({ provider }) => provider);

/**
 * @param {Provider[]} sorted
 * @param {string[]} folded the categories whose providers are left out
 * @returns {OutlineRow[]}
 */
export function outline(sorted, folded) {
  const groups = [...groupBy(sorted, (provider) => provider.category)].flatMap(([category, providers]) => [
    { category, count: providers.length },
    ...(folded.includes(category) ? [] : providers.map((provider) => ({ category, provider }))),
  ]);
  return [{ category: null, count: sorted.length }, ...groups];
}
