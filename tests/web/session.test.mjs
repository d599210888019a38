// InferenceSession and Tensor, as applications of onnxruntime-node call them.

import assert from 'node:assert/strict';
import {once} from 'node:events';
import {mkdirSync, readdirSync, writeFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {resolve} from 'node:path';
import {test} from 'node:test';
import {inspect} from 'node:util';
import {runInNewContext} from 'node:vm';

import whole, * as imported from 'weldnn';
import {InferenceSession, Tensor, env, listSupportedBackends} from 'weldnn';

import {
  arithmetic,
  decoder,
  model,
  node,
  port,
  weight,
} from './support/onnx.mjs';

process.env.WELDNN_CACHE = resolve('cache');

const floats = (data, ...dims) => new Tensor('float32', data, dims);
const x = floats([1, 2, 3, 4], 2, 2);
const SUM = [11, 22, 13, 24];

async function sumOf(...model) {
  const session = await InferenceSession.create(...model);
  return [...(await session.run({x})).sum.data];
}

const unary = (operator, type) =>
  InferenceSession.create(
    model({
      nodes: node(operator, 'x', 'y'),
      inputs: port('x', type),
      outputs: port('y', type),
    }),
  );

test('require, import and the default export give the same objects', () => {
  const required = createRequire(import.meta.url)('weldnn');
  const names = Object.keys(imported).filter((name) => name !== 'default');
  assert.deepEqual(Object.keys(required).sort(), names);
  for (const name of names) {
    assert.equal(required[name], imported[name], name);
    assert.equal(whole[name], imported[name], name);
  }
  assert.match(env.versions.weldnn, /^\d+\.\d+/);
  assert.deepEqual(listSupportedBackends(), [{name: 'cpu', bundled: true}]);
});

test("what Electron gives a page has none of a session's calls", async () => {
  const url = new URL('backend.js', import.meta.resolve('weldnn'));
  const {backend} = await import(url);
  assert.ok('dispatch' in backend && !('sessions' in backend));
});

test('a model is a path, bytes, or a part of a buffer', async () => {
  const bytes = arithmetic();
  writeFileSync('model.onnx', bytes);
  const padded = new Uint8Array(new SharedArrayBuffer(bytes.length + 9));
  padded.set(bytes, 3);
  assert.deepEqual(await sumOf('model.onnx'), SUM);
  assert.deepEqual(await sumOf(bytes.buffer, {intraOpNumThreads: 1}), SUM);
  assert.deepEqual(await sumOf(padded.subarray(3, -6)), SUM);
  assert.deepEqual(await sumOf(padded.buffer, 3, bytes.length, {}), SUM);
  const pending = sumOf(bytes);
  bytes.fill(0);
  assert.deepEqual(await pending, SUM);
  assert.notDeepEqual(readdirSync('cache/compiled'), []);
});

test('a bad model or option is refused by name', async () => {
  const bytes = arithmetic();
  const unknown = model({
    nodes: node('Frobnicate', 'x', 'y'),
    inputs: port('x', 'float32'),
    outputs: port('y', 'float32'),
  });
  for (const [args, message] of [
    [['absent.onnx'], /absent\.onnx/],
    [['model.onnx\0.txt'], /null character/],
    [[new Uint8Array()], /not an ONNX model/],
    [[bytes.subarray(0, 40)], /damaged|cut short/],
    [[unknown], /Frobnicate/],
    [[7], /a path, a Uint8Array/],
    [[bytes, null], /options must be an object/],
    [[bytes.buffer, -1], /byteOffset/],
    [[bytes.buffer, 1, bytes.length], /length/],
    [[bytes, {intraOpNumThreads: 1.5}], /intraOpNumThreads is 1.5/],
    [[bytes, {intraOpNumThreads: 2 ** 40}], /threads/],
    [[bytes, {executionProviders: ['cuda']}], /not "cuda"/],
    [[bytes, {freeDimensionOverrides: {rows: -1}}], /"rows" is -1/],
    [[bytes, {externalData: [{path: 'w', data: 7}]}], /data of "w"/],
  ]) {
    await assert.rejects(InferenceSession.create(...args), message);
  }
});

test('another provider beside the CPU gets a warning', async () => {
  const warned = once(process, 'warning');
  const quiet = {executionProviders: ['dml', 'cpu'], logSeverityLevel: 3};
  assert.deepEqual(await sumOf(arithmetic(), quiet), SUM);
  await sumOf(arithmetic(), {executionProviders: ['cuda', {name: 'cpu'}]});
  assert.match((await warned)[0].message, /"cuda"/);
});

test('external data is beside the model, or given', async () => {
  const bytes = arithmetic('w.bin');
  const data = new Uint8Array(Float32Array.of(10, 20).buffer);
  mkdirSync('apart');
  writeFileSync('apart/model.onnx', bytes);
  writeFileSync('apart/w.bin', data);
  assert.deepEqual(await sumOf('apart/model.onnx'), SUM);
  const given = (data) => ({externalData: [{path: 'w.bin', data}]});
  for (const form of [data, data.buffer, new Blob([data]), 'apart/w.bin']) {
    assert.deepEqual(await sumOf(bytes, given(form)), SUM);
  }
  const zeros = given(new Uint8Array(8));
  assert.deepEqual(await sumOf('apart/model.onnx', zeros), [1, 2, 3, 4]);
  await assert.rejects(sumOf(bytes), /w\.bin/);
  await assert.rejects(
    sumOf('apart/model.onnx', given(new Uint8Array())),
    /has 0 bytes/,
  );
});

test('external data and its model may change once create returns', async () => {
  for (const others of [[], [{path: 'unused.bin', data: new Blob(['x'])}]]) {
    const bytes = Buffer.from(arithmetic('w.bin'));
    const data = Float32Array.of(10, 20);
    const externalData = [...others, {path: 'w.bin', data}];
    const pending = sumOf(bytes, {externalData});
    bytes.fill(0);
    data.fill(0);
    assert.deepEqual(await pending, SUM);
  }
});

test('a session describes its inputs and outputs', async () => {
  const session = await InferenceSession.create(arithmetic());
  const described = (name, rows) => ({
    name,
    isTensor: true,
    type: 'float32',
    shape: [rows, 2],
  });
  assert.deepEqual(session.inputNames, ['x']);
  assert.deepEqual(session.outputNames, ['sum', 'product']);
  assert.deepEqual(session.inputMetadata, [described('x', 'rows')]);
  assert.deepEqual(session.outputMetadata[1], described('product', ''));
  assert.ok(Object.isExtensible(session));
  const settled = await InferenceSession.create(arithmetic(), {
    freeDimensionOverrides: {rows: 5},
  });
  assert.deepEqual(settled.inputMetadata, [described('x', 5)]);
});

test('fetches choose the outputs, and may say where they go', async () => {
  const session = await InferenceSession.create(arithmetic());
  const names = async (...rest) => Object.keys(await session.run({x}, ...rest));
  assert.deepEqual(await names({tag: 'options'}), ['sum', 'product']);
  assert.deepEqual(await names(['product', 'product'], {}), ['product']);
  assert.deepEqual(await names({sum: null}), ['sum']);
  const product = floats([0, 0, 0, 0], 2, 2);
  assert.equal((await session.run({x}, {product})).product, product);
  assert.deepEqual([...product.data], [10, 40, 30, 80]);
  await assert.rejects(names({sum: floats([0], 1)}), /is float32\[2,2\], but/);
  await assert.rejects(names(['y']), /no output "y"/);
  await assert.rejects(names([]), /names no output/);
  await assert.rejects(names(['sum'], {terminate: true}), /terminate/);
});

test('a wrong input is refused by name, and the session goes on', async () => {
  const session = await InferenceSession.create(arithmetic());
  const disposed = floats([1, 2], 1, 2);
  disposed.dispose();
  const like = (changes) => ({...x, ...changes});
  for (const [input, message] of [
    [undefined, /"x" is missing/],
    [null, /"x": it is no tensor/],
    [disposed, /"x": the tensor is disposed/],
    [
      floats([1, 2, 3], 1, 3),
      /"x" is float32\[1,3\], but .* float32\[rows,2\]/,
    ],
    [new Tensor('int32', [1, 2], [1, 2]), /"x" is int32\[1,2\]/],
    [new Tensor([true, false], [1, 2]), /"x" is bool\[1,2\]/],
    [new Tensor(['a', 'b'], [1, 2]), /"x": strings/],
    [like({type: 'complex64'}), /"x": tensors of complex64/],
    [like({data: new Int32Array(4)}), /"x": .* must be a Float32Array/],
    [like({dims: [3, 2]}), /"x": .* length of 4, but .* needs 6/],
    [like({dims: [-2, -2]}), /"x": .* negative/],
  ]) {
    await assert.rejects(session.run({x: input}), message);
  }
  await assert.rejects(session.run([x]), /feeds must be an object/);
  const data = runInNewContext('Float32Array.of(0, 1, 2, 3, 4).subarray(1)');
  const {sum} = await session.run({x: like({data}), unknown: 7});
  assert.deepEqual([...sum.data], SUM);
});

test('a weight that is also an input may be fed', async () => {
  const session = await InferenceSession.create(
    model({
      nodes: node('Add', ['x', 'w'], 'y'),
      inputs: [port('x', 'float32', [2, 2]), port('w', 'float32', [1])],
      outputs: port('y', 'float32', [2, 2]),
      weights: weight('w', [1], [10]),
    }),
  );
  assert.deepEqual(session.inputNames, ['x']);
  assert.equal((await session.run({x})).y.data[0], 11);
  assert.equal((await session.run({x, w: floats([5], 1)})).y.data[0], 6);
});

test('each type passes through, as a matrix, a scalar and empty', async () => {
  for (const [type, data] of Object.entries({
    float32: Float32Array.of(0.5, -1, 2, 3),
    float64: Float64Array.of(0.1, -1, 2, 3),
    float16: Uint16Array.of(0x3c00, 0xc000, 0, 0x3555),
    int8: Int8Array.of(-128, 127, 0, 1),
    uint8: Uint8Array.of(255, 2, 0, 1),
    int16: Int16Array.of(-32768, 2, 0, 1),
    uint16: Uint16Array.of(65535, 2, 0, 1),
    int32: Int32Array.of(-(2 ** 31), 2, 0, 1),
    uint32: Uint32Array.of(2 ** 32 - 1, 2, 0, 1),
    int64: BigInt64Array.of(-(2n ** 63n), 2n ** 53n + 1n, 0n, 1n),
    uint64: BigUint64Array.of(2n ** 64n - 1n, 2n, 0n, 1n),
    bool: Uint8Array.of(1, 0, 0, 1),
  })) {
    const session = await unary('Identity', type);
    for (const [length, dims] of [
      [4, [2, 2]],
      [1, []],
      [0, [3, 0]],
    ]) {
      const x = new Tensor(type, data.slice(0, length), dims);
      assert.deepEqual((await session.run({x})).y, x);
    }
  }
});

test('any byte but 0 is true, and uint8 is not bool', async () => {
  const session = await unary('Identity', 'bool');
  const data = Uint8Array.of(0, 1, 200);
  const {y} = await session.run({x: new Tensor('bool', data)});
  assert.deepEqual([...y.data], [0, 1, 1]);
  await assert.rejects(session.run({x: new Tensor(data)}), /uint8\[3\].*bool/);
});

test('Tensor infers, converts and checks', () => {
  const facts = ({type, data, dims, size}) => [type, data, dims, size];
  const bytes = Uint8Array.of(1, 0);
  for (const [args, expected] of [
    [[bytes], ['uint8', bytes, [2], 2]],
    [
      [Uint8ClampedArray.of(1, 0), [1, 2]],
      ['uint8', bytes, [1, 2], 2],
    ],
    [[[true, false]], ['bool', bytes, [2], 2]],
    [[['a']], ['string', ['a'], [1], 1]],
    [
      ['int64', [7], []],
      ['int64', BigInt64Array.of(7n), [], 1],
    ],
    [
      ['int4', bytes, [3]],
      ['int4', bytes, [3], 3],
    ],
  ]) {
    assert.deepEqual(facts(new Tensor(...args)), expected);
  }
  assert.equal(new Tensor(bytes).reshape([2, 1]).data, bytes);
  assert.throws(() => new Tensor([1, 2]), /needs a typed array/);
  assert.throws(() => new Tensor('int4', [1, 2]), /must be a Uint8Array/);
  assert.throws(() => new Tensor(bytes, [3]), /length of 2/);
  assert.throws(() => new Tensor(bytes, [2n]), /integer numbers/);
});

test('an output can be cloned, printed and disposed of', async () => {
  const session = await InferenceSession.create(arithmetic());
  const {sum, product} = await session.run({x});
  assert.ok(sum instanceof Tensor);
  assert.equal(sum.location, 'cpu');
  assert.deepEqual([...structuredClone(sum).data], SUM);
  assert.equal(await sum.getData(), sum.data);
  assert.match(inspect(sum), /11, 22, 13, 24/);
  product.dispose();
  assert.equal(product.location, 'none');
  assert.throws(() => product.data, /disposed/);
  await assert.rejects(session.run({x: product}), /disposed/);
});

test('a cache may be passed back, forked, reshaped and edited', async () => {
  const session = await InferenceSession.create(decoder(1));
  const step = async (past, n) =>
    (await session.run({past, more: floats([n, -n], 2, 1, 1)})).present;
  const two = await step(await step(floats([], 2, 0, 1), 1), 2);
  const [three, fork] = await Promise.all([step(two, 3), step(two, 9)]);
  const four = await step(three, 4);
  assert.deepEqual([...fork.data], [1, 2, 9, -1, -2, -9]);

  three.data[0] = 7;
  assert.deepEqual(
    [...(await step(three, 5)).data],
    [7, 2, 3, 5, -1, -2, -3, -5],
  );
  assert.deepEqual([...two.data], [1, 2, -1, -2]);

  const other = await unary('Neg', 'float32');
  const negated = [-1, -2, -3, -4, 1, 2, 3, 4];
  assert.deepEqual([...(await other.run({x: four})).y.data], negated);
  four.dims = [8];
  assert.deepEqual((await other.run({x: four})).y, floats(negated, 8));
  four.dims = [2, 3, 1];
  await assert.rejects(step(four, 5), /"past" has 32 bytes/);
});

test('a cache that is only passed back is not copied', async () => {
  const width = 1 << 14;
  const session = await InferenceSession.create(decoder(width));
  const more = floats(new Float32Array(2 * width).fill(1), 2, 1, width);
  const step = async (past) => (await session.run({past, more})).present;
  const caches = [await step(await step(more))];
  const before = process.memoryUsage.rss();
  while (caches.length < 100) caches.push(await step(caches.at(-1)));
  // Copies would come to 670 MB.
  assert.ok(process.memoryUsage.rss() - before < 100e6);
  assert.ok(caches.at(-1).data.every((value) => value === 1));
});

test('an output goes only into an array of its type', async () => {
  const session = await InferenceSession.create(arithmetic());
  const sum = {type: 'float32', dims: [2, 2], data: new Float64Array(4)};
  await assert.rejects(session.run({x}, {sum}), /must be a Float32Array/);
  sum.data = [0, 0, 0, 0];
  await assert.rejects(session.run({x}, {sum}), /"sum" needs a typed array/);
});
