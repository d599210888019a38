// The real models that tools/benchmark exports, with their reference outputs.

import {readFileSync} from 'node:fs';
import {join} from 'node:path';

import {parseNpy} from './npy.mjs';
import {cache} from './paths.mjs';

function model(name, path, dimensions = {}) {
  const folder = join(cache, 'models', path);
  return {name, folder, onnx: join(folder, 'model.onnx'), dimensions};
}

/** `dimensions` settles those that the ONNX file leaves symbolic. */
export const MODELS = [
  model('resnet18', 'torchscript/resnet18@1x224x224'),
  model('mobilenet_v2', 'torchscript/mobilenet_v2@1x224x224'),
  model('minilm', 'onnx/minilm', {batch_size: 1, sequence_length: 128}),
];

/** Its tolerance has its reason in tools/benchmark/catalog.py. */
export const QUANTIZED_MINILM = {
  ...model('minilm-quantized', 'onnx/minilm-quantized', MODELS[2].dimensions),
  tolerance: 0.2,
};

/** The model's 'inputs' or 'outputs', as {name: {dataType, shape, data}}. */
export function readTensors({folder}, role) {
  const read = (file) => readFileSync(join(folder, file));
  const names = JSON.parse(read(`${role}.json`));
  return Object.fromEntries(
    names.map((name) => [name, parseNpy(read(`${name}.npy`))]),
  );
}
