// The `load` of model.mjs, and the model that it gives. types.d.mts.in
// describes both for users.

import {download, widenWeights} from './download.mjs';
import {Engine} from './engine.mjs';
import {hasRelaxedSimd, hasSimd} from './features.mjs';
import {Flow} from './flow.mjs';
import {describe, hasShape, lend, sortInputs, takeInputs} from './ports.mjs';
import {warmKernels} from './stage.mjs';
import {canShareMemory} from './team.mjs';

/**
 * @typedef {object} Options
 * @property {number} [threads]
 * @property {boolean} [relaxedSimd]
 * @property {(progress: {loaded: number, total: number}) => void} [onProgress]
 * @property {URL | string} [weightsUrl]
 * @property {AbortSignal} [signal]
 */

const MOST_THREADS = 1024;

/** @param {Options} options */
function readOptions(options) {
  const {
    threads = 1,
    relaxedSimd = true,
    onProgress,
    weightsUrl,
    signal,
    ...others
  } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new TypeError(
      `unknown option ${JSON.stringify(unknown)}; expected one of threads, ` +
        'relaxedSimd, onProgress, weightsUrl, signal',
    );
  }
  /** @type {(name: string, value: unknown, wanted: string) => TypeError} */
  const wrong = (name, value, wanted) =>
    new TypeError(
      `${name} is the ${typeof value} ${value}, but must be ${wanted}`,
    );
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw wrong('threads', threads, `a whole number from 1 to ${MOST_THREADS}`);
  }
  if (typeof relaxedSimd !== 'boolean') {
    throw wrong('relaxedSimd', relaxedSimd, 'true or false');
  }
  if (onProgress !== undefined && typeof onProgress !== 'function') {
    throw wrong('onProgress', onProgress, 'a function');
  }
  if (
    weightsUrl !== undefined &&
    typeof weightsUrl !== 'string' &&
    !(weightsUrl instanceof URL)
  ) {
    throw wrong('weightsUrl', weightsUrl, 'a URL or a string');
  }
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw wrong('signal', signal, 'an AbortSignal');
  }
  return {threads, relaxedSimd, onProgress, weightsUrl, signal};
}

/**
 * As `fetch` does it, or in Node from the working folder.
 * @param {URL | string} url
 */
function resolveUrl(url) {
  const base =
    globalThis.document?.baseURI ??
    globalThis.location?.href ??
    process.getBuiltinModule('node:url').pathToFileURL('./');
  return new URL(url, base);
}

/**
 * @param {import('./plan.mjs').Plan} plan
 * @param {number} wanted
 */
function countThreads(plan, wanted) {
  if (!canShareMemory()) return 1;
  // A formula may come to any number.
  const useful = plan.variants
    .flatMap(({repeats}) => repeats.flatMap(({steps}) => steps))
    .filter(([, , parallel]) => parallel !== 0)
    .reduce((most, [, tasks]) => Math.max(most, tasks < 0 ? wanted : tasks), 1);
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
    const plan = this.#plan;
    const values = sortInputs(plan.inputs, inputs);
    const results = new Flow(plan, this.#engine).run(
      plan.main,
      takeInputs(plan.inputs, values, this.#engine.heap),
    );
    const withShapes = values.some(hasShape);
    /** @param {import('./tensor.mjs').Tensor} tensor */
    const handOut = (tensor) => {
      if (!withShapes) return tensor.read();
      // A fixed model's memory has no room for what earlier runs gave.
      if (plan.isFixed) return {data: tensor.read(), shape: [...tensor.shape]};
      return lend(tensor);
    };
    return Object.fromEntries(
      plan.outputs.map(({name}, i) => [name, handOut(results[i])]),
    );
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
  const {
    threads: wanted,
    relaxedSimd,
    onProgress,
    weightsUrl,
    signal,
  } = readOptions(options);
  signal?.throwIfAborted();
  const threads = countThreads(plan, wanted);
  if (!hasSimd()) {
    throw new Error(
      'the model needs WebAssembly SIMD, which this engine lacks',
    );
  }
  const relaxed = relaxedSimd && hasRelaxedSimd();
  const file = {...plan.weights};
  if (weightsUrl !== undefined) file.url = resolveUrl(weightsUrl);

  const engine = new Engine(plan, threads);
  const {weights: start, heap: end} = plan.layout;
  const weights = () =>
    new Uint8Array(engine.heap.memory.buffer, start, end - start);
  const warming = warmKernels(engine, plan.variants);
  const loading = new AbortController();
  /** @type {Promise<never>} A worker that is starting heeds no signal. */
  const aborted = new Promise((_, reject) => {
    signal?.addEventListener('abort', () => reject(signal.reason), {
      signal: loading.signal,
    });
  });
  try {
    const done = Promise.all([
      engine.start(relaxed ? plan.relaxed : plan.baseline, loading.signal),
      download(
        file,
        () => weights().subarray(end - start - file.bytes),
        loading.signal,
        (loaded) => {
          onProgress?.({loaded, total: file.bytes});
          if (engine.isStarted) warming.next();
        },
      ),
    ]);
    await Promise.race([aborted, done]);
  } catch (error) {
    engine.stop();
    throw error;
  } finally {
    loading.abort();
  }
  widenWeights(file, weights());
  return new Model(plan, engine, threads);
}
