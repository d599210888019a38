// Runs the shared conformance cases through the JavaScript API.

import assert from 'node:assert/strict';
import {existsSync, readFileSync, readdirSync} from 'node:fs';
import {join} from 'node:path';
import {test} from 'node:test';

import {MLGraphBuilder, ml} from 'weldnn';

import {findMismatch, pack, parseNumber} from './support/elements.mjs';

// The cases give arguments by name, and only the table knows their places.
const lib = import.meta.resolve('weldnn');
const {table} = await import(new URL('webnn/table.js', lib));
const {signatureOf} = await import(new URL('webnn/arguments.js', lib));

function applyNode(builder, operands, {op, args, outputs}) {
  const {positional, options} = signatureOf(
    table.operators.find(({name}) => name === op),
  );
  const valueOf = ({name, kind, passing}) => {
    const value = args[name];
    if (kind === 'number') return parseNumber(value);
    if (kind) return value;
    return passing === 'list' ? value.map((x) => operands[x]) : operands[value];
  };
  const results = builder[op](
    ...positional.map(valueOf),
    Object.fromEntries(options.map((each) => [each.name, valueOf(each)])),
  );
  [results].flat().forEach((result, i) => (operands[outputs[i]] = result));
}

/** Gives the graph's outputs by name. */
function describeGraph(builder, {inputs, constants, nodes, outputs}) {
  const operands = {};
  for (const [name, descriptor] of Object.entries(inputs)) {
    operands[name] = builder.input(name, descriptor);
  }
  for (const [name, constant] of Object.entries(constants)) {
    operands[name] = builder.constant(constant, pack(constant, constant.data));
  }
  for (const node of nodes) applyNode(builder, operands, node);
  return Object.fromEntries(outputs.map((name) => [name, operands[name]]));
}

function checkTypes(outputs, expected) {
  for (const [name, {dataType, shape}] of Object.entries(expected)) {
    const operand = outputs[name];
    assert.deepEqual([operand.dataType, operand.shape], [dataType, shape]);
  }
}

async function validate(context, {graph, expected, error}) {
  const describe = () => describeGraph(new MLGraphBuilder(context), graph);
  if (!error) return checkTypes(describe(), expected);
  // V8's own TypeErrors would be faults of this file.
  assert.throws(describe, {name: 'TypeError', message: /^(?!Cannot )/});
}

async function compute(context, {graph, feeds, expected, tolerance}) {
  const builder = new MLGraphBuilder(context);
  const operands = describeGraph(builder, graph);
  checkTypes(operands, expected);
  const built = await builder.build(operands);

  const inputs = {};
  for (const [name, type] of Object.entries(graph.inputs)) {
    inputs[name] = await context.createTensor({...type, writable: true});
    context.writeTensor(inputs[name], pack(type, feeds[name]));
  }
  const outputs = {};
  for (const [name, type] of Object.entries(expected)) {
    outputs[name] = await context.createTensor({...type, readable: true});
  }
  context.dispatch(built, inputs, outputs);
  for (const [name, tensor] of Object.entries(outputs)) {
    const bytes = await context.readTensor(tensor);
    assert.equal(findMismatch(bytes, expected[name], tolerance), undefined);
  }
}

async function runFile(path, check) {
  const context = await ml.createContext();
  const failures = [];
  for (const line of readFileSync(path, 'utf8').trim().split('\n')) {
    const item = JSON.parse(line);
    await check(context, item).catch((error) =>
      failures.push(`${item.name}: ${error.message}`),
    );
  }
  context.destroy();
  assert.deepEqual(failures, []);
}

for (const [kind, check] of [
  ['validation', validate],
  ['compute', compute],
]) {
  const folder = join(process.env.WELDNN_SHARED, 'conformance', kind);
  const skip = !existsSync(folder) && `no ${folder}; set WELDNN_SHARED`;
  // Most graphs have one kernel, so one build alone keeps one core busy.
  test(kind, {skip, concurrency: 2}, (t) =>
    Promise.all(
      readdirSync(folder).map((file) =>
        t.test(file, () => runFile(join(folder, file), check)),
      ),
    ),
  );
}

test('the comparison finds an element that is off', () => {
  const check = (dataType, actual, data, metric = 'ULP', value = 0) => {
    const type = {dataType, shape: [1]};
    const {buffer} = pack(type, actual);
    return findMismatch(buffer, {...type, data}, {metric, value});
  };
  assert.match(check('float32', 1 + 2 ** -23, 1), /is 1 ULP/);
  assert.match(check('float16', 1 + 2 ** -9, 1), /is 2 ULP/);
  assert.match(check('float32', 'NaN', 1, 'ATOL', 1e9), /Infinity/);
  assert.match(check('int64', '9007199254740993', 2 ** 53), /is 1 ULP/);
  assert.match(check('int4', -8, 7), /is 15 ULP/);
  assert.equal(check('float16', -0, 0), undefined);
});
