// One bar split by weight, with each part labelled.
import { html } from '/vendor/lit.js';
import { colorAt } from '../lib/colors.js';
import { formatName, percent } from '../lib/format.js';

/** @param {{ label: string, weight: number, color?: string }[]} parts what is not a positive number counts as 0 */
export function shareBar(parts) {
  const weights = parts.map(({ weight }) => (Number.isFinite(weight) && weight > 0 ? weight : 0));
  const total = weights.reduce((sum, weight) => sum + weight, 0) || 1;
  const shares = parts.map(({ label, color }, i) => (
    { label: formatName(label), share: weights[i] / total, color: color ?? colorAt(i) }));
  return html`
    <div class="share-bar">
      <div class="share-track" aria-hidden="true">
        ${shares.map(({ label, share, color }) =>
          html`<span title=${label} .style=${`--color:${color};width:${percent(share)}`}></span>`)}
      </div>
      <div class="share-legend">
        ${shares.map(({ label, share, color }) => html`
          <span class="source-chip">
            <span class="swatch" .style=${`--color:${color}`}></span>${label} <b>${Math.round(share * 100)}%</b>
          </span>`)}
      </div>
    </div>`;
}
