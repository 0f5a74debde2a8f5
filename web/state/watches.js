// Pinned snapshot rows. They are kept by name for each game, so they hold in every world and every run.
/** @import { ProviderKey } from '../lib/snapshots.js' */
import { isSameProvider, providerKey } from '../lib/snapshots.js';
import { preference } from './preferences.js';
import { session } from './session.js';

/** @typedef {{ app: string, provider: ProviderKey, rowKey: string, rowName: string }} Watch */

const stored = preference('watches', /** @type {Watch[]} */ ([]));

export const watches = () => stored.value.filter((watch) => watch.app === session.value?.app);

/**
 * @param {ProviderKey} provider
 * @param {string} rowKey
 */
export const findWatch = (provider, rowKey) =>
  watches().find((watch) => watch.rowKey === rowKey && isSameProvider(watch.provider, provider));

/**
 * @param {ProviderKey} provider
 * @param {string} rowKey
 * @param {string} rowName
 */
export function toggleWatch(provider, rowKey, rowName) {
  const existing = findWatch(provider, rowKey);
  const added = { app: session.peek()?.app ?? '', provider: providerKey(provider), rowKey, rowName };
  stored.value = existing ? stored.peek().filter((watch) => watch !== existing) : [...stored.peek(), added];
}
