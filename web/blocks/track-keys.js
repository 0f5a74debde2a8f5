// The keys and buttons that move a track, and the sheet that lists them beside what the mouse does.
/** @import { Zoom } from '../state/zoom.js' */
import { html, nothing } from '/vendor/lit.js';
import { setParams } from '../state/route.js';
import { cursorNs, setCursor } from '../state/time.js';
import { range } from '../state/zoom.js';
import { button, spacer, toggle } from './controls.js';
import { openPopover } from './popover.js';

const PAN_SHARE = 0.15;

/** @typedef {Record<string, (zoom: Zoom) => unknown>} Keys by `KeyboardEvent.key`, in lower case */
/** @typedef {[what: string, mouse: string, keys: string[]]} HelpRow */

/**
 * @param {Zoom} zoom
 * @param {'from' | 'to'} end moved to the time cursor; the other end is dropped if that passes it
 */
function moveRangeEnd(zoom, end) {
  const timeNs = cursorNs() ?? Math.round(zoom.middleOfView());
  const { from, to } = range();
  if (end === 'from') {
    const keepsEnd = to !== null && to > timeNs;
    setParams({ from: timeNs, to: keepsEnd ? to : null });
  } else {
    const keepsStart = from !== null && from <= timeNs;
    setParams({ from: keepsStart ? from : null, to: timeNs + 1 });
  }
}

/**
 * Keys for anywhere on the page but a field.
 * @type {Keys}
 */
const PAGE_KEYS = {
  w: (zoom) => zoom.zoomSteps(1),
  '+': (zoom) => zoom.zoomSteps(1),
  '=': (zoom) => zoom.zoomSteps(1),
  s: (zoom) => zoom.zoomSteps(-1),
  '-': (zoom) => zoom.zoomSteps(-1),
  a: (zoom) => zoom.panShare(-PAN_SHARE),
  d: (zoom) => zoom.panShare(PAN_SHARE),
  f: (zoom) => zoom.fitEverything(),
  '[': (zoom) => moveRangeEnd(zoom, 'from'),
  ']': (zoom) => moveRangeEnd(zoom, 'to'),
};

/**
 * Keys that mean something else unless the track has the focus.
 * @type {Keys}
 */
const TRACK_KEYS = {
  arrowleft: PAGE_KEYS.a,
  arrowright: PAGE_KEYS.d,
  arrowup: PAGE_KEYS.w,
  arrowdown: PAGE_KEYS.s,
  home: (zoom) => zoom.panToStart(),
  end: (zoom) => zoom.panToEnd(),
  enter: (zoom) => setCursor(zoom.middleOfView()),
};

/** @type {HelpRow[]} */
const HELP = [
  ['Zoom', 'Wheel', ['W', 'S']],
  ['Pan', 'Drag', ['A', 'D']],
  ['Fit everything', 'Double click', ['F']],
  ['Choose a range', 'Shift-drag', ['[', ']']],
  ['Drop the range or the selection', 'Click on empty space', ['Esc']],
  ['Move the time cursor', 'Click or drag on the ruler', [',', '.']],
];

/**
 * @param {KeyboardEvent} event
 * @param {Zoom} zoom
 * @param {Keys} ownKeys those that only this page has
 */
export function handleTrackKey(event, zoom, ownKeys) {
  const target = /** @type {Element} */ (event.target);
  // Some keyboards type brackets with AltGr, which browsers report as Ctrl and Alt.
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
  const isTaken = event.defaultPrevented || target.closest('input:not([type=range]), textarea, select, ph-popover');
  if (isChord || isTaken) return;
  const key = event.key.toLowerCase();
  const run = (target.matches('.track-canvas') && TRACK_KEYS[key]) || PAGE_KEYS[key] || ownKeys[key];
  if (!run) return;
  event.preventDefault();
  run(zoom);
}

/** @param {HelpRow[]} rows */
const helpSheet = (rows) => html`
  <table class="track-keys">${rows.map(([what, mouse, keys]) => html`
    <tr>
      <td>${what}</td><td class="muted">${mouse}</td><td>${keys.map((key) => html`<kbd>${key}</kbd>`)}</td>
    </tr>`)}
  </table>`;

/**
 * @param {Zoom} zoom
 * @param {string} helpLabel
 * @param {HelpRow[]} ownHelp what only this page has
 */
export function zoomButtons(zoom, helpLabel, ownHelp) {
  /** @param {MouseEvent} anchor */
  const showHelp = (anchor) => openPopover(anchor, helpLabel, () => helpSheet([...HELP, ...ownHelp]));
  const iconOnly = true;
  return html`
    <div class="track-zoom">
      ${button({ label: 'Zoom out', icon: '−', iconOnly, title: 'Zoom out (S)', onClick: () => zoom.zoomSteps(-1) })}
      ${button({ label: 'Zoom in', icon: '+', iconOnly, title: 'Zoom in (W)', onClick: () => zoom.zoomSteps(1) })}
      ${button({ label: 'Fit everything', icon: 'fit', iconOnly, title: 'Fit all (F)', onClick: zoom.fitEverything })}
      ${zoom.extent().isLive ? toggle({
        label: 'Scroll along with now',
        icon: 'follow',
        iconOnly,
        pressed: zoom.viewport().follows,
        onChange: (on) => (on ? zoom.panToEnd() : zoom.holdStill()),
      }) : nothing}
      ${spacer()}
      ${button({ label: helpLabel, icon: 'help', iconOnly, menu: true, onClick: showHelp })}
    </div>`;
}
