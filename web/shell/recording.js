// The switches for what the chosen world's game records, state history among them.
import { html, nothing } from '/vendor/lit.js';
import { segmented, switchControl, toggleChip } from '../blocks/controls.js';
import { banner, queryError, sectionHeader, wrapRow } from '../blocks/layout.js';
import { View } from '../blocks/view.js';
import { getAll, post } from '../lib/api.js';
import { formatName } from '../lib/format.js';
import { compareNames, toggled } from '../lib/util.js';
import { attempt } from '../state/notices.js';
import { Query, query } from '../state/query.js';
import { canControl, chosenRun, runScope, whyNoControl } from '../state/runs.js';

/** @type {Record<string, string>} */
const SWITCH_LABELS = {
  timeline: 'Timeline', reports: 'Reports', drawing: 'Drawing', profile: 'Zones', trace: 'Write trace',
};
const RATES_HZ = [0, 1, 4, 10, 30, 60];

const POLLED = { everyMs: 1000, poll: true, whilePaused: true };

const gameScope = () => (canControl() ? runScope() : null);

class Recording extends View {
  #switches = query(this, '/switches', gameScope, POLLED);
  #history = query(this, '/history', gameScope, POLLED);
  #categories = new Query(this, gameScope, async (scope) => {
    const { providers } = await getAll('/providers', scope);
    return providers.map((provider) => provider.category);
  }, { everyMs: Infinity });

  /** @param {{ rate_hz?: number, categories?: string[] }} change */
  async #setHistory(change) {
    await attempt('State history', post('/history', { ...this.#history.data, ...change, ...runScope() }));
    this.#history.refresh();
  }

  /** @param {Record<string, boolean>} change */
  async #setSwitch(change) {
    await attempt('Switch', post('/switches', { ...change, ...runScope() }));
    this.#switches.refresh();
  }

  /** @param {{ rate_hz: number, categories: string[] }} history */
  #historyControls({ rate_hz, categories }) {
    const names = [...new Set([...categories, ...this.#categories.data ?? []])].sort(compareNames);
    const rates = [...new Set([...RATES_HZ, rate_hz])].sort((a, b) => a - b);
    return html`
      ${segmented({
        label: 'State history rate',
        options: rates.map((value) => ({ value, label: value ? `${value} Hz` : 'Off' })),
        value: rate_hz,
        onChange: (value) => this.#setHistory({ rate_hz: value }),
      })}
      ${rate_hz ? wrapRow(
        toggleChip({
          label: 'All categories',
          pressed: !categories.length,
          onChange: () => this.#setHistory({ categories: [] }),
        }),
        names.map((name) => toggleChip({
          label: formatName(name),
          pressed: categories.includes(name),
          onChange: () => this.#setHistory({ categories: toggled(categories, name) }),
        }))) : nothing}`;
  }

  render() {
    const refusal = whyNoControl();
    if (refusal) return banner('info', refusal);
    return html`
      ${sectionHeader(`Record in ${chosenRun()?.name}`)}
      <div class="switches">
        ${Object.entries(this.#switches.data?.switches ?? {}).map(([name, checked]) => switchControl({
          label: SWITCH_LABELS[name] ?? name,
          checked,
          onChange: (on) => this.#setSwitch({ [name]: on }),
        }))}
      </div>
      ${sectionHeader('State history')}
      <p class="faint">Stores what providers say even while nobody looks, so that any moment can be read back.</p>
      ${queryError(this.#switches, this.#history)}
      ${this.#history.data ? this.#historyControls(this.#history.data) : nothing}`;
  }
}
customElements.define('ph-recording', Recording);
