// A plugin page for each client's camera: its modes over time, and how they are blended now.
/** @import { Snapshot } from '../../../../web/lib/types.js' */
/** @import { PageContext, RecentSpans } from '../../../../web/shell/plugin-context.js' */
import { colorAt, emptyHint, html, lanes, panel, queryError, sectionHeader, shareBar, stateDot } from '/porthole.js';

const MODE_SECONDS = 30;

/** @param {PageContext} page */
export default function camera(page) {
  // Only clients have a camera, so they stand in where none is selected.
  function world() {
    const clients = page.allWorlds.filter(({ role }) => role === 'client');
    const selected = clients.filter((client) => page.worlds.includes(client));
    return (selected.length ? selected : clients).map(({ id }) => id);
  }

  const cameras = page.snapshots(() => ({ world: world(), category: 'Camera' }), { everyMs: 100 });
  const modes = page.spans(MODE_SECONDS, () => ({ world: world(), source: 'Camera', category: 'Mode' }));

  /**
   * @param {Snapshot} snapshot
   * @param {RecentSpans} recent
   */
  function cameraPanel({ world: title, world_id, summary, rows }, { spans, fromNs, toNs }) {
    const blend = rows.filter((row) => row.section === 'Blend')
      .map((row, index) => ({ label: row.name, weight: Number(row.value), color: colorAt(index) }));
    const modeLanes = blend.map(({ label, color }) => (
      { label, color, bars: spans.filter((span) => span.world_id === world_id && span.text === label) }));
    const actions = summary && html`${stateDot(summary.state)}<b>${summary.headline}</b>`;
    return panel({ title, actions }, html`
      ${sectionHeader('Modes')}${lanes({ lanes: modeLanes, fromNs, toNs })}
      ${sectionHeader('Blend')}${shareBar(blend)}`);
  }

  return () => {
    const recent = modes.data;
    if (!cameras.data || !recent) return queryError(cameras, modes);
    if (!cameras.data.length) return emptyHint('No camera', 'Providers in the category Camera appear here.');
    return cameras.data.map((snapshot) => cameraPanel(snapshot, recent));
  };
}
