// A provider's button or editable row. It acts only on the present state of a running game.
/** @import { RowControl, Snapshot, SnapshotRow } from '../lib/types.js' */
import { post } from '../lib/api.js';
import { formatName, formatNumber } from '../lib/format.js';
import { attempt } from '../state/notices.js';
import { runOf, whyNoControl } from '../state/runs.js';
import { worldById } from '../state/session.js';
import { momentNs } from '../state/time.js';
import { button, switchControl } from './controls.js';
import { inlineEdit } from './inline-edit.js';

/**
 * Why a provider's controls cannot be used, or null if they can.
 * @param {Snapshot} snapshot
 */
function whyNotUsable({ world_id, removed_ns }) {
  const noControl = whyNoControl(runOf(world_id));
  if (noControl !== null) return noControl;
  if (removed_ns !== null || worldById(world_id)?.end_ns !== null) return 'Its provider is gone.';
  return momentNs() === null ? null : 'This shows the past.';
}

/** @param {RowControl} control */
const rangeText = ({ min, max }) =>
  (min === null ? undefined : `${formatNumber(Number(min))} to ${formatNumber(Number(max))}`);

/**
 * What stands in place of a row's value.
 * @param {Snapshot} snapshot
 * @param {SnapshotRow} row
 * @param {unknown} content the value as a row with no control shows it
 */
export function rowControl(snapshot, row, content) {
  const { control } = row;
  if (!control) return content;
  const label = formatName(row.name);
  const obstacle = whyNotUsable(snapshot);
  /** @param {string | boolean} [value] */
  const send = (value) => post('/controls', { provider: snapshot.id, key: control.key, value });
  if (control.type === 'button') {
    const onClick = () => attempt(label, send());
    return button({ label, title: obstacle ?? undefined, disabled: obstacle !== null, onClick });
  }
  if (obstacle !== null) return content;
  if (control.type === 'bool') {
    /** @param {boolean} checked */
    const onChange = (checked) => attempt(`Setting ${label}`, send(checked));
    return switchControl({ label, labelHidden: true, checked: row.value === true, onChange });
  }
  return inlineEdit({ label, content, text: row.text, hint: rangeText(control), send });
}
