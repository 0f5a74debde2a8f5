// The table of a folder's files, with its filters, its pages and the choice of two to compare.
/** @import { ListedSession, SessionList } from '../../lib/types.js' */
import { html, live, nothing } from '/vendor/lit.js';
import { signal } from '/vendor/signals.js';
import { button, filterChip, toggle, urlSearchField } from '../../blocks/controls.js';
import { icon } from '../../blocks/icon.js';
import { emptyHint } from '../../blocks/layout.js';
import { chip } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { formatClock, formatCount, formatDuration, formatName, plural } from '../../lib/format.js';
import { numberParam, param, paramList, setParams } from '../../state/route.js';
import { chosenRun } from '../../state/runs.js';
import { compareRuns, showRun } from './actions.js';

const PAGE_ROWS = 100;

/**
 * What the `ended` filter offers: endings, and then states.
 * @type {Record<string, string>}
 */
const ENDINGS = {
  crashed: 'Crashed',
  killed: 'Killed',
  clean: 'Stopped',
  running: 'Running',
  unrecovered: 'Not recovered yet',
  corrupt: 'Corrupt',
  foreign: 'Not a session',
  newer: 'Newer format',
  unreadable: 'Unreadable',
};
/** @type {Record<string, 'error' | 'warning' | undefined>} */
const ENDING_TONES = { crashed: 'error', killed: 'warning' };

/** @param {string} key */
const endingLabel = (key) => ENDINGS[key] ?? key;

/** The runs that are ticked for a comparison, of which the last two stay. */
const ticked = signal(/** @type {ListedSession[]} */ ([]));

const sortParam = () => param('sort') ?? '-started';

/** The parameters of GET /sessions that the URL asks for. */
export const listParams = () => ({
  q: param('q'),
  app: param('app'),
  build: param('build'),
  ended: param('ended'),
  pinned: param('pinned'),
  finding: paramList('finding'),
  sort: sortParam().replace(/^-/, ''),
  order: sortParam().startsWith('-') ? 'desc' : 'asc',
  limit: PAGE_ROWS,
  offset: numberParam('offset'),
});

/** @param {import('../../lib/api.js').Params} changes */
const refine = (changes) => setParams({ ...changes, offset: null });

/** @param {number} bytes */
const formatSize = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** @param {number | null | undefined} durationNs */
export const durationCell = (durationNs) => (typeof durationNs === 'number' ? formatDuration(durationNs) : '–');

/** @param {ListedSession} row */
function endingCell({ state, ended = null, is_copy, problem }) {
  if (state === 'running') return chip('running', 'ok');
  if (state !== 'ended' && state !== 'unrecovered') return chip(endingLabel(state).toLowerCase(), 'warning');
  const word = ended === 'clean' ? 'stopped' : ended ?? 'ending unknown';
  const tone = ENDING_TONES[word];
  return html`
    ${tone ? chip(word, tone) : html`<span class="muted">${word}</span>`}
    ${state === 'unrecovered' ? html`
      <span class="faint" title=${problem ?? 'Opening it recovers it'}>not recovered</span>` : nothing}
    ${is_copy ? html`
      <span class="faint" title="Another file has this session, and counts in its place">duplicate</span>` : nothing}`;
}

/** @param {ListedSession} row */
function notesCell({ notes = 0, note }) {
  if (!notes) return nothing;
  const count = notes > 1 ? html`<span class="faint">${notes} notes:</span>` : nothing;
  return html`<span title=${note ?? nothing}>${count} ${note}</span>`;
}

/** @param {ListedSession} row */
const errorsCell = ({ errors }) => (typeof errors === 'number' ? formatCount(errors) : '–');

/** @param {ListedSession} row */
const pinCell = ({ pinned }) =>
  (pinned ? html`<span class="mark" role="img" aria-label="pinned">${icon('pin')}</span>` : nothing);

/** @type {{ key: string, label: string, isNumber?: boolean, cell: (row: ListedSession) => unknown }[]} */
const COLUMNS = [
  { key: 'app', label: 'App', cell: (row) => formatName(row.app) },
  { key: 'build', label: 'Build', cell: (row) => row.build },
  { key: 'duration', label: 'Length', isNumber: true, cell: (row) => durationCell(row.duration_ns) },
  { key: 'ended', label: 'Ending', cell: endingCell },
  { key: 'errors', label: 'Errors', isNumber: true, cell: errorsCell },
  { key: 'p99', label: '99% frame', isNumber: true, cell: (row) => durationCell(row.p99_frame_ns) },
  { key: 'bytes', label: 'Size', isNumber: true, cell: (row) => formatSize(row.bytes) },
  { key: 'pinned', label: 'Pin', cell: pinCell },
  { key: 'notes', label: 'Notes', cell: notesCell },
];

