// A call stack, with a row for each frame and a link to each line.
/** @import { Stack, StackFrame } from '../lib/types.js' */
import { html, nothing } from '/vendor/lit.js';
import { get } from '../lib/api.js';
import { Query } from '../state/query.js';
import { queryError } from './layout.js';
import { sourceLink } from './source-link.js';
import { View } from './view.js';

/** @param {StackFrame} frame */
const placeOf = ({ module, address }) => (module ? `${module}+${address}` : address ?? '');

/**
 * Numbers the frames as the log does: an inlined function has the number of the frame that it is in.
 * @param {StackFrame[]} frames
 */
function numbered(frames) {
  let next = 0;
  return frames.map((frame) => {
    const number = next;
    if (!frame.is_inlined) next += frame.repeats;
    return { ...frame, number };
  });
}

/** @param {StackFrame & { number: number }} frame */
const frameRow = (frame) => html`
  <li class=${frame.file ? '' : 'muted'}>
    <span class="faint number">#${frame.number}</span>
    <span class="frame-function">
      <span class="clip mono" title=${frame.function ?? nothing}>${frame.function ?? '?'}</span>
      ${frame.is_inlined ? html`<span class="faint">inlined</span>` : nothing}
      ${frame.repeats > 1 ? html`<span class="faint">${frame.repeats} times</span>` : nothing}
    </span>
    <span class="frame-place clip mono">
      ${frame.file ? sourceLink(frame.file, frame.line) : html`<span class="faint">${placeOf(frame)}</span>`}
    </span>
  </li>`;

/** @param {Omit<Stack, 'id'>} stack */
export const stackView = ({ frames, notes, is_cut, is_pending }) => html`
  <div class="call-stack">
    <ol aria-label="Frames">${numbered(frames).map(frameRow)}</ol>
    ${is_cut ? html`<p class="faint">and more</p>` : nothing}
    ${is_pending ? html`<p class="faint">Looking up lines…</p>` : nothing}
    ${notes.map((note) => html`<p class="muted">${note}.</p>`)}
  </div>`;

/**
 * The stack as text, for a bug report.
 * @param {Omit<Stack, 'id'>} stack
 */
export const stackText = ({ frames }) => numbered(frames).map((frame) => {
  const place = frame.is_inlined ? 'inlined' : placeOf(frame);
  const source = frame.file && `at ${[frame.file, frame.line].filter(Boolean).join(':')}`;
  const repeats = frame.repeats > 1 && `× ${frame.repeats}`;
  return [`#${frame.number}`, frame.function ?? '?', place && `(${place})`, source, repeats].filter(Boolean).join(' ');
}).join('\n');

class StoredStack extends View {
  static properties = { stackId: { attribute: false } };
  /** @type {Query<number, Stack>} */
  #stack = new Query(this, () => this.stackId, (id) => get(`/stacks/${id}`), {
    everyMs: () => (this.#stack.data?.is_pending ? 250 : Infinity),
    whilePaused: true,
  });

  constructor() {
    super();
    this.stackId = 0;
  }

  render() {
    const stack = this.#stack.loading ? undefined : this.#stack.data;
    return html`${queryError(this.#stack)}${stack ? stackView(stack) : nothing}`;
  }
}
customElements.define('ph-stored-stack', StoredStack);

/**
 * Loads and shows the stack with a row's `stack_id`, or nothing if the row has none.
 * @param {number | null | undefined} id
 */
export const storedStack = (id) => (id ? html`<ph-stored-stack .stackId=${id}></ph-stored-stack>` : nothing);
