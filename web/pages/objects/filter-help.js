// A reminder of the filter's language, with the names that the layout on show has.
/** @import { Tracked } from '../../lib/types.js' */
import { html } from '/vendor/lit.js';
import { button } from '../../blocks/controls.js';
import { openPopover } from '../../blocks/popover.js';

const EXAMPLES = [
  ['health < 20 and not dead', 'Compare, and join with and, or, not'],
  ['state == chase', 'A value by its name'],
  ['flags has flying', 'A bit by its name'],
  ['target == 3 or target == null', 'A link by its target’s id'],
  ['abs(velocity.x) > 2 * speed', 'Arithmetic, on values as the table shows them'],
  ['changed(x) or health < before(health)', 'What happened in this frame'],
  ['raw(x) == 98304 or id == 7', 'The value before scaling, and the object’s id'],
];

/** @param {Tracked} table */
export function filterHelp({ fields }) {
  const names = fields.map(({ field, value_names, bit_names }) => [field, [...value_names, ...bit_names].join(', ')]);
  const content = () => html`
    <dl class="objects-help">${[...EXAMPLES, ...names.filter(([, list]) => list)].map(([code, meaning]) => html`
      <dt class="mono">${code}</dt><dd>${meaning}</dd>`)}
    </dl>`;
  const label = 'How to filter';
  return button(
    { label, icon: 'help', iconOnly: true, menu: true, onClick: (event) => openPopover(event, label, content) });
}
