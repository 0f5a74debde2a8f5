// What a folder's runs have in common: crashes and hangs by stack, errors by call site, and frame time by build.
/** @import { PlaytestBuild, PlaytestFindings, PlaytestGroup } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { icon } from '../../blocks/icon.js';
import { banner, panel } from '../../blocks/layout.js';
import { chip } from '../../blocks/marks.js';
import { sourceLink } from '../../blocks/source-link.js';
import { formatChange, formatClock, formatCount, formatName, plural } from '../../lib/format.js';
import { pageHref, param, paramList, setParams } from '../../state/route.js';
import { compareRuns, showExample } from './actions.js';
import { durationCell } from './list.js';

/** @typedef {'crashes' | 'hangs' | 'errors'} Kind */

const FIRST_ROWS = 8;
/** Two runs of one build differ by some percent too, so only a larger change is marked. */
const NOTABLE_PERCENT = 10;

const KINDS = {
  crashes: { title: 'Crashes', none: 'No run crashed.', what: 'Function' },
  hangs: { title: 'Hangs', none: 'No run hung.', what: 'Function' },
  errors: { title: 'Errors', none: 'No run has an error.', what: 'Message' },
};

/** @param {string} build */
const buildName = (build) => build || '(no label)';

/** @param {PlaytestFindings} findings */
const hasSeveralApps = ({ builds }) => builds.some(({ app }) => app !== builds[0].app);

/**
 * A button that lifts a panel's limit on its rows, if that hides any.
 * @param {string} name
 * @param {number} count
 */
const showAllButton = (name, count) => (count <= FIRST_ROWS || paramList('all').includes(name) ? nothing
  : button({ label: `Show all ${count}`, onClick: () => setParams({ all: [...paramList('all'), name] }) }));

/** @param {number | null} change in percent */
function changeCell(change) {
  if (change === null) return nothing;
  const text = formatChange(change, 0);
  if (Math.abs(change) < NOTABLE_PERCENT) return html`<span class="faint">${text}</span>`;
  return chip(text, change > 0 ? 'warning' : 'ok');
}

/**
 * @param {PlaytestBuild} row
 * @param {PlaytestFindings} findings
 */
function buildRow(row, findings) {
  const { app, build, example } = row;
  const previous = findings.builds.find((other) => other.app === app && other.build === row.previous_build);
  const crashShare = row.crashed ? ` (${Math.round(100 * row.crashed / row.sessions)}%)` : '';
  return html`
    <tr>
      <th scope="row">${hasSeveralApps(findings) ? formatName(app) : nothing} <b>${buildName(build)}</b></th>
      <td class="muted">${formatClock(row.first_started_unix_ms)}</td>
      <td class="number">
        <a class="link" href=${pageHref('sessions', { app, build })} title="List them">${formatCount(row.sessions)}</a>
      </td>
      <td class="number">${formatCount(row.crashed)}<span class="faint">${crashShare}</span></td>
      <td class="number">${formatCount(row.hung)}</td>
      <td class="number">${formatCount(row.errors)}</td>
      <td class="number">${durationCell(row.median_frame_ns)}</td><td>${changeCell(row.median_change_percent)}</td>
      <td class="number">${durationCell(row.p99_frame_ns)}</td><td>${changeCell(row.p99_change_percent)}</td>
      <td class="sessions-action">${previous ? button({
        label: `Compare with ${buildName(previous.build)}`,
        icon: 'compare',
        title: 'The profiles of the longest run of each build',
        onClick: () => compareRuns({ session: previous.example.session }, { session: example.session }, example.world),
      }) : nothing}</td>
    </tr>`;
}

/** @param {PlaytestFindings} findings */
function buildsPanel(findings) {
  const newestFirst = findings.builds.toSorted((a, b) => b.first_started_unix_ms - a.first_started_unix_ms);
  const shown = paramList('all').includes('builds') ? newestFirst : newestFirst.slice(0, FIRST_ROWS);
  return panel({ title: 'Builds', flush: true, actions: showAllButton('builds', newestFirst.length) }, html`
    <table class="sessions-table">
      <thead>
        <tr>
          <th>Build</th><th>First run</th><th class="number">Runs</th><th class="number">Crashed</th>
          <th class="number">Hung</th><th class="number">Errors</th>
          <th class="number">Median frame</th><th>Change</th><th class="number">99% frame</th><th>Change</th>
          <th><span class="visually-hidden">Profile</span></th>
        </tr>
      </thead>
      <tbody>${shown.map((row) => buildRow(row, findings))}</tbody>
    </table>`);
}

/**
 * The example's stack, and how many of each build's runs are in the group.
 * @param {PlaytestGroup} group
 * @param {PlaytestFindings} findings
 */
