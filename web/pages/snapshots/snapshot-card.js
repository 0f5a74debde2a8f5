// One provider's summary and rows, alone or beside the same provider in another world.
/** @import { RowPair } from '../../lib/snapshots.js' */
/** @import { Snapshot, SnapshotRow } from '../../lib/types.js' */
/** @import { ValueHistory } from '../../lib/value-history.js' */
import { html, nothing, repeat } from '/vendor/lit.js';
import { button, toggle } from '../../blocks/controls.js';
import { emptyHint, sectionHeader } from '../../blocks/layout.js';
import { chip, problemCounts, stateDot } from '../../blocks/marks.js';
import { openMenu } from '../../blocks/menu.js';
import { objectActions, objectMenuItems } from '../../blocks/object-actions.js';
import { objectId, rowName, rowValue } from '../../blocks/snapshot-row.js';
import { conditionOf, isStale, stateAge } from '../../blocks/state-age.js';
import { View } from '../../blocks/view.js';
import { formatName, formatValue, plural } from '../../lib/format.js';
import { pairRows, providerLabel, rowText, snapshotText, summariesDiffer } from '../../lib/snapshots.js';
import { formatAge, isSameMoment } from '../../lib/state-age.js';
import { providerHref } from '../../state/links.js';
import { param } from '../../state/route.js';
import { isMerged } from '../../state/selection.js';
import { worldById, worldName } from '../../state/session.js';
import { momentNs } from '../../state/time.js';
import { copyText } from '../../state/transfer.js';
import { findWatch, toggleWatch } from '../../state/watches.js';

const ROWS_AT_A_TIME = 200;

/** @typedef {{ worldId: number, snapshot?: Snapshot }} Side */
/**
 * @typedef {object} Card
 * @property {Snapshot} snapshot that the card is named after
 * @property {Side[]} sides its world, or the two that are compared
 * @property {ValueHistory} history
 * @property {boolean} alone it is the only card
 * @property {boolean} hasNamesakes
 */

/** @param {Side} side */
const stateOf = ({ worldId, snapshot }) => snapshot ?? { world_id: worldId };

/** @param {Side} side */
const staleClass = (side) => (isStale(stateOf(side)) ? 'stale' : '');

/**
 * Why unequal values would not show that two worlds disagree, or null if they would.
 * @param {Side[]} sides
 */
function doubtAbout([a, b]) {
  const [aNs, bNs] = [a, b].map(({ snapshot }) => snapshot?.gathered_ns);
  if (aNs === null || bNs === null) return 'one side was never gathered';
  if (aNs !== undefined && bNs !== undefined) {
    const wereGatheredTogether = momentNs() === null && [a, b].every((side) => !conditionOf(stateOf(side)));
    const isComparable = wereGatheredTogether || isSameMoment(aNs, bNs);
    return isComparable ? null : `they are ${formatAge(Math.abs(aNs - bNs))} apart`;
  }
  // A world lacks the provider. That counts if the world was there to have it.
  const { worldId } = aNs === undefined ? a : b;
  const endNs = worldById(worldId)?.end_ns ?? -Infinity;
  const wasThere = !conditionOf({ world_id: worldId }) || endNs >= (aNs ?? bNs ?? 0);
  return wasThere ? null : `${worldName(worldId)} had stopped`;
}

/**
 * @param {boolean} isUnequal
 * @param {string | null} doubt
 */
function differenceMark(isUnequal, doubt) {
  if (!isUnequal) return html`<b class="difference" role="img" aria-label="same"></b>`;
  if (doubt === null) return html`<b class="difference" role="img" aria-label="differs">≠</b>`;
  return html`<span class="difference faint" role="img" aria-label="unknown" title="Unequal, but ${doubt}">?</span>`;
}

/** @param {RowPair} pair */
const rowOf = (pair) => /** @type {SnapshotRow} */ (pair.a ?? pair.b);

/**
 * @param {MouseEvent} event
 * @param {Snapshot} snapshot
 * @param {RowPair} pair
 */
