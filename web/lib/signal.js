// Values that know who read them, so that a view redraws when what it shows changes.

/** @type {Map<Signal<any>, unknown> | null} each signal that the running work has read, and what it first saw */
let reads = null;

/** @template T */
export class Signal {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  #value;

  /** @param {T} value */
  constructor(value) {
    this.#value = value;
  }

  get value() {
    if (reads && !reads.has(this)) reads.set(this, this.#value);
    return this.#value;
  }

  set value(value) {
    if (Object.is(value, this.#value)) return;
    this.#value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  /** Reads the value without depending on it. */
  peek() {
    return this.#value;
  }

  /**
   * Sets plain data, and tells nobody if it equals what is there.
   * @param {T} value
   */
  setIfDifferent(value) {
    if (JSON.stringify(value) !== JSON.stringify(this.#value)) this.value = value;
  }

  /**
   * @param {() => void} listener
   * @returns {() => void} unsubscribes
   */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

/** Calls back when any signal changes that the last `run` read, also if that happened during the run. */
export class Tracker {
  /** @type {(() => void)[]} */
  #subscriptions = [];
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {() => void} work */
  run(work) {
    const outer = reads;
    const mine = (reads = new Map());
    this.stop();
    try {
      work();
    } finally {
      reads = outer;
      this.#subscriptions = [...mine.keys()].map((signal) => signal.subscribe(this.#onChange));
    }
    if ([...mine].some(([signal, seen]) => !Object.is(signal.peek(), seen))) this.#onChange();
  }

  stop() {
    for (const unsubscribe of this.#subscriptions.splice(0)) unsubscribe();
  }
}
