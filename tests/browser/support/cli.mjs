// Uses the CLI on the real models.

import {execFileSync} from 'node:child_process';
import {statSync} from 'node:fs';
import {join} from 'node:path';

import {root} from './paths.mjs';

const cli = join(root, 'bazel-bin/tools/weldnn');

/** Runs a command on one of MODELS, and gives what it prints. */
export function weldnn(command, {onnx, dimensions}, flags) {
  const dims = Object.entries(dimensions).map(([k, v]) => `--dim=${k}=${v}`);
  return execFileSync(cli, [command, onnx, '--no-cache', ...dims, ...flags]);
}

export function compileToWasm(model, folder, flags = []) {
  weldnn('compile', model, ['--target=wasm', '-o', folder, ...flags]);
}

/** The most that a page fetches of such a folder, besides the weights. */
export function codeBytes(folder) {
  const size = (name) => statSync(join(folder, name)).size;
  const module = Math.max(size('model.wasm'), size('model.relaxed.wasm'));
  return module + size('model.mjs') + size('worker.mjs');
}
