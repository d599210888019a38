// Moves a model's inputs into its memory, and its outputs out.

/** @typedef {import('./plan.mjs').Port} Port */

// As in WebNN: float16 as its bits, and two 4-bit numbers to a byte.
const ARRAYS = {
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

/** @type {Record<string, string>} */
const OTHER_ARRAYS = {float16: 'Float16Array', uint8: 'Uint8ClampedArray'};

/**
 * Such as "Float32Array". Unlike instanceof, it holds for a frame's arrays too.
 * @param {unknown} value
 */
const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** @param {Port[]} ports */
export function describe(ports) {
  return Object.fromEntries(
    ports.map(({name, dataType, shape}) => [
      name,
      {dataType, shape: [...shape]},
    ]),
  );
}

/**
 * @param {Port} port
 * @param {unknown} value
 */
function bytesOf({name, dataType, shape, bytes}, value) {
  /** @param {string} fact */
  const wrong = (fact) =>
    new TypeError(`input ${JSON.stringify(name)}: ${fact}`);
  const {name: wanted, BYTES_PER_ELEMENT: size} = ARRAYS[dataType];
  const kind = kindOf(value);
  if (
    !ArrayBuffer.isView(value) ||
    (kind !== wanted && kind !== OTHER_ARRAYS[dataType])
  ) {
    const given = value === undefined ? 'missing' : `of the type ${kind}`;
    throw wrong(`is ${given}, but ${dataType} needs ${wanted}`);
  }
  if (value.byteLength !== bytes) {
    throw wrong(
      `has the length ${value.byteLength / size}, but ` +
        `${dataType}[${shape}] needs ${bytes / size}`,
    );
  }
  return new Uint8Array(value.buffer, value.byteOffset, bytes);
}

/**
 * @param {Port[]} ports
 * @param {Record<string, unknown>} inputs
 * @param {ArrayBufferLike} memory
 */
export function writeInputs(ports, inputs, memory) {
  const names = () =>
    ports.map(({name}) => JSON.stringify(name)).join(', ') || 'none';
  if (kindOf(inputs) !== 'Object') {
    throw new TypeError(
      `the inputs are of the type ${kindOf(inputs)}, but must be an object ` +
        `with an array for each; the model has ${names()}`,
    );
  }
  const given = new Map(Object.entries(inputs));
  for (const name of given.keys()) {
    if (ports.some((port) => port.name === name)) continue;
    throw new TypeError(
      `input ${JSON.stringify(name)}: the model has no such input; ` +
        `it has ${names()}`,
    );
  }
  for (const port of ports) {
    const bytes = bytesOf(port, given.get(port.name));
    new Uint8Array(memory, port.address, port.bytes).set(bytes);
  }
}

/**
 * Copies, which later runs leave alone.
 * @param {Port[]} ports
 * @param {ArrayBufferLike} memory
 */
export function readOutputs(ports, memory) {
  return Object.fromEntries(
    ports.map(({name, dataType, address, bytes}) => {
      const {buffer} = new Uint8Array(memory, address, bytes).slice();
      return [name, new ARRAYS[dataType](buffer)];
    }),
  );
}
