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
    const reason = cause instanceof Error ? cause.message : cause;
    throw new Error(`${asset.name}: cannot load ${asset.url}: ${reason}`, {
      cause,
    });
  }
}

/**
 * Fills `target` as the file arrives, so that it is never held twice.
 * @param {Asset} asset
 * @param {Uint8Array} target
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
  const checksum = new Checksum(target);
  let loaded = 0;
  for await (const chunk of read(asset, signal)) {
    if (loaded + chunk.length > asset.bytes) {
      throw damaged(`has more than the ${asset.bytes} bytes that it should`);
    }
    target.set(chunk, loaded);
    loaded += chunk.length;
    checksum.advance(loaded);
    onChunk?.(loaded);
  }
  if (loaded < asset.bytes) {
    throw damaged(`has ${loaded} bytes, but should have ${asset.bytes}`);
  }
  if (checksum.finish() !== asset.checksum) {
    throw damaged('has the wrong checksum');
  }
}
