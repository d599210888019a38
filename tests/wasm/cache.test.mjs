#!/usr/bin/env node
// A decoder's cache, which grows where it is.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import {compile, counting, floats, int64s, load} from './folders.mjs';

const appender =
  compile(`(float[1, 2, p, 1] past, float[1, 2, n, 1] x) => (float[1, 2, t, 1] present, float[1, 2, 1] total)
  <int64[1] rows = {2}>
  { present = Concat<axis = 2>(past, x)  total = ReduceSum<keepdims = 0>(present, rows) }`);

/** Its first head has the tokens, and its second their negatives. */
const cacheOf = (tokens) =>
  floats([1, 2, tokens.length, 1], [...tokens, ...tokens.map((x) => -x)]);

/** Gives the present, having checked that the kernels saw `all` the tokens. */
async function append(model, past, tokens, all) {
  const {present, total} = await model.run({past, x: cacheOf(tokens)});
  const sum = all.reduce((a, b) => a + b);
  assert.deepEqual(total, floats([1, 2, 1], [sum, -sum]));
  return present;
}

test('a cache that comes back is not copied', async (t) => {
  const model = await load(appender);
  const tokens = [1, 2, 3];
  let past = await append(model, cacheOf([]), tokens, tokens);
  const history = [];
  const copies = [];
  const {mock} = t.mock.method(Uint8Array.prototype, 'subarray');
  while (tokens.length < 400) {
    history.push([past, [...tokens]]);
    tokens.push(tokens.length + 1);
    mock.resetCalls();
    past = await append(model, past, tokens.slice(-1), tokens);
    if (mock.callCount() > 0) copies.push(tokens.length);
  }
  // Its rows move only when their room is full.
  assert.deepEqual(copies, [4, 133, 262, 391]);
  model.destroy();
  for (const [old, its] of history) assert.deepEqual(old, cacheOf(its));
});

test('a past may be kept, fed twice, edited or given to another model', async () => {
  const model = await load(appender);
  const root = await append(model, cacheOf([1]), [2], [1, 2]);
  const left = await append(model, root, [3], [1, 2, 3]);
  const right = await append(model, root, [4, 5], [1, 2, 4, 5]);
  const leaf = await append(model, left, [6], [1, 2, 3, 6]);

  left.data.set(cacheOf([7, 8, 9]).data);
  await append(model, left, [1], [7, 8, 9, 1]);
  await append(model, leaf, [1], [1, 2, 3, 6, 1]);
  Object.assign(leaf, cacheOf([5]));
  await append(model, leaf, [1], [5, 1]);
  await append(await load(appender), right, [1], [1, 2, 4, 5, 1]);
  // By now it has left the module's memory.
  for (let i = 0; i < 9; ++i) await append(model, cacheOf([i]), [1], [i, 1]);
  await append(model, root, [1], [1, 2, 1]);
  assert.deepEqual([root, right], [cacheOf([1, 2]), cacheOf([1, 2, 4, 5])]);

  const cut = await append(model, root, [3], [1, 2, 3]);
  cut.shape[2] = 2;
  await assert.rejects(
    append(model, cut, [1], [1]),
    /has the length 6, but .* needs 4/,
  );
});

test('a cache may be any other input', async () => {
  const model = await load(appender);
  const x = await append(model, cacheOf([1]), [2], [1, 2]);
  const {present} = await model.run({past: x, x});
  assert.deepEqual(structuredClone(present), cacheOf([1, 2, 1, 2]));
});

test('GroupQueryAttention takes rows of one length, and padded ones', async () => {
  // With keys of 0, each query gets the mean of the values up to its own.
  const model = await load(
    compile(`(float[b, n, 8] q, float[b, n, 8] v, float[b, 1, p, 8] pk, float[b, 1, p, 8] pv, int64[b, t] mask)
        => (float[b, n, 8] y, float[b, 1, t, 8] k2, float[b, 1, t, 8] v2)
      <int64[1] axis = {1}, int64 one = {1}> {
        k = Sub(v, v)  lengths = ReduceSum<keepdims = 0>(mask, axis)  lasts = Sub(lengths, one)  last = Cast<to = 6>(lasts)
        shape = Shape(mask)  width = Gather(shape, one)  total = Cast<to = 6>(width)
        y, k2, v2 = com.microsoft.GroupQueryAttention<num_heads = 1, kv_num_heads = 1>(q, k, v, pk, pv, last, total)
      }`),
  );
  const wide = (rows) =>
    floats(
      [rows.length, rows[0].length, 8],
      rows.flat().flatMap((x) => Array(8).fill(x)),
    );
  const step = async (rows, mask, {k2: pk, v2: pv} = {}) => {
    const v = wide(rows);
    const none = floats([rows.length, 1, 0, 8], []);
    const inputs = {q: counting(v.shape), v, pk: pk ?? none, pv: pv ?? none};
    return model.run({
      ...inputs,
      mask: int64s([mask.length, mask[0].length], mask.flat()),
    });
  };
  let state = await step([[2, 4]], [[1, 1]]);
  assert.deepEqual(state.y, wide([[2, 3]]));
  state = await step([[6, 20]], [[1, 1, 1, 1]], state);
  assert.ok(Math.abs(state.y.data[0] - 4) < 1e-5 && state.y.data[8] === 8);
  state = await step([[8]], [[1, 1, 1, 1, 1]], state);
  assert.deepEqual(state.v2.data, wide([[2, 4, 6, 20, 8]]).data);

  state = await step(
    [
      [2, 4],
      [6, 99],
    ],
    [
      [1, 1],
      [1, 0],
    ],
  );
  state = await step(
    [[6], [10]],
    [
      [1, 1, 1],
      [1, 1, 0],
    ],
    state,
  );
  assert.ok(Math.abs(state.y.data[0] - 4) < 1e-5 && state.y.data[8] === 8);
  assert.deepEqual(
    state.v2.data,
    wide([
      [2, 4, 6],
      [6, 10, 0],
    ]).data,
  );
});
