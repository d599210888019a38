// Brings the files beside model.mjs into memory, and checks them.

import {Checksum} from './checksum.mjs';

/** @typedef {import('./plan.mjs').Asset} Asset */

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Uint8Array>}
 */
async function* chunksOf(url, signal) {
  // Node fetches no files. Unlike an import, this is nothing a bundler follows.
  const fs = globalThis.process?.getBuiltinModule?.('node:fs');
  if (fs && url.protocol === 'file:') {
    return yield* fs.createReadStream(url, {highWaterMark: 1 << 20, signal});
  }
  const response = await fetch(url, {signal});
  if (!response.ok || !response.body) {
    throw new Error(`the server answered ${response.status}`);
  }
  const reader = response.body.getReader();
  for (let next; !(next = await reader.read()).done;) yield next.value;
}

/**
 * @param {Asset} asset
 * @param {AbortSignal} signal
 */
async function* read(asset, signal) {
  try {
    yield* chunksOf(asset.url, signal);
  } catch (cause) {
    signal.throwIfAborted();
    const reason = cause instanceof Error ? cause.message : cause;
    throw new Error(`${asset.name}: cannot load ${asset.url}: ${reason}`, {
      cause,
    });
  }
}

/**
 * Fills `target` as the file arrives, so that it is never held twice.
 * @param {Asset} asset
 * @param {() => Uint8Array} target It may move between chunks.
 * @param {AbortSignal} signal
 * @param {(loaded: number) => void} [onChunk]
 */
export async function download(asset, target, signal, onChunk) {
  /** @param {string} fact */
  const damaged = (fact) =>
    new Error(
      `${asset.name}: ${fact}; it is damaged, or was not compiled together ` +
        'with this model.mjs',
    );
  const checksum = new Checksum();
  let loaded = 0;
  for await (const chunk of read(asset, signal)) {
    signal.throwIfAborted();
    if (loaded + chunk.length > asset.bytes) {
      throw damaged(`has more than the ${asset.bytes} bytes that it should`);
    }
    target().set(chunk, loaded);
    loaded += chunk.length;
    checksum.advance(target().subarray(0, loaded));
    onChunk?.(loaded);
  }
  if (loaded < asset.bytes) {
    throw damaged(`has ${loaded} bytes, but should have ${asset.bytes}`);
  }
  if (checksum.finish(target()) !== asset.checksum) {
    throw damaged('has the wrong checksum');
  }
}

/**
 * Makes int16 of the file's narrowed parts, in place.
 * @param {import('./plan.mjs').Weights} file
 * @param {Uint8Array} weights The file is at their end.
 */
export function widenWeights({bytes, narrowed}, weights) {
  const start = weights.length - bytes;
  let from = start;
  let to = 0;
  for (const [offset, count, bias] of narrowed) {
    weights.copyWithin(to, from, start + offset);
    to += start + offset - from;
    from = start + offset;
    const wide = new Int16Array(weights.buffer, weights.byteOffset + to, count);
    for (let i = 0; i < count; ++i) wide[i] = weights[from + i] + bias;
    from += count;
    to += 2 * count;
  }
}
