// Moves a model's inputs into its memory, and hands its outputs out.

import {ARRAYS, bitsOf, bytesOf, countOf, isSameShape} from './elements.mjs';
import {Tensor} from './tensor.mjs';

/** @typedef {import('./heap.mjs').Heap} Heap */
/** @typedef {import('./plan.mjs').Port} Port */

/** @type {Record<string, string>} */
const OTHER_ARRAYS = {float16: 'Float16Array', uint8: 'Uint8ClampedArray'};

/** @type {WeakMap<object, Tensor>} The outputs whose `data` is not made yet. */
const unread = new WeakMap();

/**
 * Such as "Float32Array". Unlike instanceof, it holds for a frame's arrays too.
 * @param {unknown} value
 */
const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/**
 * @param {unknown} value
 * @returns {value is {data?: unknown, shape?: unknown}}
 */
export const hasShape = (value) => kindOf(value) === 'Object';

/** @type {(port: Port, fact: string) => TypeError} */
const wrongInput = ({name}, fact) =>
  new TypeError(`input ${JSON.stringify(name)}: ${fact}`);

/** @param {Port[]} ports */
export function describe(ports) {
  return Object.fromEntries(
    ports.map(({name, dataType, shape}) => [
      name,
      {dataType, shape: shape && [...shape]},
    ]),
  );
}

/**
 * @param {Port} port
 * @param {unknown} value
 */
function checkArray(port, value) {
  const wanted = ARRAYS[port.dataType].name;
  const kind = kindOf(value);
  if (
    ArrayBuffer.isView(value) &&
    (kind === wanted || kind === OTHER_ARRAYS[port.dataType])
  ) {
    const bytes = new Uint8Array(
      value.buffer,
      value.byteOffset,
      value.byteLength,
    );
    return port.isBool ? bytes.map((x) => Math.min(x, 1)) : bytes;
  }
  const given = value === undefined ? 'missing' : `of the type ${kind}`;
  throw wrongInput(port, `is ${given}, but ${port.dataType} needs ${wanted}`);
}

/**
 * @param {Port} port
 * @param {unknown} shape
 * @returns {number[]}
 */
function checkShape(port, shape) {
  if (!Array.isArray(shape)) {
    const given =
      shape === undefined ? 'no shape' : `a shape of the type ${kindOf(shape)}`;
    throw wrongInput(port, `has ${given}, but needs an array of numbers`);
  }
  const sizes = [...shape];
  const odd = sizes.findIndex((x) => !Number.isSafeInteger(x) || x < 0);
  if (odd >= 0) {
    const given = `the ${typeof sizes[odd]} ${String(sizes[odd])}`;
    throw wrongInput(
      port,
      `has ${given} in its shape, but needs whole numbers from 0 up`,
    );
  }
  const declared = port.shape ?? [];
  const wanted = declared.map((x, i) => (typeof x === 'string' ? sizes[i] : x));
  if (isSameShape(sizes, wanted)) return sizes;
  throw wrongInput(port, `has the shape [${sizes}], but must be [${declared}]`);
}

/**
 * That of an input which is just an array. Its length gives one open size.
 * @param {Port} port
 * @param {Uint8Array} bytes
 * @param {Map<unknown, number>} known The sizes that other inputs have.
 */
function inferShape(port, bytes, known) {
  /** @param {unknown} extent */
  const isOpen = (extent) => typeof extent === 'string';
  let shape = port.shape ?? [];
  if (shape.filter(isOpen).length > 1)
    shape = shape.map((x) => known.get(x) ?? x);
  const numbers = /** @type {number[]} */ (shape.filter((x) => !isOpen(x)));
  if (numbers.length === shape.length) return numbers;
  const bits = countOf(numbers) * bitsOf(port.dataType);
  const size = (8 * bytes.length) / bits;
  if (
    numbers.length + 1 === shape.length &&
    bits % 8 === 0 &&
    Number.isInteger(size)
  ) {
    return numbers.toSpliced(shape.findIndex(isOpen), 0, size);
  }
  throw wrongInput(
    port,
    `is ${port.dataType}[${port.shape}], and its length does not tell those ` +
      'sizes; give it as {data, shape}',
  );
}

/**
 * @param {Port[]} ports
 * @param {Record<string, unknown>} inputs
 * @returns {unknown[]} One for each port.
 */
export function sortInputs(ports, inputs) {
  const names = () =>
    ports.map(({name}) => JSON.stringify(name)).join(', ') || 'none';
  if (kindOf(inputs) !== 'Object') {
    throw new TypeError(
      `the inputs are of the type ${kindOf(inputs)}, but must be an object ` +
        `with an array for each; the model has ${names()}`,
    );
  }
  const given = new Map(Object.entries(inputs));
  const values = ports.map(({name}) => given.get(name));
  for (const {name} of ports) given.delete(name);
  for (const name of given.keys()) {
    throw new TypeError(
      `input ${JSON.stringify(name)}: the model has no such input; ` +
        `it has ${names()}`,
    );
  }
  return values;
}

/**
 * An output that comes back unread is used where it lies, unless as a bool. All
 * else is copied, as the caller may have changed it.
 * @param {Port[]} ports
 * @param {unknown[]} values
 * @param {Heap} heap
 */
export function takeInputs(ports, values, heap) {
  const known = new Map();
  const shapes = ports.map((port, i) => {
    if (!hasShape(values[i])) return;
    const shape = checkShape(port, values[i].shape);
    port.shape?.forEach(
      (name, axis) => typeof name === 'string' && known.set(name, shape[axis]),
    );
    return shape;
  });
  const sources = ports.map((port, i) => {
    const {dataType} = port;
    const value = values[i];
    const own = hasShape(value) && unread.get(value);
    if (
      own &&
      !port.isBool &&
      own.region.heap === heap &&
      own.dataType === dataType &&
      isSameShape(own.shape, shapes[i] ?? [])
    ) {
      return own;
    }
    const bytes = checkArray(port, hasShape(value) ? value.data : value);
    const shape = shapes[i] ?? inferShape(port, bytes, known);
    const needed = bytesOf(dataType, shape);
    if (bytes.length === needed) return {dataType, shape, bytes};
    const size = ARRAYS[dataType].BYTES_PER_ELEMENT;
    throw wrongInput(
      port,
      `has the length ${bytes.length / size}, but ${dataType}[${shape}] ` +
        `needs ${needed / size}`,
    );
  });
  ++heap.runs;
  heap.collect(
    new Set(sources.map((x) => (x instanceof Tensor ? x.region : undefined))),
  );
  return sources.map((x) =>
    x instanceof Tensor ? x : Tensor.create(heap, x, x.bytes),
  );
}

/**
 * An output whose `data` is made when it is read.
 * @param {Tensor} tensor
 */
export function lend(tensor) {
  /** @type {unknown} */
  let data;
  /** @param {unknown} value */
  const settle = (value) => {
    const region = unread.get(output)?.region;
    if (region) --region.loans;
    unread.delete(output);
    return (data = value);
  };
  const output = {
    get data() {
      return unread.has(output) ? settle(unread.get(output)?.read()) : data;
    },
    set data(value) {
      settle(value);
    },
    shape: [...tensor.shape],
  };
  unread.set(output, tensor);
  ++tensor.region.loans;
  return output;
}
