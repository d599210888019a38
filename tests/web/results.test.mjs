// Results that web-platform-tests ask about, but the conformance cases lack.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import {MLGraphBuilder, ml} from 'weldnn';

import {findMismatch} from './support/elements.mjs';
import {float32, tensorOf} from './support/graphs.mjs';

const context = await ml.createContext();

/** The elements of what `make` gives for a fed input of float32. */
async function compute(shape, elements, make) {
  const b = new MLGraphBuilder(context);
  const result = make(b, b.input('x', float32(...shape)));
  const graph = await b.build({y: b.cast(result, 'float32')});
  const x = await tensorOf(context, float32(...shape));
  const y = await tensorOf(context, float32(...result.shape));
  context.writeTensor(x, Float32Array.from(elements));
  context.dispatch(graph, {x}, {y});
  return new Float32Array(await context.readTensor(y));
}

for (const dataType of ['float32', 'float16', 'int8', 'int64']) {
  test(`maxPool2d of ${dataType} gives 0 for nothing but padding`, async () => {
    const pool = async (options) => [
      ...(await compute([1, 1, 2, 2], [-1, -2, -3, -4], (b, x) =>
        b.maxPool2d(b.cast(x, dataType), options),
      )),
    ];
    assert.deepEqual(
      await pool({
        strides: [3, 3],
        padding: [1, 1, 1, 1],
        outputShapeRounding: 'ceil',
      }),
      [-1, 0, 0, 0],
    );
    assert.deepEqual(await pool({padding: [2, 0, 0, 0]}), [0, -1, -1]);
    assert.deepEqual(
      await pool({dilations: [1, 3], padding: [0, 0, 1, 1]}),
      [0],
    );
  });
}

test('maxPool2d keeps the -Infinity of an element', async () => {
  const y = await compute([1, 1, 1, 1], [-Infinity], (b, x) =>
    b.maxPool2d(x, {padding: [0, 0, 0, 1]}),
  );
  assert.deepEqual([...y], [-Infinity, 0]);
});

test('gelu of a batch norm is near its exact value', async () => {
  const {buffer} = await compute([1], [3], (b, x) => {
    const [mean, variance] = [6, 2].map((value) =>
      b.constant(float32(1), Float32Array.of(value)),
    );
    return b.gelu(b.batchNormalization(x, mean, variance, {axis: 0}));
  });
  // x / 2 · erfc(-x / √2) at -3 / √2.00001, in double precision.
  const exact = {...float32(1), data: -0.03595130432701605};
  assert.equal(
    findMismatch(buffer, exact, {metric: 'ULP', value: 9}),
    undefined,
  );
});

test('a slice may have a stride above its size', async () => {
  const y = await compute([4], [1, 2, 3, 4], (b, x) =>
    b.slice(x, [2], [1], {strides: [2]}),
  );
  assert.deepEqual([...y], [3]);
});
