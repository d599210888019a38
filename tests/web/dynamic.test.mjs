// The proposal for dynamic shapes. The oracle for a graph with open sizes is
// one that is built for each size, with the specification's operators alone.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import {MLGraphBuilder, configure, ml} from 'weldnn';

import {INVALID_STATE, float32, read, tensorOf} from './support/graphs.mjs';

const context = await ml.createContext();

const count = (shape) => shape.reduce((a, b) => a * b, 1);
const wave = (shape) =>
  Float32Array.from({length: count(shape)}, (_, i) =>
    Math.sin(i + shape.length),
  );
const weights = (b, ...shape) => b.constant(float32(...shape), wave(shape));
const list = (b, ...items) =>
  b.constant(
    {dataType: 'uint32', shape: [items.length]},
    Uint32Array.from(items),
  );
const extent = (b, x, axis) => b.slice(b.shape(x), [axis], [1]);
const refusal = (message) => ({name: 'TypeError', message});

/** From the inputs x0, x1 and so on to the outputs 0, 1 and so on. */
function build(shapes, make, on = context) {
  const b = new MLGraphBuilder(on);
  const inputs = shapes.map((shape, i) => b.input(`x${i}`, float32(...shape)));
  const results = [make(b, ...inputs)].flat();
  return b.build({...results.map((y) => b.cast(y, 'float32'))});
}

const named = (items) => Object.fromEntries(items.map((x, i) => [`x${i}`, x]));

/** Dispatches at once, and gives a promise of each output's shape and data. */
async function run(graph, shapes, on = context) {
  const tensors = (all) =>
    Promise.all(all.map((x) => tensorOf(on, float32(...x))));
  const inputs = await tensors(shapes);
  const outputs = await tensors(
    Object.values(graph.computeShapes(named(shapes))),
  );
  for (const x of inputs) on.writeTensor(x, wave(x.shape));
  on.dispatch(graph, named(inputs), {...outputs});
  return Promise.all(
    outputs.map(async (y) => ({shape: y.shape, data: await read(on, y)})),
  );
}

/** One build must give at each call's shapes what `fixed` builds for them. */
async function check(declared, calls, make, fixed = make) {
  const graph = await build(declared, make);
  for (const shapes of calls) {
    const actual = await run(graph, shapes);
    const expected = await run(await build(shapes, fixed), shapes);
    const at = JSON.stringify(shapes);
    assert.deepEqual(
      actual.map((y) => y.shape),
      expected.map((y) => y.shape),
      at,
    );
    for (const [i, {data}] of expected.entries()) {
      const isOff = (x, k) =>
        !(Math.abs(x - actual[i].data[k]) <= 1e-4 * (1 + Math.abs(x)));
      assert.equal(data.findIndex(isOff), -1, `output ${i} at ${at}`);
    }
  }
}

/** A constant, for an oracle that is plain JavaScript. */
const table = (b, x, items) =>
  b.add(
    b.mul(b.reduceSum(x), b.constant('float32', 0)),
    b.constant(float32(items.length), Float32Array.from(items)),
  );

test('one build serves each size of a named dimension', async () => {
  const graph = await build([['rows', 2]], (b, x) =>
    b.relu(b.matmul(x, b.constant(float32(2, 1), Float32Array.of(1, -1)))),
  );
  for (const rows of [3, 1, 1000, 17]) {
    const x = wave([rows, 2]);
    const data = Array.from({length: rows}, (_, i) =>
      Math.max(Math.fround(x[2 * i] - x[2 * i + 1]), 0),
    );
    assert.deepEqual(await run(graph, [[rows, 2]]), [{shape: [rows, 1], data}]);
  }
});

test('attention splits its heads by a computed shape', () => {
  const attend = (split, join) => (b, x) => {
    const heads = split(b, b.matmul(x, weights(b, 16, 16)));
    const q = b.transpose(heads, {permutation: [0, 2, 1, 3]});
    const k = b.transpose(heads, {permutation: [0, 2, 3, 1]});
    const y = b.matmul(b.softmax(b.matmul(q, k), 3), q);
    return join(b, b.transpose(y, {permutation: [0, 2, 1, 3]}), x);
  };
  return check(
    [['batch', 'tokens', 16]],
    [[[1, 37, 16]], [[3, 1, 16]]],
    attend(
      (b, x) =>
        b.reshapeDynamic(
          x,
          b.concat([b.slice(b.shape(x), [0], [2]), list(b, 2, 8)], 0),
        ),
      (b, y, x) => b.reshapeDynamic(y, b.shape(x)),
    ),
    attend(
      (b, x) => b.reshape(x, [...x.shape.slice(0, 2), 2, 8]),
      (b, y, x) => b.reshape(y, x.shape),
    ),
  );
});

