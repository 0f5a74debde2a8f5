// The Profile page: the strip of frames, the flame chart, and under them the views of a frame, a range or the run.
import { html, nothing } from '/vendor/lit.js';
import { ColumnWidths } from '../../blocks/column-widths.js';
import {
  button, durationField, filterChip, segmented, spacer, toolbar, urlSearchField,
} from '../../blocks/controls.js';
import { queryError } from '../../blocks/layout.js';
import { sourceFilter } from '../../blocks/source-filter.js';
import { splitter } from '../../blocks/splitter.js';
import { View, loadStyles } from '../../blocks/view.js';
import { get } from '../../lib/api.js';
import { setIfDifferent } from '../../lib/reactivity.js';
import { rangeName } from '../../lib/timeline-markers.js';
import { widthOf } from '../../lib/timeline-viewport.js';
import { frameAt } from '../../state/frames.js';
import { attempt } from '../../state/notices.js';
import { preference } from '../../state/preferences.js';
import { Query, query } from '../../state/query.js';
import { currentPage, param, setParams } from '../../state/route.js';
import { shownRuns } from '../../state/runs.js';
import { isMerged, mainWorld } from '../../state/selection.js';
import { worldById, worldName } from '../../state/session.js';
import { cursorNs, momentNs, peekNowNs } from '../../state/time.js';
import { downloadExport } from '../../state/transfer.js';
import { clearRange, framed, hasRange, range } from '../../state/zoom.js';
import {
  budgetNs, hasFrames, loaded, recording, scope, searchText, selectedInstance, selectedName, selectedPlace,
  setBudget, shownFrame, threadFilter, zoom,
} from './choices.js';
import './comparison.js';
import './flame.js';
import './functions.js';
import './inspector.js';
import { explainFrame, handleKey, stepToMatch } from './keys.js';
import './slow-frame.js';
import { countsSelfPerFrame, hasPerFrame } from './statistics.js';

await loadStyles(new URL('page.css', import.meta.url));

const viewsHeightPx = preference('profile.viewsHeight', Math.round(innerHeight * 0.36));

/** `isScoped` views cover a frame, a range or the run, as the user chooses. */
const VIEWS = [
  { value: 'why', label: 'Why slow', render: () => html`<ph-profile-slow-frame></ph-profile-slow-frame>` },
  {
    value: 'statistics',
    label: 'Statistics',
    isScoped: true,
    render: () => html`<ph-profile-statistics></ph-profile-statistics>`,
  },
  {
    value: 'functions',
    label: 'Functions',
    isScoped: true,
    render: () => html`<ph-profile-functions></ph-profile-functions>`,
  },
  {
    value: 'top_down',
    label: 'Top down',
    isScoped: true,
    render: () => html`<ph-profile-tree direction="top_down"></ph-profile-tree>`,
  },
  {
    value: 'bottom_up',
    label: 'Bottom up',
    isScoped: true,
    render: () => html`<ph-profile-tree direction="bottom_up"></ph-profile-tree>`,
  },
  { value: 'longest', label: 'Longest', isScoped: true, render: () => html`<ph-profile-longest></ph-profile-longest>` },
  { value: 'events', label: 'Events', render: () => html`<ph-profile-happenings></ph-profile-happenings>` },
  { value: 'compare', label: 'Compare', render: () => html`<ph-profile-comparison></ph-profile-comparison>` },
];

const offeredViews = () => VIEWS.filter(({ value }) => value !== 'why' || hasFrames.value);
const shownView = () => offeredViews().find(({ value }) => value === param('view')) ?? VIEWS[1];

/**
 * The time cursor and the viewport that this page last showed. They outlast the page, so that a moment which was picked
 * on another one is brought into view.
 * @type {{ cursorNs: number | null, zoom: string | null } | undefined}
 */
let seen;

/** @param {KeyboardEvent} event */
function onSearchKey(event) {
  if (event.key === 'Enter') attempt('Search', stepToMatch(!event.shiftKey));
}

function exportZones() {
  const { fromNs, toNs } = zoom.viewport();
  const stretch = hasRange() ? range() : { from: fromNs, to: toNs + 1 };
  downloadExport({ format: 'chrome', content: 'zones', world: mainWorld()?.id, ...stretch });
}

