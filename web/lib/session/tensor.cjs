// ONNX Runtime's Tensor. An output stays in native memory until its data is
// read, so a cache that is only passed back in is never copied.

'use strict';

const {inspect} = require('node:util');

const {
  arrayOf,
  countElements,
  inferType,
  toElements,
} = require('./elements.cjs');
const {native, take} = require('./native.cjs');

/**
 * @import {Elements} from './elements.cjs'
 * @import {Handle} from './native.cjs'
 */

/** Only this module can give the constructor a handle. */
const OUTPUT = Symbol('output');

/** @type {(tensor: object) => Handle | undefined} If it is an unread output. */
let handleOf;

class Tensor {
  /** @type {Elements | undefined} */
  #elements;
  /** @type {Handle | undefined} */
  #handle;

  /** Each tensor has `data` as its own, so that a clone of it has that too. */
  static #data = {
    enumerable: true,
    /** @this {Tensor} */
    get() {
      return this.#read();
    },
  };

  static {
    handleOf = (tensor) => (#handle in tensor ? tensor.#handle : undefined);
  }

  /** @param {any[]} args `type, data, dims` or `data, dims`; dims may be left out. */
  constructor(...args) {
    const isOutput = args[3] === OUTPUT;
    const [type, data, dims] =
      typeof args[0] === 'string' ? args : [inferType(args[0]), ...args];
    if (isOutput) this.#handle = data;
    else this.#elements = toElements(type, data);
    /** @type {string} */
    this.type = type;
    /** @type {readonly number[]} */
    this.dims = dims ?? [this.#elements?.length];
    this.size = countElements(type, this.dims, this.#elements);
    Object.defineProperty(this, 'data', Tensor.#data);
  }

  /** @returns {Elements} */
  #read() {
    if (this.#elements) return this.#elements;
    if (!this.#handle) throw new Error('the tensor is disposed');
    const array = arrayOf(this.type);
    const elements = new array(take(native.readOutput(this.#handle)));
    // From now on this array, with any edits to it, is all there is.
    this.dispose();
    return (this.#elements = elements);
  }

  get location() {
    return this.#elements || this.#handle ? 'cpu' : 'none';
  }

  async getData() {
    return this.#read();
  }

  /**
   * The result shares the data.
   * @param {readonly number[]} dims
   */
  reshape(dims) {
    return new Tensor(this.type, this.#read(), dims);
  }

  dispose() {
    if (this.#handle) native.releaseOutput(this.#handle);
    this.#handle = this.#elements = undefined;
  }

  /**
   * @param {number} _depth
   * @param {import('node:util').InspectOptions} options
   */
  [inspect.custom](_depth, options) {
    const fields = this.location === 'none' ? {location: 'none'} : {...this};
    return `Tensor ${inspect(fields, options)}`;
  }
}

/**
 * @param {string} type
 * @param {number[]} dims
 * @param {Handle} handle
 */
const outputTensor = (type, dims, handle) =>
  new Tensor(type, handle, dims, OUTPUT);

module.exports = {Tensor, handleOf, outputTensor};
