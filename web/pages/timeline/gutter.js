// The names of the track's lanes, and their menus.
/** @import { MenuItem } from '../../blocks/menu.js' */
/** @import { LaneKey, Layout, TrackLane } from '../../lib/timeline-lanes.js' */
import { html } from '/vendor/lit.js';
import { signal } from '/vendor/signals.js';
import { sourceChip } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { formatName } from '../../lib/format.js';
import { threadOfLane } from '../../lib/timeline-lanes.js';
import { toggled } from '../../lib/util.js';
import { setParams } from '../../state/route.js';
import { selectWorlds } from '../../state/selection.js';
import { worldName } from '../../state/session.js';
import { lanesBy } from './layout.js';
import { nameItems } from './menus.js';

/** Lanes whose bars stay tall enough to be read, even if others then have to be scrolled to. */
export const expandedLanes = signal(/** @type {LaneKey[]} */ ([]));

/** @param {LaneKey} key of a world or a source */
export const laneLabel = (key) => (typeof key === 'number' ? worldName(key) : formatName(key));

/**
 * @param {LaneKey} key
 * @param {string} name
 * @returns {MenuItem[]}
 */
function filterItems(key, name) {
  if (typeof key === 'number') return [{ label: `Only world ${name}`, icon: 'filter', run: () => selectWorlds([key]) }];
  if (lanesBy() !== 'thread') return nameItems('source', key);
  const { worldId, thread } = threadOfLane(key);
  // Another world may be another process, where that number is a different thread.
  const run = () => setParams({ thread, worlds: worldId });
  return [{ label: `Only ${name}`, icon: 'filter', disabled: thread === null, run }];
}

/**
 * @param {TrackLane} lane
 * @param {string} name
 */
function laneName({ key, heightPx }, name) {
  /** @param {MouseEvent} event */
  const open = (event) => openMenu(event, name, [
    ...filterItems(key, name),
    'separator',
    {
      label: 'Always show the text of spans',
      checked: expandedLanes.value.includes(key),
      run: () => (expandedLanes.value = toggled(expandedLanes.peek(), key)),
    },
  ]);
  return html`
    <button type="button" aria-haspopup="true" aria-label="Lane ${name}" .style=${`height:${heightPx}px`}
      @click=${open} @contextmenu=${open}>
      ${lanesBy() === 'source' ? sourceChip(String(key)) : html`<span class="clip" title=${name}>${name}</span>`}
    </button>`;
}

/**
 * @param {Layout} layout
 * @param {(key: LaneKey) => string} labelOf
 */
export const laneNames = (layout, labelOf) => layout.lanes.map((lane) => laneName(lane, labelOf(lane.key)));
