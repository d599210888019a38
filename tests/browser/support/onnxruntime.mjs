// Runs a model of models.mjs through onnxruntime-web, in Node or in a page.

import {relativeError} from './accuracy.mjs';
import {parseNpy} from './npy.mjs';
import {timeRuns} from './stopwatch.mjs';

/** From the server of openPageWithWebNN, if this is a page. */
async function host({folder}) {
  if (!globalThis.document) {
    const {readFile} = await import('node:fs/promises');
    const ort = await import('onnxruntime-web/all');
    return {ort, read: (file) => readFile(`${folder}/${file}`)};
  }
  const ort =
    await import('/node_modules/onnxruntime-web/dist/ort.all.min.mjs');
  const url = folder.slice(folder.lastIndexOf('/models/'));
  return {ort, read: async (file) => (await fetch(`${url}/${file}`)).bytes()};
}

/** With these, a session fails unless WebNN takes every operator. */
export const WEBNN_ONLY = {
  executionProviders: [{name: 'webnn', deviceType: 'cpu'}],
  extra: {session: {disable_cpu_ep_fallback: '1'}},
};

/** `provider` is 'webnn' or 'wasm'. Gives {error, time, release}. */
export async function openModel(model, provider) {
  const {ort, read} = await host(model);
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(await read('model.onnx'), {
    freeDimensionOverrides: model.dimensions,
    ...structuredClone(
      provider === 'webnn' ? WEBNN_ONLY : {executionProviders: [provider]},
    ),
  });
  const feeds = {};
  for (const name of session.inputNames) {
    const {dataType, data, shape} = parseNpy(await read(`${name}.npy`));
    feeds[name] = new ort.Tensor(dataType, data, shape);
  }
  return {
    /** The largest of any output, against the reference. */
    async error() {
      const errors = [];
      for (const [name, {data}] of Object.entries(await session.run(feeds))) {
        const expected = parseNpy(await read(`${name}.npy`));
        errors.push(relativeError(data, expected.data));
      }
      return Math.max(...errors);
    },
    /** Gives the milliseconds of each run. */
    time: (seconds) => timeRuns(() => session.run(feeds), seconds),
    release: () => session.release(),
  };
}
