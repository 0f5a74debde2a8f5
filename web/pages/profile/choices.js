// What the Profile page shows and has selected, which lives in the URL, and what its parts all need to know of the run.
/** @import { Params } from '../../lib/api.js' */
/** @import { ZonePlace } from '../../lib/profile-flame.js' */
/** @import { Extent } from '../../lib/timeline-viewport.js' */
/** @import { ProfileThreads, ZoneDetails, ZoneInstance } from '../../lib/types.js' */
/** @import { ShownFrame } from '../../state/frames.js' */
import { computed, signal } from '/vendor/signals.js';
import { get } from '../../lib/api.js';
import { MILLISECOND_NS, SECOND_NS, formatName } from '../../lib/format.js';
import { isNameShown } from '../../lib/timeline-filter.js';
import { stillZoom, widthOf } from '../../lib/timeline-viewport.js';
import { clamp } from '../../lib/util.js';
import { frameParams } from '../../state/links.js';
import { notify } from '../../state/notices.js';
import { preference } from '../../state/preferences.js';
import { numberParam, param, paramList, setParams } from '../../state/route.js';
import { chosenRun } from '../../state/runs.js';
import { mainWorld } from '../../state/selection.js';
import { cursorNs, pausedAtNs, playing } from '../../state/time.js';
import { NO_RANGE, Zoom, framed, hasRange, range } from '../../state/zoom.js';

/** At this width a nanosecond is about twenty pixels. */
const MIN_WIDTH_NS = 50;
const FOLLOW_NS = 100 * MILLISECOND_NS;
/** Zones reach the file a little after they end. Within this time of now, the chart ends where they do. */
const MAX_ZONE_LAG_NS = 2 * SECOND_NS;
/** A zone that has less of the chart's width than this is zoomed to when it is chosen. */
const MIN_SEEN_SHARE = 0.02;
/** Frames that wait for the display vary a little around its period, and that is no fault of theirs. */
const BUDGET_TOLERANCE = 1.05;

/** The page's answers, which it keeps fresh. Each names its world, so that it is never taken for the next one's. */
export const loaded = {
  recording: signal(/** @type {(ProfileThreads & { world: number, nowNs: number }) | null} */ (null)),
  frame: signal(/** @type {{ world: number, frame: ShownFrame | null } | null} */ (null)),
};

/**
 * @template {{ world: number }} Answer
 * @param {Answer | null} answer
 */
const ofMainWorld = (answer) => (answer?.world === mainWorld()?.id ? answer : null);

/** The run's threads, and its newest moment when they were read. */
export const recording = computed(() => ofMainWorld(loaded.recording.value));
/** The frame at the time cursor, or without one the latest. */
export const shownFrame = computed(() => ofMainWorld(loaded.frame.value)?.frame ?? null);
/** It is false once the world is known never to have ticked. */
export const hasFrames = computed(() => ofMainWorld(loaded.frame.value)?.frame !== null);
/** The page keeps this fresh too. */
export const selectedInstance = signal(/** @type {ZoneDetails | null} */ (null));

export const isRunning = () => chosenRun()?.state === 'running';

/**
 * Why a zone's whole duration is not known, or an empty text if it is.
 * @param {{ isOpen: boolean, isCutShort: boolean }} zone
 */
export function endingOf({ isOpen, isCutShort }) {
  if (isOpen) return isRunning() ? 'running' : 'never ended';
  return isCutShort ? 'end missing' : '';
}

/** @returns {Extent} */
function extent() {
  const { begin_ns = null, end_ns = null, nowNs = 0 } = recording.value ?? {};
  const world = mainWorld();
  const worldBeginNs = Math.max(world?.begin_ns ?? 0, chosenRun()?.begin_ns ?? -Infinity);
  const fromNs = Math.min(worldBeginNs, begin_ns ?? Infinity);
  let toNs = Math.max(world?.end_ns ?? nowNs, end_ns ?? -Infinity);
  const isLive = isRunning() && world?.end_ns === null;
  if (isLive && end_ns !== null && nowNs - end_ns < MAX_ZONE_LAG_NS) toNs = end_ns;
  if (isLive) toNs = Math.min(toNs, pausedAtNs.value ?? Infinity);
  return { fromNs, toNs: Math.max(toNs, fromNs + MIN_WIDTH_NS), isLive, minWidthNs: MIN_WIDTH_NS, followNs: FOLLOW_NS };
}

/** The flame chart's viewport. */
export const zoom = new Zoom('zoom', extent);

export const searchText = () => param('q') ?? '';

// ---- The budget ----

const lastBudgetNs = preference('profile.budget', Math.round(SECOND_NS / 60));

export const budgetNs = () => Math.max(numberParam('budget') ?? 0, 0) || lastBudgetNs.value;
/** A frame that takes longer than this counts as over the budget. */
export const overBudgetNs = () => Math.round(budgetNs() * BUDGET_TOLERANCE);

/** @param {number | null} budget null returns to 60 frames a second */
export function setBudget(budget) {
  lastBudgetNs.value = budget ?? Math.round(SECOND_NS / 60);
  setParams({ budget: lastBudgetNs.peek() }, { replace: true });
}

