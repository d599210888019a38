// A model's memory and threads, and the running of its steps.

import {download} from './download.mjs';
import {Team} from './team.mjs';
import {instantiate} from './thread.mjs';

/** @typedef {import('./plan.mjs').Plan} Plan */
/** @typedef {import('./plan.mjs').Step} Step */

const PAGE_BYTES = 1 << 16;
// In the flags of a memory's limits.
const SHARED = 0x02;
// A kernel's argument takes 8 bytes of the table, as it does on other targets.
const SLOT_WORDS = 2;

/**
 * @param {Plan} plan
 * @param {number} threads
 */
function allocate(plan, threads) {
  const bytes = plan.threadsAddress + threads * plan.threadBytes;
  const pages = Math.ceil(bytes / PAGE_BYTES);
  try {
    return new WebAssembly.Memory({
      initial: pages,
      maximum: pages,
      shared: threads > 1,
    });
  } catch (cause) {
    throw new RangeError(
      `the model needs ${Math.ceil(bytes / 1e6)} MB of WebAssembly memory ` +
        `on ${threads > 1 ? `${threads} threads` : 'one thread'}, which is ` +
        'more than this engine gives',
      {cause},
    );
  }
}

export class Engine {
  #plan;
  #threads;
  #table;
  #team;
  /** @type {import('./thread.mjs').Call | undefined} */
  #call;
  /** @type {Step[]} One for each long kernel that has not run yet. */
  #cold;

  /**
   * @param {Plan} plan
   * @param {number} threads
   */
  constructor(plan, threads) {
    this.#plan = plan;
    this.#threads = threads;
    this.memory = allocate(plan, threads);
    this.#table = new Uint32Array(this.memory.buffer, plan.table);
    this.#team = threads > 1 ? new Team(threads) : undefined;
    const steps = plan.repeats
      .flatMap(({steps}) => steps)
      .filter(({parallel}) => parallel);
    this.#cold = [
      ...new Map(steps.map((step) => [step.kernel, step])).values(),
    ];
  }

  /**
   * @param {import('./plan.mjs').Module} file
   * @param {AbortSignal} signal
   */
  async start(file, signal) {
    const bytes = new Uint8Array(file.bytes);
    await download(file, bytes, signal);
    // Kernels use no atomics, so this is all that threads change in a module.
    if (this.#team) bytes[file.limits] |= SHARED;
    const module = await WebAssembly.compile(bytes);

    const {table, threadsAddress, threadBytes, stackBytes} = this.#plan;
    const [own, ...others] = Array.from({length: this.#threads}, (_, i) => ({
      module,
      memory: this.memory,
      table,
      scratch: threadsAddress + i * threadBytes + stackBytes,
    }));
    this.#call = await instantiate(own);
    signal.throwIfAborted();
    await Promise.all(others.map((seat) => this.#team?.hire(seat)));
  }

  // An engine first runs a kernel as slow code, and optimizes it in the
  // background once it has proved hot. One task proves that, whatever the
  // memory holds, so it can be done while the weights are on their way.
  warmOneKernel() {
    const step = this.#call && this.#cold.shift();
    if (!step) return;
    this.#bind(step, 0);
    this.#call?.(step.kernel, 0, 1);
  }

  run() {
    const call = /** @type {import('./thread.mjs').Call} */ (this.#call);
    for (const {count, steps} of this.#plan.repeats) {
      for (let turn = 0; turn < count; ++turn) {
        for (const step of steps) {
          this.#bind(step, turn);
          if (step.parallel && this.#team) {
            this.#team.board.share(call, step.kernel, step.tasks);
          } else {
            call(step.kernel, 0, step.tasks);
          }
        }
      }
    }
  }

  stop() {
    this.#team?.dismiss();
  }

  /**
   * @param {Step} step
   * @param {number} turn
   */
  #bind({addresses, strides}, turn) {
    for (let i = 0; i < addresses.length; ++i) {
      this.#table[SLOT_WORDS * i] = addresses[i] + turn * (strides?.[i] ?? 0);
    }
  }
}
