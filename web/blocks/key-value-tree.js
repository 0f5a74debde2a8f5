// Any JSON value as a tree of keys and values that folds.
/** @import { Template } from './view.js' */
import { html } from '/vendor/lit.js';
import { formatName, formatValue, plural } from '../lib/format.js';
import { icon } from './icon.js';

const OPEN_DEPTH = 2;
const MAX_ENTRIES = 500;

/** @param {unknown} value */
const hasEntries = (value) => value instanceof Object && Object.keys(value).length > 0;

/** @param {unknown} value */
function leaf(value) {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return html`<span class="value" title=${text}>${formatValue(text ?? '')}</span>`;
}

/**
 * @param {object} value
 * @param {number} depth
 * @returns {Template}
 */
function branch(value, depth) {
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const omitted = entries.length - MAX_ENTRIES;
  return html`
    ${entries.slice(0, MAX_ENTRIES).map(([key, child]) => (hasEntries(child)
      ? html`
        <details ?open=${depth < OPEN_DEPTH}>
          <summary>
            ${icon('right')}${formatName(key)} <span class="faint">(${Object.keys(child).length})</span>
          </summary>
          ${branch(child, depth + 1)}
        </details>`
      : html`<div class="pair"><span class="key">${formatName(key)}</span>${leaf(child)}</div>`))}
    ${omitted > 0 ? html`<p class="faint">and ${plural(omitted, 'other')}</p>` : ''}`;
}

/** @param {unknown} value an object, an array, a Map or a plain value */
export const keyValueTree = (value) =>
  html`<div class="key-value-tree">${value && typeof value === 'object' ? branch(value, 0) : leaf(value)}</div>`;