/** @param {{ key: string, label: string, isNumber?: boolean }} column */
function heading({ key, label, isNumber }) {
  const direction = { [key]: 'ascending', [`-${key}`]: 'descending' }[sortParam()];
  const isText = ['app', 'build', 'ended', 'file'].includes(key);
  const goesDown = direction ? direction === 'ascending' : !isText;
  return html`
    <th scope="col" class=${isNumber ? 'number' : ''} aria-sort=${direction ?? nothing}>
      <button type="button" @click=${() => refine({ sort: goesDown ? `-${key}` : key })}>
        ${label}${direction ? icon('down') : nothing}
      </button>
    </th>`;
}

/** @param {ListedSession} row */
function tickBox(row) {
  const others = ticked.value.filter(({ path }) => path !== row.path);
  const isTicked = others.length < ticked.value.length;
  return html`
    <input type="checkbox" aria-label="Compare ${row.file}" .checked=${live(isTicked)}
      @change=${() => (ticked.value = isTicked ? others : [...others.slice(-1), row])}>`;
}

/** @param {ListedSession} row */
function tableRow(row) {
  if (row.id === undefined) {
    return html`
      <tr>
        <td></td><th scope="row" class="sessions-file" colspan="4" title=${row.path}>${row.file}</th>
        <td>${endingCell(row)}</td><td colspan="2"></td><td class="number">${formatSize(row.bytes)}</td><td></td>
        <td class="sessions-notes muted" colspan="2" title=${row.problem ?? nothing}>${row.problem}</td>
      </tr>`;
  }
  return html`
    <tr class=${row.path === chosenRun()?.path ? 'chosen' : ''}>
      <td>${tickBox(row)}</td>
      <th scope="row">
        <button type="button" class="link" title="Open ${row.file}" @click=${() => showRun({ path: row.path })}>
          ${formatClock(row.started_unix_ms ?? 0)}
        </button>
      </th>
      ${COLUMNS.map(({ key, isNumber, cell }) => html`
        <td class=${isNumber ? 'number' : `sessions-${key}`}>${cell(row)}</td>`)}
      <td class="sessions-file faint" title=${row.path}>${row.file}</td>
    </tr>`;
}

/** The older run is the base. */
function compareTicked() {
  const [base, other] = ticked.value.toSorted((a, b) => (a.started_unix_ms ?? 0) - (b.started_unix_ms ?? 0));
  compareRuns({ path: base.path }, { path: other.path });
}

/** @param {MouseEvent} event */
const chooseEnding = (event) => openMenu(event, 'Ending', [null, ...Object.keys(ENDINGS)].map((ended) => ({
  label: ended ? endingLabel(ended) : 'Any ending',
  checked: param('ended') === ended,
  run: () => refine({ ended }),
})));

export function listControls() {
  const [ended, build, isPinned] = [param('ended'), param('build'), param('pinned') === 'true'];
  return html`
    <span class="sessions-search" @input=${() => setParams({ offset: null }, { replace: true })}>
      ${urlSearchField('App, build, file or note')}
    </span>
    ${button({ label: ended ? endingLabel(ended) : 'Any ending', icon: 'filter', menu: true, onClick: chooseEnding })}
    ${toggle({ label: 'Pinned', icon: 'pin', pressed: isPinned, onChange: (pinned) => refine({ pinned }) })}
    ${build === null ? nothing : filterChip(`Build ${formatName(build)}`, () => refine({ app: null, build: null }))}
    ${paramList('finding').length
      ? filterChip(param('named') ?? 'One group', () => refine({ app: null, finding: null, named: null }))
      : nothing}
    ${button({
      label: 'Compare',
      icon: 'compare',
      title: 'Tick two runs to compare their profiles',
      primary: ticked.value.length === 2,
      disabled: ticked.value.length < 2,
      onClick: compareTicked,
    })}`;
}

/** @param {SessionList} list */
function pager({ sessions, matches, files }) {
  const offset = numberParam('offset') ?? 0;
  const end = offset + sessions.length;
  const range = sessions.length && sessions.length < matches ? `${offset + 1} to ${end} of ` : '';
  const whole = matches < files ? `, of ${formatCount(files)} in all` : '';
  /** @type {(label: string, name: string, to: number, disabled: boolean) => unknown} */
  const step = (label, name, to, disabled) =>
    button({ label, icon: name, iconOnly: true, disabled, onClick: () => setParams({ offset: to > 0 ? to : null }) });
  return html`
    <div class="toolbar sessions-pager">
      ${step('Previous page', 'previous', offset - PAGE_ROWS, offset === 0)}
      ${step('Next page', 'next', end, end >= matches)}
      <span class="muted">${range}${plural(matches, 'file')}${whole}</span>
    </div>`;
}

/** @param {SessionList} list */
export const listView = (list) => html`
  <div class="scroll sessions-list">
    <table class="sessions-table" aria-label="Runs">
      <thead>
        <tr>
          <th scope="col"><span class="visually-hidden">Compare</span></th>
          ${[{ key: 'started', label: 'Start' }, ...COLUMNS, { key: 'file', label: 'File' }].map(heading)}
        </tr>
      </thead>
      <tbody>${list.sessions.map(tableRow)}</tbody>
    </table>
    ${list.sessions.length || list.pending ? nothing : emptyHint('No run matches')}
  </div>
  ${pager(list)}`;