test('windows follow the sizes of a picture, and its channels', () =>
  check(
    [[null, 'channels', null, null]],
    [[[1, 3, 9, 14]], [[2, 5, 3, 4]]],
    (b, x) =>
      b.maxPool2d(x, {
        windowDimensions: [2, 2],
        strides: [3, 3],
        outputShapeRounding: 'ceil',
      }),
  ));

test('an open size broadcasts in a call where it is 1', () =>
  check(
    [
      ['n', 'k'],
      ['m', 1],
    ],
    [
      [
        [3, 4],
        [3, 1],
      ],
      [
        [1, 4],
        [5, 1],
      ],
      [
        [2, 1],
        [1, 1],
      ],
    ],
    (b, x, y) => [b.add(x, y), b.mul(x, weights(b, 4))],
  ));

test('the dynamic operators mirror the static ones', () =>
  check(
    [[1, 2, 'h', 'w']],
    [[[1, 2, 3, 9]], [[1, 2, 6, 2]]],
    (b, x) => {
      const w = extent(b, x, 3);
      const less = b.sub(w, list(b, 1));
      const last = (size, ...others) => b.concat([list(b, ...others), size], 0);
      return [
        b.sliceDynamic(x, last(less, 0, 0, 0), list(b, 1, 2, 3, 1), {
          strides: [1, 1, 2, 1],
        }),
        b.padDynamic(x, last(less, 0, 0, 0), list(b, 0, 0, 1, 0), {
          mode: 'reflection',
        }),
        ...b.splitDynamic(x, last(less, 1), {axis: 3}),
        b.tileDynamic(x, last(w, 1, 1, 2)),
        b.expandDynamic(x, b.concat([w, b.slice(b.shape(x), [1], [3])], 0)),
        b.resample2dDynamic(x, {sizes: last(b.add(w, w), 5), mode: 'linear'}),
      ];
    },
    (b, x) => {
      const [, , h, w] = x.shape;
      return [
        b.slice(x, [0, 0, 0, w - 1], [1, 2, 3, 1], {strides: [1, 1, 2, 1]}),
        b.pad(x, [0, 0, 0, w - 1], [0, 0, 1, 0], {mode: 'reflection'}),
        ...b.split(x, [1, w - 1], {axis: 3}),
        b.tile(x, [1, 1, 2, w]),
        b.expand(x, [w, 2, h, w]),
        b.resample2d(x, {sizes: [5, 2 * w], mode: 'linear'}),
      ];
    },
  ));

test('a sequence is padded to whole blocks', () =>
  check(
    [['tokens', 2]],
    [[[5, 2]], [[32, 2]], [[33, 2]]],
    (b, x) => {
      const lack = b.modulusFloor(b.neg(extent(b, x, 0)), list(b, 32));
      return b.padDynamic(x, list(b, 0, 0), b.concat([lack, list(b, 0)], 0));
    },
    (b, x) => b.pad(x, [0, 0], [(32 - (x.shape[0] % 32)) % 32, 0]),
  ));

/** As a framework spells ONNX's Reshape to [0, -1]. */
function reshapeAsOnnx(b, x) {
  const int64 = (value) => b.constant('int64', value);
  const target = b.constant(
    {dataType: 'int64', shape: [2]},
    BigInt64Array.of(0n, -1n),
  );
  const own = b.cast(b.shape(x), 'int64');
  const copied = b.where(
    b.equal(target, int64(0)),
    b.slice(own, [0], [2]),
    target,
  );
  const isRest = b.equal(copied, int64(-1));
  const others = b.reduceProduct(b.where(isRest, int64(1), copied));
  const shape = b.where(isRest, b.div(b.reduceProduct(own), others), copied);
  return b.reshapeDynamic(x, b.cast(shape, 'uint32'));
}

test('a shape may be computed with comparisons', () =>
  check([['a', 'b', 3]], [[[2, 5, 3]], [[1, 1, 3]]], reshapeAsOnnx, (b, x) =>
    b.reshape(x, [x.shape[0], x.shape[1] * 3]),
  ));

for (const [name, compute, expected] of [
  [
    'a scale',
    (b, n) => b.floor(b.mul(n, b.constant('float32', 0.75))),
    (n) => Math.floor(n * 0.75),
  ],
  ['a root', (b, n) => b.ceil(b.sqrt(n)), (n) => Math.ceil(Math.sqrt(n))],
  [
    'a byte that wraps',
    (b, n) => b.cast(b.cast(n, 'int32'), 'uint8'),
    (n) => n % 256,
  ],
]) {
  test(`a size may be computed by ${name}`, () =>
    check(
      [['n']],
      [[[10]], [[300]], [[7]]],
      (b, x) => {
        const size = compute(b, b.cast(b.shape(x), 'float32'));
        return b.sliceDynamic(x, list(b, 0), b.cast(size, 'uint32'));
      },
      (b, x) => b.slice(x, [0], [expected(x.shape[0])]),
    ));
}

