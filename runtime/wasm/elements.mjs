// The arrays and the sizes of each data type.

/** @typedef {import('./plan.mjs').DataType} DataType */

// As in WebNN: float16 as its bits, and two 4-bit numbers to a byte.
export const ARRAYS = {
  float32: Float32Array,
  float16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int4: Uint8Array,
  uint4: Uint8Array,
  float64: Float64Array,
  bfloat16: Uint16Array,
  int16: Int16Array,
  uint16: Uint16Array,
};

/** @param {DataType} dataType */
export const bitsOf = (dataType) =>
  dataType.endsWith('int4') ? 4 : 8 * ARRAYS[dataType].BYTES_PER_ELEMENT;

/** @param {number[]} shape */
export const countOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** @type {(dataType: DataType, shape: number[]) => number} */
export const bytesOf = (dataType, shape) =>
  Math.ceil((countOf(shape) * bitsOf(dataType)) / 8);

/** @type {(a: number[], b: number[]) => boolean} */
export const isSameShape = (a, b) =>
  a.length === b.length && a.every((extent, axis) => extent === b[axis]);
