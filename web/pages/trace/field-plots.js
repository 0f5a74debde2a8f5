// An object's fields over the time around the frame on show.
/** @import { Why, Write } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { segmented, toggleChip } from '../../blocks/controls.js';
import { panel, queryError, wrapRow } from '../../blocks/layout.js';
import '../../blocks/plot.js';
import { View } from '../../blocks/view.js';
import { getAll } from '../../lib/api.js';
import { colorAt } from '../../lib/colors.js';
import { SECOND_NS } from '../../lib/format.js';
import { seriesOf } from '../../lib/traced-values.js';
import { toggled } from '../../lib/util.js';
import { preference } from '../../state/preferences.js';
import { Query } from '../../state/query.js';
import { paramList, setParams } from '../../state/route.js';
import { worldById } from '../../state/session.js';
import { cursorNs, peekNowNs } from '../../state/time.js';

const MAX_WRITES = 40000;
const SPANS = [{ value: 2, label: '2 s' }, { value: 10, label: '10 s' }, { value: 60, label: '1 min' }];

const spanSeconds = preference('trace.plotSeconds', 10);

/**
 * Loads the writes up to now, or around the cursor. Time is divided into steps of half the span, and `half` is the
 * number of the step that holds the cursor. So the range stays still while the cursor moves by frames.
 * @param {{ world: number, object: string | null, field: string[], spanNs: number, half: number | null }} args
 * @param {AbortSignal} outdated
 */
async function loadWrites({ spanNs, half, ...filter }, outdated) {
  const world = worldById(filter.world);
  const endNs = world?.end_ns ?? peekNowNs();
  let to = endNs;
  if (half !== null) {
    const middleNs = (half + 0.5) * spanNs / 2;
    to = Math.min(middleNs + spanNs / 2, endNs);
  }
  const from = Math.max(to - spanNs, world?.begin_ns ?? 0);
  /** @type {{ writes: Write[], next: string | null }} */
  const { writes, next } =
    await getAll('/writes', { ...filter, from, to: Math.max(from, to) + 1, limit: MAX_WRITES }, outdated);
  return { writes, fromNs: from, toNs: next === null ? to : writes[writes.length - 1].time_ns };
}

/**
 * A link with no target is a gap in its plot, and not the huge number that stands for it.
 * @param {Write} write
 */
const withoutEmptyLinks = (write) =>
  ({ ...write, old: write.old_link === null ? null : write.old, new: write.new_link === null ? null : write.new });

class TracePlots extends View {
  static properties = { why: { attribute: false } };

  #writes = new Query(this, () => {
    const spanNs = spanSeconds.value * SECOND_NS;
    const half = cursorNs() === null ? null : Math.floor(Number(cursorNs()) / (spanNs / 2));
    return this.why ? { world: this.why.world_id, object: this.why.object, field: this.#fields(), spanNs, half } : null;
  }, loadWrites, { everyMs: 500 });

  constructor() {
    super();
    /** @type {Why | null} */
    this.why = null;
  }

  #fields() {
    const names = this.why?.story.fields.map(({ field }) => field) ?? [];
    return names.filter((name) => name === this.why?.field || paramList('plot').includes(name));
  }

  /** @param {Why['story']['fields'][0]} state */
  #plot({ field, after, after_link, scale }) {
    const { data, args } = this.#writes;
    if (!data || !args?.field.includes(field)) return nothing;
    const writes = data.writes.filter((write) => write.field === field && write.object === args.object);
    const value = after_link === null ? null : after;
    const series = seriesOf(field, writes.map(withoutEmptyLinks), { ...data, value, scale });
    return html`
      <div class="trace-legend">${series.map(({ label }, index) => html`
        <span class="swatch" .style=${`--color:${colorAt(index)}`}></span>${label}`)}
      </div>
      <ph-plot label=${field} .series=${series} .fromNs=${data.fromNs} .toNs=${data.toNs}></ph-plot>`;
  }

  render() {
    const states = this.why?.story.fields ?? [];
    const shown = this.#fields();
    const actions = segmented({
      label: 'Time shown', options: SPANS, value: spanSeconds.value,
      onChange: (seconds) => (spanSeconds.value = seconds),
    });
    const chips = states.filter(({ field }) => field !== this.why?.field).map(({ field }) => toggleChip({
      label: field, pressed: shown.includes(field),
      onChange: () => setParams({ plot: toggled(paramList('plot'), field) }),
    }));
    return panel({ title: 'Over time', actions }, html`
      ${queryError(this.#writes)}
      ${states.filter(({ field }) => shown.includes(field)).map((state) => this.#plot(state))}
      ${wrapRow(chips)}`);
  }
}
customElements.define('ph-trace-plots', TracePlots);
