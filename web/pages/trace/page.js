// Trace: which stage wrote which field of an object at the time cursor, and where two worlds diverge.
/** @import { Traced, TracedObject } from '../../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { segmented, separator, spacer, toolbar, urlSearchField } from '../../blocks/controls.js';
import { emptyHint, queryError } from '../../blocks/layout.js';
import { absentObjectHint } from '../../blocks/object-actions.js';
import { splitter } from '../../blocks/splitter.js';
import { View, loadStyles } from '../../blocks/view.js';
import '../../blocks/virtual-list.js';
import { get } from '../../lib/api.js';
import { formatObject, plural } from '../../lib/format.js';
import { preference } from '../../state/preferences.js';
import { ChosenObject, objectParams } from '../../state/chosen-object.js';
import { Query } from '../../state/query.js';
import { param, setParams } from '../../state/route.js';
import { mainWorld, selectedWorldIds } from '../../state/selection.js';
import { momentNs } from '../../state/time.js';
import { diffControls } from './diff-view.js';
import './object-view.js';

await loadStyles(new URL('page.css', import.meta.url));

const OBJECTS_LISTED = 500;
const FIRST_CALLS = `ph_stage stage = ph_stage_begin(world, "movement");
PH_WROTE(ph_obj(world, id), "x", body->x);
ph_stage_end(stage);`;

const listWidthPx = preference('trace.listWidth', 200);

const showsDiff = () => param('diff') !== null;

/** The list's first row, where the world has globals. */
const GLOBALS = { object: null, object_name: null, object_class: null, layout: null };

/** @param {TracedObject | typeof GLOBALS} place */
const objectRow = (place) => html`
  <span class="clip fill">${formatObject(place) || 'Globals'}</span>
  <span class="faint clip">${place.object_class ?? place.layout} ${place.object_name ? `#${place.object}` : ''}</span>`;

export default class TracePage extends View {
  #traced = new Query(this, () => {
    const world = mainWorld()?.id;
    return world === undefined || showsDiff() ? null : { world, at: momentNs(), q: param('q'), limit: OBJECTS_LISTED };
  }, (args) => /** @type {Promise<Traced>} */ (get('/traced', args)), { everyMs: 1000 });

  #chosen = new ChosenObject(this, () => selectedWorldIds().slice(0, 1));

  #objectControls() {
    const { objects = [], object_count: count = 0 } = this.#traced.data ?? {};
    const share = objects.length < count ? `${objects.length} of ` : '';
    return [
      urlSearchField('Search objects'),
      spacer(),
      html`<span class="faint">${share}${plural(count, 'object')}</span>`,
    ];
  }

  #objects() {
    const { data, args } = this.#traced;
    if (!mainWorld() || data?.first_frame === null) {
      return emptyHint('Nothing is traced in this world',
        'Bracket each system with a stage. Then say what it writes, or have ph_track watch an array.', FIRST_CALLS);
    }
    if (!data || !args) return nothing;
    const hasGlobals = Boolean(data.globals?.length);
    const objects = hasGlobals && !args.q ? [GLOBALS, ...data.objects] : data.objects;
    const { absent } = this.#chosen;
    const byDefault = hasGlobals && param('globals') !== null ? GLOBALS : data.objects.at(0) ?? objects.at(0);
    const chosen = absent ? undefined : param('object') ?? byDefault?.object;
    const noObject = emptyHint(data.object_count ? 'No object matches' : 'No object has a traced field yet');
    const hint = absent ? absentObjectHint(absent) : noObject;
    /** @param {CustomEvent} picked */
    const pick = ({ detail: { index, event } }) => {
      const { object } = objects[index];
      setParams({ ...objectParams(object), globals: object === null }, { replace: event instanceof KeyboardEvent });
    };
    return html`
      <div class="split">
        <div class="pane trace-objects" .style=${`flex-basis:${listWidthPx.value}px`}>
          <ph-virtual-list label="Objects" .count=${objects.length} @pick=${pick}
            .selected=${objects.findIndex(({ object }) => object === chosen)}
            .renderRow=${(/** @type {number} */ index) => objectRow(objects[index])}></ph-virtual-list>
        </div>
        ${splitter({ label: 'Width of the list', sizePx: listWidthPx, pane: 'left', minPx: 120 })}
        ${chosen === undefined ? hint
          : html`<ph-trace-object class="pane fill" .world=${args.world} .object=${chosen}></ph-trace-object>`}
      </div>`;
  }

  render() {
    const views = segmented({
      label: 'View',
      options: [{ value: false, label: 'Object' }, { value: true, label: 'Diff' }],
      value: showsDiff(),
      onChange: (diff) => setParams({ diff }),
    });
    return html`
      ${toolbar(views, separator(), showsDiff() ? diffControls() : this.#objectControls())}${queryError(this.#traced)}
      ${showsDiff() ? html`<ph-trace-diff class="pane fill"></ph-trace-diff>` : this.#objects()}`;
  }
}
customElements.define('ph-trace-page', TracePage);
