// One log line as a row of the list and in full below it, and the actions in its menu.
/** @import { Anchor } from '../../blocks/popover.js' */
/** @import { LogLine } from '../../lib/types.js' */
/** @import { Run } from '../../state/session.js' */
import { html, nothing } from '/vendor/lit.js';
import { button, spacer } from '../../blocks/controls.js';
import { icon } from '../../blocks/icon.js';
import { problemCounts, severityIcon } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { objectActions, objectMenuItems } from '../../blocks/object-actions.js';
import { sourceLink } from '../../blocks/source-link.js';
import { storedStack } from '../../blocks/stack.js';
import { colorOf } from '../../lib/colors.js';
import { MILLISECOND_NS, formatObject, formatTime, plural } from '../../lib/format.js';
import { runLabel } from '../../lib/worlds.js';
import { attempt } from '../../state/notices.js';
import { paramList, setParams } from '../../state/route.js';
import { runOf, shownRuns, wallClock } from '../../state/runs.js';
import { copyText } from '../../state/transfer.js';
import { linesAsText } from './lines.js';
import { deselect, getLines } from './log-filters.js';

const NEIGHBOURS = 10;

/** @param {LogLine} line */
export const copyLine = (line) => copyText(linesAsText([line]));

/**
 * The neighbours come from the unfiltered log, because that is what a bug report needs.
 * @param {LogLine} line
 */
export function copyWithNeighbours(line) {
  const sides = ['desc', 'asc'].map((order) => getLines({ order, after: line.cursor, limit: NEIGHBOURS }));
  return attempt('Copy', Promise.all(sides).then(
    ([before, after]) => copyText(linesAsText([...before.logs.toReversed(), line, ...after.logs]))));
}

/**
 * @param {Anchor} anchor
 * @param {LogLine} line
 */
export function openLineMenu(anchor, line) {
  const { channel } = line;
  const hide = () => setParams({ channel: null, hide_channel: [...paramList('hide_channel'), channel] });
  const objectItems = line.world_id === null ? [] : objectMenuItems({ ...line, world_id: line.world_id }, line.time_ns);
  openMenu(anchor, 'Line', [
    { label: 'Copy', icon: 'copy', run: () => copyLine(line) },
    { label: 'Copy with neighbours', icon: 'copy', run: () => copyWithNeighbours(line) },
    'separator',
    { label: `Only ${channel}`, icon: 'filter', run: () => setParams({ channel, hide_channel: null }) },
    { label: `Hide ${channel}`, icon: 'close', run: hide },
    ...(objectItems.length ? [/** @type {const} */ ('separator'), ...objectItems] : []),
  ]);
}

/** A row shows less than this. A text may be 256 KiB long, and only the details pane gets all of it. */
const MAX_TEXT_LENGTH = 400;

/**
 * The lines of a log without timestamps are all stored at its start, which is no time to show.
 * @param {{ seq: number }} line
 */
const hasTime = ({ seq }) => runOf(seq)?.clock !== 'none';

/** A log without timestamps has no wall clock. */
const showsClock = () => shownRuns().some((run) => wallClock(run.zero_ns, run) !== '');
const showsRun = () => shownRuns().length > 1;

export const listHeader = () => html`
  <div class="list-header" aria-hidden="true">
    <span class="logs-time">Time</span>
    ${showsClock() ? html`<span class="logs-clock">Clock</span>` : nothing}
    ${showsRun() ? html`<span class="logs-run">Run</span>` : nothing}
    <span class="logs-channel">Channel</span><span class="logs-heading">Text</span>
  </div>`;

/**
 * The three digits that follow the wall clock's seconds, by which a line is found in its text file.
 * @param {number} timeNs
 * @param {Run} run
 */
function millisecondsOf(timeNs, run) {
  const date = new Date(run.started_unix_ms + (timeNs - run.zero_ns) / MILLISECOND_NS);
  return String(date.getUTCMilliseconds()).padStart(3, '0');
}

/** @param {LogLine} line */
function runCells({ seq, time_ns }) {
  const run = runOf(seq);
  const label = run && runLabel(run);
  const clock = wallClock(time_ns, run);
  const timeOfDay = run && clock ? `${clock.split(' ').at(-1)}.${millisecondsOf(time_ns, run)}` : '';
  return html`
    ${showsClock() ? html`<span role="gridcell" class="logs-clock" title=${clock}>${timeOfDay}</span>` : nothing}
    ${showsRun() ? html`<span role="gridcell" class="logs-run clip" title=${run?.name}>${label}</span>` : nothing}`;
}