// ---- Threads ----

export const threadFilter = () => ({ only: paramList('thread'), hidden: paramList('hide_thread') });

export function shownThreads() {
  const { only, hidden } = threadFilter();
  return (recording.value?.threads ?? []).filter(({ name }) => isNameShown(name, only, hidden));
}

export const hidesThreads = () => shownThreads().length < (recording.value?.threads.length ?? 0);

/** Statistics are of one thread or of all. This is that one, if the filter leaves no other. */
export const onlyThread = () => (hidesThreads() && shownThreads().length === 1 ? shownThreads()[0] : undefined);

/** The world and thread for a request, or null while they are not known. */
export function runParams() {
  const world = mainWorld()?.id;
  return world === undefined || !recording.value ? null : { world, thread: onlyThread()?.id };
}

// ---- What the statistics cover ----

/** @returns {'frame' | 'range' | 'run'} */
export function scope() {
  const wanted = param('scope');
  if (wanted === 'frame' && hasFrames.value) return 'frame';
  return wanted !== 'run' && hasRange() ? 'range' : 'run';
}

/**
 * @param {'frame' | 'range' | 'run'} [covered]
 * @returns {Params | null}
 */
export function scopeParams(covered = scope()) {
  const run = runParams();
  if (!run || covered === 'run') return run;
  if (covered === 'range') return { ...run, ...range() };
  const frame = shownFrame.value;
  if (!frame) return null;
  return frame.isUnfinished ? { ...run, from: frame.begin_ns, to: frame.end_ns } : { ...run, tick: frame.tick };
}

// ---- The selection: a zone's name, and perhaps one instance of it ----

const NO_INSTANCE = { zone_thread: null, zone_depth: null, zone_at: null };

export const selectedName = () => param('zone');

/** @returns {ZonePlace | null} */
export function selectedPlace() {
  const [threadId, depth, atNs] = ['zone_thread', 'zone_depth', 'zone_at'].map(numberParam);
  return threadId === null || depth === null || atNs === null ? null : { threadId, depth, atNs };
}

export const deselect = () => setParams({ zone: null, ...NO_INSTANCE });

/**
 * @param {string} zone
 * @param {{ replace?: boolean }} [options]
 */
export const selectName = (zone, options) => setParams({ zone, ...NO_INSTANCE }, options);

/**
 * @param {{ name: string, threadId: number, depth: number, beginNs: number, endNs: number }} zone
 * @param {Params} [more] other changes for the same step of Back
 * @param {{ replace?: boolean }} [options]
 */
export function selectZone({ name, threadId, depth, beginNs, endNs }, more, options) {
  playing.value = false;
  const middleNs = beginNs + Math.floor((endNs - beginNs) / 2);
  setParams({ zone: name, zone_thread: threadId, zone_depth: depth, zone_at: middleNs, ...more }, options);
}

/**
 * Selects an instance, brings it into view and puts the time cursor in it. If it overlaps the chosen frame, that frame
 * stays chosen.
 * @param {ZoneInstance} instance
 * @param {{ replace?: boolean }} [options]
 */
export function showInstance({ name, thread_id, depth, begin_ns: beginNs, end_ns: endNs }, options) {
  const view = zoom.viewport();
  const isSeen = zoom.isInView(beginNs) && zoom.isInView(endNs) && endNs - beginNs >= MIN_SEEN_SHARE * widthOf(view);
  const shown = isSeen ? view : framed({ fromNs: beginNs, toNs: endNs }, Math.max(2 * (endNs - beginNs), MIN_WIDTH_NS));
  // A frame holds the moment of its end, and not that of its beginning.
  let t = Math.min(beginNs + 1, endNs);
  const frame = cursorNs() === null ? null : shownFrame.value;
  if (frame && beginNs < frame.end_ns && endNs > frame.begin_ns) t = clamp(t, frame.begin_ns + 1, frame.end_ns);
  const unhiding = shownThreads().some(({ id }) => id === thread_id) ? {} : { thread: null, hide_thread: null };
  const more = { t, zoom: stillZoom(shown), ...unhiding };
  selectZone({ name, threadId: thread_id, depth, beginNs, endNs }, more, options);
}

/**
 * Goes to the longest instance of a zone among what the statistics cover.
 * @param {string} name
 */
export async function showSlowest(name) {
  const { zones } = await get('/profile/search', { ...scopeParams(), name, sort: 'longest', limit: 1 });
  if (zones.length) showInstance(zones[0]);
  else notify(`No single instance of ${formatName(name)} is kept there, only its totals.`);
}

/**
 * Zooms to a frame, puts the time cursor on it and asks why it was slow.
 * @param {{ begin_ns: number, end_ns: number }} frame
 * @param {Params} [more]
 */
export function chooseFrame(frame, more) {
  playing.value = false;
  setParams({ ...frameParams(frame), ...NO_RANGE, zone: null, ...NO_INSTANCE, ...more });
}
