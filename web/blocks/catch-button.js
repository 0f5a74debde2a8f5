// The button that starts to catch the writes to a field, and leads to them.
import { nothing } from '/vendor/lit.js';
import { post } from '../lib/api.js';
import { attempt } from '../state/notices.js';
import { pageHref } from '../state/route.js';
import { canControl, runOf } from '../state/runs.js';
import { worldById } from '../state/session.js';
import { button } from './controls.js';

/** @typedef {{ world_id: number, object: string | null, field: string }} FieldPlace `object` is null for a global */

/** @param {number} worldId */
export const canCatch = (worldId) => canControl(runOf(worldId)) && worldById(worldId)?.end_ns === null;

/** @param {FieldPlace} place */
export async function startCatch({ world_id: world, object, field }) {
  const started = await attempt(`Catching ${field}`, post('/catches', { world, object: object ?? undefined, field }));
  if (started) location.assign(pageHref('catches', { catch: started.id, worlds: world, t: null }));
}

/**
 * It is there only while the world runs.
 * @param {FieldPlace} place
 */
export const catchButton = (place) => (canCatch(place.world_id) ? button({
  label: 'Catch the writer',
  icon: 'target',
  title: `Record each write to ${place.field} from now on, with its file and line`,
  onClick: () => startCatch(place),
}) : nothing);
