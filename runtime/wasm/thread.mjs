// What each thread does, whether it is the caller's or a worker: it calls
// kernels, and shares their tasks with the others.

/**
 * All that a thread needs. It is sent to a worker.
 * @typedef {object} Seat
 * @property {WebAssembly.Module} module
 * @property {WebAssembly.Memory} memory
 * @property {number} table
 * @property {number} thread Its number. The caller's is 0.
 * @property {number} stack It grows down from here.
 */

/**
 * Runs the tasks [begin, end) of a kernel.
 * @typedef {(kernel: number, scratch: number, begin: number, end: number) =>
 *     void} Call
 */

/**
 * @param {Seat} seat
 * @returns {Promise<Call>}
 */
export async function instantiate({module, memory, table, stack}) {
  const {exports} = await WebAssembly.instantiate(module, {env: {memory}});
  /** @type {WebAssembly.Global} */ (exports.__stack_pointer).value = stack;
  return (kernel, scratch, begin, end) => {
    const run = /** @type {Function} */ (exports[kernel]);
    run(table, scratch, BigInt(begin), BigInt(end));
  };
}

// The words of a board.
const UNCLAIMED = 0;
const UNFINISHED = 1;
const KERNEL = 2;
const TASKS = 3;
const THREADS = 4;
const FAILED = 5;
const SCRATCH = 6;
const SCRATCH_BYTES = 7;
const MEMORY_PAGES = 8;
const BOARD_WORDS = 9;

// A fraction of a millisecond: longer than the gap between two steps of a run.
const SPINS_BEFORE_SLEEP = 50_000;

/** Where the caller posts a step, and all threads claim its tasks. */
export class Board {
  #words;
  #seat;
  #pages = 0;

  /**
   * @param {SharedArrayBuffer} buffer
   * @param {Seat} [seat] Of a worker.
   */
  constructor(buffer, seat) {
    this.buffer = buffer;
    this.#words = new Int32Array(buffer);
    this.#seat = seat;
  }

  /** @param {number} threads */
  static create(threads) {
    const board = new Board(new SharedArrayBuffer(4 * BOARD_WORDS));
    board.#words[THREADS] = threads;
    return board;
  }

  /**
   * For the steps that follow.
   * @param {number} scratch Each thread's starts here, in turn.
   * @param {number} scratchBytes
   * @param {number} memoryBytes
   */
  announce(scratch, scratchBytes, memoryBytes) {
    this.#words[SCRATCH] = scratch;
    this.#words[SCRATCH_BYTES] = scratchBytes;
    this.#words[MEMORY_PAGES] = memoryBytes / 2 ** 16;
  }

  /**
   * Runs a step with whatever help comes. It spins for the last tasks, since a
   * page's own thread may not sleep.
   * @param {Call} call
   * @param {number} kernel
   * @param {number} tasks
   */
  share(call, kernel, tasks) {
    const words = this.#words;
    words[KERNEL] = kernel;
    words[TASKS] = words[UNFINISHED] = tasks;
    Atomics.store(words, UNCLAIMED, tasks);
    Atomics.notify(words, UNCLAIMED);
    try {
      this.#work(call);
    } finally {
      // After a failure, the tasks that are left are claimed and dropped.
      while (Atomics.load(words, UNFINISHED) > 0) this.#work(() => {});
    }
    if (words[FAILED]) throw new Error('a kernel failed in a worker');
  }

  /**
   * A worker's life.
   * @param {Call} call
   */
  serve(call) {
    const words = this.#words;
    for (;;) {
      let spins = SPINS_BEFORE_SLEEP;
      while (Atomics.load(words, UNCLAIMED) === 0) {
        if (--spins < 0) Atomics.wait(words, UNCLAIMED, 0);
      }
      this.#work(call);
    }
  }

  /**
   * Takes long runs of tasks first, and ever shorter ones to even out the end.
   * @param {Call} call
   */
  #work(call) {
    const words = this.#words;
    for (let left; (left = Atomics.load(words, UNCLAIMED)) > 0;) {
      const count = Math.ceil(left / (2 * words[THREADS]));
      if (
        Atomics.compareExchange(words, UNCLAIMED, left, left - count) !== left
      ) {
        continue;
      }
      // Only now is it certain which step this is: it waits for these tasks.
      const begin = words[TASKS] - left;
      try {
        if (this.#pages !== words[MEMORY_PAGES]) {
          this.#pages = words[MEMORY_PAGES];
          // Only this makes sure that a worker sees the memory's new size.
          this.#seat?.memory.grow(0);
        }
        const scratch =
          words[SCRATCH] + (this.#seat?.thread ?? 0) * words[SCRATCH_BYTES];
        call(words[KERNEL], scratch, begin, begin + count);
      } catch (error) {
        words[FAILED] = 1;
        throw error;
      } finally {
        Atomics.sub(words, UNFINISHED, count);
      }
    }
  }
}
