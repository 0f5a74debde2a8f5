// The Catches page: for each field whose writes are caught, the stacks that have written it, and its latest writes.
/** @import { Catch, CaughtWrite, CaughtWriter, WholeCatch } from '../../lib/types.js' */
import { html, nothing, repeat } from '/vendor/lit.js';
import { canCatch, startCatch } from '../../blocks/catch-button.js';
import { button, filterChip, spacer } from '../../blocks/controls.js';
import { banner, emptyHint, panel, queryError } from '../../blocks/layout.js';
import { chip, stateDot } from '../../blocks/marks.js';
import { sourceLink } from '../../blocks/source-link.js';
import { stackView } from '../../blocks/stack.js';
import { View, loadStyles } from '../../blocks/view.js';
import { get, remove } from '../../lib/api.js';
import { formatName, formatObject, plural } from '../../lib/format.js';
import { changeText, readingWithRaw } from '../../lib/traced-values.js';
import { attempt } from '../../state/notices.js';
import { Query, query } from '../../state/query.js';
import { numberParam, pageHref, setParams } from '../../state/route.js';
import { selectedWorlds } from '../../state/selection.js';
import { worldName } from '../../state/session.js';

await loadStyles(new URL('page.css', import.meta.url));

const WRITES_SHOWN = 100;
const CATCHES_SHOWN = 200;
const BAD_ENDINGS = ['failed', 'too_often', 'too_many'];

/** @param {Catch} it */
const titleOf = (it) => (it.object === null ? it.field : `${it.field} of ${formatObject(it)}`);

/**
 * The frame's story on the Trace page.
 * @param {Catch} it
 * @param {CaughtWrite} write
 */
function frameLink({ object, field, world_id }, { frame, time_ns }) {
  const place = object === null ? { globals: true } : { object, alive: time_ns };
  const href = pageHref('trace', { ...place, field, t: time_ns, worlds: world_id });
  return html`<a class="link" href=${href}>${frame}</a>`;
}

/**
 * The innermost frame with a line, which leaves out the C library's memset and its kin.
 * @param {CaughtWriter} [writer]
 */
function culpritOf(writer) {
  const frames = writer?.stack?.frames ?? [];
  return frames.find(({ file, line }) => file && line) ?? frames.at(0);
}

/** @param {CaughtWriter} [writer] */
function culpritLine(writer) {
  const frame = culpritOf(writer);
  return html`
    <b class="clip mono">${frame?.function ?? '?'}</b>
    ${frame?.file ? html`<span class="mono clip">${sourceLink(frame.file, frame.line)}</span>` : nothing}`;
}

/**
 * @param {Catch} it
 * @param {CaughtWriter} writer
 */
function writerCard(it, writer) {
  const { count, changes, last, stack } = writer;
  const showOnly = () => setParams({ writer: last.stack_id });
  return html`
    <section class="panel catch-writer" aria-label="Writer ${culpritOf(writer)?.function ?? 'unknown'}">
      <header>
        ${culpritLine(writer)}${spacer()}
        ${changes < count ? html`<span class="faint">${changes} changed it</span>` : nothing}
        <button type="button" class="link" title="List only these" @click=${showOnly}>${plural(count, 'write')}</button>
      </header>
      <div class="panel-body">
        <p>
          Last in frame ${frameLink(it, last)}${last.stage === null ? '' : `, stage ${last.stage}`}:
          <span class="mono">${changeText(last, readingWithRaw)}</span>
        </p>
        ${stack ? stackView(stack) : html`<p class="faint">Its stack could not be read.</p>`}
      </div>
    </section>`;
}

/**
 * @param {WholeCatch} it
 * @param {CaughtWrite[]} writes
 */
function writeList(it, writes) {
  const byStack = new Map(it.writers.map((writer) => [writer.last.stack_id, writer]));
  const only = numberParam('writer');
  const actions = only === null ? nothing
    : filterChip(culpritOf(byStack.get(only))?.function ?? 'One writer', () => setParams({ writer: null }));
  return panel({ title: 'Latest writes', actions, flush: true }, html`
    <table class="catch-writes">
      <thead><tr><th class="number">Frame</th><th>Stage</th><th>Value</th><th>Writer</th></tr></thead>
      <tbody>
        ${writes.map((write) => html`
          <tr>
            <td class="number">${frameLink(it, write)}</td>
            <td class="clip">${write.stage === null ? nothing : formatName(write.stage)}</td>
            <td class="clip" title=${changeText(write, readingWithRaw)}>${changeText(write)}</td>
            <td class="clip mono">${culpritOf(byStack.get(write.stack_id))?.function ?? '?'}</td>
          </tr>`)}
      </tbody>
    </table>`);
}

