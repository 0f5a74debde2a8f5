// Choices that the browser remembers, shared by its tabs.
import { Signal } from '../lib/signal.js';

/**
 * A signal whose value outlives the tab. Make one for each name, at the top of a module.
 * @template T
 * @param {string} name
 * @param {T} fallback
 * @param {'localStorage' | 'sessionStorage'} [storage] the second is for this tab alone
 * @returns {Signal<T>}
 */
export function preference(name, fallback, storage = 'localStorage') {
  const key = `porthole.${name}`;
  const read = () => {
    try {
      const stored = JSON.parse(window[storage].getItem(key) ?? 'null');
      return stored !== null && stored.constructor === Object(fallback).constructor ? stored : fallback;
    } catch {
      return fallback;
    }
  };
  const signal = new Signal(read());
  signal.subscribe(() => {
    try {
      window[storage].setItem(key, JSON.stringify(signal.peek()));
    } catch {
      // With storage blocked or full, the choice still holds for this tab.
    }
  });
  // Clearing the storage names no key.
  addEventListener('storage', (event) => (event.key ?? key) === key && signal.setIfDifferent(read()));
  return signal;
}
