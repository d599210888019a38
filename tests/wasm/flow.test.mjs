#!/usr/bin/env node
// If, Loop and Scan in a folder.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import {test} from 'node:test';

import {
  bool,
  compile,
  counting,
  floats,
  int64s,
  load,
  tryCompile,
} from './folders.mjs';

const open = (graph) => load(compile(graph));

test('any byte but 0 is true', async () => {
  const cast = 'Cast<to=1>(b)';
  for (const body of [
    `y = ${cast}`,
    `y = If(c) <then_branch = t () => (float[n] u) { u = ${cast} }, else_branch = e () => (float[n] v) { w = Not(b) v = Cast<to=1>(w) }>`,
  ]) {
    const model = await open(`(bool[n] b, bool c) => (float[n] y) { ${body} }`);
    const b = {data: Uint8Array.of(0, 1, 2, 255), shape: [4]};
    const {y} = await model.run({b, c: bool(2)});
    assert.deepEqual([...y.data], [0, 1, 1, 1]);
    assert.equal(b.data[3], 255);
  }
});

test('branches may give other sizes and ranks', async () => {
  const model =
    await open(`(bool c, float[n] x) => (float[] y, float[] z) <int64[1] first = {0}> {
    a, b = If(c) <
      then_branch = t () => (float[] a1, float[] b1) { a1 = Concat<axis = 0>(x, x)  b1 = Unsqueeze(x, first) },
      else_branch = e () => (float[] a2, float[] b2) { a2 = Neg(x)  b2 = Identity(x) }>
    y = Add(a, a)  z = Mul(b, b) }`);
  assert.equal(model.outputs.z.shape, null);
  for (const numbers of [[1, 2, 3], [5], []]) {
    const n = numbers.length;
    const x = floats([n], numbers);
    const squares = numbers.map((v) => v * v);
    assert.deepEqual(await model.run({c: bool(1), x}), {
      y: floats(
        [2 * n],
        [...numbers, ...numbers].map((v) => 2 * v),
      ),
      z: floats([1, n], squares),
    });
    assert.deepEqual(await model.run({c: bool(0), x}), {
      y: floats(
        [n],
        numbers.map((v) => -2 * v),
      ),
      z: floats([n], squares),
    });
  }
});

test('a model may have no kernel', async () => {
  const model =
    await open(`(bool c, float[2] x) => (float[2] y) <float[2] w = {7, 8}> {
    y = If(c) <then_branch = t () => (float[] a) { a = Identity(x) }, else_branch = e () => (float[] b) { b = Identity(w) }> }`);
  const x = counting([2]);
  assert.deepEqual(await model.run({c: bool(1), x}), {y: x});
  assert.deepEqual(await model.run({c: bool(0), x}), {y: floats([2], [7, 8])});
});

test('a branch that is invalid is an error only if it is taken', async () => {
  const model =
    await open(`(float[3] x) => (float[] y) <float zero = {0}, float[2] pair = {1, 2}> {
    total = ReduceSum<keepdims = 0>(x)  c = Greater(total, zero)
    y = If(c) <then_branch = t () => (float[] a) { a = Neg(x) }, else_branch = e () => (float[] b) { b = Add(x, pair) }> }`);
  assert.deepEqual(await model.run({x: Float32Array.of(1, 2, 3)}), {
    y: Float32Array.of(-1, -2, -3),
  });
  await assert.rejects(
    model.run({x: new Float32Array(3)}),
    /add \[b\]: .* not broadcast/,
  );
});

test('a loop may stop early or make no trip, and its values may grow', async () => {
  const model =
    await open(`(int64 most, float[2] x) => (float[] last, float[] all, float[] sums)
    <bool yes = {1}, float limit = {100}, float[0] none = {}> {
    last, all, stack = Loop(most, yes, x, none) <body = b (int64 i, bool c, float[] a, float[] list)
        => (bool more, float[] next, float[] longer, float sum) {
      next = Add(a, a)  longer = Concat<axis = 0>(list, a)  sum = ReduceSum<keepdims = 0>(next)  more = Less(sum, limit) }>
    sums = Abs(stack) }`);
  for (const [most, trips] of [
    [3, 3],
    [1, 1],
    [0, 0],
    [-1, 0],
    [2n ** 63n - 1n, 6],
  ]) {
    const powers = Array.from({length: trips}, (_, i) => 2 ** i);
    assert.deepEqual(
      await model.run({most: int64s([], [most]), x: floats([2], [1, 2])}),
      {
        last: floats([2], [2 ** trips, 2 * 2 ** trips]),
        all: floats(
          [2 * trips],
          powers.flatMap((p) => [p, 2 * p]),
        ),
        sums: floats(
          [trips],
          powers.map((p) => 6 * p),
        ),
      },
    );
  }
});

