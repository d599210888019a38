// The addon's calls for sessions. addon/session_calls.cc is the other side.

'use strict';

/**
 * @import {Failure, Result} from '../backend.js' with {'resolution-mode': 'import'}
 */
/**
 * @typedef {object} Handle Keeps a native session or output.
 * @typedef {{name: string, type: string, shape: (number | string)[]}} Port
 * @typedef {{handle: Handle, inputs: Port[], optionalInputs: Port[],
 *     outputs: Port[], whyNoCache: string}} Opened
 */
/**
 * Many tensors pass in each call, so they go in flat lists.
 * @type {{
 *   open(model: string | Uint8Array, files: [string, Uint8Array][],
 *       threads: number): Result<Promise<Result<Opened>>>,
 *   run(session: Handle, feed: unknown[], outputs: readonly number[]):
 *       Result<Promise<Result<any[]>>>,
 *   close(session: Handle): Result<Promise<void>>,
 *   readOutput(output: Handle): Result<ArrayBuffer>,
 *   releaseOutput(output: Handle): void,
 * }}
 */
// @ts-expect-error: It is there only in the package.
const native = require('../../native/weldnn.node').sessions;

/**
 * Gives what a call gave, or throws its failure.
 * @template {object} T
 * @param {Result<T>} result
 * @returns {T}
 */
function take(result) {
  if (!Object.hasOwn(result, 'failure')) return /** @type {T} */ (result);
  throw new Error(/** @type {Failure} */ (result).message);
}

module.exports = {native, take};
