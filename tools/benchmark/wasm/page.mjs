// One turn of one engine. The address holds the job; `self.turn` gives the
// times in milliseconds, and the first output.

import {parseNpy} from '/support/npy.mjs';
import {timeRuns} from '/support/stopwatch.mjs';

const job = JSON.parse(new URLSearchParams(location.search).get('job'));

/** Each loads the model, and gives a function that runs it once. */
const ENGINES = {
  async weldnn(inputs) {
    const {load} = await import(`/compiled/${job.folder}/model.mjs`);
    const model = await load({threads: job.threads, ...job.options});
    const feeds = mapValues(await inputs, ({data}) => data);
    return async () => Object.values(await model.run(feeds))[0];
  },

  // Its smallest build, which has only the wasm backend.
  async onnxruntime(inputs) {
    const ort = await import('/onnxruntime/ort.wasm.min.mjs');
    ort.env.wasm.wasmPaths = '/onnxruntime/';
    ort.env.wasm.numThreads = job.threads;
    const session = await ort.InferenceSession.create(
      `/${job.model}/model.onnx`,
      {executionProviders: ['wasm'], freeDimensionOverrides: job.dimensions},
    );
    const feeds = mapValues(
      await inputs,
      ({dataType, data, shape}) => new ort.Tensor(dataType, data, shape),
    );
    return async () => Object.values(await session.run(feeds))[0].data;
  },
};

function mapValues(object, f) {
  return Object.fromEntries(Object.entries(object).map(([k, v]) => [k, f(v)]));
}

async function fetchInput(name) {
  const response = await fetch(`/${job.model}/${name}.npy`);
  return [name, parseNpy(await response.bytes())];
}

async function takeTurn() {
  const inputs = Promise.all(job.inputs.map(fetchInput)).then(
    Object.fromEntries,
  );
  const run = await ENGINES[job.engine](inputs);
  const output = await run();
  const first = performance.now(); // Since the page began to load.
  await timeRuns(run, 0.6); // Until the browser has optimized the code.
  return {first, output, runs: await timeRuns(run, 0.8)};
}

self.turn = takeTurn();
