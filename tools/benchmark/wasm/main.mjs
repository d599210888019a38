// The engines take turns in one Chromium, each in a new page with an empty
// cache. A figure is the median over the rounds, and so is a ratio.

import {mkdtempSync, rmSync, statSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {parseArgs} from 'node:util';

import {
  checkError,
  relativeError,
} from '../../../tests/browser/support/accuracy.mjs';
import {launchChromium} from '../../../tests/browser/support/chromium.mjs';
import {codeBytes, compileToWasm} from '../../../tests/browser/support/cli.mjs';
import {
  MODELS,
  QUANTIZED_MINILM,
  readTensors,
} from '../../../tests/browser/support/models.mjs';
import {root} from '../../../tests/browser/support/paths.mjs';
import {ISOLATED, serve} from '../../../tests/browser/support/server.mjs';
import {median, printHeader, printRow} from '../report.mjs';

const {values: flags, positionals: names} = parseArgs({
  allowPositionals: true,
  options: {
    rounds: {type: 'string', default: '5'},
    threads: {type: 'string', default: '1'},
  },
});
for (const [name, text] of Object.entries(flags)) {
  if (/^[1-9]\d*$/.test(text)) continue;
  throw new Error(`--${name} is "${text}", but must be a positive integer`);
}
const KNOWN = [...MODELS, QUANTIZED_MINILM];
const models = names.length === 0 ? KNOWN : names.map(findModel);

// The first is the peer.
const CONTESTANTS = {
  'onnxruntime-web': {engine: 'onnxruntime'},
  WeldNN: {engine: 'weldnn', build: 'default'},
  'relaxedSimd: false': {
    engine: 'weldnn',
    build: 'default',
    options: {relaxedSimd: false},
  },
  '--strict': {engine: 'weldnn', build: 'strict'},
};

function findModel(name) {
  const model = KNOWN.find((other) => other.name === name);
  if (model) return model;
  throw new Error(`"${name}" is none of ${KNOWN.map((other) => other.name)}`);
}

async function takeTurn(model, contestant) {
  const job = {
    ...contestant,
    model: model.name,
    folder: `${model.name}/${contestant.build}`,
    dimensions: model.dimensions,
    inputs: Object.keys(readTensors(model, 'inputs')),
    threads: Number(flags.threads),
  };
  const page = await browser.newPage();
  await setTimeout(500); // Until the last page's process has gone.
  await page.goto(
    `${server.url}?${new URLSearchParams({job: JSON.stringify(job)})}`,
  );
  const {first, runs, output} = await page.evaluate(() => self.turn);
  await page.close();
  const [expected] = Object.values(readTensors(model, 'outputs'));
  checkError(relativeError(output, expected.data), job.engine, model.tolerance);
  return {first, run: median(runs)};
}

function sizesOf(model, {build}) {
  const size = (...path) => statSync(join(...path)).size;
  if (build) {
    const folder = join(compiled, model.name, build);
    return [codeBytes(folder), size(folder, 'weights.bin')];
  }
  const code =
    size(peer, 'ort.wasm.min.mjs') +
    size(peer, 'ort-wasm-simd-threaded.mjs') +
    size(peer, 'ort-wasm-simd-threaded.wasm');
  return [code, size(model.onnx)];
}

async function compare(model) {
  compileToWasm(model, join(compiled, model.name, 'default'));
  compileToWasm(model, join(compiled, model.name, 'strict'), ['--strict']);
  const contestants = Object.entries(CONTESTANTS);
  const rounds = [];
  while (rounds.length < Number(flags.rounds)) {
    const turns = [];
    for (const [, contestant] of contestants) {
      turns.push(await takeTurn(model, contestant));
    }
    rounds.push(turns);
  }
  contestants.forEach(([name, contestant], i) => {
    const time = (key) => {
      const ms = median(rounds.map((turns) => turns[i][key]));
      const ratio = median(
        rounds.map((turns) => turns[i][key] / turns[0][key]),
      );
      return `${ms.toFixed(ms < 100 ? 1 : 0)} (${ratio.toFixed(2)})`;
    };
    const [code, weights] = sizesOf(model, contestant);
    const sizes = [(code / 1e3).toFixed(0), (weights / 1e6).toFixed(1)];
    printRow(model.name, name, time('run'), time('first'), ...sizes);
  });
}

const compiled = mkdtempSync(join(tmpdir(), 'weldnn-wasm-'));
const peer = join(root, 'node_modules/onnxruntime-web/dist');
const server = await serve(
  {
    '/': import.meta.dirname,
    '/compiled/': compiled,
    '/onnxruntime/': peer,
    '/support/': join(root, 'tests/browser/support'),
    ...Object.fromEntries(
      models.map(({name, folder}) => [`/${name}/`, folder]),
    ),
  },
  ISOLATED,
);
const browser = await launchChromium();
try {
  console.log(`Chromium ${browser.version()}, ${flags.threads} thread(s)\n`);
  printHeader(
    'model',
    'engine',
    'run, ms',
    'first result, ms',
    'code, KB',
    'weights, MB',
  );
  for (const model of models) await compare(model);
} finally {
  await browser.close();
  server.close();
  rmSync(compiled, {recursive: true});
}
