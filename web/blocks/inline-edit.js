// A value that turns into a text field when it is clicked. The game's own changes leave what is being typed alone.
import { html, live, nothing } from '/vendor/lit.js';
import { messageOf } from '../lib/api.js';
import { notify } from '../state/notices.js';
import { icon } from './icon.js';
import { View, inputValue } from './view.js';

/**
 * @typedef {object} Editable
 * @property {string} label what is edited, such as `Health`
 * @property {unknown} content the value as it is shown
 * @property {string} text what the field starts with
 * @property {string} [hint] such as the range
 * @property {(text: string) => Promise<unknown>} send rejects with the cause if the value is refused
 */

class InlineEdit extends View {
  static properties = { editable: { attribute: false }, draft: { state: true }, isRefused: { state: true } };

  constructor() {
    super();
    /** @type {Editable | null} */
    this.editable = null;
    /** @type {string | null} what the field holds, while it is open */
    this.draft = null;
    this.isRefused = false;
  }

  /** @param {string | null} draft */
  async #setDraftAndFocus(draft) {
    this.draft = draft;
    this.isRefused = false;
    await this.updateComplete;
    this.querySelector('button')?.focus();
    this.querySelector('input')?.focus();
    this.querySelector('input')?.select();
  }

  /**
   * A refused value stays in the field, to be corrected.
   * @param {Editable} editable
   * @param {string} text
   */
  async #send({ label, send }, text) {
    try {
      await send(text);
      if (this.draft === text) this.#setDraftAndFocus(null);
    } catch (error) {
      this.isRefused = true;
      notify(`${label} was not set: ${messageOf(error)}`, 'error');
    }
  }

  /**
   * @param {Editable} editable
   * @param {string} draft
   */
  #field(editable, draft) {
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      event.stopPropagation();
      if (event.key === 'Enter' && !event.isComposing) {
        event.preventDefault();
        this.#send(editable, inputValue(event));
      } else if (event.key === 'Escape') {
        this.#setDraftAndFocus(null);
      }
    };
    return html`
      <input type="text" aria-label=${editable.label} aria-invalid=${this.isRefused} spellcheck="false"
        title="Enter sets it, and Escape leaves it" .value=${live(draft)} @keydown=${onKey}
        @input=${(/** @type {Event} */ event) => (this.draft = inputValue(event))} @blur=${() => (this.draft = null)}>
      ${editable.hint ? html`<span class="faint clip">${editable.hint}</span>` : nothing}`;
  }

  render() {
    const { editable, draft } = this;
    if (!editable) return nothing;
    if (draft !== null) return this.#field(editable, draft);
    /** @param {MouseEvent} event */
    const open = (event) => {
      event.stopPropagation();
      this.#setDraftAndFocus(editable.text);
    };
    return html`
      <button type="button" aria-label="Edit ${editable.label}: ${editable.text}" title="Edit" @click=${open}>
        ${editable.content}${icon('edit')}
      </button>`;
  }
}
customElements.define('ph-inline-edit', InlineEdit);

/** @param {Editable} editable */
export const inlineEdit = (editable) => html`<ph-inline-edit .editable=${editable}></ph-inline-edit>`;