/** Of merged worlds, only the first has its frames here, and only its run has its zones. */
function mergeNote() {
  const world = mainWorld();
  const parts = [hasFrames.value && 'frames', shownRuns().length > 1 && 'zones'].filter(Boolean);
  if (!world || !isMerged() || !parts.length) return nothing;
  return html`<span class="faint clip">Only the ${parts.join(' and ')} of ${worldName(world.id)}</span>`;
}

function topBar() {
  const names = new Set(recording.value?.threads.map(({ name }) => name));
  const disabled = !searchText() && selectedName() === null;
  /** @type {(label: string, icon: string, isForward: boolean) => unknown} */
  const stepButton = (label, icon, isForward) =>
    button({ label, icon, iconOnly: true, disabled, onClick: () => attempt('Search', stepToMatch(isForward)) });
  return toolbar(
    html`<span class="pf-search" @keydown=${onSearchKey}>${urlSearchField('Search zones')}</span>`,
    stepButton('Previous match', 'previous', false),
    stepButton('Next match', 'next', true),
    sourceFilter({
      label: 'Threads',
      plain: true,
      entries: [...names].map((name) => ({ name })),
      ...threadFilter(),
      onChange: ({ only, hidden }) => setParams({ thread: only, hide_thread: hidden }),
    }),
    button({
      label: 'Export',
      icon: 'download',
      title: `Export the zones ${hasRange() ? 'of the range' : 'in view'} as a Chrome trace`,
      disabled: !names.size,
      onClick: exportZones,
    }),
    mergeNote(),
    spacer(),
    hasFrames.value ? [
      html`<span class="muted" aria-hidden="true">Budget</span>`,
      durationField({ label: 'Budget', valueNs: budgetNs(), onChange: setBudget }),
      button({
        label: cursorNs() === null ? 'Why was the worst frame slow?' : 'Why was this frame slow?',
        primary: true,
        onClick: () => attempt('Why was it slow', explainFrame()),
      }),
    ] : nothing,
  );
}

function scopeControls() {
  const frame = shownFrame.value;
  const frameLabel = cursorNs() === null ? 'Last frame' : `Frame ${frame?.frame ?? ''}`;
  const options = [
    ...(hasFrames.value ? [{ value: 'frame', label: frameLabel }] : []),
    { value: 'range', label: 'Range' },
    { value: 'run', label: 'Run' },
  ];
  /** @param {string} chosen */
  function choose(chosen) {
    const { fromNs, toNs } = zoom.viewport();
    const inView = chosen === 'range' && !hasRange() ? { from: fromNs, to: toNs + 1 } : {};
    setParams({ scope: chosen, ...inView });
  }
  const perFrame = [
    html`<span class="faint pf-wide-only" aria-hidden="true">Per frame</span>`,
    segmented({
      label: 'Time per frame',
      options: [{ value: 'self', label: 'Self' }, { value: 'total', label: 'Total' }],
      value: countsSelfPerFrame() ? 'self' : 'total',
      onChange: (per_frame) => setParams({ per_frame }, { replace: true }),
    }),
  ];
  return html`
    ${shownView().value === 'statistics' && hasPerFrame() ? perFrame : nothing}
    ${segmented({ label: 'Covers', options, value: /** @type {string} */ (scope()), onChange: choose })}`;
}

const viewBar = () => html`
  <div class="toolbar pf-view-bar">
    ${segmented({
      label: 'View',
      options: offeredViews(),
      value: shownView().value,
      onChange: (view) => setParams({ view, sort: null }),
    })}
    ${spacer()}
    ${hasRange() ? filterChip(rangeName(range(), []), clearRange) : nothing}
    ${shownView().isScoped ? scopeControls() : nothing}
  </div>`;

