// The keys that the Profile page has beside those of every track, and the steps from one match of a search to the next.
/** @import { HelpRow } from '../../blocks/track-keys.js' */
/** @import { ZoneSearch } from '../../lib/types.js' */
import { handleTrackKey } from '../../blocks/track-keys.js';
import { get } from '../../lib/api.js';
import { attempt, notify } from '../../state/notices.js';
import { mainWorld } from '../../state/selection.js';
import { cursorNs } from '../../state/time.js';
import { clearRange, hasRange, range } from '../../state/zoom.js';
import {
  chooseFrame, deselect, hasFrames, runParams, searchText, selectedInstance, selectedName, showInstance, shownFrame,
  shownThreads, zoom,
} from './choices.js';
import { stripZoom } from './strip.js';

/** @type {HelpRow[]} */
export const HELP = [
  ['Zoom to the range, zone or frame', 'Double click on a zone', ['Z']],
  ['Select a zone', 'Click on it', ['Shift ←↑↓→']],
  ['Go to the previous or next match', 'The arrows beside Search', ['K', 'J']],
  ['Ask why a frame was slow', 'Click on it in the strip', ['Y']],
  ['Collapse a thread, or open its menu', 'Click or right click on its name', ['Enter', 'Shift F10']],
];

/** Asks about the frame at the time cursor, or without one about the longest. */
export async function explainFrame() {
  const world = mainWorld()?.id;
  if (world === undefined || !hasFrames.value) return;
  const chosen = cursorNs() === null ? null : shownFrame.value;
  const frame = chosen ?? (await get('/profile/frames', { world, buckets: 0, worst: 1 })).worst.at(0);
  if (frame) chooseFrame(frame);
}

/**
 * Goes to the next zone that matches the search, or without one to the next instance of the selected zone.
 * @param {boolean} isForward
 */
export async function stepToMatch(isForward) {
  const wanted = searchText() ? { q: searchText() } : { name: selectedName() };
  const run = runParams();
  if (!run || wanted.name === null) return;
  const view = zoom.viewport();
  const startNs = selectedInstance.value?.begin_ns ?? (isForward ? view.fromNs - 1 : view.toNs + 1);
  const shownIds = new Set(shownThreads().map(({ id }) => id));
  /** @type {number | null} */
  let edgeNs = isForward ? startNs + 1 : startNs;
  const isStillWanted = () => searchText() === (wanted.q ?? '') && (wanted.q || selectedName() === wanted.name);
  while (edgeNs !== null && isStillWanted()) {
    const side = isForward ? { from: edgeNs, sort: 'earliest' } : { to: edgeNs, sort: 'latest' };
    /** @type {ZoneSearch} */
    const page = await get('/profile/search', { ...run, ...wanted, ...side, limit: 20 });
    const match = page.zones.find(({ thread_id }) => shownIds.has(thread_id));
    if (match) {
      showInstance(match, { replace: true });
      return;
    }
    edgeNs = page.has_more && page.continue_ns !== edgeNs ? page.continue_ns : null;
  }
  if (edgeNs === null) notify(`There is no ${isForward ? 'later' : 'earlier'} match.`);
}

function zoomToChoice() {
  const chosen = selectedInstance.value ?? (cursorNs() === null ? null : shownFrame.value);
  if (hasRange()) zoom.zoomToRange(range());
  else if (chosen) zoom.zoomToRange({ from: chosen.begin_ns, to: Math.max(chosen.end_ns, chosen.begin_ns + 1) });
}

/** @param {KeyboardEvent} event */
export function handleKey(event) {
  const isOnStrip = /** @type {Element} */ (event.target).matches('ph-profile-strip canvas');
  handleTrackKey(event, isOnStrip ? stripZoom : zoom, {
    z: zoomToChoice,
    y: () => attempt('Why was it slow', explainFrame()),
    j: () => attempt('Search', stepToMatch(true)),
    k: () => attempt('Search', stepToMatch(false)),
    escape: () => (selectedName() === null ? clearRange() : deselect()),
  });
}
