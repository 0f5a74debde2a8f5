// Reads the packed geometry that `/shapes/geometry` answers with. docs/drawing.md gives the layout.
/** @import { LayerSite, PackedLayer, Vec3 } from '../../lib/types.js' */
import { groupBy } from '../../lib/util.js';

/** @typedef {{ min: Vec3, max: Vec3 }} Bounds */
/** @typedef {{ object: string | null, kind: string, channel: number, site?: LayerSite }} Owner */

/** Each corner is a position and an offset in pixels. */
export const CORNER_WORDS = 6;
const OWNER_BYTES = 16;
/** The byte offsets of an owner's fields. */
const OWNER = { object: 0, site: 8, kind: 12, channel: 13, hasObject: 14 };
/** The word offsets of the fields that follow the corners of a line or a triangle. Only a line has a width. */
export const PAINT = { color: 0, depthOffset: 1, owner: 2, width: 3 };
/** The top two bits of the owner word are flags. */
const OWNER_INDEX_MASK = 0x3fffffff;
const SCREEN_SPACE_BIT = 0x80000000;
const DOT_BIT = 0x40000000;
const KINDS = ['point', 'line', 'arrow', 'vector', 'connection', 'circle', 'arc', 'box', 'sphere', 'plane', 'cone',
  'capsule', 'axes', 'polygon', 'text', 'screen message'];

