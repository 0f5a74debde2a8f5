// The base of every dashboard element.
import { LitElement } from '/vendor/lit.js';
import { Tracker } from '../lib/signal.js';

/** @typedef {import('lit').TemplateResult} Template */

/** A Lit element that uses the page's style sheets, and redraws when any state changes that its last update read. */
export class View extends LitElement {
  #tracker = new Tracker(() => this.requestUpdate());

  createRenderRoot() {
    return this;
  }

  connectedCallback() {
    super.connectedCallback();
    this.requestUpdate();
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#tracker.stop();
  }

  performUpdate() {
    // Lit calls this even if the update has been done ahead of time. That call reads nothing, and must forget nothing.
    if (!this.isUpdatePending) return;
    this.#tracker.run(() => super.performUpdate());
    if (!this.isConnected) this.#tracker.stop();
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/**
 * Adds a style sheet. Await it at the top of a page's module, so that the page never shows unstyled.
 * @param {URL} url
 * @returns {Promise<unknown>}
 */
export function loadStyles(url) {
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error(`Cannot load ${url.pathname}`));
    document.head.append(
      Object.assign(document.createElement('link'), { rel: 'stylesheet', href: url.href, onload: resolve, onerror }));
  });
}

/**
 * What a form control holds.
 * @param {Event} event
 */
export const inputValue = (event) => /** @type {HTMLInputElement} */ (event.target).value;
