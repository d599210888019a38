// A tensor in a module's memory. Its elements never change.
//
// A decoder's cache lies in a *room*, as in base/room.h: each of its matrices
// has room for more rows than it has. If it comes back and still ends where the
// room's rows do, the next ones are written behind it. Any other is copied.

import {ARRAYS, bytesOf, countOf} from './elements.mjs';

/** @typedef {import('./heap.mjs').Heap} Heap */
/** @typedef {import('./plan.mjs').Type} Type */

/**
 * In rows of each matrix.
 * @typedef {{capacity: number, taken: number}} Room
 */

/** @param {number[]} shape */
export const rowsOf = (shape) => shape[shape.length - 2];

export class Tensor {
  /** Whether it stems from a call that a program guessed wrong about. */
  foilsGuesses = false;

  /**
   * @param {Type} type
   * @param {import('./heap.mjs').Region} region
   * @param {Room} [room]
   */
  constructor({dataType, shape}, region, room) {
    this.dataType = dataType;
    this.shape = shape;
    this.region = region;
    this.room = room;
  }

  /**
   * @param {Heap} heap
   * @param {Type} type
   * @param {Uint8Array} [bytes]
   */
  static create(heap, type, bytes) {
    const region = heap.allocate(bytesOf(type.dataType, type.shape));
    if (bytes) region.view().set(bytes);
    return new Tensor(type, region);
  }

  /** A copy, which later runs leave alone. */
  read() {
    const bytes = new Uint8Array(bytesOf(this.dataType, this.shape));
    if (this.room) this.#copyRows(bytes, rowsOf(this.shape));
    else bytes.set(this.region.view());
    return new ARRAYS[this.dataType](bytes.buffer);
  }

  /** @param {Heap} heap */
  dense(heap) {
    if (!this.room) return this;
    const copy = Tensor.create(heap, this);
    this.#copyRows(copy.region.view(), rowsOf(this.shape));
    return copy;
  }

  /**
   * A tensor of `type` that starts with these rows, for a run to fill in.
   * @param {Heap} heap
   * @param {Type} type
   * @param {number} capacity
   */
  grown(heap, type, capacity) {
    let {region, room} = this;
    if (room?.capacity !== capacity || room.taken !== rowsOf(this.shape)) {
      region = heap.allocate(
        bytesOf(type.dataType, type.shape.with(-2, capacity)),
      );
      room = {capacity, taken: 0};
      this.#copyRows(region.view(), capacity);
    }
    room.taken = rowsOf(type.shape);
    return new Tensor(type, region, room);
  }

  /**
   * @param {Uint8Array} target
   * @param {number} capacity Of its matrices.
   */
  #copyRows(target, capacity) {
    const rowBytes = bytesOf(this.dataType, this.shape.slice(-1));
    const rows = rowsOf(this.shape);
    const stride = (this.room?.capacity ?? rows) * rowBytes;
    const source = this.region.view();
    for (let i = countOf(this.shape.slice(0, -2)) - 1; i >= 0; --i) {
      const matrix = source.subarray(i * stride, i * stride + rows * rowBytes);
      target.set(matrix, i * capacity * rowBytes);
    }
  }
}
