// The types of tensors, and the arrays that hold their elements.

'use strict';

/**
 * @typedef {ArrayBufferView & {length: number}} Numbers
 * @typedef {Numbers | string[]} Elements
 */

const {Float16Array} = /** @type {any} */ (globalThis);

/**
 * An array with no type stated has the first that it serves.
 * @type {Map<string, any>}
 */
const ARRAYS = new Map([
  ['float32', Float32Array],
  ['float64', Float64Array],
  ['int8', Int8Array],
  ['uint8', Uint8Array],
  ['int16', Int16Array],
  ['uint16', Uint16Array],
  ['int32', Int32Array],
  ['uint32', Uint32Array],
  ['int64', BigInt64Array],
  ['uint64', BigUint64Array],
  ['float16', Float16Array ?? Uint16Array],
  ['bool', Uint8Array],
  ['int4', Uint8Array],
  ['uint4', Uint8Array],
]);

/** @param {string} type */
const isPacked = (type) => type === 'int4' || type === 'uint4';

/**
 * Unlike instanceof, this also knows the arrays of another realm, such as a
 * test runner's.
 * @param {any} data
 * @returns {string | undefined}
 */
const arrayName = (data) =>
  ArrayBuffer.isView(data)
    ? /** @type {any} */ (data)[Symbol.toStringTag]
    : undefined;

/** @param {string} type */
function arrayOf(type) {
  const array = ARRAYS.get(type);
  if (array) return array;
  throw new TypeError(`tensors of ${type} are not supported`);
}

/** @param {unknown} data */
function inferType(data) {
  if (Array.isArray(data)) {
    if (typeof data[0] === 'string') return 'string';
    if (typeof data[0] === 'boolean') return 'bool';
  }
  const name = arrayName(data);
  if (name === 'Uint8ClampedArray') return 'uint8';
  for (const [type, array] of ARRAYS) {
    if (array.name === name) return type;
  }
  throw new TypeError(
    'a tensor with no stated type needs a typed array, strings or booleans',
  );
}

/**
 * Gives `data` itself, if it is the type's own kind of array.
 * @param {string} type
 * @param {any} data
 * @returns {Elements}
 */
function toElements(type, data) {
  if (type === 'string') {
    if (Array.isArray(data)) return data;
    throw new TypeError('the data of a string tensor must be an array');
  }
  const array = arrayOf(type);
  const name = arrayName(data);
  if (name === array.name) return data;
  if (type === 'float16' && name === 'Uint16Array') {
    return new array(data.buffer, data.byteOffset, data.length);
  }
  if (type === 'uint8' && name === 'Uint8ClampedArray') return array.from(data);
  // Numbers would be taken for their bits.
  const holdsBits = isPacked(type) || (type === 'float16' && !Float16Array);
  if (!Array.isArray(data) || holdsBits) {
    throw new TypeError(`the data of ${type} must be a ${array.name}`);
  }
  return array.from(data, type.endsWith('int64') ? BigInt : undefined);
}

/**
 * How many elements there are, which for `elements` must be right.
 * @param {string} type
 * @param {readonly number[]} dims
 * @param {Elements} [elements]
 */
function countElements(type, dims, elements) {
  if (!Array.isArray(dims)) throw new TypeError('dims must be an array');
  let size = 1;
  for (const extent of dims) {
    if (!Number.isSafeInteger(extent)) {
      throw new TypeError(`dims are [${dims}], but must be integer numbers`);
    }
    if (extent < 0) {
      throw new RangeError(`dims are [${dims}], but none may be negative`);
    }
    size *= extent;
  }
  const length = isPacked(type) ? Math.ceil(size / 2) : size;
  if (elements && elements.length !== length) {
    throw new Error(
      `the data has a length of ${elements.length}, but ${type}[${dims}] needs ${length}`,
    );
  }
  return size;
}

/** @param {ArrayBufferView} view */
const bytesOf = (view) =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

module.exports = {arrayOf, bytesOf, countElements, inferType, toElements};
