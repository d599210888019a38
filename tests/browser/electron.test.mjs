// navigator.ml in a page of Electron, with context isolation on.

import assert from 'node:assert/strict';
import {join} from 'node:path';
import {after, before, describe, test} from 'node:test';

import {checkError, relativeError} from './support/accuracy.mjs';
import {launchElectron, noElectron} from './support/electron.mjs';
import {openModelInPage, openPageWithWebNN} from './support/electron.mjs';
import {MODELS} from './support/models.mjs';
import {WEBNN_ONLY} from './support/onnxruntime.mjs';
import {cache, root} from './support/paths.mjs';

const [resnet, , minilm] = MODELS;

describe('a page from 127.0.0.1', {skip: noElectron}, () => {
  let page, close;
  before(async () => {
    const hub = {
      '/hub/minilm/': join(cache, 'models/minilm-tokenizer'),
      '/hub/minilm/onnx/': minilm.folder,
    };
    ({page, close} = await openPageWithWebNN(hub));
  });
  after(() => close?.());

  test('has WebNN in its own world, and nothing of Node', async () => {
    const facts = await page.evaluate(async () => {
      const context = await navigator.ml.createContext({maxBytes: 0});
      const type = {dataType: 'uint8', shape: [2 ** 30 + 1]};
      const refusal = await context.createTensor(type).catch((error) => error);
      const builder = new MLGraphBuilder(context);
      const misuse = await builder.build({}).catch((error) => error);
      const reach = context.destroy.constructor('return typeof process');
      return [
        context instanceof globalThis.MLContext,
        refusal instanceof DOMException && refusal.name,
        misuse instanceof TypeError,
        `${typeof require} ${typeof process} ${reach()}`,
      ];
    });
    const nothing = 'undefined undefined undefined';
    assert.deepEqual(facts, [true, 'UnknownError', true, nothing]);
  });

  test('writes from and reads into shared memory', async () => {
    const result = await page.evaluate(async () => {
      const context = await navigator.ml.createContext();
      const pages = {initial: 1, maximum: 1, shared: true};
      const heap = new Int32Array(new WebAssembly.Memory(pages).buffer, 64, 4);
      heap.set([1, 2, 3, 4]);
      const tensor = await context.createTensor({
        dataType: 'int32',
        shape: [2],
        readable: true,
        writable: true,
      });
      context.writeTensor(tensor, heap.subarray(2));
      await context.readTensor(tensor, heap.subarray(0, 2));
      return [...heap];
    });
    assert.deepEqual(result, [3, 4, 3, 4]);
  });

  test('runs one build at several sizes of a named dimension', async () => {
    const results = await page.evaluate(async () => {
      const context = await navigator.ml.createContext();
      const dataType = 'float32';
      const b = new MLGraphBuilder(context);
      const rows = b.input('x', {dataType, shape: ['rows', null]});
      const sums = b.reduceSum(b.concat([rows, rows], 0), {axes: [1]});
      const graph = await b.build({y: sums});
      const results = [rows.shape, sums.shape];
      for (const shape of [
        [1, 3],
        [3, 1],
        [2, 50],
      ]) {
        const x = await context.createTensor({dataType, shape, writable: true});
        const y = await context.createTensor({
          dataType,
          shape: graph.computeShapes({x: shape}).y,
          readable: true,
        });
        context.writeTensor(
          x,
          Float32Array.from({length: shape[0] * shape[1]}, (_, i) => i),
        );
        context.dispatch(graph, {x}, {y});
        results.push([...new Float32Array(await context.readTensor(y))]);
      }
      return results;
    });
    assert.deepEqual(results, [
      ['rows', '?'],
      ['2*rows'],
      [3, 3],
      [0, 1, 2, 0, 1, 2],
      [1225, 3725, 1225, 3725],
    ]);
  });

  for (const model of MODELS) {
    test(`runs ${model.name} through onnxruntime-web`, async () => {
      const opened = await openModelInPage(page, model, 'webnn');
      checkError(await opened.error().finally(opened.release));
    });
  }

  test('can be reloaded with a build in flight', async () => {
    for (let i = 0; i < 3; i++) {
      const shape = await page.evaluate(async () => {
        const b = new MLGraphBuilder(await navigator.ml.createContext());
        let y = b.input('x', {dataType: 'float32', shape: [64, 64]});
        for (let alpha = 1; alpha < 99; alpha++) {
          y = b.elu(b.matmul(y, y), {alpha});
        }
        b.build({y});
        return y.shape;
      });
      assert.deepEqual(shape, [64, 64]);
      await page.reload();
    }
  });

  test('computes an embedding with Transformers.js', async () => {
    const {webnn, wasm, dispatches} = await page.evaluate(async ({extra}) => {
      const folder = '/node_modules/@huggingface/transformers';
      const {AutoTokenizer, env, pipeline} = await import(
        `${folder}/dist/transformers.js`
      );
      Object.assign(env, {
        allowLocalModels: true,
        allowRemoteModels: false,
        localModelPath: '/hub/',
        useBrowserCache: false,
      });
      const runtime = `${folder}/node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify`;
      Object.assign(env.backends.onnx.wasm, {
        numThreads: 1,
        wasmPaths: {mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm`},
      });

      let dispatches = 0;
      const {prototype} = globalThis.MLContext;
      prototype.dispatch = new Proxy(prototype.dispatch, {
        apply: (...args) => (dispatches++, Reflect.apply(...args)),
      });
      const text = 'A compiler welds operators together.';
      const tokens = (await AutoTokenizer.from_pretrained('minilm')).encode(
        text,
      );
      const embed = async (device, session_options) => {
        const options = {device, dtype: 'fp32', session_options};
        const model = await pipeline('feature-extraction', 'minilm', options);
        const {data} = await model(text, {pooling: 'mean', normalize: true});
        return [...data];
      };
      const webnn = await embed('webnn-cpu', {
        freeDimensionOverrides: {batch_size: 1, sequence_length: tokens.length},
        extra,
      });
      return {webnn, wasm: await embed('wasm', {}), dispatches};
    }, WEBNN_ONLY);
    assert.equal(dispatches, 1);
    assert.equal(webnn.length, 384);
    checkError(relativeError(webnn, wasm));
  });
});

test('the example classifies its picture', {skip: noElectron}, async (t) => {
  const {page, close} = await launchElectron(
    join(root, 'examples/electron'),
    resnet.onnx,
    join(cache, 'models/imagenet-labels.txt'),
  );
  t.after(close);
  const best = page.locator('tbody tr').nth(1);
  const hasClock = (isThere) =>
    best.filter({[isThere ? 'hasText' : 'hasNotText']: /clock/}).waitFor();

  await hasClock(true);
  const [, onWebNN, onWasm] = await best.locator('td').allTextContents();
  assert.ok(Math.abs(parseFloat(onWebNN) - parseFloat(onWasm)) < 0.2);

  const buffer = await page.locator('canvas').screenshot();
  await page.click('#clear');
  await hasClock(false);
  const file = {name: 'clock.png', mimeType: 'image/png', buffer};
  await page.setInputFiles('[type=file]', file);
  await hasClock(true);
});
