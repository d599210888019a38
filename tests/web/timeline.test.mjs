// The order in which a context does its work, and what it keeps apart.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {setImmediate} from 'node:timers/promises';

import {MLGraphBuilder, configure, ml} from 'weldnn';

import {SLOW_TYPE, buildAdd, buildSlow} from './support/graphs.mjs';
import {float32, read, tensorOf} from './support/graphs.mjs';

const context = await ml.createContext();
const pair = (owner, type = float32(2)) =>
  Promise.all([tensorOf(owner, type), tensorOf(owner, type)]);

test('writes, dispatches and reads take effect in order', async () => {
  const graph = await buildAdd(context, 1);
  let [x, y] = await pair(context);
  const source = Float32Array.of(0, 100);
  context.writeTensor(x, source);
  source.fill(-1);
  const reads = [];
  const settled = [];
  for (let i = 0; i < 500; i++) {
    context.dispatch(graph, {x}, {y});
    reads.push(read(context, y).finally(() => settled.push(i)));
    context.writeTensor(x, source);
    [x, y] = [y, x];
  }
  assert.deepEqual(
    await Promise.all(reads),
    reads.map((_, i) => [i + 1, i + 101]),
  );
  assert.deepEqual(settled, [...reads.keys()]);
});

test('the event loop turns during a build and during a run', async () => {
  async function turnsDuring(promise) {
    let done = false;
    promise.then(() => (done = true));
    let turns = 0;
    for (; !done; turns++) await setImmediate();
    return turns;
  }
  // Work that was done on this thread would leave one or two.
  const building = buildSlow(context);
  assert.ok((await turnsDuring(building)) > 5);
  const [x, y] = await pair(context, SLOW_TYPE);
  for (let i = 0; i < 5; i++) context.dispatch(await building, {x}, {y});
  assert.ok((await turnsDuring(context.readTensor(y))) > 5);
});

test('a new tensor holds zeros, whatever was freed before', async () => {
  for (const size of [16, 1 << 12, 1 << 20]) {
    const other = await ml.createContext();
    const secret = await tensorOf(other, float32(size));
    other.writeTensor(secret, new Float32Array(size).fill(7));
    await other.readTensor(secret);
    other.destroy();
    const fresh = await read(context, await tensorOf(context, float32(size)));
    assert.deepEqual(new Set(fresh), new Set([0]));
  }
});

test("a context refuses another's objects", async () => {
  const other = await ml.createContext();
  const [x, y] = await pair(context);
  const [foreign] = await pair(other);
  const constant = await other.createConstantTensor(
    float32(2),
    new Float32Array(2),
  );
  const graph = await buildAdd(context, 1);
  const refusal = {name: 'TypeError', message: /another context/};
  await assert.rejects(context.readTensor(foreign), refusal);
  assert.throws(() => context.writeTensor(foreign, new Uint8Array(8)), refusal);
  assert.throws(() => context.dispatch(graph, {x: foreign}, {y}), refusal);
  assert.throws(() => other.dispatch(graph, {x}, {y}), refusal);
  assert.throws(() => new MLGraphBuilder(context).constant(constant), refusal);
});

test('a constant tensor serves several graphs, and outlives its handle', async () => {
  const type = float32(2);
  const tensor = await context.createConstantTensor(
    type,
    Float32Array.of(1, 2),
  );
  await assert.rejects(context.readTensor(tensor), /not readable/);
  const builds = ['neg', 'identity'].map((name) => {
    const b = new MLGraphBuilder(context);
    return b.build({y: b[name](b.constant(tensor))});
  });
  tensor.destroy();
  const results = [];
  for (const graph of await Promise.all(builds)) {
    const y = await tensorOf(context, type);
    context.dispatch(graph, {}, {y});
    results.push(...(await read(context, y)));
  }
  assert.deepEqual(results, [-1, -2, 1, 2]);
});

test('maxBytes caps tensors, constants and builds', async (t) => {
  t.after(() => configure({maxBytes: 0}));
  configure({maxBytes: 5 << 20});
  const capped = await ml.createContext({maxBytes: 0});
  const large = float32(1 << 20);
  const first = await capped.createTensor(large);
  await assert.rejects(capped.createTensor(large), {name: 'UnknownError'});
  assert.throws(() => buildAdd(capped, 1, 1 << 20), {name: 'UnknownError'});
  first.destroy();
  (await capped.createTensor(large)).destroy();

  const b = new MLGraphBuilder(capped);
  const x = b.input('x', float32(2048, 2048));
  const y = b.matmul(b.matmul(x, x), x);
  await assert.rejects(b.build({y}), {name: 'OperationError'});
  await buildAdd(capped, 1);
});

test('configure() checks its limits', async (t) => {
  t.after(() => configure({threads: 0, maxContexts: 0}));
  assert.throws(() => configure({thread: 1}), /unknown limit "thread"/);
  assert.throws(() => configure({maxBytes: -1}), TypeError);
  configure({threads: 2 ** 32 + 1});
  await assert.rejects(ml.createContext(), /threads/);
  configure({threads: 0, maxContexts: 1});
  await assert.rejects(ml.createContext(), {
    name: 'NotSupportedError',
    message: /limit of 1 contexts/,
  });
});
