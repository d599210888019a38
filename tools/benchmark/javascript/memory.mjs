// Builds, runs and drops graphs without destroy() or a forced collection, as
// onnxruntime-web does, and prints the most resident memory along the way.

import {MLGraphBuilder, ml} from 'weldnn';

import {printHeader, printRow} from '../report.mjs';

const GRAPHS = 1000;
const STRETCH = 100;
const SIZE = 512;

const row = {dataType: 'float32', shape: [1, SIZE]};
const square = {dataType: 'float32', shape: [SIZE, SIZE]};
const weights = new Float32Array(SIZE * SIZE);

async function buildAndRun(context, seed) {
  const b = new MLGraphBuilder(context);
  const matrix = b.constant(square, weights.fill(seed));
  const graph = await b.build({y: b.relu(b.matmul(b.input('x', row), matrix))});
  const x = await context.createTensor(row);
  const y = await context.createTensor({...row, readable: true});
  context.dispatch(graph, {x}, {y});
  await context.readTensor(y);
}

const context = await ml.createContext();
printHeader('graphs, of 1 MiB each', 'most resident MiB');
for (let first = 1; first <= GRAPHS; first += STRETCH) {
  let peak = 0;
  for (let i = first; i < first + STRETCH; i++) {
    await buildAndRun(context, i);
    peak = Math.max(peak, process.memoryUsage.rss());
  }
  const mebibytes = Math.round(peak / 2 ** 20);
  printRow(`${first} to ${first + STRETCH - 1}`, mebibytes);
}
