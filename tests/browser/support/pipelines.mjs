// An application of Transformers.js, which knows nothing of WeldNN: the folder
// that it is in decides what `onnxruntime-node` is. It does one job, and prints
// the answers and the times as JSON.
//
// Usage: node pipelines.mjs MODELS JOB

import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {join} from 'node:path';

import {RawImage, env, pipeline} from '@huggingface/transformers';

const [models, name] = process.argv.slice(2);
env.localModelPath = models;
env.allowRemoteModels = false;

const WORDS = `the old man and his dog walk down to the river each morning to
  watch the boats go by while people in town open their shops`.split(/\s+/);

/** A token for each word. */
const sentence = (length) =>
  Array.from({length}, (_, i) => WORDS[(length + i) % WORDS.length]).join(' ');

/** The samples of a plain WAV file of 16 bits. */
function recording() {
  const bytes = readFileSync(join(models, 'recording/speech.wav'));
  const samples = new Int16Array(Uint8Array.from(bytes.subarray(44)).buffer);
  return Float32Array.from(samples, (sample) => sample / 32768);
}

const photo = () => RawImage.read(join(models, 'photo/coffee.png'));

const embed = (dtype) => ({
  open: ['feature-extraction', 'minilm', {dtype}],
  // One of 8 words, and then 48 other lengths up to 97, in no order.
  inputs: () =>
    [8, ...Array.from({length: 48}, (_, i) => 3 + 2 * ((i * 29) % 48))].map(
      sentence,
    ),
  call: async (pipe, text) => [
    ...(await pipe(text, {pooling: 'mean', normalize: true})).data,
  ],
});

const transcribe = (dtype) => ({
  open: ['automatic-speech-recognition', 'whisper', {dtype}],
  inputs: () => [0, 800, 1600, 2400].map((skip) => recording().subarray(skip)),
  call: async (pipe, audio) => (await pipe(audio, {language: 'en'})).text,
});

const generate = (model) => ({
  open: ['text-generation', model, {dtype: 'q4'}],
  inputs: () => [
    'Why is the sky blue?',
    'Tell me a story about a fox who learns to sail.',
    'How do I bake bread? List the steps.',
    'Explain what a compiler does, and how it differs from an interpreter.',
  ],
  async call(pipe, content) {
    const options = {min_new_tokens: 64, max_new_tokens: 64, do_sample: false};
    const [result] = await pipe([{role: 'user', content}], options);
    return result.generated_text.at(-1).content;
  },
});

const look = (task, model, options) => ({
  open: [task, model, {dtype: 'fp32'}],
  async inputs() {
    const image = await photo();
    const part = await image.crop([60, 20, 500, 380]);
    return [image, part, await image.crop([0, 0, 480, 399])];
  },
  call: (pipe, image) => pipe(image, options),
});

const job = {
  'embed-fp32': embed('fp32'),
  'embed-q8': embed('q8'),
  'embed-fp32-settled': {...embed('fp32'), settles: true},
  'embed-q8-settled': {...embed('q8'), settles: true},
  'whisper-fp32': transcribe('fp32'),
  'whisper-q8': transcribe('q8'),
  'generate-optimum': generate('smollm2-optimum'),
  'generate-genai': generate('smollm2-genai'),
  classify: look('image-classification', 'resnet', {top_k: 5}),
  detect: look('object-detection', 'detr', {threshold: 0.7, percentage: true}),
}[name];

const inputs = await job.inputs();
const answers = [];
const marks = [performance.now()];
const pipe = await pipeline(...job.open);
marks.push(performance.now());
for (const input of inputs) {
  answers.push(await job.call(pipe, input));
  // Transformers.js reads the model's file in the background, for nothing. That
  // goes on during WeldNN's runs, and after onnxruntime-node's, which block it.
  if (job.settles && answers.length === 1) await once(process, 'beforeExit');
  marks.push(performance.now());
}
await pipe.dispose();

const runtime = createRequire(import.meta.url)('onnxruntime-node');
console.log(
  JSON.stringify({
    isWeldNN: 'weldnn' in runtime.env.versions,
    answers,
    load: marks[1] - marks[0],
    first: marks[2] - marks[1],
    later: marks.at(-1) - marks[2],

    peakMB: process.resourceUsage().maxRSS / 1024,
  }),
);
