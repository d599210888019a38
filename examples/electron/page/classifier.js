// Runs an ImageNet classifier through onnxruntime-web, which knows nothing of
// WeldNN: it finds navigator.ml as it would in any browser.

/** @type {typeof import('onnxruntime-web')} */
const ort = Reflect.get(globalThis, 'ort');
ort.env.wasm.numThreads = 1;

const MEAN = [0.485, 0.456, 0.406];
const DEVIATION = [0.229, 0.224, 0.225];
const RUNS = 3;

/** @param {ImageData} image */
function toTensor({data, width, height}) {
  const size = width * height;
  const planes = Float32Array.from({length: 3 * size}, (_, i) => {
    const channel = Math.floor(i / size);
    const level = data[4 * (i % size) + channel] / 255;
    return (level - MEAN[channel]) / DEVIATION[channel];
  });
  return new ort.Tensor(planes, [1, 3, height, width]);
}

/** @param {Float32Array} scores */
function softmax(scores) {
  const largest = Math.max(...scores);
  const weights = scores.map((score) => Math.exp(score - largest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/**
 * Gives a function from an image to its probabilities, and the best time.
 * @param {'webnn' | 'wasm'} provider
 */
export async function loadClassifier(provider) {
  const session = await ort.InferenceSession.create('model.onnx', {
    executionProviders: [provider],
    // Or it would hand to WebAssembly, silently, what WebNN refuses.
    extra: {session: {disable_cpu_ep_fallback: provider === 'webnn' ? 1 : 0}},
  });
  return async (/** @type {ImageData} */ image) => {
    const feeds = {[session.inputNames[0]]: toTensor(image)};
    let milliseconds = Infinity;
    let scores;
    for (let i = 0; i < RUNS; i++) {
      const start = performance.now();
      scores = (await session.run(feeds))[session.outputNames[0]].data;
      milliseconds = Math.min(milliseconds, performance.now() - start);
    }
    const probabilities = softmax(/** @type {Float32Array} */ (scores));
    return {probabilities, milliseconds};
  };
}
