import {backend} from '../backend.js';
import {checkViewType, toBytes} from './buffers.js';
import {recordOf} from './conversions.js';
import {toDescriptor, toUsage} from './descriptor.js';
import {graphs} from './graph.js';
import {Interface, illegalConstructor} from './interface.js';
import {supportLimits} from './limits.js';
import {OwnedResource} from './resource.js';
import {tensors} from './tensor.js';

/**
 * @import {Descriptor, Id, Result} from '../backend.js'
 * @import {ContextResource} from './resource.js'
 * @typedef {{context: ContextResource, accelerated: boolean}} ContextState
 */

const toNamedTensorIds = recordOf(
  (value, what) => tensors.unwrap(value, what).resource.id,
);

/**
 * @param {ContextResource} context
 * @param {Result<Id>} result
 * @param {Descriptor} descriptor
 * @param {{readable: boolean, writable: boolean, constant: boolean}} usage
 */
async function wrapTensor(context, result, {dataType, shape}, usage) {
  const resource = new OwnedResource(context, result);
  // What has been collected is released in a task of its own, which a loop over
  // createTensor() must let run.
  await context.whileAlive(backend.nextTask());
  const state = {resource, dataType, shape: Object.freeze(shape), ...usage};
  return tensors.wrap(state);
}

/**
 * @param {ArrayBuffer} bytes
 * @param {Uint8Array} target
 */
function copyInto(target, bytes) {
  if (target.length === 0) throw new TypeError('outputData has been detached');
  if (target.length < bytes.byteLength) {
    throw new TypeError(
      `outputData has ${target.length} bytes, but the tensor has ${bytes.byteLength}`,
    );
  }
  target.set(new Uint8Array(bytes));
}

export class MLContext {
  constructor() {
    illegalConstructor();
  }

  /**
   * @param {unknown} graph
   * @param {unknown} inputs
   * @param {unknown} outputs
   */
  dispatch(graph, inputs, outputs) {
    const {context} = contexts.of(this);
    const compiled = graphs.unwrap(graph, 'graph');
    const reads = toNamedTensorIds(inputs, 'inputs');
    const writes = toNamedTensorIds(outputs, 'outputs');
    if (compiled.context === context) compiled.checkAlive();
    context.take(backend.dispatch(context.id, compiled.id, reads, writes));
  }

  /** @param {unknown} descriptor */
  async createTensor(descriptor) {
    const {context} = contexts.of(this);
    const type = toDescriptor(descriptor);
    const {readable, writable} = toUsage(descriptor);
    context.checkAlive();
    const result = backend.createTensor(context.id, type, readable, writable);
    const usage = {readable, writable, constant: false};
    return wrapTensor(context, result, type, usage);
  }

  /**
   * @param {unknown} descriptor
   * @param {unknown} inputData
   */
  async createConstantTensor(descriptor, inputData) {
    const {context} = contexts.of(this);
    const type = toDescriptor(descriptor);
    const bytes = toBytes(inputData, 'inputData');
    context.checkAlive();
    checkViewType(inputData, type.dataType, 'inputData');
    const result = backend.createConstantTensor(context.id, type, bytes);
    const usage = {readable: false, writable: false, constant: true};
    return wrapTensor(context, result, type, usage);
  }

  /**
   * @param {unknown} tensor
   * @param {unknown[]} outputData None, or one.
   */
  async readTensor(tensor, ...outputData) {
    const {context} = contexts.of(this);
    const {resource} = tensors.unwrap(tensor, 'tensor');
    const target =
      outputData.length > 0 ? toBytes(outputData[0], 'outputData') : undefined;
    if (resource.context === context) resource.checkAlive();
    const read = context.take(backend.read(context.id, resource.id));
    const bytes = context.take(
      await context.whileAlive(resource.whileAlive(read)),
    );
    return target ? copyInto(target, bytes) : bytes;
  }

  /**
   * @param {unknown} tensor
   * @param {unknown} inputData
   */
  writeTensor(tensor, inputData) {
    const {context} = contexts.of(this);
    const {resource} = tensors.unwrap(tensor, 'tensor');
    const bytes = toBytes(inputData, 'inputData');
    if (resource.context === context) resource.checkAlive();
    context.take(backend.write(context.id, resource.id, bytes));
  }

  opSupportLimits() {
    contexts.of(this);
    return supportLimits();
  }

  destroy() {
    contexts.of(this).context.end('the context has been destroyed');
  }

  get accelerated() {
    return contexts.of(this).accelerated;
  }

  get lost() {
    try {
      return contexts.of(this).context.lost;
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

/** @type {Interface<ContextState>} */
export const contexts = new Interface('MLContext', MLContext);
