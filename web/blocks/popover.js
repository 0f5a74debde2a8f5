// A floating box beside a button or the pointer. One is open at a time.
import { View } from './view.js';

const EDGE_PX = 6;

/** @typedef {Element | MouseEvent} Anchor an element, a click on one, or a right click for the pointer's place */

/** @type {Popover | null} */
let open = null;

class Popover extends View {
  /** @type {() => unknown} */
  content = () => null;
  /** @type {Element | null} */
  opener = null;
  place = new DOMRect();
  /** @type {Element | null} */
  #focusedBefore = null;
  #listening = new AbortController();

  connectedCallback() {
    super.connectedCallback();
    this.#focusedBefore = document.activeElement;
    const options = { signal: this.#listening.signal, capture: true };
    /** @param {Event} event */
    const closeIfOutside = (event) => {
      if (!event.composedPath().some((node) => node === this || node === this.opener)) this.close(false);
    };
    addEventListener('pointerdown', closeIfOutside, options);
    addEventListener('focusin', closeIfOutside, options);
    addEventListener('popstate', () => this.close(false), options);
    addEventListener('resize', () => this.#position(), options);
    addEventListener('keydown', (event) => {
      if (event.key !== 'Escape') return;
      event.stopPropagation();
      this.close(true);
    }, options);
  }

  /** @param {boolean} restoreFocus */
  close(restoreFocus) {
    this.#listening.abort();
    this.remove();
    open = null;
    if (restoreFocus && this.#focusedBefore instanceof HTMLElement) this.#focusedBefore.focus();
  }

  render() {
    return this.content();
  }

  firstUpdated() {
    this.#position();
    this.tabIndex = -1;
    /** @type {HTMLElement} */ (this.querySelector('input, button:enabled') ?? this).focus();
    const resizing = new ResizeObserver(() => this.#position());
    resizing.observe(this);
    this.#listening.signal.addEventListener('abort', () => resizing.disconnect());
  }

  #position() {
    const { left, top, bottom } = this.place;
    const fitsBelow = bottom + this.offsetHeight + 2 * EDGE_PX <= innerHeight;
    this.style.left = `${Math.max(Math.min(left, innerWidth - this.offsetWidth - EDGE_PX), EDGE_PX)}px`;
    this.style.top = `${Math.max(fitsBelow ? bottom + 4 : top - this.offsetHeight - 4, EDGE_PX)}px`;
  }
}
customElements.define('ph-popover', Popover);

export const closePopover = () => open?.close(true);

/** Draws the open popover again, for content that is not held in signals. */
export const redrawPopover = () => open?.requestUpdate();

/**
 * Opens a popover, or closes it if this anchor's is open.
 * @param {Anchor} anchor
 * @param {string} label
 * @param {() => unknown} content drawn again when state that it reads changes
 */
export function openPopover(anchor, label, content) {
  const atPointer = anchor instanceof MouseEvent && anchor.type === 'contextmenu';
  const element = anchor instanceof MouseEvent ? /** @type {Element} */ (anchor.currentTarget) : anchor;
  const wasOpen = !atPointer && open?.opener === element;
  closePopover();
  if (wasOpen) return;
  if (atPointer) anchor.preventDefault();
  open = Object.assign(new Popover(), {
    content,
    role: 'dialog',
    ariaLabel: label,
    opener: atPointer ? null : element,
    place: atPointer ? new DOMRect(anchor.clientX, anchor.clientY) : element.getBoundingClientRect(),
  });
  document.body.append(open);
}
