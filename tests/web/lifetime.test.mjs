// Destroying objects with work in flight, and dropping them without a word.

import assert from 'node:assert/strict';
import {readdirSync} from 'node:fs';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {setFlagsFromString} from 'node:v8';

import {MLGraphBuilder, configure, ml} from 'weldnn';

import {INVALID_STATE, SLOW_TYPE, buildAdd} from './support/graphs.mjs';
import {buildSlow, float32, read, tensorOf} from './support/graphs.mjs';

/** Collects garbage until `isDone`. The test's timeout ends it otherwise. */
async function collectUntil(t, isDone) {
  while (!(await isDone())) {
    globalThis.gc();
    await setTimeout(10, undefined, {signal: t.signal});
  }
}

test('queued work keeps the graph and tensors that it needs', async () => {
  const context = await ml.createContext();
  const [slow, add] = await Promise.all([
    buildSlow(context, 4),
    buildAdd(context, 1),
  ]);
  const [a, b, x, y] = await Promise.all(
    [SLOW_TYPE, SLOW_TYPE, float32(2), float32(2)].map((type) =>
      tensorOf(context, type),
    ),
  );
  context.dispatch(slow, {x: a}, {y: b});
  context.writeTensor(x, Float32Array.of(1, 2));
  context.dispatch(add, {x}, {y});
  for (const object of [slow, add, a, b, x]) object.destroy();
  assert.deepEqual(await read(context, y), [2, 3]);
  assert.throws(() => context.dispatch(add, {x}, {y}), INVALID_STATE);
});

test("destroying a tensor rejects its reads, and no other's", async () => {
  const context = await ml.createContext();
  const doomed = await tensorOf(context, float32(1));
  const spared = await tensorOf(context, float32(1));
  const target = Float32Array.of(5);
  const reads = [context.readTensor(doomed, target), read(context, spared)];
  doomed.destroy();
  await assert.rejects(reads[0], INVALID_STATE);
  assert.deepEqual(await reads[1], [0]);
  assert.deepEqual([...target], [5]);
});

test('a lost context rejects all that is pending, and all that follows', async () => {
  const context = await ml.createContext();
  const graph = await buildSlow(context, 4);
  const x = await tensorOf(context, SLOW_TYPE);
  const y = await tensorOf(context, SLOW_TYPE);
  const builder = new MLGraphBuilder(context);
  for (let i = 0; i < 1000; i++) context.dispatch(graph, {x}, {y});
  const pending = [
    context.readTensor(y),
    buildSlow(context),
    context.createTensor(float32(1)),
  ];
  context.destroy();
  await Promise.all(pending.map((each) => assert.rejects(each, INVALID_STATE)));
  assert.match((await context.lost).message, /destroyed/);
  assert.throws(() => context.dispatch(graph, {x}, {y}), INVALID_STATE);
  assert.throws(() => builder.constant('int8', 1), INVALID_STATE);
  await assert.rejects(context.readTensor(y), INVALID_STATE);
});

test('what is pending survives a collection of all that made it', async () => {
  const reading = (async () => {
    const context = await ml.createContext();
    const graph = await buildSlow(context, 4);
    const x = await tensorOf(context, SLOW_TYPE);
    const y = await tensorOf(context, SLOW_TYPE);
    for (let i = 0; i < 10; i++) context.dispatch(graph, {x}, {y});
    return context.readTensor(y);
  })();
  const collector = setInterval(globalThis.gc, 5);
  const {byteLength} = await reading.finally(() => clearInterval(collector));
  assert.equal(byteLength, 4 * 512 * 512);
});

test(
  'collection frees graphs, builders and tensors',
  {timeout: 60_000},
  async (t) => {
    t.after(() => configure({maxBytes: 0}));
    configure({maxBytes: 24 << 20});
    const context = await ml.createContext();
    // Each fills more of the cap than the probe leaves.
    const fits = () =>
      context.createTensor(float32(21 << 18)).then(
        (probe) => (probe.destroy(), true),
        () => false,
      );
    const type = float32(1 << 20);
    for (const make of [
      () => buildAdd(context, 1, 1 << 20),
      () => context.createTensor(type),
      () => {
        const b = new MLGraphBuilder(context);
        b.constant(type, new Float32Array(1 << 20));
        return b;
      },
    ]) {
      const held = [await make()];
      assert.equal(await fits(), false);
      held.pop();
      await collectUntil(t, fits);
    }
  },
);

test(
  'collection ends the threads of contexts',
  {timeout: 60_000},
  async (t) => {
    t.after(() => configure({threads: 0}));
    const threads = () => readdirSync('/proc/self/task').length;
    const before = threads();
    configure({threads: 21});
    const held = [await ml.createContext(), await ml.createContext()];
    assert.ok(threads() > before + 20);
    held.length = 0;
    await collectUntil(t, () => threads() <= before);
  },
);

test('native memory brings a collection about by itself', async (t) => {
  // On a busy machine, marking in steps may not end before the cap is reached.
  t.after(() => setFlagsFromString('--incremental-marking'));
  setFlagsFromString('--no-incremental-marking');
  t.after(() => configure({maxBytes: 0}));
  configure({maxBytes: 512 << 20});
  const context = await ml.createContext();
  // Eight times the cap, with next to nothing on JavaScript's heap.
  await assert.doesNotReject(async () => {
    for (let i = 0; i < 1024; i++) await context.createTensor(float32(1 << 20));
  });
});
