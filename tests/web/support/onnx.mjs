// Writes small ONNX models. The numbers are those of onnx.proto's fields.

const TYPES = {
  float32: 1,
  uint8: 2,
  int8: 3,
  uint16: 4,
  int16: 5,
  int32: 6,
  int64: 7,
  bool: 9,
  float16: 10,
  float64: 11,
  uint32: 12,
  uint64: 13,
};

function varint(number) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(number));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

function field(number, value) {
  if (typeof value === 'number') {
    return Buffer.concat([varint(number * 8), varint(value)]);
  }
  const bytes = Buffer.from(value);
  return Buffer.concat([varint(number * 8 + 2), varint(bytes.length), bytes]);
}

/** Each field is a value, a list of them, or undefined. */
const message = (fields) =>
  Buffer.concat(
    Object.entries(fields).flatMap(([number, values]) =>
      [values ?? []].flat().map((value) => field(Number(number), value)),
    ),
  );

/** A size is a number, a name or null. */
export function port(name, type, shape) {
  const size = (x) => message(typeof x === 'string' ? {2: x} : {1: x});
  const tensor = {1: TYPES[type], 2: shape && message({1: shape.map(size)})};
  return message({1: name, 2: message({1: message(tensor)})});
}

/** An attribute is an integer or a graph. */
export function node(operator, inputs, outputs, attributes = {}) {
  const attribute = ([name, value]) =>
    message({
      1: name,
      ...(typeof value === 'number' ? {3: value, 20: 2} : {6: value, 20: 5}),
    });
  return message({
    1: inputs,
    2: outputs,
    4: operator,
    5: Object.entries(attributes).map(attribute),
  });
}

/** Of float32. `data` is its numbers, or the location of its external data. */
export function weight(name, shape, data) {
  const content =
    typeof data === 'string'
      ? {13: message({1: 'location', 2: data}), 14: 1}
      : {9: Buffer.from(Float32Array.from(data).buffer)};
  return message({1: shape, 2: TYPES.float32, 8: name, ...content});
}

export const graph = ({nodes, inputs, outputs, weights}) =>
  message({1: nodes, 2: 'graph', 5: weights, 11: inputs, 12: outputs});

/** It has a buffer of its own. */
export const model = (parts) =>
  Uint8Array.from(message({1: 10, 7: graph(parts), 8: message({2: 21})}));

/** sum = x + w and product = x * w, where x is [rows,2]. */
export const arithmetic = (w = [10, 20]) =>
  model({
    nodes: [node('Add', ['x', 'w'], 'sum'), node('Mul', ['x', 'w'], 'product')],
    inputs: port('x', 'float32', ['rows', 2]),
    outputs: ['sum', 'product'].map((x) => port(x, 'float32', [null, 2])),
    weights: weight('w', [2], w),
  });

/** present = past with the rows of `more` appended, in each of two matrices. */
export const decoder = (width = 2) =>
  model({
    nodes: node('Concat', ['past', 'more'], 'present', {axis: 1}),
    inputs: [
      port('past', 'float32', [2, 'n', width]),
      port('more', 'float32', [2, 'm', width]),
    ],
    outputs: port('present', 'float32', [2, 'n + m', width]),
  });

/** y = x, after being negated `trips` times. */
export const loop = () =>
  model({
    nodes: node('Loop', ['trips', '', 'x'], 'y', {
      body: graph({
        nodes: [node('Neg', 'a', 'b'), node('Identity', 'go', 'on')],
        inputs: [
          port('i', 'int64', []),
          port('go', 'bool', []),
          port('a', 'float32', [1]),
        ],
        outputs: [port('on', 'bool', []), port('b', 'float32', [1])],
      }),
    }),
    inputs: [port('trips', 'int64', []), port('x', 'float32', [1])],
    outputs: port('y', 'float32', [1]),
  });
