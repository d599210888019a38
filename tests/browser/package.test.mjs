// The tarball as a user gets it, installed in an empty folder.

import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';

import {root, tarball} from './support/paths.mjs';

const folder = mkdtempSync(join(tmpdir(), 'weldnn-package-'));
const native = join(folder, 'node_modules/weldnn/native');

function run(program, args, env = process.env) {
  return execFileSync(program, args, {cwd: folder, encoding: 'utf8', env});
}

before(() => {
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  run('npm', ['install', '--offline', '--no-audit', tarball]);
});
after(() => rmSync(folder, {recursive: true}));

for (const page of ['README.md', 'docs/javascript.md']) {
  test(`the first example of ${page} prints what it says`, () => {
    const text = readFileSync(join(root, page), 'utf8');
    const [, example] = /```js\n(.*?)```/s.exec(text);
    const [, promised] = /console\.log\(.*\); +\/\/ (.*)/.exec(example);
    writeFileSync(join(folder, 'example.js'), example);
    const node = process.env.WELDNN_SYSTEM_NODE || process.execPath;
    assert.equal(run(node, ['example.js'], {}), `${promised}\n`);
  });
}

test('its README links to no file that it lacks', () => {
  const text = readFileSync(join(native, '../README.md'), 'utf8');
  assert.match(text, /`docs\/limits\.md`/);
  assert.doesNotMatch(text, /\]\((?!https:|#)/);
});

test('the addon exports only its entry points', () => {
  const flags = ['--dynamic', '--defined-only', '--just-symbol-name'];
  assert.equal(
    run('llvm-nm', [...flags, join(native, 'weldnn.node')]),
    'napi_register_module_v1\nnode_api_module_get_api_version_v1\n' +
      'weldnn_helper_main\n',
  );
});

test('its declarations accept right calls, and refuse wrong ones', () => {
  writeFileSync(
    join(folder, 'use.ts'),
    `import {configure, type MLOperandDataType} from 'weldnn';
     // @ts-expect-error
     import type {MLOperators} from 'weldnn';
     import {exposeWebNN} from 'weldnn/electron';
     import 'weldnn/install';

     configure({threads: 1});
     exposeWebNN();
     const context = await navigator.ml.createContext();
     const b = new MLGraphBuilder(context);
     const dataType: MLOperandDataType = 'float32';
     const x = b.input('x', {dataType, shape: [1, 2, 2, 2]});
     const y = b.conv2d(x, x, {strides: [1, 1], inputLayout: 'nhwc', label: ''});
     const [first]: MLOperand[] = b.split(b.reshape(y, x.shape), 2);
     const graph: MLGraph = await b.build({first});
     const rank: number = context.opSupportLimits().gru.output1.rankRange.max;
     // @ts-expect-error
     b.conv2d(x, x, {inputLayout: 'hwcn'});
     // @ts-expect-error
     b.relu(x, {alpha: 1});
     // @ts-expect-error
     b.softmax(x);
     // @ts-expect-error
     b.relu(await context.createTensor(x));`,
  );
  for (const lib of ['es2023', 'es2023,dom']) {
    const flags = [
      '--strict',
      '--noEmit',
      '--module',
      'nodenext',
      '--lib',
      lib,
    ];
    assert.equal(run('tsc', [...flags, 'use.ts']), '');
  }
});
