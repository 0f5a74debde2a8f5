// Overview: what needs attention now, with a way to each thing's own page.
import { html, nothing } from '/vendor/lit.js';
import { emptyHint, panel, queryError } from '../../blocks/layout.js';
import { problemCounts } from '../../blocks/marks.js';
import { problemRow, snapshotProblems } from '../../blocks/problems.js';
import { View, loadStyles } from '../../blocks/view.js';
import '../../blocks/watch-list.js';
import { sumCounts } from '../../lib/util.js';
import { Query } from '../../state/query.js';
import { pageHref } from '../../state/route.js';
import { selectedWorldIds } from '../../state/selection.js';
import { findProblems, gatherEvery, snapshotScope } from '../../state/snapshot-queries.js';
import { watches } from '../../state/watches.js';
import './crash-panel.js';
import './last-minute.js';
import './problem-panels.js';

await loadStyles(new URL('page.css', import.meta.url));

const MAX_PROBLEM_ROWS = 8;

export default class OverviewPage extends View {
  #state = new Query(this, snapshotScope, findProblems, gatherEvery(1000));

  #statePanel() {
    const { providers, snapshots } = this.#state.data ?? {};
    const problems = snapshotProblems(snapshots ?? []);
    const all = html`<a class="link" href=${pageHref('live', { problems: true })}>Show all</a>`;
    const actions = [problemCounts(sumCounts(providers ?? [])), problems.length > MAX_PROBLEM_ROWS ? all : nothing];
    return panel({ title: 'Providers with problems', actions, flush: true }, providers?.length === 0
      ? emptyHint('No provider has a problem row')
      : problems.slice(0, MAX_PROBLEM_ROWS).map(problemRow));
  }

  render() {
    return html`
      ${queryError(this.#state)}
      <div class="scroll stack" tabindex="0">
        <ph-crash-panels></ph-crash-panels>
        <ph-source-cards></ph-source-cards>
        <div class="overview-columns">
          <div><ph-latest-problems></ph-latest-problems>${this.#statePanel()}</div>
          <div>
            ${panel({ title: 'Watches', flush: true }, watches().length
              ? html`<ph-watch-list></ph-watch-list>`
              : emptyHint('Nothing is watched', 'Pin a row on the Live page to keep it here.'))}
            ${selectedWorldIds().length ? html`<ph-overview-plots></ph-overview-plots>` : nothing}
          </div>
        </div>
      </div>`;
  }
}
customElements.define('ph-overview-page', OverviewPage);
