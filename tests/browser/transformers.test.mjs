// The tarball under the name onnxruntime-node, in a project outside the
// checkout, against the real one.

import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';

import {model, node, port} from '../web/support/onnx.mjs';
import {
  MODELS,
  PEER,
  checkAnswers,
  installWithOverride,
  runJob,
} from './support/application.mjs';
import {electronPath, noElectron} from './support/electron.mjs';
import {root} from './support/paths.mjs';

const folder = mkdtempSync(join(tmpdir(), 'weldnn-override-'));
const systemNode = process.env.WELDNN_SYSTEM_NODE || process.execPath;

function run(program, args, cwd = folder) {
  const env = {
    PATH: process.env.PATH,
    ORT_DISABLE_TELEMETRY: '1',
    ELECTRON_RUN_AS_NODE: '1',
  };
  return execFileSync(program, args, {cwd, encoding: 'utf8', env});
}

before(() => installWithOverride(folder));
after(() => rmSync(folder, {recursive: true}));

for (const [job, node] of [
  ['embed-fp32', process.execPath],
  ['embed-q8', systemNode],
  ['whisper-fp32', systemNode],
  ['classify', process.execPath],
]) {
  test(`Transformers.js gives the same answers: ${job}`, () => {
    checkAnswers(job, runJob(folder, job, node), runJob(PEER, job));
  });
}

test("the little models of Transformers.js's own give the same", () => {
  const code = `
    import * as t from '@huggingface/transformers';
    const wave = (...dims) => new t.Tensor('float32',
      Float32Array.from({length: dims.reduce((a, b) => a * b)}, (_, i) => Math.sin(i * i)), dims);
    const resize = (mode) => t.interpolate_4d(wave(1, 3, 9, 7), {size: [5, 12], mode});
    const results = [
      ...await t.topk(wave(2, 500), 5),
      ...await t.topk(wave(70), 3),
      await t.matmul(wave(4, 9), wave(9, 3)),
      await t.slice(wave(4, 9), [1], [7], [1], [2]),
      await t.rfft(wave(2, 16), new t.Tensor('int64', [1n], [])),
      ...await Promise.all(['nearest', 'bilinear', 'bicubic'].map(resize)),
    ];
    console.log(JSON.stringify(results.map(({type, dims, data}) =>
      ({type: type + dims, data: Array.from(data, Number)}))));`;
  const [ours, theirs] = [folder, PEER].map((cwd) => ({
    answers: JSON.parse(
      run(systemNode, ['--input-type=module', '-e', code], cwd),
    ),
  }));
  checkAnswers('operators', ours, theirs);
});

test('Transformers.js reads no cache, even where Float16Array exists', () => {
  const code = `
    globalThis.Float16Array ??= class {};
    const {prototype} = require('onnxruntime-node').InferenceSession;
    const {handleOf} = require('./node_modules/onnxruntime-node/lib/session/tensor.cjs');
    const {run} = prototype;
    const caches = [];
    prototype.run = async function (feeds) {
      const outputs = await run.call(this, feeds);
      for (const name in outputs) {
        if (name.startsWith('present')) caches.push(outputs[name]);
      }
      return outputs;
    };
    (async () => {
      const {pipeline} = require('@huggingface/transformers');
      const path = ${JSON.stringify(join(MODELS, 'whisper'))};
      const pipe = await pipeline('automatic-speech-recognition', path, {dtype: 'fp32'});
      await pipe(new Float32Array(1600), {language: 'en', min_new_tokens: 3, max_new_tokens: 3});
      console.log(caches.length + ', unread ' + caches.filter(handleOf).length);
    })();`;
  assert.equal(run(systemNode, ['-e', code]), '48, unread 48\n');
});

test("the page's example runs, imported and required", async (t) => {
  const page = readFileSync(join(root, 'docs/node.md'), 'utf8');
  const example = /```js\n(.*?)```/s
    .exec(page)[1]
    .replace("'weldnn'", "'onnxruntime-node'");
  const ports = {inputs: port('x', 'float32'), outputs: port('y', 'float32')};
  writeFileSync(
    join(folder, 'model.onnx'),
    model({nodes: node('Neg', 'x', 'y'), ...ports}),
  );
  const required = example.replace(
    /import (.*) from (.*);/,
    'const $1 = require($2);',
  );
  writeFileSync(join(folder, 'example.mjs'), example);
  writeFileSync(join(folder, 'example.cjs'), `(async () => {${required}})();`);
  const printed = '[ 2, 2 ] Float32Array(4) [ -1, -2, -3, -4 ]\n';
  assert.equal(run(systemNode, ['example.mjs']), printed);
  // As in Node before 20.19.
  const flag = '--no-experimental-require-module';
  assert.equal(run(process.execPath, [flag, 'example.cjs']), printed);
  await t.test('in Electron', {skip: noElectron}, () => {
    assert.equal(run(electronPath(), ['example.cjs']), printed);
  });
});

test("its declarations take what onnxruntime-node's do", () => {
  const code = `
    import * as ort from 'onnxruntime-node';
    import {InferenceSession, Tensor, type TypedTensor} from 'onnxruntime-node';

    export async function use(bytes: ArrayBuffer, type: Tensor.Type) {
      ort.env.logLevel = 'error';
      ort.env.wasm.numThreads = 1;
      const options: InferenceSession.SessionOptions = {
        executionProviders: ['cpu', {name: 'cuda', deviceId: 0}],
        graphOptimizationLevel: 'all',
        externalData: [{path: 'w', data: bytes}],
      };
      const session: ort.InferenceSession = await InferenceSession.create(bytes, 0, 9, options);
      const ids: TypedTensor<'int64'> = new Tensor('int64', [1n, 2n], [1, 2]);
      const floats: Float32Array = new Tensor(new Float32Array(2)).data;
      const feeds: Record<string, Tensor> = {ids, any: new Tensor(type, floats), flag: new Tensor([true])};
      const outputs: InferenceSession.OnnxValueMapType = await session.run(feeds, ['y'], {tag: ''});
      const y = outputs[session.outputNames[0]].data as Float32Array;
      const [first] = session.inputMetadata;
      // @ts-expect-error
      await session.run({ids: [1, 2]});
      // @ts-expect-error
      new Tensor('float', floats);
      return [y, first.isTensor && first.shape];
    }`;
  writeFileSync(join(folder, 'use.cts'), code);
  writeFileSync(
    join(folder, 'use.mts'),
    `import whole from 'onnxruntime-node';
     export const made: whole.Tensor = new whole.Tensor('bool', [true]);
     await whole.ml.createContext();${code}`,
  );
  for (const module of ['node16', 'nodenext']) {
    const flags = [
      '--strict',
      '--noEmit',
      '--lib',
      'es2023',
      '--module',
      module,
    ];
    assert.equal(run('tsc', [...flags, 'use.cts', 'use.mts']), '');
  }
});
