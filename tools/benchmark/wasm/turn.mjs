// One turn of one engine, in a page or in Node.

import {parseNpy} from '../../../tests/browser/support/npy.mjs';
import {timeRuns} from '../../../tests/browser/support/stopwatch.mjs';

/** Each loads the model. `tensor` makes what `run` takes. */
const ENGINES = {
  async weldnn(job) {
    const {load} = await import(`${job.compiled}model.mjs`);
    const model = await load({threads: job.threads, ...job.options});
    return {tensor: (input) => input, run: (feeds) => model.run(feeds)};
  },

  // Its smallest build, which has only the wasm backend.
  async onnxruntime(job, read) {
    const ort = await import(`${job.peer}ort.wasm.min.mjs`);
    ort.env.wasm.wasmPaths = job.peer;
    ort.env.wasm.numThreads = job.threads;
    const [model, data, wasmBinary] = await Promise.all([
      read(`${job.folder}model.onnx`),
      job.externalData && read(job.folder + job.externalData),
      // It would fetch this, which Node does not do for a file.
      job.peer.startsWith('file:') &&
        read(`${job.peer}ort-wasm-simd-threaded.wasm`),
    ]);
    if (wasmBinary) ort.env.wasm.wasmBinary = wasmBinary;
    const session = await ort.InferenceSession.create(model, {
      executionProviders: ['wasm'],
      freeDimensionOverrides: job.dimensions,
      externalData: data ? [{path: job.externalData, data}] : [],
    });
    return {
      tensor: ({dataType, data, shape}) =>
        new ort.Tensor(dataType, data, shape),
      run: (feeds) => session.run(feeds),
    };
  },
};

// 48 lengths from 4 to 128, most of them short, as sentences are.
const LENGTHS = Array.from(
  {length: 48},
  (_, i) => 4 + i + Math.round(77 * (i / 47) ** 4),
);
const PROMPT = Array.from({length: 32}, (_, i) => 1000 + 37 * i);
const NEW_TOKENS = 64;

const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([k, v]) => [k, f(v)]));

/** Each does a user's whole job once, and gives the numbers to check. */
const WORKLOADS = {
  async sample({tensor, run}, samples) {
    return Object.values(await run(mapValues(samples, tensor)))[0].data;
  },

  /** Gives the state of each sentence's first token. */
  async sentences({tensor, run}, samples) {
    const states = [];
    for (const length of LENGTHS) {
      const cut = ({dataType, data}) =>
        tensor({dataType, data: data.slice(0, length), shape: [1, length]});
      const [{data}] = Object.values(await run(mapValues(samples, cut)));
      states.push(...data.subarray(0, data.length / length));
    }
    return states;
  },

  /** Takes the likeliest token each time. Gives the prompt's last logits. */
  async generation({tensor, run}, _samples, {decoder}) {
    const row = (numbers) =>
      tensor({
        dataType: 'int64',
        data: BigInt64Array.from(numbers, BigInt),
        shape: [1, numbers.length],
      });
    const caches = Array.from({length: decoder.num_hidden_layers}, (_, i) => [
      `${i}.key`,
      `${i}.value`,
    ]).flat();
    const shape = [1, decoder.num_key_value_heads, 0, decoder.head_size];
    const empty = tensor({
      dataType: 'float32',
      data: new Float32Array(),
      shape,
    });
    let first;
    for (let made = 0, ids = PROMPT, outputs = {}; made < NEW_TOKENS; ++made) {
      outputs = await run({
        input_ids: row(ids),
        attention_mask: row(Array(PROMPT.length + made).fill(1)),
        ...Object.fromEntries(
          caches.map((name) => [
            `past_key_values.${name}`,
            outputs[`present.${name}`] ?? empty,
          ]),
        ),
      });
      const {data} = outputs.logits;
      const logits = data.subarray(-data.length / ids.length);
      first ??= logits;
      ids = [logits.reduce((best, x, i) => (x > logits[best] ? i : best), 0)];
    }
    return first;
  },
};

/** Gives the times in milliseconds, and the first output. */
export async function takeTurn(job, read) {
  const readSample = async (name) => [
    name,
    parseNpy(await read(`${job.folder}${name}.npy`)),
  ];
  const [engine, ...samples] = await Promise.all([
    ENGINES[job.engine](job, read),
    ...job.inputs.map(readSample),
  ]);
  const work = () =>
    WORKLOADS[job.workload](engine, Object.fromEntries(samples), job);
  const output = await work();
  const first = performance.now(); // Since the page or the process began.
  // Until the engine has optimized the code, unless that was time enough.
  if (job.workload === 'sample') await timeRuns(work, 0.6);
  return {first, output, runs: await timeRuns(work, 0.8)};
}
