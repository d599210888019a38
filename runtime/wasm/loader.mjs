// The `load` of model.mjs, and the model that it gives. types.d.mts.in
// describes both for users.

import {download} from './download.mjs';
import {Engine} from './engine.mjs';
import {describe, readOutputs, writeInputs} from './ports.mjs';
import {canShareMemory} from './team.mjs';

/**
 * @typedef {object} Options
 * @property {number} [threads]
 * @property {boolean} [relaxedSimd]
 * @property {(progress: {loaded: number, total: number}) => void} [onProgress]
 */

// Opcodes, without the prefix that all vector instructions have.
const F32X4_SQRT = [0xe3, 0x01];
const I32X4_RELAXED_TRUNC = [0x81, 0x02];

/**
 * Whether the engine takes a function that applies `opcode` to its parameter.
 * @param {number[]} opcode
 */
function hasInstruction(opcode) {
  const v128 = 0x7b;
  const body = [/* no locals */ 0, /* local.get 0 */ 0x20, 0, 0xfd, ...opcode];
  body.push(/* end */ 0x0b);
  /** @type {(id: number, entry: number[]) => number[]} */
  const section = (id, entry) => [id, 1 + entry.length, 1, ...entry];
  return WebAssembly.validate(
    Uint8Array.of(
      ...[0x00, 0x61, 0x73, 0x6d, /* version */ 1, 0, 0, 0],
      ...section(/* types */ 1, [0x60, 1, v128, 1, v128]),
      ...section(/* functions */ 3, [0]),
      ...section(/* code */ 10, [body.length, ...body]),
    ),
  );
}

/** @param {Options} options */
function readOptions(options) {
  const {threads = 1, relaxedSimd = true, onProgress, ...others} = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new TypeError(
      `unknown option ${JSON.stringify(unknown)}; expected one of threads, ` +
        'relaxedSimd, onProgress',
    );
  }
  /** @type {(name: string, value: unknown, wanted: string) => TypeError} */
  const wrong = (name, value, wanted) =>
    new TypeError(
      `${name} is the ${typeof value} ${value}, but must be ${wanted}`,
    );
  if (!Number.isInteger(threads) || threads < 1) {
    throw wrong('threads', threads, 'a whole number from 1 up');
  }
  if (typeof relaxedSimd !== 'boolean') {
    throw wrong('relaxedSimd', relaxedSimd, 'true or false');
  }
  if (onProgress !== undefined && typeof onProgress !== 'function') {
    throw wrong('onProgress', onProgress, 'a function');
  }
  return {threads, relaxedSimd, onProgress};
}

/**
 * @param {import('./plan.mjs').Plan} plan
 * @param {number} wanted
 */
function countThreads(plan, wanted) {
  if (!canShareMemory()) return 1;
  const useful = plan.repeats
    .flatMap(({steps}) => steps)
    .reduce((most, step) => Math.max(most, step.parallel ? step.tasks : 1), 1);
  return Math.min(wanted, useful);
}

// Workers would outlive a model that is dropped without `destroy`.
const abandoned = new FinalizationRegistry((/** @type {Engine} */ engine) =>
  engine.stop(),
);

class Model {
  #plan;
  /** @type {Engine | undefined} */
  #engine;

  /**
   * @param {import('./plan.mjs').Plan} plan
   * @param {Engine} engine
   * @param {number} threads
   */
  constructor(plan, engine, threads) {
    this.#plan = plan;
    this.#engine = engine;
    this.inputs = describe(plan.inputs);
    this.outputs = describe(plan.outputs);
    this.threads = threads;
    if (threads > 1) abandoned.register(this, engine, this);
  }

  /** @param {Record<string, unknown>} inputs */
  async run(inputs = {}) {
    if (!this.#engine) throw new Error('the model is destroyed');
    const {buffer} = this.#engine.memory;
    writeInputs(this.#plan.inputs, inputs, buffer);
    this.#engine.run();
    return readOutputs(this.#plan.outputs, buffer);
  }

  destroy() {
    abandoned.unregister(this);
    this.#engine?.stop();
    this.#engine = undefined;
  }
}

/**
 * @param {import('./plan.mjs').Plan} plan
 * @param {Options} options
 */
export async function loadPlan(plan, options = {}) {
  const {threads: wanted, relaxedSimd, onProgress} = readOptions(options);
  const threads = countThreads(plan, wanted);
  if (typeof WebAssembly !== 'object' || !hasInstruction(F32X4_SQRT)) {
    throw new Error(
      'the model needs WebAssembly SIMD, which this engine lacks',
    );
  }
  const relaxed = relaxedSimd && hasInstruction(I32X4_RELAXED_TRUNC);

  const engine = new Engine(plan, threads);
  const {address, bytes: total} = plan.weights;
  const weights = new Uint8Array(engine.memory.buffer, address, total);
  const loading = new AbortController();
  try {
    await Promise.all([
      engine.start(relaxed ? plan.relaxed : plan.baseline, loading.signal),
      download(plan.weights, weights, loading.signal, (loaded) => {
        onProgress?.({loaded, total});
        engine.warmOneKernel();
      }),
    ]);
  } catch (error) {
    loading.abort();
    engine.stop();
    throw error;
  }
  return new Model(plan, engine, threads);
}
