// Random arithmetic on sizes. With open sizes it becomes formulas, and with
// fixed ones the reference evaluator computes it, so the two must agree.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import {MLGraphBuilder, ml} from 'weldnn';

import {float32} from './support/graphs.mjs';

const [first, count] = (process.env.WELDNN_SEEDS ?? '0,150')
  .split(',')
  .map(Number);
const SIZES = [1, 2, 3, 7, 31, 32, 127, 128, 129, 256, 300, 1000];
const TYPES = [
  'uint32',
  'int32',
  'int64',
  'uint64',
  'int8',
  'uint8',
  'float32',
];
const BINARY = 'add sub mul div min max modulusFloor modulusTruncate'.split(
  ' ',
);
const COMPARISONS =
  'equal notEqual lesser greater lesserOrEqual greaterOrEqual'.split(' ');

/** An operand whose shape tells the two elements that a chain ends in. */
function drawChain(b, shape, seed) {
  let state = seed + 1;
  const pick = (items) =>
    items[(state = (state * 48271) % 2147483647) % items.length];
  const all = [b.shape(b.input('x', float32(...shape)))];
  const other = ({dataType}) =>
    pick([
      () => b.cast(pick(all), dataType),
      () => b.constant(dataType, pick([0, 1, 2, 3, 32, -1, -5, 0.5, 0.3, 100])),
    ])();
  const signed = (x) => (x.dataType.startsWith('u') ? b.cast(x, 'int64') : x);
  const steps = [
    (x) => b[pick(BINARY)](x, other(x)),
    (x) => b[pick(BINARY)](other(x), x),
    (x) => b.cast(x, pick(TYPES)),
    (x) => b.where(b[pick(COMPARISONS)](x, other(x)), x, other(x)),
    (x) => b[pick(['neg', 'abs', 'relu', 'sign'])](signed(x)),
    (x) =>
      b[pick(['floor', 'ceil', 'roundEven', 'reciprocal'])](
        b.cast(x, 'float32'),
      ),
    (x) =>
      b.clamp(
        x,
        pick([{minValue: 3}, {maxValue: 100}, {minValue: -2, maxValue: 9}]),
      ),
    (x) => b.reverse(x),
    (x) => {
      const reduce = pick([
        'reduceSum',
        'reduceProduct',
        'reduceMax',
        'reduceMin',
      ]);
      return b.expand(b[reduce](b.cast(x, 'int32')), [2]);
    },
  ];
  for (let i = 0; i < 6; i++) all.push(pick(steps)(all.at(-1)));
  const [one, prime] = [1, 251].map((n) => b.constant('int64', n));
  const sizes = b.add(b.modulusFloor(b.cast(all.at(-1), 'int64'), prime), one);
  return b.expandDynamic(b.constant('int8', 0), sizes);
}

test('formulas give the shapes that numbers do', async () => {
  for (let seed = first; seed < first + count; seed++) {
    const context = await ml.createContext();
    const b = new MLGraphBuilder(context);
    const y = drawChain(b, ['n', 'm'], seed);
    const graph = await b.build({y});
    for (const x of SIZES.flatMap((n, i) => [
      [n, n],
      [1, n],
      [n, SIZES.at(-i)],
    ])) {
      const {shape} = drawChain(new MLGraphBuilder(context), x, seed);
      const at = `seed ${seed} at ${x}`;
      assert.deepEqual(graph.computeShapes({x}).y, shape, at);
      const told = y.shape.map((size, i) =>
        typeof size === 'number' ? size : shape[i],
      );
      assert.deepEqual(told, shape, at);
    }
    context.destroy();
  }
});
