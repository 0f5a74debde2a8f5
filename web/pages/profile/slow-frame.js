// Why a frame was slow: what grew in it, against the typical frame.
/** @import { SlowFrame, ZoneGrowth } from '../../lib/types.js' */
/** @import { Column } from './table.js' */
import { html, nothing } from '/vendor/lit.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { chip } from '../../blocks/marks.js';
import { View } from '../../blocks/view.js';
import { formatCount, formatDuration, formatName } from '../../lib/format.js';
import { query } from '../../state/query.js';
import { setParams } from '../../state/route.js';
import { mainWorld } from '../../state/selection.js';
import { cursorNs } from '../../state/time.js';
import {
  chooseFrame, recording, selectName, selectedName, selectedPlace, showInstance, shownFrame,
} from './choices.js';
import { frameSamples, functionsTable } from './functions.js';
import { isSelectedInstance } from './statistics.js';
import { durationColumn, nameCell, objectCell, shareCell, table, unknownsNote } from './table.js';

/** @type {Record<SlowFrame['cause'], string>} */
const CAUSES = {
  not_slow: 'Not slow',
  work: 'Work',
  waiting: 'Waiting',
  preempted: 'Preempted',
  off_cpu: 'Off the CPU',
  unknown: 'Cause unknown',
};

/** @param {ZoneGrowth} row */
const grownZone = ({ name, path, slowest }) => html`
  ${nameCell(name)}
  <span class="faint clip" title=${path.join(' › ')}>
    ${[slowest?.text, path.length > 0 && `in ${formatName(path.at(-1))}`].filter(Boolean).join(', ')}
  </span>`;

/**
 * @param {number} mostNs
 * @returns {Column<ZoneGrowth>[]}
 */
const columns = (mostNs) => [
  { key: 'name', label: 'What grew', kind: 'name', cell: grownZone },
  { key: 'object', label: 'Object', kind: 'short', cell: ({ slowest }) => objectCell(slowest, slowest?.end_ns ?? 0) },
  {
    key: 'thread',
    label: 'Thread',
    title: 'A thread that does not tick delays a frame only if the frame waits for it',
    kind: 'short',
    isOptional: true,
    cell: (row) => html`<span class="clip ${row.is_ticking_thread ? '' : 'faint'}">${row.thread}</span>`,
  },
  {
    key: 'count',
    label: 'Count',
    title: 'Typically, and in this frame',
    kind: 'time',
    isOptional: true,
    cell: (row) => html`<span class="faint">${formatCount(row.typical_count)} →</span> ${formatCount(row.count)}`,
  },
  durationColumn('typical', 'Typical', (row) => row.typical_self_ns, { title: 'Its median self time per frame' }),
  durationColumn('here', 'Here', (row) => row.self_ns, { title: 'Its self time in this frame' }),
  durationColumn('growth', 'Growth', (row) => row.growth_ns,
    { kind: 'share', cell: (row) => shareCell(`+${formatDuration(row.growth_ns)}`, row.growth_ns / mostNs) }),
];

/**
 * @param {SlowFrame} answer
 * @param {unknown} [more]
 */
const verdict = ({ frame, cause, summary }, more = nothing) => html`
  <div class="pf-verdict" tabindex="0" role="group" aria-label="Verdict">
    <h2>
      <button type="button" class="link" title="Zoom to it" @click=${() => chooseFrame(frame)}>
        Frame ${frame.frame}
      </button>
      ${cursorNs() === null ? html`<span class="faint">the longest</span>` : nothing}
      ${chip(CAUSES[cause], cause === 'not_slow' ? 'ok' : 'warning')}
    </h2>
    <p>${summary.join(' ')}</p>
    ${more}
  </div>`;

const unfinishedHint = () => emptyHint(`Frame ${shownFrame.value?.frame} did not finish`, html`
  Its open zones are hatched in the chart.
  <button type="button" class="link" @click=${() => setParams({ view: 'longest', scope: 'frame' })}>
    List them
  </button>`);

/** @param {SlowFrame} [answer] */
function nothingGrew(answer) {
  if (!recording.value?.threads.length) return 'No zones to compare';
  return answer?.unknowns.length ? 'No zone is known to have grown' : 'No zone grew in this frame';
}

class SlowFrameView extends View {
  #answer = query(this, '/profile/slow-frame', () => {
    const [world, frame] = [mainWorld()?.id, shownFrame.value];
    if (world === undefined || !frame) return null;
    if (cursorNs() === null) return { world };
    return frame.isUnfinished ? null : { world, tick: frame.tick };
  }, { everyMs: 2000 });

  render() {
    if (cursorNs() !== null && shownFrame.value?.isUnfinished) return unfinishedHint();
    const { data } = this.#answer;
    if (data?.grew.length === 0 && data.functions.length > 0) {
      return html`${queryError(this.#answer)}${verdict(data)}${functionsTable(data, data.unknowns)}`;
    }
    const mostNs = (data?.grew ?? []).reduce((most, row) => Math.max(most, row.growth_ns), 0);
    return html`
      ${queryError(this.#answer)}${data ? verdict(data, frameSamples(data)) : nothing}
      ${table({
        label: 'What grew',
        columns: columns(mostNs),
        rows: data?.grew,
        isSelected: (row) => (selectedPlace() ? isSelectedInstance(row.slowest) : row.name === selectedName()),
        onPick: (row, options) => (row.slowest ? showInstance(row.slowest, options) : selectName(row.name, options)),
        empty: emptyHint(nothingGrew(data)),
      })}
      ${unknownsNote(data?.unknowns)}`;
  }
}
customElements.define('ph-profile-slow-frame', SlowFrameView);
