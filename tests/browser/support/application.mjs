// Runs pipelines.mjs on onnxruntime-node, and on the tarball in its place.

import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {copyFileSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';

import {checkError, relativeError} from './accuracy.mjs';
import {QUANTIZED_MINILM} from './models.mjs';
import {cache, root, tarball} from './paths.mjs';

export const MODELS = join(cache, 'models/transformers-js');

/** Where `onnxruntime-node` is the real one. */
export const PEER = import.meta.dirname;

/** Makes an empty folder a project, with the package.json of docs/node.md. */
export function installWithOverride(folder) {
  const page = readFileSync(join(root, 'docs/node.md'), 'utf8');
  const [, manifest] = /```json\n(.*?)```/s.exec(page);
  writeFileSync(join(folder, 'package.json'), manifest);
  copyFileSync(tarball, join(folder, 'weldnn.tgz'));
  copyFileSync(join(PEER, 'pipelines.mjs'), join(folder, 'pipelines.mjs'));
  const flags = ['--prefer-offline', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags], {cwd: folder, stdio: 'pipe'});
}

/** WeldNN's compile cache is `compiled` in the folder. */
export function runJob(folder, job, node = process.execPath) {
  const env = {WELDNN_CACHE: folder, ORT_DISABLE_TELEMETRY: '1'};
  const start = performance.now();
  const result = JSON.parse(
    execFileSync(node, ['pipelines.mjs', MODELS, job], {cwd: folder, env}),
  );
  assert.equal(result.isWeldNN, folder !== PEER);
  return {...result, whole: performance.now() - start};
}

function checkClose(actual, expected, tolerance, what) {
  if (typeof expected === 'string') {
    assert.equal(actual, expected, what);
  } else if (typeof expected === 'number') {
    assert.ok(
      Math.abs(actual - expected) < 1e-3,
      `${what} is ${actual}, not ${expected}`,
    );
  } else if (typeof expected[0] === 'number') {
    checkError(relativeError(actual, expected), what, tolerance);
  } else {
    assert.deepEqual(Object.keys(actual), Object.keys(expected), what);
    assert.notDeepEqual(Object.keys(expected), [], `${what} is empty`);
    for (const key of Object.keys(expected)) {
      checkClose(actual[key], expected[key], tolerance, `${what}.${key}`);
    }
  }
}

/** Texts and labels must be equal, and embeddings, scores and boxes close. */
export function checkAnswers(job, ours, theirs) {
  const tolerance = job.startsWith('embed-q8')
    ? QUANTIZED_MINILM.tolerance
    : undefined;
  checkClose(ours.answers, theirs.answers, tolerance, job);
}