/** @param {string | ArrayBuffer} base64 or the bytes themselves */
function decode(base64) {
  if (typeof base64 !== 'string') return base64;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** Lines or triangles: corners, then a colour, a depth offset, an owner and, for a line, its width. */
export class Parts {
  /**
   * @param {string | ArrayBuffer} base64
   * @param {2 | 3} corners
   */
  constructor(base64, corners) {
    const buffer = decode(base64);
    this.corners = corners;
    this.paintAt = corners * CORNER_WORDS;
    const lastField = corners === 2 ? PAINT.width : PAINT.owner;
    this.stride = this.paintAt + lastField + 1;
    this.floats = new Float32Array(buffer);
    this.words = new Uint32Array(buffer);
    this.count = this.words.length / this.stride;
  }

  /** @type {(index: number, field: number) => number} */
  #paintWord = (index, field) => this.words[index * this.stride + this.paintAt + field];

  /** @param {number} index */
  rgba = (index) => this.#paintWord(index, PAINT.color);

  /** @param {number} index */
  owner = (index) => this.#paintWord(index, PAINT.owner) & OWNER_INDEX_MASK;

  /** @param {number} index */
  isScreenSpace = (index) => (this.#paintWord(index, PAINT.owner) & SCREEN_SPACE_BIT) !== 0;
}

export class Layer {
  #packed;
  #owners;
  /** @type {Map<string, number[]> | undefined} */
  #byObject;

  /**
   * Packs a dot for each of some objects, as the server packs a point.
   * @param {{ object: string, at: number[], rgb: number }[]} dots
   * @param {number} channel
   * @param {number} sizePx
   */
  static ofDots(dots, channel, sizePx) {
    const paintAt = 2 * CORNER_WORDS;
    const stride = paintAt + PAINT.width + 1;
    const lines = new Float32Array(dots.length * stride);
    const paint = new DataView(lines.buffer);
    const owners = new DataView(new ArrayBuffer(dots.length * OWNER_BYTES));
    dots.forEach(({ object, at, rgb }, index) => {
      const start = index * stride;
      lines.set(at, start);
      lines.set(at, start + CORNER_WORDS);
      lines[start + paintAt + PAINT.width] = sizePx;
      paint.setUint32(4 * (start + paintAt + PAINT.color), rgb * 256 + 255); // Big-endian, so red comes first.
      paint.setUint32(4 * (start + paintAt + PAINT.owner), index | DOT_BIT, true);
      owners.setBigUint64(index * OWNER_BYTES + OWNER.object, BigInt(object), true);
      owners.setUint8(index * OWNER_BYTES + OWNER.channel, channel);
      owners.setUint8(index * OWNER_BYTES + OWNER.hasObject, 1);
    });
    const counts = Array.from({ length: channel + 1 }, (_, number) => (number === channel ? dots.length : 0));
    const empty = { triangles: '', texts: [], sites: [], left_out: 0 };
    return new Layer({ ...empty, lines: lines.buffer, owners: owners.buffer, counts });
  }

  /** @param {Omit<PackedLayer, 'lines' | 'owners'> & Record<'lines' | 'owners', string | ArrayBuffer>} packed */
  constructor(packed) {
    this.#packed = packed;
    this.lines = new Parts(packed.lines, 2);
    this.triangles = new Parts(packed.triangles, 3);
    this.texts = packed.texts;
    this.sites = packed.sites;
    this.counts = packed.counts;
    this.leftOut = packed.left_out;
    this.#owners = new DataView(decode(packed.owners));
    this.ownerCount = this.#owners.byteLength / OWNER_BYTES;
  }

  /** @param {PackedLayer} packed */
  isMadeOf = (packed) => /** @type {const} */ (['lines', 'triangles', 'owners']).every((key) =>
    packed[key] === this.#packed[key]) && JSON.stringify(packed.texts) === JSON.stringify(this.texts);

  /** @param {number} owner */
  channelOf = (owner) => this.#owners.getUint8(owner * OWNER_BYTES + OWNER.channel);
  /** @param {number} owner */
  hasObject = (owner) => this.#owners.getUint8(owner * OWNER_BYTES + OWNER.hasObject) !== 0;
  /** @param {number} owner */
  objectOf(owner) {
    if (!this.hasObject(owner)) return null;
    return String(this.#owners.getBigUint64(owner * OWNER_BYTES + OWNER.object, true));
  }

  /**
   * @param {number} owner
   * @returns {Owner}
   */
  describe(owner) {
    const site = this.#owners.getUint32(owner * OWNER_BYTES + OWNER.site, true);
    return {
      object: this.objectOf(owner),
      kind: KINDS[this.#owners.getUint8(owner * OWNER_BYTES + OWNER.kind)],
      channel: this.channelOf(owner),
      site: this.sites.find(({ number }) => number === site),
    };
  }

  /** The owners of each object that has shapes here. */
  get byObject() {
    if (this.#byObject) return this.#byObject;
    this.#byObject = new Map();
    for (let owner = 0; owner < this.ownerCount; owner++) {
      const object = this.objectOf(owner);
      if (object === null) continue;
      const owners = this.#byObject.get(object);
      if (owners) owners.push(owner);
      else this.#byObject.set(object, [owner]);
    }
    return this.#byObject;
  }
}

/**
 * The box around what is in the world, or null if nothing is.
 * @param {Layer[]} layers
 * @param {string} [object] only its shapes
 * @returns {Bounds | null}
 */
export function boundsOf(layers, object) {
  /** @type {Bounds} */
  const bounds = { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
  /** @type {(values: ArrayLike<number>, start: number) => void} */
  const include = (values, start) => {
    for (let axis = 0; axis < 3; axis++) {
      bounds.min[axis] = Math.min(bounds.min[axis], values[start + axis]);
      bounds.max[axis] = Math.max(bounds.max[axis], values[start + axis]);
    }
  };
  for (const layer of layers) {
    const owners = object === undefined ? null : new Set(layer.byObject.get(object));
    const isWanted = (/** @type {number} */ owner) => owners === null || owners.has(owner);
    for (const parts of [layer.lines, layer.triangles]) {
      for (let i = 0; i < parts.count; i++) {
        if (parts.isScreenSpace(i) || !isWanted(parts.owner(i))) continue;
        for (let k = 0; k < parts.corners; k++) include(parts.floats, i * parts.stride + k * CORNER_WORDS);
      }
    }
    for (const text of layer.texts) {
      if (!text.screen_space && isWanted(text.owner)) include(text.at, 0);
    }
  }
  return bounds.min[0] <= bounds.max[0] ? bounds : null;
}

/** @param {Bounds} bounds */
export const centerOf = ({ min, max }) => /** @type {Vec3} */ (min.map((low, axis) => (low + max[axis]) / 2));

/** How much a kind of shape says about where its object is. A body says more than a ray, and a label stands aside. */
const PLACE_WEIGHTS = /** @type {Record<string, number>} */ (
  { circle: 2, box: 2, sphere: 2, capsule: 2, polygon: 2, text: 0.5 });
/** These start at their object, and point away from it. */
const DIRECTED_KINDS = ['line', 'arrow', 'vector', 'connection', 'axes'];

/**
 * Where each owner's shapes are: the start of the first if it is directed, and otherwise their middle.
 * @param {Layer} layer
 * @param {number[]} owners
 * @returns {{ at: Vec3, weight: number, site?: LayerSite }[]}
 */
function placesOf(layer, owners) {
  /** @type {Map<number, Vec3[]>} */
  const points = new Map(owners.map((owner) => [owner, []]));
  for (const parts of [layer.lines, layer.triangles]) {
    for (let i = 0; i < parts.count; i++) {
      const own = parts.isScreenSpace(i) ? undefined : points.get(parts.owner(i));
      for (let k = 0; own && k < parts.corners; k++) {
        const start = i * parts.stride + k * CORNER_WORDS;
        own.push([parts.floats[start], parts.floats[start + 1], parts.floats[start + 2]]);
      }
    }
  }
  for (const text of layer.texts) if (!text.screen_space) points.get(text.owner)?.push(text.at);
  return [...points].filter(([, own]) => own.length).map(([owner, own]) => {
    const { kind, site } = layer.describe(owner);
    /** @param {(a: number, b: number) => number} pick */
    const corner = (pick) => own.reduce((a, b) => /** @type {Vec3} */ (a.map((value, axis) => pick(value, b[axis]))));
    const at = DIRECTED_KINDS.includes(kind) ? own[0] : centerOf({ min: corner(Math.min), max: corner(Math.max) });
    return { at, weight: PLACE_WEIGHTS[kind] ?? 1, site };
  });
}

/**
 * Where an object with no anchor is, or null if it has no shapes. Each call site that draws it names one place, and
 * the place that is nearest to all the others wins. So a long path or a far target does not pull it away.
 * @param {Layer[]} layers
 * @param {string} object
 * @returns {Vec3 | null}
 */
export function placeOf(layers, object) {
  const all = layers.flatMap((layer) => placesOf(layer, layer.byObject.get(object) ?? []));
  const places = [...groupBy(all, ({ site, weight }) => `${site?.number} ${weight}`).values()].map(([first]) => first);
  /** @param {Vec3} from */
  const remoteness = (from) => places.reduce(
    (sum, { at, weight }) => sum + weight * Math.hypot(...at.map((value, axis) => value - from[axis])), 0);
  return places.map(({ at }) => at).sort((a, b) => remoteness(a) - remoteness(b)).at(0) ?? null;
}
