// Takes the place of backend.js in a page, on the far side of contextBridge.

/** @import {Backend} from './backend.js' */

/**
 * The bridge would copy the whole buffer of a view, which for onnxruntime-web
 * is all of its heap, and it refuses shared memory.
 * @param {Uint8Array} bytes
 */
function alone(bytes) {
  const isWhole =
    bytes.buffer instanceof ArrayBuffer &&
    bytes.byteLength === bytes.buffer.byteLength;
  return isWhole ? bytes : bytes.slice();
}

/**
 * @param {Backend} bridge
 * @returns {Backend}
 */
export function overBridge(bridge) {
  return {
    ...bridge,
    constant: (builder, type, bytes) =>
      bridge.constant(builder, type, alone(bytes)),
    createConstantTensor: (context, type, bytes) =>
      bridge.createConstantTensor(context, type, alone(bytes)),
    write: (context, tensor, bytes) =>
      bridge.write(context, tensor, alone(bytes)),
  };
}
