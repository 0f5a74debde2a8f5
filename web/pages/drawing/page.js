// The drawing page, titled World: the drawn shapes of the selected worlds, live or at the time cursor.
/** @import { DrawChannel, Snapshot } from '../../lib/types.js' */
/** @import { Asked, Drawn, Names } from './frames.js' */
/** @import { Hit, Shown } from './renderer.js' */
import { html, nothing } from '/vendor/lit.js';
import { button, spacer, toolbar } from '../../blocks/controls.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { absentObjectHint, objectActions } from '../../blocks/object-actions.js';
import { objectId } from '../../blocks/snapshot-row.js';
import { splitter } from '../../blocks/splitter.js';
import { stateAge } from '../../blocks/state-age.js';
import { View, loadStyles } from '../../blocks/view.js';
import { post } from '../../lib/api.js';
import { formatObject, formatSite, plural } from '../../lib/format.js';
import { ChosenObject, aliveNs, objectParams } from '../../state/chosen-object.js';
import { attempt } from '../../state/notices.js';
import { preference } from '../../state/preferences.js';
import { Query, query } from '../../state/query.js';
import { numberParam, pageHref, param, paramList, setParams } from '../../state/route.js';
import { isMerged, mainWorld, selectedWorldIds, selectedWorlds } from '../../state/selection.js';
import { canControl, runOf } from '../../state/runs.js';
import { worldName } from '../../state/session.js';
import { gatherEvery, getSnapshots, snapshotScope } from '../../state/snapshot-queries.js';
import { momentNs } from '../../state/time.js';
import { aimCamera, cameraControls, fit, hasGrid, stopFollowing } from './aim.js';
import { countShapes, drawnState, loadDrawn, loadNames } from './frames.js';
import { snapshotList } from './inspector.js';
import { invalidButton, lossBanner } from './missing-shapes.js';
import { channelList, objectList, providerChoice, worldList } from './outline.js';
import { PLACED_CHANNEL, placedLayoutOf, placedLayouts } from './placed-objects.js';
import { DrawRequests } from './request.js';
import './viewport.js';

await loadStyles(new URL('page.css', import.meta.url));

const MERGED_COLORS = 4;

const inspectorWidthPx = preference('world.inspectorWidth', innerWidth < 1200 ? 280 : 360);

/** The world of the selected object or provider. */
const inspectedWorld = () => selectedWorlds().find(({ id }) => id === numberParam('in')) ?? mainWorld();

/** @type {(object: string | null, worldId?: number) => void} */
const select = (object, worldId) => setParams({
  ...objectParams(object),
  in: object === null ? null : worldId ?? null,
  node: null,
  provider: null,
  follow: object === null ? null : undefined,
});

/** @param {string | null} object */
function askSnapshots(object) {
  const [world, provider] = [inspectedWorld(), numberParam('provider')];
  if (!world || (object === null && provider === null)) return null;
  return { ...snapshotScope([world]), object, provider, limit: 50 };
}

/** @param {string | null} object */
function askRequests(object) {
  const [world, node] = [inspectedWorld(), param('node')];
  if (world?.state !== 'running' || !canControl(runOf(world)) || object === null) return [];
  return [{ world: world.id, object }, ...(node === null ? [] : [{ world: world.id, object, node }])];
}

const askNames = () => ({ worlds: selectedWorldIds(), at: momentNs(), object: param('object') });
const askProviders = () => (mainWorld() ? { world: mainWorld()?.id, at: 'latest', limit: 500 } : null);

