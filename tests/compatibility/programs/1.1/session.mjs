// Sessions, the helper's options and WebNN's dynamic shapes, from JavaScript.

import assert from 'node:assert/strict';

import {InferenceSession, MLGraphBuilder, Tensor, configure, ml} from 'weldnn';

const numbers = Float32Array.of(-1, 2, 3, -4);
const expected = Float32Array.of(0, 2, 3, 0);

const session = await InferenceSession.create('graph.json', {
  intraOpNumThreads: 1,
});
assert.deepEqual(session.inputMetadata[0].shape, ['rows', 2]);
const outputs = await session.run({x: new Tensor('float32', numbers, [2, 2])});
assert.deepEqual(outputs.y.dims, [4]);
assert.deepEqual(outputs.y.data, expected);
await session.release();

configure({helperBytes: 2 ** 30, helperMilliseconds: 600_000});
const context = await ml.createContext();
const b = new MLGraphBuilder(context);
const dataType = 'float32';
const input = b.input('x', {dataType, shape: ['rows', 2]});
const count = b.reduceProduct(b.shape(input), {keepDimensions: true});
const graph = await b.build({y: b.reshapeDynamic(b.relu(input), count)});
const shape = graph.computeShapes({x: [2, 2]}).y;
const x = await context.createTensor({dataType, shape: [2, 2], writable: true});
const y = await context.createTensor({dataType, shape, readable: true});
context.writeTensor(x, numbers);
context.dispatch(graph, {x}, {y});
assert.deepEqual(new Float32Array(await context.readTensor(y)), expected);
