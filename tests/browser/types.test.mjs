// The documented examples under `tsc --strict`, as TypeScript and as
// JavaScript, with and without the globals of @webnn/types.

import assert from 'node:assert/strict';
import {execFileSync, spawnSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {symlinkSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';

import {root, tarball} from './support/paths.mjs';

const PAGES = ['README.md', 'docs/javascript.md', 'docs/node.md'];

const folder = mkdtempSync(join(tmpdir(), 'weldnn-types-'));

before(() => {
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  execFileSync('npm', ['install', '--offline', '--no-audit', tarball], {
    cwd: folder,
  });
  for (const name of ['@types', 'onnxruntime-web']) {
    symlinkSync(
      join(root, 'node_modules', name),
      join(folder, 'node_modules', name),
    );
  }
});
after(() => rmSync(folder, {recursive: true}));

/** What tsc says of the source, in a file for each extension. */
function complaints(source, extensions, others) {
  const files = extensions.map((extension, i) => `use${i}.${extension}`);
  for (const file of files) writeFileSync(join(folder, file), source);
  const flags = '--strict --noEmit --checkJs --module nodenext --types node';
  const {error, status, stdout} = spawnSync(
    'tsc',
    [...flags.split(' '), ...files, ...others],
    {cwd: folder, encoding: 'utf8'},
  );
  assert.ifError(error);
  return status === 0 ? '' : stdout || `tsc ended with ${status}`;
}

function examplesOf(page) {
  const text = readFileSync(join(root, page), 'utf8');
  const all = [...text.matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
  assert.notEqual(all.length, 0);
  return all;
}

const MIXED_USE = `
  import 'weldnn/install';
  import * as weldnn from 'weldnn';

  const type: MLOperandDescriptor = {dataType: 'float32', shape: [1, 1, 2, 2]};
  const context: MLContext = await navigator.ml.createContext();
  const x: MLOperand = new MLGraphBuilder(context).input('x', type);
  const options: MLConv2dOptions = {bias: x, strides: [1, 1]};
  const layout: weldnn.MLInputOperandLayout = 'nhwc';
  const pool: weldnn.MLPool2dOptions = {layout};

  const b = new weldnn.MLGraphBuilder(context);
  const y = b.maxPool2d(b.conv2d(b.input('x', type), x, options), pool);
  const graph: MLGraph = await b.build({y});
  const isOperand: boolean = y instanceof MLOperand;
  // @ts-expect-error
  const wrong: MLOperandDescriptor = {dataType: 'float', shape: []};
  // @ts-expect-error
  new weldnn.MLGraphBuilder(graph);
  // @ts-expect-error
  new MLGraphBuilder(context).relu(await context.createTensor(type));`;

const setups = {
  alone: [],
  'beside a stand-in for @webnn/types': [
    join(import.meta.dirname, 'support/webnn_types.d.ts'),
  ],
  ...(process.env.WEBNN_TYPES && {
    'beside @webnn/types': [process.env.WEBNN_TYPES],
  }),
};
for (const [setup, others] of Object.entries(setups)) {
  for (const page of PAGES) {
    test(`the examples of ${page} are well typed ${setup}`, () => {
      for (const example of examplesOf(page)) {
        assert.equal(complaints(example, ['ts', 'js'], others), '', example);
      }
    });
  }

  test(`global and imported types go together ${setup}`, () => {
    assert.equal(complaints(MIXED_USE, ['ts'], others), '');
  });
}

test('each dictionary of WebNN is a global too', () => {
  const read = (file) =>
    readFileSync(join(folder, 'node_modules/weldnn', file), 'utf8');
  const interfacesIn = (text) =>
    new Set([...text.matchAll(/interface (ML\w*)/g)].map((match) => match[1]));
  const globals = interfacesIn(read('types/install.d.ts'));
  const own = interfacesIn(
    read('types/index.d.ts') + read('generated/operators.d.ts'),
  );
  assert.deepEqual(
    [...own].filter((name) => !globals.has(name)),
    [],
  );
});
