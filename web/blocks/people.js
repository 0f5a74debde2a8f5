// People: an avatar with initials, and a card.
/** @import { State } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { colorOf } from '../lib/colors.js';
import { formatName, formatValue, initials } from '../lib/format.js';
import { chip, stateDot } from './marks.js';

/**
 * @param {string} name
 * @param {string} [id] picks the colour, so that a person keeps it when renamed
 */
export const avatar = (name, id) =>
  html`<span class="avatar" aria-hidden="true" .style=${`--color:${colorOf(id || name)}`}>${initials(name)}</span>`;

/** @param {{ name: string, id?: string, state?: State, roles?: string[], detail?: unknown }} person */
export const personCard = ({ name, id = '', state, roles = [], detail }) => html`
  <div class="person-card">
    ${avatar(name, id)}
    <div class="person-text">
      <div class="person-name">
        <b class="clip" title=${name}>${formatName(name)}</b>${state ? stateDot(state) : nothing}
        <span class="faint clip" title=${id}>${formatValue(id)}</span>
      </div>
      ${roles.length ? html`<div class="person-roles">${roles.map((role) => chip(role))}</div>` : nothing}
      ${detail ? html`<div class="faint clip">${detail}</div>` : nothing}
    </div>
  </div>`;
