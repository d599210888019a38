// The addon's own checks. A page can get past lib/webnn by changing prototypes,
// and then call these functions with anything.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import {float32} from './support/graphs.mjs';

const {backend} = await import(
  new URL('backend.js', import.meta.resolve('weldnn'))
);

/** Valid arguments for each function, on objects of their own. */
async function validCalls() {
  const type = float32(2);
  const bytes = new Uint8Array(8);
  const context = backend.createContext();
  const [builder, spent] = [0, 1].map(() => {
    const id = backend.createBuilder(context);
    backend.input(id, 'x', type);
    backend.apply(id, 'relu', [0], [], '');
    return id;
  });
  const graph = await backend.build(spent, [['y', 1]]);
  const [x, y] = [0, 1].map(() =>
    backend.createTensor(context, type, true, true),
  );
  const constant = backend.createConstantTensor(context, type, bytes);
  const calls = {
    createTensor: [context, type, true, true],
    createConstantTensor: [context, type, bytes],
    write: [context, x, bytes],
    dispatch: [context, graph, [['x', x]], [['y', y]]],
    computeShapes: [graph, [['x', [2]]]],
    read: [context, y],
    createBuilder: [context],
    input: [builder, 'z', type],
    constant: [builder, type, bytes],
    scalarConstant: [builder, 'int8', 1],
    tensorConstant: [builder, constant],
    apply: [builder, 'softmax', [0], [0], ''],
    build: [builder, [['y', 1]]],
  };
  return {context, builder, calls};
}

test('each argument of each function is checked', async () => {
  const {calls} = await validCalls();
  const wrong = [
    undefined,
    null,
    Symbol(),
    2n ** 70n,
    {dataType: 'float32', shape: [-1]},
    new Float64Array(1),
    new Array(2 ** 32 - 1),
    [[{}, {}]],
  ];
  for (const [name, args] of Object.entries(calls)) {
    for (const i of args.keys()) {
      for (const value of wrong) {
        let result;
        try {
          result = backend[name](...args.with(i, value));
        } catch (error) {
          // Node-API itself throws when a member of null is read.
          assert.equal(error.name, 'TypeError');
          continue;
        }
        assert.equal(result?.failure, 'invalid', `${name}, argument ${i}`);
      }
    }
    assert.equal((await backend[name](...args))?.failure, undefined, name);
  }
});

test('an object of one kind does not pass for another', async () => {
  const {context, builder} = await validCalls();
  assert.equal(backend.read(context, builder).failure, 'invalid');
  assert.equal(backend.input(context, 'z', float32(1)).failure, 'invalid');
  assert.equal(backend.createBuilder(builder).failure, 'lost');
  assert.match(
    backend.apply(builder, 'relu', [1e9], [], '').message,
    /another builder/,
  );
  assert.match(
    backend.apply(builder, 'reluBackward', [0, 0], [], '').message,
    /WebNN has no/,
  );
});

test('a getter may release what the call is about', async () => {
  const {context, builder} = await validCalls();
  const shape = Object.defineProperty([0], 0, {
    get: () => (backend.release(context), 2),
  });
  const {message} = backend.apply(builder, 'reshape', [0], [shape], '');
  assert.match(message, /destroyed/);
});
