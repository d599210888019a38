#!/usr/bin/env node
// Folders whose sizes are open.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {test} from 'node:test';

import {compile, counting, floats, int64s, load, runAlone} from './folders.mjs';

const sum =
  compile(`(float[batch, n] a, float[n] b) => (float[batch, n] y, float[m] both)
  { y = Add(a, b)  both = Concat<axis = 0>(b, b) }`);

test('one folder serves each size, 0 and 1 among them', async () => {
  const model = await load(sum);
  assert.deepEqual(model.inputs.a, {
    dataType: 'float32',
    shape: ['batch', 'n'],
  });
  assert.deepEqual(model.outputs.both.shape, ['2*n']);
  for (const [batch, n] of [
    [2, 3],
    [1, 1],
    [0, 5],
    [700, 900],
    [3, 0],
    [0, 0],
    [1, 17],
  ]) {
    const [a, b] = [counting([batch, n]), counting([n], 5)];
    assert.deepEqual(await model.run({a, b}), {
      y: floats(
        [batch, n],
        a.data.map((x, i) => x + b.data[i % n]),
      ),
      both: floats([2 * n], [...b.data, ...b.data]),
    });
  }
  // Axes of one name may differ in ONNX.
  const {y} = await model.run({a: counting([1, 3]), b: floats([1], [10])});
  assert.deepEqual(y, floats([1, 3], [10, 11, 12]));
});

test("a bare array's length gives one size", async () => {
  const model = await load(sum);
  const [a, b] = [counting([2, 3]), counting([3])];
  const expected = await model.run({a, b});
  assert.deepEqual(await model.run({a, b: b.data}), expected);
  assert.deepEqual(await model.run({a: a.data, b}), expected);
  await assert.rejects(model.run({a: a.data, b: b.data}), {
    name: 'TypeError',
    message: /"a": is float32\[batch,n\], and its length .* as {data, shape}/,
  });

  const relu = await load(
    compile('(float[n, 2] x) => (float[n, 2] y) { y = Relu(x) }'),
  );
  assert.deepEqual(await relu.run({x: Float32Array.of(-1, 2, 3, -4)}), {
    y: Float32Array.of(0, 2, 3, 0),
  });
  await assert.rejects(relu.run({x: new Float32Array(3)}), /does not tell/);
});

test('refuses wrong shapes, and still runs', async () => {
  const model = await load(sum);
  const {data} = counting([6]);
  const b = counting([3]);
  for (const [a, message] of [
    [{data}, 'input "a": has no shape, but needs an array of numbers'],
    [{data, shape: '2,3'}, /a shape of the type String/],
    [{data, shape: [2, -3]}, /has the number -3 in its shape/],
    [{data, shape: [2n, 3n]}, /has the bigint 2 in its shape/],
    [{data, shape: [6]}, /has the shape \[6\], but must be \[batch,n\]/],
    [{data, shape: [3, 3]}, /has the length 6, but float32\[3,3\] needs 9/],
    [{shape: [2, 3]}, /is missing, but float32 needs Float32Array/],
    [
      {data, shape: [3, 2]},
      /\(n\) of input "b" is 3, but dimension 1 \(n\) of input "a" is 2, and the two must be equal/,
    ],
    [
      floats([2 ** 31, 0], []),
      /\(batch\) of input "a" is 2147483648, but must be from 1 to 2147483647/,
    ],
  ]) {
    await assert.rejects(model.run({a, b}), {name: 'TypeError', message});
  }
  assert.deepEqual(
    (await model.run({a: counting([1, 3]), b})).y,
    floats([1, 3], [0, 2, 4]),
  );
});

test('says what the model needs', async () => {
  const model = await load(
    compile(`(float[1, 1, n] x, int64[k] i) => (float[1, 1, m] y, float[1, 1, k] z)
      { y = MaxPool<kernel_shape = [3]>(x)  z = Gather<axis = 2>(x, i) }`),
  );
  const run = (n, index) =>
    model.run({x: counting([1, 1, n]), i: int64s([1], [index])});
  await assert.rejects(
    run(1, 0),
    /dimension 2 \(n\) of input "x" is 1, but the model needs n-2 >= 1: maxPool2d/,
  );
  await assert.rejects(run(4, 4), {
    name: 'RangeError',
    message: /Gather.*index 4 is out of range for size 4/,
  });
  assert.deepEqual(await run(4, -4), {
    y: floats([1, 1, 2], [2, 3]),
    z: floats([1, 1, 1], [0]),
  });
});

const outer = compile(
  '(float[n, 1] a, float[1, m] b) => (float[n, m] y) { y = Mul(a, b) }',
);

test('the memory grows under threads, and too much is an error', async () => {
  const model = await load(outer, {threads: 3});
  assert.equal(model.threads, 3);
  const run = (n) => model.run({a: counting([n, 1]), b: counting([1, n])});
  for (const n of [2, 300, 1500, 7, 3000]) {
    const {data} = (await run(n)).y;
    assert.ok(
      data.every((x, i) => x === Math.floor(i / n) * (i % n)),
      `${n}`,
    );
  }
  await assert.rejects(run(40_000), {
    name: 'RangeError',
    message: /needs 64\d\d MB of WebAssembly memory/,
  });
  await assert.rejects(
    run(200_000),
    /"y", \[200000,200000\], is larger than the limit of 64 GiB/,
  );
  assert.deepEqual((await run(2)).y, floats([2, 2], [0, 0, 0, 1]));
  model.destroy();
});

test('outputs that nobody reads do not fill the memory', () => {
  // Each takes 4 MB of the 65 MB that there are.
  const script = `const model = await load();
    const ones = (...shape) => ({data: new Float32Array(1000).fill(1), shape});
    const run = () => model.run({a: ones(1000, 1), b: ones(1, 1000)});
    const first = await run();
    for (let i = 0; i < 50; ++i) await run();
    console.log(first.y.data.reduce((a, b) => a + b));`;
  assert.equal(
    runAlone(outer, script, ['--wasm-max-mem-pages=1000']),
    '1000000',
  );
});

test('programs share one copy of the weights', async () => {
  const weights = counting([64, 64]).data.map((x) => x / 8);
  const folder = compile(`(float[n, 64] a, float[m, 64] b) => (float[k, 64] y)
    <float[64, 64] w = {${weights}}> { c = Concat<axis = 0>(a, b)  y = MatMul(c, w) }`);
  assert.ok(
    fs.statSync(join(folder, 'weights.bin')).size < 1.5 * weights.byteLength,
  );
  const model = await load(folder);
  const [none, unit] = [
    floats([0, 64], []),
    floats([1, 64], Array(64).fill(0).with(1, 1)),
  ];
  for (const inputs of [
    {a: none, b: unit},
    {a: unit, b: none},
  ]) {
    assert.deepEqual(await model.run(inputs), {
      y: floats([1, 64], weights.slice(64, 128)),
    });
  }
});
