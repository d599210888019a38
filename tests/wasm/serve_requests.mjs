// Node's side of run_in_node.cc. Each line of stdin asks for one run, whose
// tensors are files. The answer is a line with the error, or an empty one.

import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {createInterface} from 'node:readline';
import {pathToFileURL} from 'node:url';

import {ARRAYS} from '../web/support/elements.mjs';

async function run({folder, inputs = [], outputs, options}) {
  const {load} = await import(pathToFileURL(join(folder, 'model.mjs')));
  const model = await load(options);
  const feeds = inputs.map((name, i) => {
    const Elements = ARRAYS[model.inputs[name].dataType] ?? Uint8Array;
    const {buffer} = new Uint8Array(readFileSync(join(folder, `input${i}`)));
    return [name, new Elements(buffer)];
  });
  const results = await model.run(Object.fromEntries(feeds));
  model.destroy();
  outputs.forEach((name, i) =>
    writeFileSync(join(folder, `output${i}`), results[name]),
  );
}

for await (const line of createInterface({input: process.stdin})) {
  await run(JSON.parse(line)).then(
    () => console.log(),
    (error) => console.log(JSON.stringify(String(error))),
  );
}
