// The panel of the latest recorded problems of every kind.
/** @import { RecordedProblem } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { clearedNotice, clearedWorlds } from '../../blocks/cleared.js';
import { emptyHint, panel, queryError } from '../../blocks/layout.js';
import { problemCounts } from '../../blocks/marks.js';
import { objectMenu } from '../../blocks/object-actions.js';
import { problemRow } from '../../blocks/problems.js';
import { View } from '../../blocks/view.js';
import { formatName, formatObject, formatTime } from '../../lib/format.js';
import { problemText } from '../../lib/problems.js';
import { sumCounts } from '../../lib/util.js';
import { runLabel } from '../../lib/worlds.js';
import { latestProblemsQuery, problemHref, showsCleared, totalsQuery } from '../../state/problems.js';
import { query } from '../../state/query.js';
import { pageHref } from '../../state/route.js';
import { runOf, shownRuns } from '../../state/runs.js';
import { isMerged, selectedWorldIds } from '../../state/selection.js';
import { worldName } from '../../state/session.js';

const MAX_PROBLEMS = 10;

/** The pages that list all of a topic's problems, and the parameters that make them list only those. */
const PROBLEM_PAGES = [
  { topic: 'events', title: 'Timeline', page: 'timeline', params: { problems: true } },
  { topic: 'logs', title: 'Logs', page: 'logs', params: { severity: 'warning,error' } },
  { topic: 'reports', title: 'Reports', page: 'reports', params: { problems: true } },
];

/** @param {RecordedProblem} problem */
function originOf({ id, world_id }) {
  const run = runOf(id);
  if (world_id === null) return run && shownRuns().length > 1 && runLabel(run);
  const isImplied = !isMerged() && selectedWorldIds().includes(world_id);
  return !isImplied && worldName(world_id);
}

/** @param {RecordedProblem} problem */
function latestRow(problem) {
  const { world_id, time_ns } = problem;
  return problemRow({
    severity: problem.severity,
    where: formatName(problem.source),
    text: problemText(problem),
    href: problemHref(problem),
    trailing: [formatObject(problem), originOf(problem), formatTime(time_ns)].filter(Boolean).join(' · '),
    onMenu: world_id === null ? undefined : objectMenu({ ...problem, world_id }, time_ns),
  });
}

class LatestProblems extends View {
  /** Rows keep their place while the pointer is over them, so that a click lands on what was aimed at. */
  #held = /** @type {RecordedProblem[] | undefined} */ (undefined);
  #latest = latestProblemsQuery(this, MAX_PROBLEMS);
  #totals = totalsQuery(this);
  #log = query(this, '/logs/channels', () => ({ world: selectedWorldIds() }), { everyMs: 1000 });

  /** @param {RecordedProblem[] | undefined} problems */
  #hold(problems) {
    this.#held = problems;
    this.requestUpdate();
  }

  #pageLinks() {
    return PROBLEM_PAGES.map(({ topic, title, page, params }) => {
      const counts = sumCounts(this.#totals.data?.filter((total) => total.topic === topic) ?? []);
      if (counts.warnings + counts.errors === 0) return nothing;
      return html`<a class="problem-total" href=${pageHref(page, params)}>${title} ${problemCounts(counts)}</a>`;
    });
  }

  render() {
    if (this.#latest.loading) this.#held = undefined;
    const problems = this.#held ?? this.#latest.data?.problems;
    const hasCleared = clearedWorlds().length > 0 || Boolean(this.#log.data?.cleared_lines);
    const none = hasCleared && !showsCleared() ? 'No problems since Clear' : 'No warnings, errors or failed reports';
    // The totals leave out what Clear has hidden, and would not add up to a list that shows it.
    const actions = showsCleared() ? nothing : this.#pageLinks();
    return panel({ title: 'Latest problems', actions, flush: true }, html`
      ${queryError(this.#latest, this.#totals)}
      ${problems?.length === 0 ? emptyHint(none) : html`
        <div @pointerenter=${() => this.#hold(problems)} @pointerleave=${() => this.#hold(undefined)}>
          ${problems?.map(latestRow)}
        </div>`}
      ${hasCleared ? clearedNotice('Earlier rows', null) : nothing}`);
  }
}
customElements.define('ph-latest-problems', LatestProblems);
