// The keys that the Timeline page has beside those of every track.
/** @import { HelpRow } from '../../blocks/track-keys.js' */
/** @import { EventRow } from '../../lib/types.js' */
import { handleTrackKey } from '../../blocks/track-keys.js';
import { clearRange, hasRange, range } from '../../state/zoom.js';
import { deselect } from './filters.js';
import { zoom, zoomToRow } from './zoom.js';

/** @type {HelpRow[]} */
export const HELP = [
  ['Zoom to the range or the row', 'Double click on a row', ['Z']],
  ['Select a row', 'Click on a dot, bar or row', ['↑', '↓']],
  ['Open the menu of a row', 'Right click', ['Shift F10']],
];

/**
 * @param {KeyboardEvent} event
 * @param {EventRow | undefined} selected
 */
export const handleKey = (event, selected) => handleTrackKey(event, zoom, {
  z: () => (hasRange() ? zoom.zoomToRange(range()) : selected && zoomToRow(selected)),
  escape: () => (selected ? deselect() : clearRange()),
});
