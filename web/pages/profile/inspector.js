// The selected zone: this instance, how long all its instances take, its slowest, and where it is in the source.
/** @import { ZoneDetails, ZoneHistogram } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { button, spacer } from '../../blocks/controls.js';
import { queryError, sectionHeader } from '../../blocks/layout.js';
import { objectMenu } from '../../blocks/object-actions.js';
import { sourceLink } from '../../blocks/source-link.js';
import { View } from '../../blocks/view.js';
import {
  formatCount, formatDuration, formatName, formatNumber, formatTime, percent, plural,
} from '../../lib/format.js';
import { histogramBars } from '../../lib/profile-tables.js';
import { query } from '../../state/query.js';
import {
  deselect, endingOf, scope, scopeParams, selectedInstance, selectedName, showInstance,
} from './choices.js';
import { instanceDuration } from './statistics.js';
import { nameCell, objectCell, unknownsNote } from './table.js';

const MAX_SITES = 4;
const MAX_PARENTS = 6;

/** @param {Record<string, unknown>} pairs those without a value are left out */
const facts = (pairs) => html`
  <dl>${Object.entries(pairs).filter(([, value]) => value).map(([name, value]) => html`
    <dt>${name}</dt><dd>${value}</dd>`)}
  </dl>`;

/** @param {ZoneDetails} zone */
function objectFact(zone) {
  const { world_id, object, end_ns } = zone;
  if (object === null || world_id === null) return null;
  return html`
    <span class="pf-line" @contextmenu=${objectMenu({ ...zone, world_id }, end_ns)}>
      ${objectCell(zone, end_ns, { isTabStop: true })}<span class="faint clip">${zone.object_class}</span>
    </span>`;
}

/** @param {ZoneDetails} zone */
const parentsFact = ({ parents }) => parents.length > 0 && html`
  ${parents.length > MAX_PARENTS ? '… ' : nothing}
  ${parents.slice(-MAX_PARENTS).map((parent, i) => html`
    ${i ? ' › ' : nothing}
    <button type="button" class="link" @click=${() => showInstance(parent)}>${formatName(parent.name)}</button>`)}`;

/** @param {ZoneDetails} zone */
function instanceFacts(zone) {
  const ending = endingOf({ isOpen: zone.is_open, isCutShort: zone.is_cut_short });
  const frame = zone.frame === null ? '' : `frame ${zone.frame}, `;
  return facts({
    Duration: html`
      <b>${instanceDuration(zone)}</b>
      <span class="faint">${ending || `self ${formatDuration(zone.self_ns)}`}</span>`,
    Object: objectFact(zone),
    Text: zone.text && html`<span class="pf-text">${zone.text}</span>`,
    Number: zone.number !== null && formatNumber(zone.number),
    Began: html`${formatTime(zone.begin_ns, 9)} <span class="faint">${frame}${zone.thread}</span>`,
    Inside: parentsFact(zone),
    'Call site': zone.file && sourceLink(zone.file, zone.line),
  });
}

/**
 * @param {ZoneHistogram} histogram
 * @param {number | undefined} markedNs the selected instance's duration
 */
function histogramChart({ buckets }, markedNs = NaN) {
  if (!buckets.length) return nothing;
  const { lowNs, highNs, bars, shareOf } = histogramBars(buckets);
  const [low, high] = [formatDuration(lowNs), formatDuration(highNs)];
  return html`
    <div class="pf-histogram" role="img" aria-label="Histogram of durations from ${low} to ${high}">
      ${bars.map((bar) => html`
        <span title="${formatDuration(bar.low_ns)} to ${formatDuration(bar.high_ns)}: ${formatCount(bar.count)}"
          .style=${`left:${percent(bar.left)};width:${percent(bar.width)};height:${percent(bar.height)}`}></span>`)}
      ${markedNs >= lowNs && markedNs <= highNs
        ? html`<div class="cursor-line" .style=${`left:${percent(shareOf(markedNs))}`}></div>`
        : nothing}
    </div>
    <div class="lanes-axis"><span>${low}</span><span>log scales</span><span>${high}</span></div>`;
}

/** One frame seldom has enough instances for a histogram, so there it is the whole run's. */
const histogramScope = () => (scope() === 'range' ? 'range' : 'run');

class ZoneInspector extends View {
  #histogram = query(this, '/profile/histogram', () => {
    const [name, params] = [selectedName(), scopeParams(histogramScope())];
    return name === null || !params ? null : { ...params, name };
  }, { everyMs: 2000 });

  /** @param {ZoneHistogram} histogram */
  #allInstances(histogram) {
    const { count, slowest, sites, unknowns } = histogram;
    const instance = selectedInstance.value;
    const otherSites = sites.filter(({ file, line }) => file && (file !== instance?.file || line !== instance.line));
    return html`
      ${sectionHeader(`${plural(count, 'instance')} in the ${histogramScope()}`)}
      ${histogramChart(histogram, instance?.duration_ns)}
      ${facts({
        Slowest: slowest && html`
          <button type="button" class="link" title="Go to it" @click=${() => showInstance(slowest)}>
            ${instanceDuration(slowest)}
            ${slowest.frame === null ? `at ${formatTime(slowest.begin_ns, 6)}` : `in frame ${slowest.frame}`}
          </button>`,
        [instance?.file ? 'Also at' : 'Call site']: otherSites.length > 0 && html`
          ${otherSites.slice(0, MAX_SITES).map(({ file, line }) => html`<div>${sourceLink(file, line)}</div>`)}
          ${otherSites.length > MAX_SITES ? `and ${otherSites.length - MAX_SITES} more` : nothing}`,
      })}
      ${unknownsNote(unknowns)}`;
  }

  render() {
    const name = selectedName() ?? '';
    const instance = selectedInstance.value;
    const histogram = this.#histogram.data?.name === name ? this.#histogram.data : undefined;
    return html`
      <header>
        <h2 class="pf-line" aria-live="polite">${nameCell(name)}</h2>${spacer()}
        ${button({ label: 'Close the zone', icon: 'close', iconOnly: true, onClick: deselect })}
      </header>
      <div class="scroll" tabindex="0" role="group" aria-label="Details">
        ${instance ? [instanceFacts(instance), unknownsNote(instance.unknowns)] : nothing}
        ${queryError(this.#histogram)}${histogram ? this.#allInstances(histogram) : nothing}
      </div>`;
  }
}
customElements.define('ph-profile-inspector', ZoneInspector);