test('sizes are values too', () =>
  check(
    [['n', 2]],
    [[[5, 2]], [[1, 2]]],
    (b, x) => {
      const n = (type) => b.cast(b.reshape(extent(b, x, 0), []), type);
      const scalar = (type, value) => b.constant(type, value);
      return [
        b.shape(x),
        b.range(n('int32'), scalar('int32', -2), scalar('int32', -2)),
        b.range(scalar('float32', 0.5), n('float32'), scalar('float32', 0.75)),
      ];
    },
    (b, x) => {
      const [n] = x.shape;
      const range = (start, limit, delta) =>
        Array.from(
          {length: Math.ceil((limit - start) / delta)},
          (_, i) => start + i * delta,
        );
      return [x.shape, range(n, -2, -2), range(0.5, n, 0.75)].map((items) =>
        table(b, x, items),
      );
    },
  ));

test('a modulus has the sign of its divisor, or of its dividend', async () => {
  for (const [dataType, Elements, unit] of [
    ['int8', Int8Array, 1],
    ['float32', Float32Array, 0.5],
  ]) {
    const graph = await build([], (b) => {
      const [x, y] = [
        [7, -7, 7, -7, 6, 90],
        [3, 3, -3, -3, -3, 100],
      ].map((items) =>
        b.constant(
          {dataType, shape: [6]},
          Elements.from(items, (n) => n * unit),
        ),
      );
      return [b.modulusFloor(x, y), b.modulusTruncate(x, y)];
    });
    assert.deepEqual(
      (await run(graph, [])).map(({data}) => data.map((n) => n / unit)),
      [
        [1, 2, -2, -1, 0, 90],
        [1, -1, 1, -1, 0, 90],
      ],
    );
  }
});

test('a rank may depend on sizes', () =>
  check(
    [['n', 1, 'm']],
    [[[2, 1, 3]], [[1, 1, 3]], [[1, 1, 1]]],
    (b, x) => {
      const y = b.unsqueeze(b.relu(b.squeeze(x)), [0]);
      assert.equal(y.shape, null);
      return [y, b.shape(y), b.reshapeTo2d(y), b.squeeze(x, {axes: [1]})];
    },
    (b, x) => {
      const shape = [1, ...x.shape.filter((size) => size > 1)];
      return [
        b.reshape(b.relu(x), shape),
        table(b, x, shape),
        b.reshape(b.relu(x), [1, count(shape)]),
        b.reshape(x, x.shape.toSpliced(1, 1)),
      ];
    },
  ));

test('a graph with no open size takes the same methods', async () => {
  const graph = await build(
    [
      [2, 3],
      [3, 2],
    ],
    (b, x, like) => {
      const y = b.reshapeDynamic(x, b.shape(like));
      assert.deepEqual(y.shape, [3, 2]);
      return y;
    },
  );
  const [y] = await run(graph, [
    [2, 3],
    [3, 2],
  ]);
  assert.deepEqual(y, {shape: [3, 2], data: [...wave([2, 3])]});
  assert.throws(
    () => graph.computeShapes({x0: [2, 4], x1: [3, 2]}),
    refusal(/"x0"/),
  );
});