function openRowMenu(event, snapshot, pair) {
  const row = rowOf(pair);
  const label = findWatch(snapshot, pair.key) ? 'Stop watching' : 'Watch';
  openMenu(event, formatName(row.name), [
    { label, icon: 'pin', run: () => toggleWatch(snapshot, pair.key, row.name) },
    'separator',
    { label: 'Copy value', icon: 'copy', run: () => copyText(row.text) },
    { label: 'Copy row', run: () => copyText(rowText(row)) },
    { label: 'Copy provider', run: () => copyText(snapshotText(snapshot)) },
  ]);
}

/**
 * @param {Card} card
 * @param {RowPair} pair
 * @param {string | null} doubt
 */
function drawRow({ snapshot, sides, history }, pair, doubt) {
  const row = rowOf(pair);
  const search = param('q')?.toLowerCase();
  const isCompared = sides.length > 1;
  const classes = `${isCompared && pair.differs && doubt === null ? 'differs' : ''}
    ${search && rowText(row).toLowerCase().includes(search) ? 'matches' : ''}`;
  const [first, second] = sides.map((side, i) => {
    const own = i === 0 ? pair.a : pair.b;
    const rowHistory = side.snapshot && history.of(side.snapshot.id, pair.key);
    const value = own && side.snapshot && rowValue(own, side.worldId, rowHistory, side.snapshot);
    if (value) return html`<span class="side ${staleClass(side)}">${value}</span>`;
    return html`<span class="faint">${side.snapshot?.time_ns === null ? 'Not known' : 'Not there'}</span>`;
  });
  /** @param {MouseEvent} event */
  const menu = (event) => openRowMenu(event, snapshot, pair);
  const name = formatName(row.name);
  return html`
    <div class="snapshot-row ${classes}" role="group" aria-label=${name} @contextmenu=${menu}>
      ${rowName(row)}${first}${isCompared ? [differenceMark(pair.differs, doubt), second] : nothing}
      <span class="row-actions">
        ${button({ label: `Copy or watch ${name}`, icon: 'more', iconOnly: true, menu: true, onClick: menu })}
        ${toggle({
          label: `Watch ${name}`,
          icon: 'pin',
          iconOnly: true,
          pressed: Boolean(findWatch(snapshot, pair.key)),
          onChange: () => toggleWatch(snapshot, pair.key, row.name),
        })}
      </span>
    </div>`;
}

/** @param {Side} side */
function summaryLine(side) {
  const summary = side.snapshot?.summary;
  if (!summary) return html`<span></span>`;
  return html`
    <div class="snapshot-summary ${staleClass(side)}">
      ${stateDot(summary.state)}<b class="clip">${formatValue(summary.headline)}</b>
      <span class="faint clip" title=${summary.detail}>${formatValue(summary.detail)}</span>
      ${summary.active ? nothing : chip('Inactive', 'off')}
    </div>`;
}

/** @param {Card} card */
function drawHeader({ snapshot, alone, sides, hasNamesakes }) {
  const isCompared = sides.length > 1;
  const facts = [formatName(snapshot.category), alone && snapshot.object_class,
    isMerged() && !isCompared && worldName(snapshot.world_id)];
  const items = [
    { label: 'Copy provider', icon: 'copy', run: () => copyText(snapshotText(snapshot)) },
    ...objectMenuItems(snapshot),
  ];
  return html`
    <header>
      <h2 class="clip"><a href=${providerHref(snapshot)}>${providerLabel(snapshot)}</a></h2>
      ${hasNamesakes ? objectId(snapshot) : nothing}
      <span class="faint clip spacer">${facts.filter(Boolean).join(' · ')}</span>
      ${isCompared ? nothing : stateAge(snapshot)}
      ${problemCounts(snapshot)}${alone ? objectActions(snapshot, { without: 'Snapshot' }) : nothing}
      ${button({
        label: `Actions for ${providerLabel(snapshot)}`,
        icon: 'more',
        iconOnly: true,
        menu: true,
        onClick: (event) => openMenu(event, providerLabel(snapshot), items),
      })}
    </header>`;
}

