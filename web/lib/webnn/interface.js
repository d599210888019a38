// Makes a class behave as a WebIDL interface, and hides its objects' state.

/** @import {Conversion} from './conversions.js' */

/** For the constructor of an interface that has none. */
export function illegalConstructor() {
  throw new TypeError('Illegal constructor');
}

/** @template State */
export class Interface {
  /** @type {WeakMap<object, State>} */
  #states = new WeakMap();
  #class;
  #name;

  /**
   * @param {string} name As a string, which a minifier leaves alone.
   * @param {Function} constructor
   */
  constructor(name, constructor) {
    this.#class = constructor;
    this.#name = name;
    const {prototype} = constructor;
    for (const member of Object.getOwnPropertyNames(prototype)) {
      if (member === 'constructor') continue;
      Object.defineProperty(prototype, member, {enumerable: true});
    }
    Object.defineProperty(prototype, Symbol.toStringTag, {
      value: name,
      configurable: true,
    });
  }

  /**
   * @param {State} state
   * @param {object} object
   */
  wrap(state, object = Object.create(this.#class.prototype)) {
    this.#states.set(object, state);
    return object;
  }

  /** @type {Conversion<State>} */
  unwrap = (value, what) => {
    const state = this.#states.get(value);
    if (state !== undefined) return state;
    throw new TypeError(`${what} must be an ${this.#name}`);
  };

  /** @param {unknown} receiver The `this` of a method or a getter. */
  of(receiver) {
    return this.unwrap(receiver, 'this');
  }
}
