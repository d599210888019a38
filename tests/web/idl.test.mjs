// WebIDL's conversions and the shape of the interfaces.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {runInNewContext} from 'node:vm';

import * as weldnn from 'weldnn';

import {INVALID_STATE, float32, read, tensorOf} from './support/graphs.mjs';

const {MLGraphBuilder, MLOperand, MLTensor, ml} = weldnn;
const context = await ml.createContext();

function start(...shape) {
  const b = new MLGraphBuilder(context);
  return [b, b.input('x', float32(...shape))];
}

/** The bytes of an operand that depends on no input. */
async function evaluate(b, operand) {
  const graph = await b.build({y: b.identity(operand)});
  const {dataType, shape} = operand;
  const y = await tensorOf(context, {dataType, shape});
  context.dispatch(graph, {}, {y});
  return context.readTensor(y);
}

test('the package exports the interfaces, and nothing of its insides', async () => {
  assert.equal(
    Object.keys(weldnn).join(' '),
    'InferenceSession ML MLContext MLGraph MLGraphBuilder MLOperand MLTensor Tensor configure default env listSupportedBackends ml',
  );
  await assert.rejects(import('weldnn/lib/backend.js'), {
    code: 'ERR_PACKAGE_PATH_NOT_EXPORTED',
  });
});

test('only weldnn/install touches globals', async () => {
  assert.equal(globalThis.MLGraphBuilder, undefined);
  assert.equal(globalThis.navigator?.ml, undefined);
  await import('weldnn/install');
  assert.equal(globalThis.MLGraphBuilder, MLGraphBuilder);
  assert.equal(navigator.ml, ml);
});

test('interfaces have no constructor, and check their receiver', async () => {
  for (const name of ['ML', 'MLContext', 'MLGraph', 'MLOperand', 'MLTensor']) {
    assert.throws(() => new weldnn[name](), /Illegal constructor/);
    assert.equal(weldnn[name].prototype[Symbol.toStringTag], name);
  }
  assert.throws(() => Object.create(MLTensor.prototype).shape, TypeError);
  await assert.rejects(context.createTensor.call({}, float32(1)), TypeError);
  const [b] = start(1);
  assert.throws(
    () => b.relu(Object.create(MLOperand.prototype)),
    /relu: input must be an MLOperand/,
  );
});

test('methods have the names and lengths of the IDL', () => {
  const {constant, conv2d, gru, split} = MLGraphBuilder.prototype;
  assert.deepEqual(
    [constant, conv2d, gru, split, context.readTensor].map(
      ({name, length}) => `${name}/${length}`,
    ),
    ['constant/1', 'conv2d/2', 'gru/5', 'split/2', 'readTensor/1'],
  );
  // The specification's operators, the proposal's, and the other methods.
  assert.equal(Object.keys(MLGraphBuilder.prototype).length, 95 + 14 + 3);
  assert.equal('reluBackward' in MLGraphBuilder.prototype, false);
});

test('a shape is frozen, and is not the array that was given', () => {
  const shape = [2, 3];
  const [b] = start(1);
  const z = b.input('z', {dataType: 'int8', shape});
  shape[0] = 7;
  assert.deepEqual(z.shape, [2, 3]);
  assert.ok(Object.isFrozen(z.shape));
  assert.equal(z.shape, z.shape);
});

test('integers are truncated, and wrap only without EnforceRange', () => {
  const [b, x] = start(2, 3);
  assert.deepEqual(b.reshape(x, new Set(['3', 2.9])).shape, [3, 2]);
  assert.throws(() => b.softmax(x, 2 ** 32), /axis is 4294967296/);
  assert.throws(() => b.softmax(x, NaN), /must be finite/);
  assert.throws(() => b.softmax(x, 1n), TypeError);
  assert.throws(() => b.reshape(x, '6'), /newShape must be a sequence/);
  assert.deepEqual(b.tile(x, [2 ** 32 + 2, 1]).shape, [4, 3]);
  assert.deepEqual(b.cumulativeSum(x, 2 ** 32 + 1).shape, [2, 3]);
  assert.throws(() => b.cumulativeSum(x), /axis is missing/);
});

test('options are read once, in order, and unknown ones never', () => {
  const [b, x] = start(2, 2);
  const seen = [];
  b.gemm(x, x, new Proxy({}, {get: (_, name) => void seen.push(name)}));
  assert.deepEqual(seen, [
    'label',
    'aTranspose',
    'alpha',
    'bTranspose',
    'beta',
    'c',
  ]);
  assert.throws(() => b.relu(x, 'label'), /options must be an object/);
  assert.throws(() => b.gemm(x, x, {c: null}), /c must be an MLOperand/);
});

test('an error names the label, without its direction marks', () => {
  const [b, x] = start(2);
  assert.throws(() => b.softmax(x, 1, {label: 'a\u202eb\u2066c'}), {
    name: 'TypeError',
    message: /^softmax \[abc\]: /,
  });
  const [, foreign] = start(2);
  assert.throws(() => b.add(x, foreign), /b belongs to another builder/);
  assert.deepEqual(b.relu(x).shape, [2], 'the builder goes on');
});

test('an MLNumber keeps all 64 bits, and saturates beyond', async () => {
  for (const [dataType, value, expected] of [
    ['int64', 2n ** 53n + 1n, 2n ** 53n + 1n],
    ['int64', -(2n ** 200n), -(2n ** 63n)],
    ['uint64', Object(2n ** 64n - 2n), 2n ** 64n - 2n],
  ]) {
    const [b] = start(1);
    const Elements = dataType === 'int64' ? BigInt64Array : BigUint64Array;
    const bytes = await evaluate(b, b.constant(dataType, value));
    assert.deepEqual([...new Elements(bytes)], [expected]);
  }
});

