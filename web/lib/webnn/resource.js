// The lifetime of native objects, and of the promises that depend on them.

import {backend} from '../backend.js';

/** @import {Failure, Id, Result} from '../backend.js' */

/** @type {FinalizationRegistry<Id>} */
const collected = new FinalizationRegistry((id) => backend.release(id));

/** @param {string} message */
function invalidState(message) {
  return new DOMException(message, 'InvalidStateError');
}

/**
 * @param {any} result
 * @returns {result is Failure}
 */
function isFailure(result) {
  return typeof result === 'object' && Object.hasOwn(result, 'failure');
}

/** Owns a native object until it is destroyed or collected. */
class Resource {
  /** @type {string | undefined} */
  #whyEnded;
  /** @type {Set<(error: DOMException) => void>} */
  #pending = new Set();

  /** @param {Id} id */
  constructor(id) {
    this.id = id;
    collected.register(this, id, this);
  }

  /** @param {string} reason The message of the errors that follow. */
  end(reason) {
    if (this.#whyEnded !== undefined) return;
    this.#whyEnded = reason;
    collected.unregister(this);
    backend.release(this.id);
    for (const reject of this.#pending) reject(invalidState(reason));
    this.#pending.clear();
  }

  checkAlive() {
    if (this.#whyEnded !== undefined) throw invalidState(this.#whyEnded);
  }

  /**
   * Follows the promise, but rejects at once if this ends first. Until then it
   * also keeps this from being collected.
   * @template T
   * @param {Promise<T>} promise
   * @returns {Promise<T>}
   */
  whileAlive(promise) {
    return new Promise((resolve, reject) => {
      this.#pending.add(reject);
      promise.then(resolve, reject).finally(() => this.#pending.delete(reject));
    });
  }
}

export class ContextResource extends Resource {
  /** @type {(info: {message: string}) => void} */
  #announceLoss = () => {};
  lost = new Promise((resolve) => (this.#announceLoss = resolve));

  /** @param {string} reason */
  end(reason) {
    this.#announceLoss({message: reason});
    super.end(reason);
  }

  /**
   * Gives what a call of the backend gave, or throws its failure.
   * @template T
   * @param {Result<T>} result
   * @param {string} otherwise The exception's name if the caller is not at fault.
   * @returns {T}
   */
  take(result, otherwise = 'UnknownError') {
    if (!isFailure(result)) return result;
    if (result.failure === 'invalid') throw new TypeError(result.message);
    if (result.failure === 'other') {
      throw new DOMException(result.message, otherwise);
    }
    this.end(result.message);
    throw invalidState(result.message);
  }
}

/** A builder, graph or tensor. It keeps its context, and ends with it. */
export class OwnedResource extends Resource {
  /**
   * @param {ContextResource} context
   * @param {Result<Id>} result
   * @param {string} [otherwise] As for `take`.
   */
  constructor(context, result, otherwise) {
    super(context.take(result, otherwise));
    this.context = context;
  }

  checkAlive() {
    this.context.checkAlive();
    super.checkAlive();
  }
}