test('carried values change all at once, in loops within loops', async () => {
  const model = await open(`(int64 n, int64 a, int64 b) => (int64 p, int64 q) {
    p, q = Loop(n, "", a, b) <body = outer (int64 i, bool c, int64 u, int64 v) => (bool c, int64 u2, int64 v2) {
      u2, v2 = Loop(i, "", u, v) <body = inner (int64 j, bool d, int64 r, int64 s) => (bool d, int64 s, int64 t) { t = Add(r, s) }> }> }`);
  const {p, q} = await model.run({
    n: int64s([], [5]),
    a: int64s([], [0]),
    b: int64s([], [1]),
  });
  assert.deepEqual([p, q], [int64s([], [55]), int64s([], [89])]);
});

test('a scan runs along any axis, either way', async () => {
  const model =
    await open(`(float[2, n] x) => (float[2] total, float[2, n] y) <float[2] zeros = {0, 0}> {
    total, sums = Scan(zeros, x) <num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
        scan_output_axes = [-1], scan_output_directions = [1],
        body = b (float[2] s, float[2] e) => (float[2] t, float[2] u) { t = Add(s, e)  u = Identity(t) }>
    y = Sub(sums, x) }`);
  assert.deepEqual(await model.run({x: counting([2, 3], 1)}), {
    total: floats([2], [6, 15]),
    y: floats([2, 3], [5, 3, 0, 11, 6, 0]),
  });
  assert.deepEqual(await model.run({x: counting([2, 0])}), {
    total: floats([2], [0, 0]),
    y: floats([2, 0], []),
  });
});

test("a merged decoder's cache passes through its branch", async () => {
  const model =
    await open(`(bool[1] use, float[1, p, 2] past, float[1, n, 2] x) => (float[1, t, 2] present) {
    present = If(use) <then_branch = t () => (float[] a) { a = Concat<axis = 1>(past, x) }, else_branch = e () => (float[] b) { b = Abs(x) }> }`);
  let past = floats([1, 0, 2], []);
  for (let i = 0; i < 200; ++i) {
    const use = Uint8Array.of(i > 0);
    ({present: past} = await model.run({
      use,
      past,
      x: counting([1, 1, 2], 2 * i),
    }));
  }
  assert.deepEqual(past, counting([1, 200, 2]));
});

test('a routine that has kernels too is compiled', async () => {
  const model =
    await open(`(bool c, float[n] x) => (float[2] y, int64[2] i) <int64[1] k = {2}> {
    a = If(c) <then_branch = t () => (float[] a1) { a1 = Neg(x) }, else_branch = e () => (float[] a2) { a2 = Abs(x) }>
    y, i = TopK(a, k) }`);
  assert.deepEqual(
    await model.run({c: bool(1), x: floats([4], [3, -5, 1, 9])}),
    {
      y: floats([2], [5, -1]),
      i: int64s([2], [1, 2]),
    },
  );
});

test('what needs a compiler or C++ at run time is refused by name', () => {
  for (const [graph, message] of [
    [
      '(float[4] x) => (int64[1, n] y) { y = NonZero(x) }',
      /NonZero \[y\]: runs as C\+\+/,
    ],
    [
      '(float[4] x, int64[2] s) => (float[a, b] y) { y = Reshape(x, s) }',
      /Reshape \[y\].*give the value of 's'/,
    ],
    [
      `(float[4] x) => (float[n] y) <int64[1] zero = {0}> { i = ArgMax(x)  y = Slice(x, zero, i) }`,
      /Slice \[y\].* a size depends on data/,
    ],
  ]) {
    const {status, stderr, folder} = tryCompile(graph);
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.ok(!fs.existsSync(folder));
  }
});
