// Waiting for a condition. The time limit only ends a test that would hang, so it is generous.
import { setTimeout as sleep } from 'node:timers/promises';

export const PATIENCE_MS = 60_000;

/**
 * Resolves to the first truthy result of `check`.
 * @template T
 * @param {() => T | Promise<T>} check
 * @param {string} [what] names the condition when it never comes
 */
export async function waitUntil(check, what = String(check), timeoutMs = PATIENCE_MS) {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 2, 100)) {
    const result = await check();
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(pauseMs);
  }
}