test('a number of either kind is cast to any data type', async () => {
  const bytesOf = async (make) => {
    const [b] = start(1);
    return evaluate(b, make(b));
  };
  const float = await bytesOf((b) =>
    b.clamp(b.constant('float32', 123n), {maxValue: 3n}),
  );
  assert.deepEqual([...new Float32Array(float)], [3]);
  const rounded = await bytesOf((b) =>
    b.clamp(b.constant('int32', 0), {minValue: 3.9}),
  );
  assert.deepEqual([...new Int32Array(rounded)], [4]);
  const nibbles = await bytesOf((b) =>
    b.dequantizeLinear(
      b.constant('int4', -2),
      b.constant('float32', 0.5),
      b.constant('int4', 1),
    ),
  );
  assert.deepEqual([...new Float32Array(nibbles)], [-1.5]);
});

test('a graph says that it runs on the CPU', async () => {
  const [b, x] = start(1);
  const graph = await b.build({y: b.relu(x)});
  assert.deepEqual(graph.devices, ['cpu']);
  assert.ok(Object.isFrozen(graph.devices));
});

test('buffers may be shared, offset, or from another realm', async () => {
  const shared = new SharedArrayBuffer(8);
  new Float32Array(shared).set([1, 2]);
  const lying = Object.defineProperty(Float32Array.of(1, 2), 'byteLength', {
    value: 1e9,
  });
  for (const source of [
    shared,
    lying,
    Float32Array.of(0, 1, 2, 3).subarray(1, 3),
    new DataView(Float32Array.of(0, 1, 2).buffer, 4),
    runInNewContext('Float32Array.of(1, 2)'),
    runInNewContext('Float32Array.of(1, 2).buffer'),
  ]) {
    const tensor = await tensorOf(context, float32(2));
    context.writeTensor(tensor, source);
    assert.deepEqual(await read(context, tensor), [1, 2]);
  }
});

test('bad buffers are refused', async () => {
  const tensor = await tensorOf(context, float32(2));
  const detached = new Float32Array(2);
  structuredClone(detached, {transfer: [detached.buffer]});
  for (const [source, message] of [
    [[1, 2], /must be an ArrayBuffer/],
    [new ArrayBuffer(8, {maxByteLength: 16}), /must not be resizable/],
    [new SharedArrayBuffer(8, {maxByteLength: 16}), /must not be resizable/],
    [detached, /has 0 bytes/],
    [new Float32Array(3), /has 12 bytes, but float32\[2\] needs 8/],
  ]) {
    const expected = {name: 'TypeError', message};
    assert.throws(() => context.writeTensor(tensor, source), expected);
  }
  await assert.rejects(
    context.createConstantTensor(float32(2), new Int32Array(2)),
    /float32 needs a Float32Array or Uint8Array/,
  );
});

test('a getter that builds or destroys is noticed', async () => {
  const [b, x] = start(2);
  const y = b.relu(x);
  let built;
  const options = {
    get label() {
      built = b.build({y});
      return '';
    },
  };
  assert.throws(() => b.relu(x, options), INVALID_STATE);
  const graph = await built;
  const input = await tensorOf(context, float32(2));
  const output = await tensorOf(context, float32(2));
  const outputs = {
    get y() {
      input.destroy();
      return output;
    },
  };
  assert.throws(() => context.dispatch(graph, {x: input}, outputs), {
    name: 'TypeError',
    message: /"x".*destroyed/,
  });
});

test('a graph takes the inputs that it reads, by any name', async () => {
  const [b] = start(2);
  const y = b.neg(b.input('a\0\ud800', float32(1)));
  await assert.rejects(b.build({c: b.constant('int8', 1)}), /or a constant/);
  const twin = b.input('a\0\ufffd', float32(1));
  await assert.rejects(b.build({y: b.add(y, twin)}), /two inputs named/);
  const graph = await b.build({['__proto__']: y, y});
  const [x, first, second] = await Promise.all(
    [1, 1, 1].map((size) => tensorOf(context, float32(size))),
  );
  context.writeTensor(x, Float32Array.of(3));
  context.dispatch(graph, {'a\0\ufffd': x}, {['__proto__']: first, y: second});
  assert.deepEqual(await read(context, first), [-3]);
  assert.deepEqual(await read(context, second), [-3]);
});

test('opSupportLimits() follows the operator table', async () => {
  const limits = context.opSupportLimits();
  assert.deepEqual(limits.conv2d.bias, {
    dataTypes: ['float32', 'float16'],
    rankRange: {min: 1, max: 1},
  });
  assert.deepEqual(limits.lstm.output2.rankRange, {min: 4, max: 4});
  assert.deepEqual(Object.keys(limits.split), ['input', 'outputs']);
  assert.ok(limits.dequantizeLinear.input.dataTypes.includes('uint4'));
  const shape = [2, (limits.maxTensorByteLength + 1) / 2];
  await assert.rejects(context.createTensor({dataType: 'uint8', shape}), {
    name: 'TypeError',
    message: /larger than the limit/,
  });
  limits.input.dataTypes.length = 0;
  assert.equal(context.opSupportLimits().input.dataTypes.length, 10);
});
