// Small graphs and tensors that several tests use.

import {MLGraphBuilder} from 'weldnn';

export const float32 = (...shape) => ({dataType: 'float32', shape});

export const INVALID_STATE = {name: 'InvalidStateError'};

/** Readable and writable. */
export const tensorOf = (context, descriptor) =>
  context.createTensor({...descriptor, readable: true, writable: true});

export async function read(context, tensor) {
  return [...new Float32Array(await context.readTensor(tensor))];
}

/** y = x + addend, on `size` elements. */
export function buildAdd(context, addend, size = 2) {
  const b = new MLGraphBuilder(context);
  const type = float32(size);
  const constant = b.constant(type, new Float32Array(size).fill(addend));
  return b.build({y: b.add(b.input('x', type), constant)});
}

export const SLOW_TYPE = float32(512, 512);

/** From x to y, with many different kernels: long to build, and long to run. */
export function buildSlow(context, layers = 24) {
  const b = new MLGraphBuilder(context);
  const x = b.input('x', SLOW_TYPE);
  let y = x;
  for (let i = 0; i < layers; i++) y = b.elu(b.matmul(y, x), {alpha: i + 1});
  return b.build({y});
}