export default class CatchesPage extends View {
  #catches = query(this, '/catches',
    () => ({ world: selectedWorlds().map(({ id }) => id), order: 'desc', limit: CATCHES_SHOWN }));

  /** @type {Query<number, WholeCatch>} */
  #chosen = new Query(this, () => this.#chosenId(), (id) => get(`/catches/${id}`));

  #writes = query(this, '/caught-writes', () => {
    const id = this.#chosenId();
    return id === null ? null : { catch: id, stack: numberParam('writer'), order: 'desc', limit: WRITES_SHOWN };
  });

  /** A link's catch is shown only if it is in the chosen worlds. */
  #chosenId() {
    const listed = this.#catches.loading ? [] : this.#catches.data?.catches ?? [];
    return (listed.find(({ id }) => id === numberParam('catch')) ?? listed.at(0))?.id ?? null;
  }

  /** @param {Catch} it */
  #action(it) {
    if (!canCatch(it.world_id)) return nothing;
    if (!it.is_running) return button({ label: 'Catch again', icon: 'target', onClick: () => startCatch(it) });
    const stop = async () => {
      await attempt('Stopping', remove(`/catches/${it.id}`));
      this.#chosen.refresh();
      this.#catches.refresh();
    };
    return button({ label: 'Stop', icon: 'stop', onClick: stop });
  }

  /** @param {WholeCatch} it */
  #details(it) {
    const hint = it.is_running ? 'The game runs on. The next write shows up here, with its line.' : undefined;
    const hasEndedBadly = BAD_ENDINGS.includes(it.ending ?? '');
    const writes = this.#writes.loading ? [] : this.#writes.data?.writes ?? [];
    return html`
      <div class="catch-heading">
        <h2 class="clip">${titleOf(it)}</h2><span class="faint clip">${worldName(it.world_id)}</span>
        ${it.is_running ? chip('Catching', 'busy') : nothing}${spacer()}${this.#action(it)}
      </div>
      <div class="scroll stack">
        ${hasEndedBadly ? banner('warning', it.summary) : html`<p class="muted">${it.summary}</p>`}
        ${it.notes.map((note) => banner('info', `${note}.`))}
        ${it.writers.length === 0 ? emptyHint('No writes', hint) : html`
          <div class="catch-columns">
            <div class="stack">
              ${repeat([...it.writers].sort((a, b) => a.count - b.count || a.first_frame - b.first_frame),
                (writer) => writer.last.stack_id, (writer) => writerCard(it, writer))}
            </div>
            ${writeList(it, writes)}
          </div>`}
      </div>`;
  }

  render() {
    const catches = this.#catches.data?.catches;
    if (!catches) return queryError(this.#catches);
    if (catches.length === 0) {
      return emptyHint('No field is caught', html`
        A catch records each write to one tracked field, with its file and line. In a running game, pick a field and
        press “Catch the writer”, or run the game again.
        <br><a class="link" href=${pageHref('objects')}>Pick one on Objects</a>`,
      'porthole catch --object 3 --field health -- ./game');
    }
    const chosen = this.#chosen.data?.id === this.#chosenId() ? this.#chosen.data : undefined;
    return html`
      ${queryError(this.#catches, this.#chosen, this.#writes)}
      <div class="catch-layout">
        <nav class="scroll" aria-label="Catches">
          ${catches.map((it) => html`
            <a href=${pageHref('catches', { catch: it.id })} aria-current=${it.id === this.#chosenId()}>
              ${stateDot(it.is_running ? 'busy' : 'off')}<span class="clip spacer">${titleOf(it)}</span>
              <span class="faint">${it.writes}</span>
            </a>`)}
        </nav>
        <div class="catch-details">${chosen ? this.#details(chosen) : nothing}</div>
      </div>`;
  }
}
customElements.define('ph-catches-page', CatchesPage);