/**
 * A column's heading: its world, the object there if that goes by another name, and the age of its state.
 * @param {Side} side
 * @param {Snapshot} named
 */
function sideHeading(side, named) {
  const label = side.snapshot ? providerLabel(side.snapshot) : 'no such provider';
  const hasAnotherId = side.snapshot && side.snapshot.object !== named.object;
  return html`
    <span class="side-heading">
      <b class="clip">${worldName(side.worldId)}${label === providerLabel(named) ? '' : `: ${label}`}</b>
      ${side.snapshot && hasAnotherId ? objectId(side.snapshot) : nothing}${stateAge(stateOf(side))}
    </span>`;
}

/**
 * @param {Card} card
 * @param {number} count of the unequal values
 * @param {string | null} doubt
 */
function drawComparisonTop({ snapshot, sides: [a, b] }, count, doubt) {
  const isUnequal = summariesDiffer(a.snapshot?.summary, b.snapshot?.summary);
  const showsSummary = isUnequal || (snapshot.summary && !param('differences'));
  return html`
    <div class="snapshot-row compare-heading">
      <span class="faint clip">${doubt === null ? plural(count, 'difference') : 'Not comparable'}</span>
      ${sideHeading(a, snapshot)}<span></span>${sideHeading(b, snapshot)}
    </div>
    ${doubt === null || !count ? nothing
      : html`<p class="compare-doubt faint">${plural(count, 'unequal value')}, but ${doubt}.</p>`}
    ${showsSummary ? html`
      <div class="snapshot-row ${isUnequal && doubt === null ? 'differs' : ''}">
        <span class="muted">Summary</span>${summaryLine(a)}${differenceMark(isUnequal, doubt)}${summaryLine(b)}
      </div>` : nothing}`;
}

/**
 * @param {Card} card
 * @param {boolean} isAllEqual
 */
function whyEmpty({ snapshot }, isAllEqual) {
  if (snapshot.rows.length) return isAllEqual ? emptyHint('No differences') : nothing;
  if (snapshot.time_ns !== null) return snapshot.summary ? nothing : emptyHint('No rows');
  return emptyHint('No state was stored by then',
    'A provider runs only while something looks. To read back any moment, turn on state history under Recording.');
}

class SnapshotCard extends View {
  static properties = { card: { attribute: false }, limit: { state: true } };

  constructor() {
    super();
    /** @type {Card | null} */
    this.card = null;
    this.limit = ROWS_AT_A_TIME;
  }

  render() {
    const { card } = this;
    if (!card) return nothing;
    const [a, b] = card.sides;
    const pairs = pairRows(a.snapshot?.rows ?? [], b?.snapshot?.rows ?? []);
    const unequal = pairs.filter((pair) => pair.differs);
    const count = unequal.length + Number(summariesDiffer(a.snapshot?.summary, b?.snapshot?.summary));
    const doubt = b ? doubtAbout(card.sides) : null;
    const wanted = b && param('differences') ? unequal : pairs;
    const shown = wanted.slice(0, this.limit);
    /** @param {number} index */
    const sectionAt = (index) => (shown[index] ? rowOf(shown[index]).section : '');
    return html`
      <section class="panel ${b ? 'comparing' : ''}"
        aria-label=${providerLabel(card.snapshot) + (isMerged() ? ` in ${worldName(card.snapshot.world_id)}` : '')}>
        ${drawHeader(card)}
        <div class="panel-body flush">
          ${b ? drawComparisonTop(card, count, doubt) : summaryLine(a)}
          ${repeat(shown, (pair) => pair.key, (pair, i) => html`
            ${sectionAt(i) === sectionAt(i - 1) ? nothing : sectionHeader(formatName(sectionAt(i)))}
            ${drawRow(card, pair, doubt)}`)}
          ${shown.length ? nothing : whyEmpty(card, count === 0)}
          ${shown.length === wanted.length ? nothing : button({
            label: `Show more of ${plural(wanted.length, 'row')}`,
            onClick: () => (this.limit *= 2),
          })}
        </div>
      </section>`;
  }
}
customElements.define('ph-snapshot-card', SnapshotCard);
