// A model that is ready to run, with the face of ONNX Runtime's session.

'use strict';

const {bytesOf, countElements, toElements} = require('./elements.cjs');
const {warn} = require('./environment.cjs');
const {native, take} = require('./native.cjs');
const {
  objectOrEmpty,
  readSettings,
  splitArguments,
  withExternalData,
} = require('./options.cjs');
const {Tensor, handleOf, outputTensor} = require('./tensor.cjs');

/**
 * @import {Numbers} from './elements.cjs'
 * @import {Handle, Opened, Port} from './native.cjs'
 * @typedef {{type: string, dims: readonly number[], data?: unknown}} TensorLike
 * @typedef {Map<string, TensorLike | null>} Fetches With where each is to go.
 */

/**
 * What the addon takes for a tensor's elements.
 * @param {TensorLike} tensor
 */
function nativeElements(tensor) {
  if (typeof tensor?.type !== 'string') throw new TypeError('it is no tensor');
  const {type, dims} = tensor;
  if (type === 'string') throw new TypeError('strings are not supported');
  const handle = handleOf(tensor);
  const elements = handle ? undefined : toElements(type, tensor.data);
  countElements(type, dims, elements);
  return handle ?? bytesOf(/** @type {Numbers} */ (elements));
}

/**
 * @param {string} name
 * @param {InstanceType<typeof Tensor>} output
 * @param {TensorLike} target
 */
async function copyInto(name, output, target) {
  const [given, made] = [target, output].map((x) => `${x.type}[${x.dims}]`);
  if (given !== made) {
    throw new Error(`output "${name}" is ${made}, but its tensor is ${given}`);
  }
  // A tensor of another library may have any data, whatever its type says.
  const {type, dims, data} = target;
  if (!ArrayBuffer.isView(data)) {
    throw new TypeError(`output "${name}" needs a typed array to go into`);
  }
  countElements(type, dims, toElements(type, data));
  bytesOf(data).set(bytesOf(/** @type {Numbers} */ (await output.getData())));
}

class InferenceSession {
  /** @type {Handle | undefined} */
  #handle;
  /** @type {Promise<void> | undefined} */
  #released;
  /** The required ones, and then the weights that a call may replace. */
  #inputs;
  #required;
  /** @type {Map<string, number>} */
  #outputNumbers;
  /** @type {Fetches} */
  #allOutputs;

  /**
   * @param {unknown} model
   * @param {unknown[]} rest
   */
  static async create(model, ...rest) {
    const [source, options] = splitArguments(model, rest);
    const {threads, sizes} = readSettings(options);
    const opened = take(
      await withExternalData(source, options, (kept, files) =>
        take(native.open(kept, files, threads)),
      ),
    );
    if (opened.whyNoCache) {
      const message = `${opened.whyNoCache}; going on without a cache`;
      warn(message, options.logSeverityLevel);
    }
    return new InferenceSession(opened, sizes);
  }

  /**
   * @private
   * @param {Opened} opened
   * @param {Map<string | number, number>} sizes
   */
  constructor(opened, sizes) {
    if (!opened?.handle) throw new TypeError('use InferenceSession.create()');
    const {handle, inputs, optionalInputs, outputs} = opened;
    /** @param {Port} port */
    const describe = ({name, type, shape}) => ({
      name,
      isTensor: true,
      type,
      shape: shape.map((size) => sizes.get(size) ?? size),
    });
    this.inputNames = inputs.map(({name}) => name);
    this.outputNames = outputs.map(({name}) => name);
    this.inputMetadata = inputs.map(describe);
    this.outputMetadata = outputs.map(describe);
    this.#handle = handle;
    this.#inputs = [...inputs, ...optionalInputs].map(({name}) => name);
    this.#required = inputs.length;
    this.#outputNumbers = new Map(outputs.map(({name}, i) => [name, i]));
    this.#allOutputs = new Map(outputs.map(({name}) => [name, null]));
  }

  /**
   * @param {Record<string, TensorLike>} feeds
   * @param {unknown} [second] The outputs to fetch, or the options.
   * @param {unknown} [third]
   */
  async run(feeds, second, third) {
    const chosen = this.#readFetches(second);
    const options = objectOrEmpty(chosen ? third : second, 'options');
    if (options.terminate) throw new Error("the run's terminate flag is set");
    const feed = this.#readFeeds(feeds);
    if (!this.#handle) throw new Error('the session is released');
    const fetches = [...(chosen ?? this.#allOutputs)];
    const numbers = fetches.map(([name]) => this.#numberOf(name));
    const items = take(await take(native.run(this.#handle, feed, numbers)));

    const results = [];
    for (const [i, [name, target]] of fetches.entries()) {
      const output = outputTensor(
        items[3 * i],
        items[3 * i + 1],
        items[3 * i + 2],
      );
      if (target) await copyInto(name, output, target);
      results.push([name, target ?? output]);
    }
    return Object.fromEntries(results);
  }

  /** Runs that have been started finish first. */
  async release() {
    if (this.#handle) this.#released = take(native.close(this.#handle));
    this.#handle = undefined;
    return this.#released;
  }

  /** Has no effect, nor has it in onnxruntime-node. */
  startProfiling() {}

  /** Has no effect: there is no profile to write. */
  endProfiling() {}

  /** @param {string} name */
  #numberOf(name) {
    const number = this.#outputNumbers.get(name);
    if (number !== undefined) return number;
    const known = this.outputNames.join('", "');
    throw new RangeError(
      `the model has no output "${name}"; it has "${known}"`,
    );
  }

  /**
   * An object that gives no output a tensor or null is the options instead.
   * @param {unknown} fetches
   * @returns {Fetches | undefined}
   */
  #readFetches(fetches) {
    if (fetches === undefined) return undefined;
    if (Array.isArray(fetches)) {
      if (fetches.length === 0) throw new TypeError('fetches names no output');
      return new Map(fetches.map((name) => [name, null]));
    }
    if (fetches instanceof Tensor) {
      throw new TypeError('fetches must name outputs, and not be a tensor');
    }
    const entries = Object.entries(objectOrEmpty(fetches, 'fetches')).filter(
      ([name, target]) =>
        this.#outputNumbers.has(name) && (target === null || target?.dims),
    );
    return entries.length > 0 ? new Map(entries) : undefined;
  }

  /**
   * As in onnxruntime-node, a name that the model lacks is ignored.
   * @param {Record<string, TensorLike>} feeds
   */
  #readFeeds(feeds) {
    const isRecord = typeof feeds === 'object' && feeds !== null;
    if (!isRecord || Array.isArray(feeds) || feeds instanceof Tensor) {
      throw new TypeError("feeds must be an object of the inputs' tensors");
    }
    const feed = [];
    for (const [number, name] of this.#inputs.entries()) {
      const tensor = feeds[name];
      if (tensor === undefined) {
        if (number >= this.#required) continue;
        throw new Error(`input "${name}" is missing`);
      }
      try {
        const elements = nativeElements(tensor);
        feed.push(number, tensor.type, tensor.dims, elements);
      } catch (cause) {
        const {message} = /** @type {Error} */ (cause);
        throw new TypeError(`input "${name}": ${message}`, {cause});
      }
    }
    return feed;
  }
}

module.exports = {InferenceSession};
