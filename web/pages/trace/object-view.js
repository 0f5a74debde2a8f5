// What the stages of the frame at the time cursor did to one object, and how its chosen field came to its value.
/** @import { Finding, Why } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { catchButton } from '../../blocks/catch-button.js';
import { spacer } from '../../blocks/controls.js';
import { emptyHint, panel, queryError } from '../../blocks/layout.js';
import { chip, severityIcon } from '../../blocks/marks.js';
import { objectActions } from '../../blocks/object-actions.js';
import { sourceLink } from '../../blocks/source-link.js';
import { View } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { formatName, formatObject } from '../../lib/format.js';
import { changeText, readingWithRaw } from '../../lib/traced-values.js';
import { aliveNs } from '../../state/chosen-object.js';
import { Query } from '../../state/query.js';
import { pageHref, param, setParams } from '../../state/route.js';
import { momentNs, setCursor } from '../../state/time.js';
import './field-plots.js';
import { severityOf, storyGrid } from './grid.js';

const CHANGES_SHOWN = 200;

/**
 * Asks about all fields first, because asking about a field that this object lacks would be an error.
 * @param {{ world: number, object: string | null, field: string | null, at: number | null }} args
 * @returns {Promise<{ why: Why, allFindings: Finding[] }>}
 */
async function loadWhy({ field: wanted, ...place }) {
  /** @type {Why} */
  const all = await get('/why', place);
  const names = all.story.fields.map(({ field }) => field);
  const field = names.find((name) => name === wanted) ?? names.at(0);
  const why = field === undefined ? all : await get('/why', { ...place, field, limit: CHANGES_SHOWN });
  return { why, allFindings: all.findings };
}

/**
 * @param {{ frame: number, time_ns: number }} moment
 * @param {unknown} label
 */
const frameLink = ({ frame, time_ns }, label) => html`
  <button type="button" class="link" aria-label="Go to frame ${frame}"
    @click=${() => setCursor(time_ns)}>${label}</button>`;

/** @param {Why} why */
function heading(why) {
  const { frame, pass, passes, is_finished, end_ns } = why.story;
  const place = { ...why, alive_ns: aliveNs() };
  const rowHref = pageHref('objects', { layout: why.layout, object: why.object });
  return html`
    <div class="trace-heading">
      <h2 class="clip">${formatObject(why) || 'Globals'}</h2>
      <span class="faint clip">${why.object_class ?? why.layout} ${why.object_name ? `#${why.object}` : ''}</span>
      ${chip(`Frame ${frame}`)}${passes > 1 ? chip(`Pass ${pass} of ${passes}`) : nothing}
      ${is_finished ? nothing : chip('Not finished', 'warning')}${spacer()}
      ${why.layout === null ? nothing : html`<a class="link" href=${rowHref}>Show in its table</a>`}
      ${objectActions(place, { timeNs: momentNs() === null ? undefined : end_ns, without: 'Trace' })}
    </div>`;
}

/** @param {Why} why */
const verdict = ({ summary, findings, story }) => html`
  <div class="trace-verdict">
    <p>${summary}</p>
    ${findings.map((finding) => html`
      <p class="trace-finding">
        ${severityIcon(severityOf(finding))}
        <span>${finding.text} ${finding.frame === story.frame ? nothing : frameLink(finding, 'Go there')}</span>
      </p>`)}
  </div>`;

/** @param {Why} why */
function changeList({ world_id, object, field, changes, has_earlier_changes: hasEarlier, story }) {
  const rows = [...changes].reverse().map((change) => html`
    <tr class=${change.time_ns >= story.begin_ns && change.time_ns <= story.end_ns ? 'current' : ''}>
      <td class="number">${frameLink(change, change.frame)}</td>
      <td class="clip" title=${change.stage}>${formatName(change.stage)}</td>
      <td class="clip" title=${changeText(change, readingWithRaw)}>
        ${changeText(change)} ${sourceLink(change.file, change.line)}
      </td>
    </tr>`);
  const actions = [hasEarlier ? html`<span class="faint">The last ${changes.length}</span>` : nothing,
    catchButton({ world_id, object, field: field ?? '' })];
  return panel({ title: `Changes to ${field}`, actions, flush: true }, rows.length ? html`
    <div class="trace-changes">
      <table>
        <thead><tr><th class="number">Frame</th><th>Stage</th><th>Value</th></tr></thead>
        <tbody>${rows}</tbody>
      </table>
    </div>` : emptyHint('None up to this frame'));
}

class TraceObject extends View {
  static properties = { world: { type: Number }, object: {} };

  #why = new Query(this,
    () => ({ world: this.world, object: this.object, field: param('field'), at: momentNs() }), loadWhy);

  constructor() {
    super();
    this.world = 0;
    /** @type {string | null} null for the globals */
    this.object = null;
  }

  render() {
    if (!this.#why.data) return queryError(this.#why);
    const { why, allFindings } = this.#why.data;
    return html`
      ${queryError(this.#why)}${heading(why)}
      <div class="scroll stack">
        ${panel({ title: 'Stage by stage', flush: true }, html`
          ${storyGrid(why.story, allFindings, why.field, (field) => setParams({ field }))}${verdict(why)}`)}
        ${why.field === null ? nothing : html`
          <div class="trace-history"><ph-trace-plots .why=${why}></ph-trace-plots>${changeList(why)}</div>`}
      </div>`;
  }
}
customElements.define('ph-trace-object', TraceObject);