/** @param {NonNullable<LogLine['folded']>} folded */
function foldedCounts(folded) {
  const mayGrow = folded.may_grow && shownRuns().some((run) => run.state !== 'ended');
  return html`
    <span class="logs-folded faint">${plural(folded.count, 'line')} folded${mayGrow ? ' so far' : ''}</span>
    ${problemCounts(folded)}`;
}

/**
 * @param {string} name
 * @param {string} [iconName]
 */
const channelLabel = (name, iconName) => html`
  <span class="logs-icon" .style=${`color:${colorOf(name)}`}>${icon(iconName || 'logs')}</span>
  <span class="clip" title=${name}>${name}</span>`;

/**
 * @param {boolean} isFolded
 * @param {() => void} onFold
 */
function foldButton(isFolded, onFold) {
  /** @param {Event} event */
  const stop = (event) => event.stopPropagation();
  /** @param {Event} event */
  const fold = (event) => {
    event.stopPropagation();
    onFold();
  };
  return html`
    <button type="button" tabindex="-1" aria-label=${isFolded ? 'Unfold' : 'Fold'} aria-expanded=${!isFolded}
      @dblclick=${stop} @click=${fold}>
      ${icon(isFolded ? 'right' : 'down')}
    </button>`;
}

/**
 * @param {LogLine} line
 * @param {{ icon?: string, isAfterCursor: boolean, isFolded: boolean, onFold: (() => void) | null }} appearance
 */
export function rowCells(line, appearance) {
  const [first, ...more] = line.text.trimEnd().split('\n');
  return html`
    <span role="gridcell" class="logs-time ${appearance.isAfterCursor ? 'after-cursor' : ''}">
      ${hasTime(line) ? formatTime(line.time_ns) : '–'}
    </span>
    ${runCells(line)}
    <span role="gridcell" class="logs-channel">${channelLabel(line.channel, appearance.icon)}</span>
    <span role="gridcell" class="logs-text" .style=${`--indent:${line.indent}`}>
      <span class="logs-fold">${appearance.onFold ? foldButton(appearance.isFolded, appearance.onFold) : nothing}</span>
      ${line.severity === 'info' ? nothing : severityIcon(line.severity)}
      ${line.object === null ? nothing : html`
        <span class="chip"><span class="clip">${formatObject(line)}</span></span>`}
      <span class="logs-words clip mono">${first.slice(0, MAX_TEXT_LENGTH)}</span>
      ${more.length ? html`<span class="faint">+ ${plural(more.length, 'line')}</span>` : nothing}
      ${line.folded ? foldedCounts(line.folded) : nothing}
    </span>`;
}

/** @param {LogLine} line */
function facts({ seq, file, line, thread, frame, time_ns }) {
  const clock = wallClock(time_ns, runOf(seq));
  return html`
    <footer class="muted">
      <span>${hasTime({ seq }) ? formatTime(time_ns, 6) : 'Its file has no times'}${clock && ` at ${clock}`}</span>
      ${frame === null ? nothing : html`<span>Frame ${frame}</span>`}
      ${thread === null ? nothing : html`<span>Thread ${thread}</span>`}
      ${file ? html`<span class="clip">${sourceLink(file, line, { whole: true })}</span>` : nothing}
    </footer>`;
}

/**
 * A crash and PH_LOG_STACK also have their stack in their text, for the log file. The stored one takes its place.
 * @param {string} text
 */
const withoutStackText = (text) => text.replace(/(\n#\d+ .*)+(\nand more)?$/, '');

/**
 * @param {LogLine} line
 * @param {string} [iconName]
 */
export const detailPane = (line, iconName) => html`
  <section class="logs-detail" aria-label="Selected line">
    <header>
      ${severityIcon(line.severity)}${channelLabel(line.channel, iconName)}
      ${spacer()}
      ${line.object === null ? nothing : html`<b class="clip" title="Object ${line.object}">${formatObject(line)}</b>`}
      ${line.world_id === null ? nothing
        : objectActions({ ...line, world_id: line.world_id }, { timeNs: line.time_ns })}
      ${button({ label: 'Copy', icon: 'copy', onClick: () => copyLine(line) })}
      ${button({ label: 'Copy with neighbours', onClick: () => copyWithNeighbours(line) })}
      ${button({ label: 'Close the details', icon: 'close', iconOnly: true, onClick: deselect })}
    </header>
    <div class="logs-whole" tabindex="0" role="group" aria-label="Text">
      <pre>${line.stack_id ? withoutStackText(line.text) : line.text}</pre>${storedStack(line.stack_id)}
    </div>
    ${facts(line)}
  </section>`;
