// Node's side of run_in_node.cc. Each line of stdin asks for one run, whose
// tensors are files. The answer is a line with the error, or an empty one.

import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {createInterface} from 'node:readline';
import {pathToFileURL} from 'node:url';

import {ARRAYS} from '../web/support/elements.mjs';

let loadedFolder;
/** Those of that folder, by their options. */
const models = new Map();

async function modelFor(folder, options) {
  if (folder !== loadedFolder) {
    for (const model of models.values()) model.destroy();
    models.clear();
    loadedFolder = folder;
  }
  const key = JSON.stringify(options);
  const {load} = await import(pathToFileURL(join(folder, 'model.mjs')));
  if (!models.has(key)) models.set(key, await load(options));
  return models.get(key);
}

async function run({folder, inputs = [], outputs, options}) {
  const model = await modelFor(folder, options);
  const feeds = inputs.map(({name, shape}, i) => {
    const Elements = ARRAYS[model.inputs[name].dataType] ?? Uint8Array;
    const {buffer} = new Uint8Array(readFileSync(join(folder, `input${i}`)));
    return [name, {data: new Elements(buffer), shape}];
  });
  const results = await model.run(Object.fromEntries(feeds));
  outputs.forEach(({name, shape}, i) => {
    const result = results[name];
    if (inputs.length > 0) assert.deepEqual(result.shape, shape, name);
    writeFileSync(join(folder, `output${i}`), result.data ?? result);
  });
}

for await (const line of createInterface({input: process.stdin})) {
  await run(JSON.parse(line)).then(
    () => console.log(),
    (error) => console.log(JSON.stringify(String(error))),
  );
}