export default class ProfilePage extends View {
  #recording = new Query(this, () => mainWorld()?.id ?? null,
    async (world) => ({ world, nowNs: peekNowNs(), ...await get('/profile/threads', { world }) }),
    { everyMs: 400, poll: true });

  #frame = new Query(this, () => (mainWorld() ? { world: mainWorld()?.id ?? 0, at: momentNs() } : null),
    async ({ world, at }) => {
      const found = worldById(world);
      return { world, frame: found ? await frameAt(found, at) : null };
    }, { everyMs: 1000 });

  #instance = query(this, '/profile/zone', () => {
    const [place, world] = [selectedPlace(), mainWorld()?.id];
    return place && world !== undefined ? { world, thread: place.threadId, depth: place.depth, at: place.atNs } : null;
  }, { everyMs: () => (selectedInstance.peek()?.is_open ? 500 : Infinity) });

  #columnWidths = new ColumnWidths(this);
  #seenRange = JSON.stringify(range());
  /** A link from another page has a time cursor, but has not chosen a view or a viewport. */
  #isNewVisit = param('view') === null && param('zoom') === null;

  connectedCallback() {
    super.connectedCallback();
    addEventListener('keydown', handleKey);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    removeEventListener('keydown', handleKey);
  }

  render() {
    setIfDifferent(loaded.recording, this.#recording.data ?? null);
    setIfDifferent(loaded.frame, this.#frame.data ?? null);
    setIfDifferent(selectedInstance, (!this.#instance.loading && this.#instance.data) || null);
    this.#columnWidths.fit('thread', recording.value?.threads.map(({ name }) => name) ?? []);
    return html`
      ${topBar()}${queryError(this.#recording, this.#frame, this.#instance)}
      ${hasFrames.value ? html`<ph-profile-strip></ph-profile-strip>` : nothing}
      <ph-profile-flame></ph-profile-flame>
      ${splitter({ label: 'Height of the views', sizePx: viewsHeightPx, pane: 'below', minPx: 120 })}
      <div class="pf-lower" .style=${`flex-basis:${viewsHeightPx.value}px`}>
        ${viewBar()}
        <div class="split">
          <div class="pane fill pf-view">${shownView().render()}</div>
          ${selectedName() === null
            ? nothing
            : html`<ph-profile-inspector class="pane" role="region" aria-label="Selected zone"></ph-profile-inspector>`}
        </div>
      </div>`;
  }

  /** Brings the time cursor into view as it moves, with its whole frame. */
  #followCursor() {
    const timeNs = cursorNs();
    if (this.#frame.loading || !recording.value) return;
    // A link or a step of the history that brings its own viewport is left as it is.
    const hasMoved = seen && timeNs !== seen.cursorNs && param('zoom') === seen.zoom;
    const isNewVisit = this.#isNewVisit;
    this.#isNewVisit = false;
    if (timeNs !== null && (hasMoved || isNewVisit)) this.#reveal(timeNs, isNewVisit);
    else if (hasMoved && zoom.extent().isLive) zoom.panToEnd();
    seen = { cursorNs: timeNs, zoom: param('zoom') };
  }

  /**
   * @param {number} timeNs
   * @param {boolean} fitsFrame it zooms to the frame, and not just out far enough for it
   */
  #reveal(timeNs, fitsFrame) {
    const view = zoom.viewport();
    const frame = shownFrame.value;
    if (!fitsFrame && !view.follows && zoom.isInView(timeNs)) return;
    if (!frame || timeNs < frame.begin_ns || timeNs > frame.end_ns) {
      zoom.revealMoment(timeNs);
      zoom.holdStill();
    } else {
      zoom.holdStill(framed({ fromNs: frame.begin_ns, toNs: frame.end_ns }, fitsFrame ? 0 : widthOf(view)));
    }
  }

  updated() {
    if (currentPage.value !== 'profile') return;
    this.#followCursor();
    // A range is chosen in order to see its statistics.
    const isNewRange = hasRange() && JSON.stringify(range()) !== this.#seenRange;
    this.#seenRange = JSON.stringify(range());
    const view = shownView().isScoped ? undefined : 'statistics';
    if (isNewRange) setParams({ scope: 'range', view }, { replace: true });
    // A link shows the same view and budget to anyone. Which views there are is known once the frames are.
    if (this.#frame.loading) return;
    setParams({ view: shownView().value, budget: budgetNs() }, { replace: true });
  }
}
customElements.define('ph-profile-page', ProfilePage);
