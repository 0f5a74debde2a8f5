// The rows behind a dot, a bar or a marker of the track, and the card that shows them on hover.
/** @import { Filter } from '../../lib/timeline-filter.js' */
/** @import { Bar, DotHit } from '../../lib/timeline-lanes.js' */
/** @import { Marker } from '../../lib/timeline-markers.js' */
/** @import { EventRow } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { problemCounts, sourceChip } from '../../blocks/marks.js';
import { placeTooltip } from '../../blocks/track-view.js';
import { View } from '../../blocks/view.js';
import { get, getAll } from '../../lib/api.js';
import { formatObject, formatTime, plural } from '../../lib/format.js';
import { threadOfLane } from '../../lib/timeline-lanes.js';
import { rowDuration, rowText } from '../../lib/timeline-rows.js';
import { Query } from '../../state/query.js';
import { isMerged } from '../../state/selection.js';
import { worldName } from '../../state/session.js';
import { hasEnded, trackFilter } from './filters.js';
import { lanesBy } from './layout.js';
import { rowMark } from './row.js';

const SHOWN_ROWS = 3;
/** More rows are fetched than shown, since spans that have bars of their own are dropped from the answer. */
const ASKED_ROWS = 40;
const MAX_TEXT_LENGTH = 200;

/** @typedef {DotHit | Bar | Marker} Hit */
/** @typedef {{ seq: number } | { filter: Filter, bucketNs: number }} Lookup */

/**
 * How to ask for a hit's rows. A dot stands for the worst rows of its bucket.
 * @param {Hit} hit
 * @param {number} bucketNs
 * @returns {Lookup}
 */
export function lookupOf(hit, bucketNs) {
  if (!('dot' in hit)) return { seq: 'span' in hit ? hit.span.seq : hit.seq };
  const { lane, source, dot: { timeNs }, severity } = hit;
  const filter = { ...trackFilter(), source: [source], severity, from: timeNs, to: timeNs + bucketNs };
  if (typeof lane.key === 'number') return { filter: { ...filter, world: [lane.key] }, bucketNs };
  if (lanesBy() !== 'thread') return { filter, bucketNs };
  const { worldId, thread } = threadOfLane(lane.key);
  return { filter: { ...filter, world: [worldId], thread }, bucketNs };
}

/**
 * @param {Lookup} lookup
 * @returns {Promise<EventRow[]>}
 */
export async function rowsOf(lookup) {
  if ('seq' in lookup) return [await get(`/events/${lookup.seq}`)];
  const { events } = await getAll('/events', { ...lookup.filter, kind: 'event,span', limit: ASKED_ROWS });
  const dotted = events.filter(({ kind, severity, duration_ns }) =>
    kind === 'event' || severity !== 'info' || (duration_ns ?? Infinity) < lookup.bucketNs);
  return (dotted.length ? dotted : events).slice(0, SHOWN_ROWS);
}

/** @param {EventRow} row */
function previewRow(row) {
  const world = isMerged() && worldName(row.world_id);
  const about = [row.category, world, formatObject(row), rowDuration(row, hasEnded)];
  return html`
    <div class="tl-preview-about">
      <span>${formatTime(row.time_ns)}</span>${sourceChip(row.source)}
      <span class="clip">${about.filter(Boolean).join(' · ')}</span>
    </div>
    <p>${rowMark(row)} ${rowText(row).slice(0, MAX_TEXT_LENGTH)}</p>`;
}

class TimelinePreview extends View {
  static properties = { hit: { attribute: false }, bucketNs: { type: Number }, pointer: { attribute: false } };

  #rows = new Query(this, () => this.hit && lookupOf(this.hit, this.bucketNs), rowsOf, { everyMs: Infinity });

  constructor() {
    super();
    /** @type {Hit | null} */
    this.hit = null;
    this.bucketNs = 1;
    /** @type {MouseEvent | null} */
    this.pointer = null;
  }

  render() {
    const rows = this.#rows.data ?? [];
    const dot = this.hit && 'dot' in this.hit ? this.hit.dot : null;
    this.hidden = !rows.length;
    return html`
      ${rows.map(previewRow)}
      ${dot && dot.count > rows.length
        ? html`<footer>${plural(dot.count, 'row')} here ${problemCounts(dot)}</footer>`
        : nothing}`;
  }

  updated() {
    if (!this.hidden && this.pointer) placeTooltip(this, this.pointer);
  }
}
customElements.define('ph-timeline-preview', TimelinePreview);
