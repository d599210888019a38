// Reads the arguments of InferenceSession.create. docs/node.md says which options
// have an effect.

'use strict';

const {readFile} = require('node:fs/promises');
const {isAnyArrayBuffer, isUint8Array} = require('node:util/types');

const {bytesOf} = require('./elements.cjs');
const {warn} = require('./environment.cjs');

/**
 * @import {InferenceSession} from '../../types/session.cjs'
 * @typedef {InferenceSession.SessionOptions} Options
 * @typedef {[location: string, bytes: Uint8Array]} ExternalFile
 */

/**
 * @param {unknown} value
 * @param {string} name
 * @returns {any}
 */
function objectOrEmpty(value, name) {
  if (value === undefined) return {};
  if (typeof value === 'object' && value !== null) return value;
  throw new TypeError(`${name} must be an object`);
}

/**
 * @param {any} value
 * @param {string} name
 * @returns {number}
 */
function count(value, name) {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new RangeError(`${name} is ${value}, but must be an integer from 0 up`);
}

/**
 * @param {unknown} model
 * @param {any[]} rest
 * @returns {[model: string | Uint8Array, options: Options]}
 */
function splitArguments(model, rest) {
  if (typeof model === 'string' || isUint8Array(model)) {
    return [model, objectOrEmpty(rest[0], 'options')];
  }
  if (!isAnyArrayBuffer(model)) {
    throw new TypeError('a model is a path, a Uint8Array or an ArrayBuffer');
  }
  if (typeof rest[0] !== 'number') {
    return [new Uint8Array(model), objectOrEmpty(rest[0], 'options')];
  }
  const offset = count(rest[0], 'byteOffset');
  const length =
    rest[1] === undefined ? undefined : count(rest[1], 'byteLength');
  return [
    new Uint8Array(model, offset, length),
    objectOrEmpty(rest[2], 'options'),
  ];
}

/** @param {Options} options */
function checkProviders({executionProviders = [], logSeverityLevel}) {
  if (!Array.isArray(executionProviders)) {
    throw new TypeError('executionProviders must be an array');
  }
  const names = executionProviders.map((entry) => entry?.name ?? entry);
  const others = names.filter((name) => name !== 'cpu');
  if (others.length === 0) return;
  const fact = `WeldNN has the execution provider "cpu", and not "${others.join('" or "')}"`;
  if (others.length === names.length) throw new Error(fact);
  warn(fact, logSeverityLevel);
}

/**
 * Checks all but externalData, and gives what takes effect.
 * @param {Options} options
 */
function readSettings(options) {
  checkProviders(options);
  const {intraOpNumThreads = 0, freeDimensionOverrides} = options;
  const sizes = Object.entries(
    objectOrEmpty(freeDimensionOverrides, 'freeDimensionOverrides'),
  );
  return {
    threads: count(intraOpNumThreads, 'intraOpNumThreads'),
    /** @type {Map<string | number, number>} */
    sizes: new Map(
      sizes.map(([name, size]) => [name, count(size, `the size "${name}"`)]),
    ),
  };
}

/**
 * Checks externalData, and reads no file yet.
 * @param {Options} options
 * @returns {[location: string, data: Uint8Array | Blob | string][]}
 */
function listExternalData(options) {
  const entries = options.externalData || [];
  if (!Array.isArray(entries)) {
    throw new TypeError('externalData must be an array');
  }
  return entries.map((entry) => {
    const {path, data} =
      typeof entry === 'string' ? {path: entry, data: entry} : {...entry};
    if (typeof path !== 'string') {
      throw new TypeError('an entry of externalData needs a path');
    }
    if (typeof data === 'string' || data instanceof Blob) return [path, data];
    if (isAnyArrayBuffer(data)) return [path, new Uint8Array(data)];
    if (ArrayBuffer.isView(data)) return [path, bytesOf(data)];
    throw new TypeError(
      `the data of "${path}" must be bytes, a Blob or a path`,
    );
  });
}

/**
 * Bytes are copied before this returns.
 * @param {Uint8Array | Blob | string} data
 */
async function ownBytes(data) {
  if (typeof data === 'string') return readFile(data);
  return new Uint8Array(data instanceof Blob ? await data.arrayBuffer() : data);
}

/**
 * Calls `open` with the model and the bytes of its external data. The caller
 * may change its arrays once this returns, so `open` is either called by then
 * or is given copies.
 * @template T
 * @param {string | Uint8Array} model
 * @param {Options} options
 * @param {(model: string | Uint8Array, files: ExternalFile[]) => T} open
 */
async function withExternalData(model, options, open) {
  const entries = listExternalData(options);
  if (entries.every(([, data]) => isUint8Array(data))) {
    return open(model, /** @type {ExternalFile[]} */ (entries));
  }
  const kept = typeof model === 'string' ? model : new Uint8Array(model);
  const bytes = await Promise.all(entries.map(([, data]) => ownBytes(data)));
  return open(
    kept,
    entries.map(([location], i) => [location, bytes[i]]),
  );
}

module.exports = {
  objectOrEmpty,
  readSettings,
  splitArguments,
  withExternalData,
};