export default class DrawingPage extends View {
  #chosen = new ChosenObject(this, () => [inspectedWorld()?.id ?? []].flat());
  #snapshots = new Query(this, () => askSnapshots(this.#object), getSnapshots, gatherEvery(100));
  /** @type {Query<ReturnType<typeof askNames>, Names[]>} */
  #names = new Query(this, askNames, (asked) => loadNames(asked, this.#names.data), { everyMs: 1000, poll: true });
  #providers = query(this, '/providers', askProviders, { everyMs: 5000 });
  /** @type {Query<Asked[], Drawn[]>} */
  #drawn = new Query(this, () => selectedWorldIds().map((world) => this.#ask(world)), (asked) => Promise.all(
    asked.map((one) => loadDrawn(one, this.#drawn.data?.find(({ worldId }) => worldId === one.world)))),
  { everyMs: 16 });

  constructor() {
    super();
    new DrawRequests(this, () => askRequests(this.#object));
  }

  /** The selected object's id, or null while the id is not that object's. */
  get #object() {
    return this.#chosen.absent ? null : param('object');
  }

  /** A query keeps its old answer while the next loads. This hides that answer if it is about another object. */
  get #inspected() {
    const { data, args } = this.#snapshots;
    const isOfSelection = args?.object === this.#object && args.provider === numberParam('provider');
    return isOfSelection && args.world[0] === inspectedWorld()?.id ? data : undefined;
  }

  /** @param {number} world */
  #ask(world) {
    const withShapes = (this.#inspected ?? []).filter((/** @type {Snapshot} */ snapshot) =>
      snapshot.world_id === world && snapshot.rows.some(({ kind }) => kind === 'shape'));
    const object = world === inspectedWorld()?.id ? this.#object : null;
    return { world, at: momentNs(), object, provider: withShapes.map(({ id }) => id) };
  }

  /** @param {number} worldId */
  #namesOf = (worldId) => this.#names.data?.find(({ world }) => world === worldId);

