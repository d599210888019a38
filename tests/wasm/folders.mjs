// Compiles small models with the CLI, and loads their folders.

import assert from 'node:assert/strict';
import {execFileSync, spawnSync} from 'node:child_process';
import * as fs from 'node:fs';
import {tmpdir} from 'node:os';
import {join, resolve} from 'node:path';
import {after} from 'node:test';
import {pathToFileURL} from 'node:url';

export const scratch = fs.mkdtempSync(
  join(process.env.TEST_TMPDIR ?? tmpdir(), 'w'),
);
after(() => fs.rmSync(scratch, {recursive: true}));

function saveOnnx(graph, file) {
  const header =
    '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]> g ';
  const script =
    'import sys, onnx.parser; onnx.save(onnx.parser.parse_model(sys.argv[1]), sys.argv[2])';
  execFileSync('python3', ['-c', script, header + graph, file]);
}

/**
 * Runs the CLI on `graph`, to write a new folder unless `flags` name one. It is
 * graph JSON, or a string in ONNX's text format.
 */
export function tryCompile(graph, flags = ['--target', 'wasm']) {
  const parent = fs.mkdtempSync(join(scratch, 'model'));
  const isOnnx = typeof graph === 'string';
  const file = join(parent, isOnnx ? 'model.onnx' : 'graph.json');
  const folder = join(parent, 'not yet', 'there');
  if (isOnnx) saveOnnx(graph, file);
  else fs.writeFileSync(file, JSON.stringify({version: 1, ...graph}));
  if (!flags.includes('-o')) flags = [...flags, '-o', folder];
  const result = spawnSync(
    resolve(process.env.WELDNN),
    ['compile', file, ...flags],
    {encoding: 'utf8'},
  );
  return {...result, folder};
}

export function compile(graph) {
  const {status, stderr, folder} = tryCompile(graph);
  assert.equal(status, 0, stderr);
  return folder;
}

export const urlOf = (folder) => pathToFileURL(join(folder, 'model.mjs'));
export const load = async (folder, options) =>
  (await import(urlOf(folder))).load(options);

/** What `script` prints in a new Node, where `load` is that of `folder`. */
export function runAlone(folder, script, flags = []) {
  const source = `import {load} from ${JSON.stringify(urlOf(folder))}; ${script}`;
  const {status, stdout, stderr} = spawnSync(
    process.execPath,
    [...flags, '--input-type=module', '--eval', source],
    {encoding: 'utf8', timeout: 60_000},
  );
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

export const floats = (shape, numbers) => ({
  data: Float32Array.from(numbers),
  shape,
});
export const int64s = (shape, numbers) => ({
  data: BigInt64Array.from(numbers, BigInt),
  shape,
});
export const bool = (value) => ({data: Uint8Array.of(value), shape: []});

/** Of so many numbers that are all different. */
export const counting = (shape, first = 0) =>
  floats(
    shape,
    Array.from({length: shape.reduce((a, b) => a * b, 1)}, (_, i) => first + i),
  );
