// One thing's state in three lines.
/** @import { State } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { formatName, formatValue } from '../lib/format.js';
import { stateDot } from './marks.js';

/**
 * A provider's summary can be passed as it is.
 * @typedef {object} TileOptions
 * @property {string} name
 * @property {string} [headline]
 * @property {string} [detail]
 * @property {State} [state]
 * @property {boolean} [selected]
 * @property {boolean} [failing] true by default in the state `error`
 * @property {string} [href]
 * @property {(event: MouseEvent) => unknown} [onClick]
 */

/** @param {TileOptions} options */
export function tile(options) {
  const { name, headline = '', detail = '', state, selected, failing = state === 'error', href, onClick } = options;
  const classes = `tile ${selected ? 'selected' : ''} ${failing ? 'failing' : ''}`;
  const light = failing ? 'error' : state;
  const content = html`
    <span class="tile-name"><span class="clip">${formatName(name)}</span>${light ? stateDot(light) : nothing}</span>
    <b class="clip" title=${headline}>${formatValue(headline)}</b>
    <span class="faint clip" title=${detail}>${formatValue(detail)}</span>`;
  if (href) return html`<a class=${classes} href=${href} aria-current=${selected ?? nothing}>${content}</a>`;
  if (!onClick) return html`<div class=${classes}>${content}</div>`;
  return html`
    <button type="button" class=${classes} aria-pressed=${selected ?? nothing} @click=${onClick}>${content}</button>`;
}
