// The panel of a run that crashed: the cause, the stack, the zones that were open and the last lines of the log.
/** @import { Crash } from '../../lib/types.js' */
/** @import { Run } from '../../state/session.js' */
import { html, nothing } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { panel, queryError } from '../../blocks/layout.js';
import { severityIcon } from '../../blocks/marks.js';
import { sourceLink } from '../../blocks/source-link.js';
import { stackText, stackView } from '../../blocks/stack.js';
import { View, loadStyles } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { formatDuration, formatName, formatTime } from '../../lib/format.js';
import { runLabel } from '../../lib/worlds.js';
import { problemHref, shownWorldsByRun } from '../../state/problems.js';
import { Query } from '../../state/query.js';
import { shownRuns, wallClock } from '../../state/runs.js';
import { copyText } from '../../state/transfer.js';

await loadStyles(new URL('crash-panel.css', import.meta.url));

/**
 * @param {string} title
 * @param {unknown} content
 */
const part = (title, content) => html`
  <div class="crash-part">
    <h3 class="faint">${title}</h3>
    <div tabindex="0" role="group" aria-label=${title}>${content}</div>
  </div>`;

/** @param {Crash} crash */
function stackOf({ stack, stack_text }) {
  if (stack) return stackView(stack);
  return stack_text ? html`<pre>${stack_text}</pre>` : html`<p class="muted">No stack was recorded.</p>`;
}

/** @param {Crash} crash */
const zoneRows = ({ zones, time_ns }) => zones.map((zone) => html`
  <div class="crash-row">
    <span class="clip" title=${zone.name}>${formatName(zone.name)}</span>
    <span class="faint number">for ${formatDuration(Math.max(time_ns - zone.begin_ns, 0))}</span>
    <span class="mono">${sourceLink(zone.file, zone.line)}</span>
  </div>`);

/** @param {Crash} crash */
const lineRows = ({ last_lines }) => last_lines.map((line) => html`
  <div class="crash-row">
    <span class="faint number">${formatTime(line.time_ns)}</span>
    ${line.severity === 'info' ? nothing : severityIcon(line.severity)}
    <a class="clip mono" title=${line.text} href=${logHref(line)}>${line.text.split('\n')[0]}</a>
    <span class="mono">${sourceLink(line.file, line.line)}</span>
  </div>`);

/** @param {{ seq: number, time_ns: number }} line */
const logHref = ({ seq, time_ns }) => problemHref({ kind: 'log', id: seq, begin_ns: time_ns, world_id: null });

/** @param {Crash} crash */
const crashText = ({ cause, stack, stack_text }) => `${cause}\n${stack ? stackText(stack) : stack_text ?? ''}`;

/** @param {{ run: Run, crash: Crash | null }} crashed */
function crashPanel({ run, crash }) {
  const title = shownRuns().length > 1 ? `Crash of ${runLabel(run)}` : 'Crash';
  if (!crash) return panel(title, html`<span class="muted">The log does not tell the cause.</span>`);
  const actions = html`
    <span class="faint number">${[formatTime(crash.time_ns), wallClock(crash.time_ns, run)].join(' · ')}</span>
    <a class="link" href=${logHref(crash)}>Show in the log</a>
    ${button({ label: 'Copy', icon: 'copy', onClick: () => copyText(crashText(crash)) })}`;
  return panel({ title, actions }, html`
    <div class="crash-cause">${severityIcon('error')}<b>${crash.cause}</b></div>
    <div class="crash-parts">
      ${part('Stack, innermost first', stackOf(crash))}
      ${crash.zones.length + crash.last_lines.length === 0 ? nothing : html`
        <div>
          ${crash.zones.length ? part('Open zones, innermost first', zoneRows(crash)) : nothing}
          ${crash.last_lines.length ? part('Last lines', lineRows(crash)) : nothing}
        </div>`}
    </div>`);
}

const crashedRuns = () => shownWorldsByRun().filter(({ run }) => run.ended === 'crashed');

/** @param {ReturnType<typeof crashedRuns>} runs */
const loadCrashes = (runs) => Promise.all(runs.map(async ({ run, world }) => (
  { run, crash: (await get('/crash', { world: world[0] ?? run.id })).crash })));

class CrashPanels extends View {
  #crashes = new Query(this, crashedRuns, loadCrashes, { everyMs: Infinity });

  render() {
    const crashes = this.#crashes.loading ? [] : this.#crashes.data;
    return html`${queryError(this.#crashes)}${crashes?.map(crashPanel)}`;
  }
}
customElements.define('ph-crash-panels', CrashPanels);