test('an operand tells the names of its sizes', () => {
  const b = new MLGraphBuilder(context);
  const x = b.input('x', float32('n', null, '3'));
  assert.deepEqual(b.transpose(x).shape, [3, '?', 'n']);
  assert.deepEqual(b.concat([x, x], 0).shape, ['2*n', '?', 3]);
  assert.deepEqual(b.reshapeDynamic(x, b.shape(x)).shape, x.shape);
  assert.deepEqual(b.shape(x).shape, [3]);
  const [n, m] = ['n', 'm'].map((name) => b.input(name, float32(name)));
  assert.match(b.add(n, m).shape[0], /^max\(/);
  assert.deepEqual(b.add(n, weights(b, 4)).shape, [4]);
});

test('what no size allows is refused at once', async () => {
  const b = new MLGraphBuilder(context);
  const x = b.input('x', float32('n', 3));
  const fed = b.input('fed', {dataType: 'uint32', shape: [2]});
  const int32 = (value) => b.constant('int32', value);
  for (const [call, message] of [
    [() => b.input('y', float32('')), /dimension/],
    [() => b.input('y', float32(undefined)), /must be finite/],
    [() => b.constant(float32('n'), wave([1])), /must be finite/],
    [() => b.add(x, weights(b, 2)), /does not broadcast/],
    [
      () => b.reshapeDynamic(x, fed, {label: 'r'}),
      /^reshapeDynamic \[r\]: cannot resolve/,
    ],
    [() => b.reshapeDynamic(x, b.add(b.shape(x), fed)), /cannot resolve/],
    [() => b.reshapeDynamic(x, weights(b, 2)), /newShape is float32/],
    [() => b.tileDynamic(x, list(b, 2)), /length must be 2/],
    [() => b.splitDynamic(x, b.shape(b.squeeze(x))), /length of splits/],
    [() => b.squeeze(x, {axes: [1]}), /must have size 1/],
    [() => b.unsqueeze(x, [0, 0]), /must differ/],
    [() => b.reshapeTo2d(x, {axis: 3}), /must not exceed/],
    [() => b.shape(int32(1)), /rank must be/],
    [() => b.range(int32(0), int32(4), int32(0)), /delta must not be 0/],
    [() => b.range(int32(4), int32(4), int32(1)), /no tensor is empty/],
    [() => b.logicalNot(b.squeeze(x)), /data type must be/],
    [() => b.neg(fed), /data type must be/],
  ]) {
    assert.throws(call, refusal(message));
  }
  await assert.rejects(context.createTensor(float32('n')), TypeError);
});

test('a call that the graph does not allow is refused, and harms nothing', async () => {
  const graph = await build([['n', 2], ['n']], (b, x, y) =>
    b.split(b.matmul(b.unsqueeze(y, [1]), b.reshapeTo2d(x, {axis: 0})), 2),
  );
  for (const [shapes, message] of [
    [{x0: [4, 2]}, /"x1" is missing/],
    [{x0: [4, 2], x1: [4], z: [1]}, /no input "z"/],
    [{x0: [4, 2], x1: [6]}, /"n" is 6 .* but 4/],
    [{x0: [4, 3], x1: [4]}, /"x0" is float32\[4,3\]/],
    [{x0: [4], x1: [4]}, /"x0" is float32\[4\]/],
    [{x0: [0, 2], x1: [0]}, /"x0"/],
    [{x0: [3, 2], x1: [3]}, /\(n\) of input "x0" is 3: split: /],
    [{x0: [20000, 2], x1: [20000]}, /matmul: .* larger than the limit/],
  ]) {
    assert.throws(() => graph.computeShapes(shapes), refusal(message));
  }
  const [x0, x1, y, z] = await Promise.all(
    [[2, 2], [2], [1, 4], [2, 4]].map((shape) =>
      tensorOf(context, float32(...shape)),
    ),
  );
  assert.throws(
    () => context.dispatch(graph, {x0, x1}, {0: y, 1: z}),
    refusal(/output "1" is float32\[2,4\], but the graph's is float32\[1,4\]/),
  );
  const other = await ml.createContext();
  assert.throws(
    () => other.dispatch(graph, {x0, x1}, {}),
    refusal(/another context/),
  );
  assert.equal((await run(graph, [[2, 2], [2]])).length, 2);
  graph.destroy();
  assert.throws(() => graph.computeShapes({}), INVALID_STATE);
});

test('a graph builds though no likely size fits it, and what it drops asks nothing', async () => {
  const graph = await build([['n']], (b, x) => {
    b.reshape(x, [5]);
    return b.reshape(x, [7, 11]);
  });
  const [y] = await run(graph, [[77]]);
  assert.deepEqual(y, {shape: [7, 11], data: [...wave([77])]});
});

test('dispatches keep their order while one compiles, and outlive their graph', async () => {
  const graph = await build([['n', 2]], (b, x) => b.neg(b.squeeze(x)));
  const [x0, y, z] = await Promise.all(
    [
      [3, 2],
      [3, 2],
      [3, 2],
    ].map((shape) => tensorOf(context, float32(...shape))),
  );
  context.writeTensor(x0, wave([3, 2]));
  context.dispatch(graph, {x0}, {0: y});
  context.dispatch(graph, {x0: y}, {0: z});
  graph.destroy();
  assert.deepEqual(await read(context, z), [...wave([3, 2])]);
});

test('a call that needs more than the cap leaves the context whole', async (t) => {
  configure({maxBytes: 8 << 20});
  t.after(() => configure({maxBytes: 0}));
  const small = await ml.createContext();
  const graph = await build(
    [['n', 8]],
    (b, x) => b.reduceMax(b.cumulativeSum(b.matmul(x, b.transpose(x)), 0)),
    small,
  );
  await assert.rejects(run(graph, [[4000, 8]], small), {name: 'UnknownError'});
  assert.equal((await run(graph, [[40, 8]], small))[0].data.length, 1);
});
