// Compiles the real models to WebAssembly.

import {execFileSync} from 'node:child_process';
import {statSync} from 'node:fs';
import {join} from 'node:path';

import {cli} from './paths.mjs';

/** Runs a command of the CLI on one of MODELS. */
export function weldnn(command, {onnx, dimensions}, flags) {
  const dims = Object.entries(dimensions).map(([k, v]) => `--dim=${k}=${v}`);
  execFileSync(cli, [command, onnx, '--no-cache', ...dims, ...flags]);
}

export function compileToWasm(model, folder, flags = []) {
  weldnn('compile', model, ['--target=wasm', '-o', folder, ...flags]);
}

/** The most that a page fetches besides the weights. */
export function codeBytes(folder) {
  const size = (name) => statSync(join(folder, name)).size;
  const module = Math.max(size('model.wasm'), size('model.relaxed.wasm'));
  return module + size('model.mjs') + size('worker.mjs');
}
