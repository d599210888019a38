// The part of a module's memory that holds tensors. It grows as calls need.

const PAGE_BYTES = 1 << 16;
const MOST_PAGES = 1 << 16;
const ALIGNMENT = 64;

// An output that is neither read nor fed back for so many runs is moved out.
// Only garbage collection could tell whether it is still held, and that may
// never come while a loop of runs goes on.
const PATIENCE = 4;

export class Region {
  /** How many outputs in the caller's hands have yet to copy it. */
  loans = 0;
  /** @type {Uint8Array | undefined} Its bytes, once it has been moved out. */
  #saved;

  /**
   * @param {Heap} heap
   * @param {number} address
   * @param {number} bytes
   */
  constructor(heap, address, bytes) {
    /** @type {Heap | undefined} */
    this.heap = heap;
    this.address = address;
    this.bytes = bytes;
    this.lastRun = heap.runs;
  }

  /** It is good until the memory grows. */
  view() {
    const {buffer} = this.heap?.memory ?? {};
    return buffer
      ? new Uint8Array(buffer, this.address, this.bytes)
      : /** @type {Uint8Array} */ (this.#saved);
  }

  leave() {
    if (this.loans > 0) this.#saved = this.view().slice();
    this.heap = undefined;
  }
}

export class Heap {
  runs = 0;
  /** @type {Region[]} By their addresses. */
  #regions = [];
  #start;
  #threads;

  /**
   * @param {number} start
   * @param {number} bytes To begin with.
   * @param {{mayGrow: boolean, threads: number}} options
   */
  constructor(start, bytes, {mayGrow, threads}) {
    this.#start = start;
    this.#threads = threads;
    const initial = Math.ceil((start + bytes) / PAGE_BYTES);
    const maximum = mayGrow ? MOST_PAGES : initial;
    try {
      this.memory = new WebAssembly.Memory({
        initial,
        maximum,
        shared: threads > 1,
      });
    } catch (cause) {
      throw this.#tooMuch(start + bytes, cause);
    }
  }

  /** @param {number} bytes */
  allocate(bytes) {
    let address = this.#start;
    let index = 0;
    for (const next of this.#regions) {
      if (address + bytes <= next.address) break;
      address = next.address + Math.ceil(next.bytes / ALIGNMENT) * ALIGNMENT;
      ++index;
    }
    if (index === this.#regions.length) this.#reach(address + bytes);
    const region = new Region(this, address, bytes);
    this.#regions.splice(index, 0, region);
    return region;
  }

  /** @param {Set<Region | undefined>} used By the run that is going on. */
  collect(used) {
    this.#regions = this.#regions.filter((region) => {
      if (used.has(region)) region.lastRun = this.runs;
      else if (region.loans === 0 || this.runs - region.lastRun > PATIENCE) {
        region.leave();
      }
      return region.heap;
    });
  }

  /** After this, no output keeps the memory alive. */
  close() {
    for (const region of this.#regions.splice(0)) region.leave();
  }

  /** @param {number} end */
  #reach(end) {
    const pages = this.memory.buffer.byteLength / PAGE_BYTES;
    const lacking = Math.ceil(end / PAGE_BYTES) - pages;
    if (lacking <= 0) return;
    // Growing takes long, and pages that are not touched cost nothing.
    const ample = Math.min(Math.ceil(pages / 8), MOST_PAGES - pages);
    try {
      this.memory.grow(Math.min(Math.max(lacking, ample), MOST_PAGES));
    } catch (cause) {
      throw this.#tooMuch(end, cause);
    }
  }

  /** @type {(bytes: number, cause: unknown) => RangeError} */
  #tooMuch(bytes, cause) {
    const threads =
      this.#threads > 1 ? `${this.#threads} threads` : 'one thread';
    return new RangeError(
      `the model needs ${Math.ceil(bytes / 1e6)} MB of WebAssembly memory ` +
        `on ${threads}, which is more than this engine gives`,
      {cause},
    );
  }
}