  /**
   * @param {number} worldId
   * @param {string | null} object
   */
  #place = (worldId, object) =>
    ({ world_id: worldId, object, object_name: this.#namesOf(worldId)?.objects.get(object ?? '')?.name });

  /** @param {number} worldId */
  #placedIn = (worldId) => this.#drawn.data?.find((one) => one.worldId === worldId)?.placed;

  /** @param {number} worldId */
  #channelsOf = (worldId) =>
    [...this.#namesOf(worldId)?.channels ?? [], ...this.#placedIn(worldId)?.layouts.length ? [PLACED_CHANNEL] : []];

  /** @param {number} index among the selected worlds */
  #colorOf = (index) =>
    getComputedStyle(this).getPropertyValue(`--drawing-merged-${(index - 1) % MERGED_COLORS}`).trim();

  /**
   * The main world comes last, so that it covers the others where they agree.
   * @param {Drawn[]} drawn
   * @returns {Shown[]}
   */
  #layers(drawn) {
    const hidden = paramList('hide');
    return drawn.map(({ worldId, layers }, index) => layers.map((layer) => ({
      layer,
      worldId,
      color: index === 0 ? null : this.#colorOf(index),
      hiddenChannels: this.#channelsOf(worldId).filter(({ name }) => hidden.includes(name)).map((it) => it.number),
      selected: worldId === inspectedWorld()?.id ? this.#object : null,
    }))).reverse().flat();
  }

  /** @param {Hit | null} hit fits its object where it has one, and otherwise everything */
  #fit(hit) {
    const object = hit?.shown.layer.objectOf(hit.owner) ?? undefined;
    const drawn = this.#drawn.data ?? [];
    if (object === undefined) stopFollowing();
    fit(drawn.filter(({ worldId }) => object === undefined || worldId === hit?.shown.worldId), object);
    this.requestUpdate();
  }

  /** @param {Drawn[]} drawn */
  #toolbar(drawn) {
    const shapes = plural(drawn.reduce((sum, one) => sum + countShapes(one), 0), 'shape');
    const facts = drawn.length
      ? html`${stateAge(drawnState(drawn[0]))}
        <span class="faint drawing-facts">Frame ${drawn[0].frame.frame} · ${shapes}</span>`
      : nothing;
    return toolbar(cameraControls(() => this.#fit(null)), spacer(), invalidButton(drawn), facts);
  }

  /** @param {Drawn[]} drawn */
  #outline(drawn) {
    const [main] = drawn;
    const channels = selectedWorldIds().flatMap(this.#channelsOf)
      .filter((channel, index, all) => all.findIndex(({ name }) => name === channel.name) === index);
    /** @param {DrawChannel} channel */
    const countOf = ({ name }) => drawn.reduce((sum, one) =>
      sum + countShapes(one, this.#channelsOf(one.worldId).find((it) => it.name === name)?.number ?? -1), 0);
    /** @type {(name: string, on: boolean) => unknown} */
    const record = (name, on) =>
      attempt('Switching', post('/shapes/channels', { name, on, world: mainWorld()?.id }))
        .then(() => this.#names.refresh());
    /** @param {Drawn} one */
    const listObjects = (one) => objectList(one, this.#namesOf(one.worldId)?.objects ?? new Map(),
      placedLayouts(this.#placedIn(one.worldId)), this.#object, select);
    return html`
      <nav class="pane drawing-outline" aria-label="Contents"><div class="scroll">
        ${worldList(drawn, this.#colorOf)}
        ${channelList(channels, countOf, record)}
        ${providerChoice(this.#providers.data?.providers.filter(({ object }) => object === null) ?? [])}
        ${main ? listObjects(main) : nothing}
      </div></nav>`;
  }

  #inspector() {
    const world = inspectedWorld();
    if (!world || askSnapshots(param('object')) === null) return nothing;
    const { absent } = this.#chosen;
    const named = absent ?? this.#namesOf(world.id)?.objects.get(param('object') ?? '');
    const place = { world_id: world.id, object: param('object'), object_name: named?.name, alive_ns: aliveNs() };
    const layout = placedLayoutOf(this.#placedIn(world.id), place.object);
    const facts = [named?.class ?? layout, isMerged() && worldName(world.id)];
    const rowHref = pageHref('objects', { object: place.object, worlds: world.id });
    return html`
      <aside class="drawing-inspector" aria-label="Selection" .style=${`width:${inspectorWidthPx.value}px`}>
        ${splitter({ label: 'Inspector width', sizePx: inspectorWidthPx, pane: 'right', minPx: 260, maxPx: 640 })}
        <div class="pane fill">
          <header>
            <h2 class="clip">${formatObject(place) || 'Snapshot'}</h2>
            ${place.object_name ? objectId(place) : nothing}
            <span class="faint clip spacer">${facts.filter(Boolean).join(' · ')}</span>
            ${button({ label: 'Deselect', icon: 'close', iconOnly: true, onClick: () => select(null) })}
          </header>
          ${absent ? nothing : objectActions(place, { without: 'World' })}
          <div class="scroll" tabindex="0" role="region" aria-label="Snapshots">
            ${layout === undefined ? nothing : html`<a class="drawing-item link" href=${rowHref}>Show its fields</a>`}
            ${absent ? absentObjectHint(absent) : snapshotList(this.#inspected)}
          </div>
        </div>
      </aside>`;
  }

  /** @param {Hit} hit */
  #describe = ({ shown, owner }) => {
    const { object, kind, channel, site } = shown.layer.describe(owner);
    const channelName = this.#channelsOf(shown.worldId).find(({ number }) => number === channel)?.name;
    const layout = channel === PLACED_CHANNEL.number && placedLayoutOf(this.#placedIn(shown.worldId), object);
    const facts = [layout || kind, channelName, isMerged() && worldName(shown.worldId)];
    return html`
      <b class="clip">${formatObject(this.#place(shown.worldId, object))}</b>
      <span class="clip">${facts.filter(Boolean).join(' · ')}</span>
      <span class="mono faint clip">${formatSite(site)}</span>`;
  };

  render() {
    const drawn = this.#drawn.data ?? [];
    const isEmpty = this.#drawn.data && !drawn.some((one) => countShapes(one));
    const camera = aimCamera(drawn, inspectedWorld()?.id, this.#object);
    return html`
      ${this.#toolbar(drawn)}${queryError(this.#drawn, this.#snapshots)}
      <div class="split drawing-body">
        ${this.#outline(drawn)}
        <div class="drawing-stage">
          <ph-world-viewport .camera=${camera} .layers=${this.#layers(drawn)} .hasGrid=${hasGrid.value}
            .isFollowing=${param('follow') !== null} .describe=${this.#describe} @pan=${stopFollowing}
            @fit=${(/** @type {CustomEvent<Hit | null>} */ { detail }) => this.#fit(detail)}
            @pick=${(/** @type {CustomEvent<Hit | null>} */ { detail: hit }) =>
              select(hit?.shown.layer.objectOf(hit.owner) ?? null, hit?.shown.worldId)}></ph-world-viewport>
          ${lossBanner(drawn)}
          ${isEmpty ? emptyHint('Nothing is drawn in this frame', 'Shapes appear here as the game draws them.',
            'PH_DRAW(ph_in(world), ph_line(from, to));') : nothing}
        </div>
        ${this.#inspector()}
      </div>`;
  }
}
customElements.define('ph-drawing-page', DrawingPage);
