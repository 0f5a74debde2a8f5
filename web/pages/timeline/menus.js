// The menus of a row, a lane and the markers.
/** @import { MenuItem } from '../../blocks/menu.js' */
/** @import { Anchor } from '../../blocks/popover.js' */
/** @import { Marker } from '../../lib/timeline-markers.js' */
/** @import { EventRow } from '../../lib/types.js' */
/** @import { NameField } from './filters.js' */
import { signal } from '/vendor/signals.js';
import { openMenu } from '../../blocks/menu.js';
import { objectMenuItems } from '../../blocks/object-actions.js';
import { formatName, formatObject, formatTime } from '../../lib/format.js';
import { distinctMarkers, markerOf, rangeBetween } from '../../lib/timeline-markers.js';
import { rowsAsText } from '../../lib/timeline-rows.js';
import { setParams } from '../../state/route.js';
import { isMerged } from '../../state/selection.js';
import { copyText } from '../../state/transfer.js';
import { hasEnded, nameFilter, setNameFilter } from './filters.js';
import { addNoteAction } from './note-pins.js';
import { zoom, zoomToRow } from './zoom.js';

/** The markers of the worlds on show, oldest first. The page keeps them fresh. */
export const markers = signal(/** @type {Marker[]} */ ([]));

/**
 * @param {NameField} field
 * @param {string} name
 * @returns {MenuItem[]}
 */
export function nameItems(field, name) {
  const { only, hidden } = nameFilter(field);
  const others = only.filter((other) => other !== name);
  const label = `${field} ${formatName(name)}`;
  return [
    { label: `Only ${label}`, icon: 'filter', run: () => setNameFilter(field, { only: [name], hidden: [] }) },
    {
      label: `Hide ${label}`,
      icon: 'close',
      run: () => setNameFilter(field, { only: others, hidden: others.length ? hidden : [...hidden, name] }),
    },
  ];
}

/**
 * @param {Marker} first
 * @returns {MenuItem[]}
 */
function rangeItems(first) {
  /** @param {Marker} [last] */
  const narrowTo = (last) => () => {
    setParams(rangeBetween(first, last));
    zoom.revealRange(rangeBetween(first, last));
  };
  const [next, ...later] = markers.value.filter((marker) => marker.time_ns > first.lastNs);
  return [
    { heading: 'Show from this marker' },
    { label: 'To the end', run: narrowTo() },
    { label: 'To the next marker', detail: next && formatName(next.text), disabled: !next, run: narrowTo(next) },
    ...later.map((last) => (
      { label: `To ${formatName(last.text)}`, detail: formatTime(last.time_ns), run: narrowTo(last) })),
  ];
}

/** @param {MouseEvent} click */
export function openMarkerList(click) {
  const anchor = /** @type {Element} */ (click.currentTarget);
  openMenu(anchor, 'Markers', () => [
    { heading: markers.value.length ? 'Show from' : 'No markers yet. Press M, or call ph_marker("text").' },
    ...markers.value.map((marker) => ({
      label: formatName(marker.text),
      icon: 'marker',
      detail: formatTime(marker.time_ns),
      run: () => openMenu(anchor, `From ${formatName(marker.text)}`, () => rangeItems(marker)),
    })),
  ]);
}

/** @param {EventRow} row */
const copyRow = (row) => copyText(rowsAsText([row], isMerged(), hasEnded));

/**
 * @param {Anchor} anchor
 * @param {EventRow} row
 */
export function openRowMenu(anchor, row) {
  /** @type {() => MenuItem[][]} */
  const groups = () => [
    row.kind === 'marker' ? rangeItems(markerOf(markers.value, row.time_ns) ?? distinctMarkers([row])[0]) : [],
    [...nameItems('source', row.source), ...nameItems('category', row.category)],
    [
      { label: 'Zoom to this row', icon: 'search', run: () => zoomToRow(row) },
      { label: 'Copy this row', icon: 'copy', run: () => copyRow(row) },
      addNoteAction(row),
    ],
    row.object === null ? [] : [{ heading: formatObject(row) }, ...objectMenuItems(row, row.time_ns)],
  ];
  openMenu(anchor, 'Row', () =>
    groups().filter((group) => group.length).flatMap((group, i) => (i ? ['separator', ...group] : group)));
}
