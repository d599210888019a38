// A model's memory and threads, and the running of a program's steps.

import {download} from './download.mjs';
import {Heap} from './heap.mjs';
import {Team} from './team.mjs';
import {instantiate} from './thread.mjs';

/** @typedef {import('./plan.mjs').Step} Step */
/** @typedef {import('./plan.mjs').Variant} Variant */

/**
 * Where all of one run of a program lies.
 * @typedef {object} Frame
 * @property {(figure: number) => number} at
 * @property {number[]} bases See Step.
 * @property {number} scratch Each thread's starts here, in turn.
 * @property {number} scratchBytes
 */

// In the flags of a memory's limits.
const SHARED = 0x02;
// A kernel's argument takes 8 bytes of the table, as it does on other targets.
const SLOT_WORDS = 2;

export class Engine {
  #layout;
  #threads;
  #team;
  /** @type {import('./thread.mjs').Call | undefined} */
  #call;

  /**
   * @param {import('./plan.mjs').Plan} plan
   * @param {number} threads
   */
  constructor({layout, isFixed}, threads) {
    this.#layout = layout;
    this.#threads = threads;
    const {stackBytes, runBytes, threadBytes} = layout;
    this.heap = new Heap(
      layout.heap + threads * stackBytes,
      runBytes + threads * (threadBytes - stackBytes),
      {mayGrow: !isFixed, threads},
    );
    this.#team = threads > 1 ? new Team(threads) : undefined;
  }

  get isStarted() {
    return this.#call !== undefined;
  }

  /**
   * @param {import('./plan.mjs').Module} file
   * @param {AbortSignal} signal
   */
  async start(file, signal) {
    const bytes = new Uint8Array(file.bytes);
    await download(file, () => bytes, signal);
    // Kernels use no atomics, so this is all that threads change in a module.
    if (this.#team) bytes[file.limits] |= SHARED;
    const module = await WebAssembly.compile(bytes);

    const {table, heap, stackBytes} = this.#layout;
    const [own, ...others] = Array.from(
      {length: this.#threads},
      (_, thread) => ({
        module,
        memory: this.heap.memory,
        table,
        thread,
        stack: heap + (thread + 1) * stackBytes,
      }),
    );
    this.#call = await instantiate(own);
    signal.throwIfAborted();
    await Promise.all(others.map((seat) => this.#team?.hire(seat)));
  }

  /**
   * It is good until the heap next collects, or another frame is made.
   * @param {Variant} variant
   * @param {import('./sizing.mjs').Sizing} sizing
   * @param {import('./tensor.mjs').Tensor[]} ports
   * @returns {Frame}
   */
  frameFor(variant, {at, values}, ports) {
    const arenaBytes = at(variant.arenaBytes);
    const scratchBytes = at(variant.scratchBytes);
    const arena = this.heap.allocate(
      arenaBytes + this.#threads * scratchBytes,
    ).address;
    const {length} = variant.symbols;
    new BigInt64Array(
      this.heap.memory.buffer,
      this.#layout.symbols,
      length,
    ).set(values.slice(0, length).map(BigInt));
    const bases = [arena, ...ports.map(({region}) => region.address)];
    return {at, bases, scratch: arena + arenaBytes, scratchBytes};
  }

  /**
   * @param {Variant} variant
   * @param {Frame} frame
   */
  run({repeats}, frame) {
    const call = /** @type {import('./thread.mjs').Call} */ (this.#call);
    const {at, scratch, scratchBytes} = frame;
    const table = this.#table();
    const board = this.#team?.board;
    board?.announce(scratch, scratchBytes, table.buffer.byteLength);
    for (const {count, steps} of repeats) {
      for (let turn = 0; turn < at(count); ++turn) {
        for (const step of steps) {
          const tasks = at(step[1]);
          if (tasks === 0) continue;
          bindStep(step, frame, turn, table);
          if (board && at(step[2]) > 0) board.share(call, step[0], tasks);
          else call(step[0], scratch, 0, tasks);
        }
      }
    }
  }

  /**
   * @param {Step} step
   * @param {Frame} frame
   */
  runOneTask(step, frame) {
    bindStep(step, frame, 0, this.#table());
    this.#call?.(step[0], frame.scratch, 0, 1);
  }

  stop() {
    this.#team?.dismiss();
    this.heap.close();
  }

  #table() {
    const {table, symbols} = this.#layout;
    return new Uint32Array(
      this.heap.memory.buffer,
      table,
      (symbols - table) / 4,
    );
  }
}

/**
 * @param {Step} step
 * @param {Frame} frame
 * @param {number} turn
 * @param {Uint32Array} table
 */
function bindStep({3: places, 4: strides}, {at, bases}, turn, table) {
  for (let i = 0; 2 * i < places.length; ++i) {
    const base = places[2 * i];
    table[SLOT_WORDS * i] =
      (base < 0 ? bases[~base] : base) +
      at(places[2 * i + 1]) +
      (strides ? turn * at(strides[i]) : 0);
  }
}