function groupDetails(group, findings) {
  const shares = findings.builds.filter(({ app }) => app === group.app).map(({ build, sessions }) => html`
    <li><b>${buildName(build)}</b>
      ${group.builds.find((share) => share.build === build)?.sessions ?? 0} of ${plural(sessions, 'run')}</li>`);
  return html`
    <tr class="sessions-details">
      <td></td>
      <td colspan="2">
        ${group.frames.length ? html`<p class="muted">${group.text}</p>` : html`<p>${group.text}</p>`}
        ${group.frames.length ? html`
          <ol aria-label="The game's innermost frames">${group.frames.map((frame) => html`
            <li class="mono">${frame.function} ${sourceLink(frame.file, frame.line)}</li>`)}
          </ol>` : nothing}
      </td>
      <td colspan="4"><ul aria-label="Runs by build">${shares}</ul></td>
    </tr>`;
}

/**
 * @param {Kind} kind
 * @param {PlaytestGroup} group
 * @param {PlaytestFindings} findings
 */
function groupRows(kind, group, findings) {
  const finding = group.keys.map((key) => `${kind}:${key}`);
  const id = `${finding[0]}:${group.app}`;
  const isOpen = param('group') === id;
  const name = formatName(group.function ?? group.text);
  const callers = group.frames.slice(1).map((frame) => `< ${frame.function}`).join(' ');
  const aside = kind === 'crashes' ? group.text : callers;
  const runsHref = pageHref('sessions', { app: group.app, finding, named: `${KINDS[kind].title}: ${name}` });
  return html`
    <tr>
      <td class="number"><b>${formatCount(group.count)}</b></td>
      <th scope="row" class="sessions-what">
        <button type="button" aria-expanded=${isOpen} title=${group.text}
          @click=${() => setParams({ group: isOpen ? null : id }, { replace: true })}>
          ${icon(isOpen ? 'down' : 'right')}
          ${hasSeveralApps(findings) ? chip(formatName(group.app)) : nothing}
          <span class="clip ${group.function ? 'mono' : ''}">${name}</span>
          ${group.function ? html`<span class="faint clip">${aside}</span>` : nothing}
        </button>
      </th>
      <td class="mono">${sourceLink(group.file, group.line)}</td>
      <td class="number"><a class="link" href=${runsHref} title="List them">${formatCount(group.sessions)}</a></td>
      <td><b>${buildName(group.first_build)}</b></td>
      <td>${buildName(group.last_build)}</td>
      <td class="sessions-action">${button({
        label: 'Open an example',
        icon: 'open',
        onClick: () => showExample(group.example, kind === 'crashes'),
      })}</td>
    </tr>
    ${isOpen ? groupDetails(group, findings) : nothing}`;
}

/**
 * @param {Kind} kind
 * @param {PlaytestFindings} findings
 */
function groupsPanel(kind, findings) {
  const { title, none, what } = KINDS[kind];
  const groups = findings[kind];
  if (!groups.length) return panel(title, html`<span class="faint">${none}</span>`);
  const showsAll = paramList('all').includes(kind);
  const unlisted = showsAll ? findings[`more_${kind}`] : 0;
  return panel({ title, flush: true, actions: showAllButton(kind, groups.length) }, html`
    <table class="sessions-table sessions-groups">
      <thead>
        <tr>
          <th class="number">Count</th><th>${what}</th><th>Line</th><th class="number">Runs</th><th>First build</th>
          <th>Last build</th><th><span class="visually-hidden">Example</span></th>
        </tr>
      </thead>
      <tbody>${(showsAll ? groups : groups.slice(0, FIRST_ROWS)).map((row) => groupRows(kind, row, findings))}</tbody>
    </table>
    ${unlisted ? banner('info', `${plural(unlisted, 'rarer group')} did not fit in the list.`) : nothing}`);
}

/** @param {PlaytestFindings} findings */
function coverage({ counted_sessions, left_out }) {
  const parts = Object.entries(left_out).map(([state, count]) => `${formatCount(count)} ${state}`);
  return html`
    <p class="muted">
      From ${plural(counted_sessions, 'run')}.
      ${parts.length ? `Files that are not counted: ${parts.join(', ')}.` : nothing}
    </p>`;
}

/** @param {PlaytestFindings} findings */
export const findingsView = (findings) => html`
  <div class="scroll">
    <div class="stack sessions-findings">
      ${coverage(findings)}
      ${groupsPanel('crashes', findings)}
      ${findings.builds.length ? buildsPanel(findings) : nothing}
      ${groupsPanel('hangs', findings)}
      ${groupsPanel('errors', findings)}
    </div>
  </div>`;
