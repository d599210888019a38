// XXH32 with the seed 0. It tells damage and change, but not forgery.

const PRIME1 = 0x9e3779b1 | 0;
const PRIME2 = 0x85ebca77 | 0;
const PRIME3 = 0xc2b2ae3d | 0;
const PRIME4 = 0x27d4eb2f;
const PRIME5 = 0x165667b1;
const STRIPE_BYTES = 16;

/** @type {(x: number, bits: number) => number} */
const rotate = (x, bits) => (x << bits) | (x >>> (32 - bits));

/** @type {(lane: number, word: number) => number} */
const mix = (lane, word) =>
  Math.imul(rotate((lane + Math.imul(word, PRIME2)) | 0, 13), PRIME1);

/** Hashes an array while it fills up, and its new bytes are still in cache. */
export class Checksum {
  #lanes = Int32Array.of(PRIME1 + PRIME2, PRIME2, 0, -PRIME1);
  #done = 0;

  /** @param {Uint8Array} bytes All that are there by now. */
  advance(bytes) {
    const filled = bytes.length;
    const view = new DataView(bytes.buffer, bytes.byteOffset, filled);
    let [a, b, c, d] = this.#lanes;
    let at = this.#done;
    for (; at + STRIPE_BYTES <= filled; at += STRIPE_BYTES) {
      a = mix(a, view.getInt32(at, true));
      b = mix(b, view.getInt32(at + 4, true));
      c = mix(c, view.getInt32(at + 8, true));
      d = mix(d, view.getInt32(at + 12, true));
    }
    this.#lanes.set([a, b, c, d]);
    this.#done = at;
  }

  /** @param {Uint8Array} bytes */
  finish(bytes) {
    const size = bytes.length;
    const view = new DataView(bytes.buffer, bytes.byteOffset, size);
    this.advance(bytes);
    const [a, b, c, d] = this.#lanes;
    let hash =
      size < STRIPE_BYTES
        ? PRIME5
        : rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
    hash += size;
    let at = this.#done;
    for (; at + 4 <= size; at += 4) {
      hash += Math.imul(view.getInt32(at, true), PRIME3);
      hash = Math.imul(rotate(hash, 17), PRIME4);
    }
    for (; at < size; ++at) {
      hash += Math.imul(view.getUint8(at), PRIME5);
      hash = Math.imul(rotate(hash, 11), PRIME1);
    }
    hash = Math.imul(hash ^ (hash >>> 15), PRIME2);
    hash = Math.imul(hash ^ (hash >>> 13), PRIME3);
    return (hash ^ (hash >>> 16)) >>> 0;
  }
}
