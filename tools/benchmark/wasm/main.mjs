// The engines take turns in each host. A figure is the median over the rounds,
// and so is a ratio.

import {mkdtempSync, readFileSync, rmSync, statSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {parseArgs} from 'node:util';

import {
  checkError,
  relativeError,
} from '../../../tests/browser/support/accuracy.mjs';
import {codeBytes, compileToWasm} from '../../../tests/browser/support/cli.mjs';
import {
  MODELS,
  QUANTIZED_MINILM,
  readTensors,
} from '../../../tests/browser/support/models.mjs';
import {cache, root} from '../../../tests/browser/support/paths.mjs';
import {median, printHeader, printRow} from '../report.mjs';
import {inChromium, inNode} from './hosts.mjs';

const {values: flags, positionals: names} = parseArgs({
  allowPositionals: true,
  options: {
    rounds: {type: 'string', default: '5'},
    threads: {type: 'string', default: '1'},
    host: {type: 'string', multiple: true, default: ['chromium', 'node']},
  },
});
for (const name of ['rounds', 'threads']) {
  if (/^[1-9]\d*$/.test(flags[name])) continue;
  throw new Error(
    `--${name} is "${flags[name]}", but must be a positive integer`,
  );
}

const decoderFolder = join(cache, 'models/generation/genai-int4');
// Those with no sample output are checked against the peer's.
const KNOWN = [
  ...[...MODELS, QUANTIZED_MINILM].map((x) => ({...x, workload: 'sample'})),
  {
    ...QUANTIZED_MINILM,
    name: 'sentences',
    workload: 'sentences',
    dimensions: {},
  },
  {
    name: 'generation',
    workload: 'generation',
    folder: decoderFolder,
    onnx: join(decoderFolder, 'model.onnx'),
    externalData: 'model.onnx.data',
    dimensions: {},
    // Each product's input is rounded to 8 bits, as in the quantized MiniLM.
    tolerance: QUANTIZED_MINILM.tolerance,
  },
];
const models = names.length === 0 ? KNOWN : names.map(findModel);

// The first is the peer.
const CONTESTANTS = [
  {name: 'onnxruntime-web', engine: 'onnxruntime'},
  {name: 'WeldNN', engine: 'weldnn', build: 'default'},
  {
    name: 'relaxedSimd: false',
    engine: 'weldnn',
    build: 'default',
    options: {relaxedSimd: false},
  },
  {name: '--strict', engine: 'weldnn', build: 'strict', only: 'resnet18'},
];
const contestantsOf = ({name}) =>
  CONTESTANTS.filter(({only = name}) => only === name);

function findModel(name) {
  const model = KNOWN.find((other) => other.name === name);
  if (model) return model;
  throw new Error(`"${name}" is none of ${KNOWN.map((other) => other.name)}`);
}

function jobOf(host, model, {engine, build, options}) {
  const {workload, dimensions, externalData} = model;
  const generates = workload === 'generation';
  const config =
    generates && readFileSync(join(model.folder, 'genai_config.json'));
  return {
    ...{engine, options, workload, dimensions, externalData},
    folder: host.urlOf(model.folder),
    compiled: `${host.urlOf(compiled)}${model.name}/${build}/`,
    peer: host.urlOf(peer),
    inputs: generates ? [] : Object.keys(readTensors(model, 'inputs')),
    decoder: generates && JSON.parse(config).model.decoder,
    threads: Number(flags.threads),
  };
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
  const external = model.externalData
    ? size(model.folder, model.externalData)
    : 0;
  return [code, size(model.onnx) + external];
}

async function compare(host, model) {
  const contestants = contestantsOf(model);
  let expected =
    model.workload === 'sample'
      ? Object.values(readTensors(model, 'outputs'))[0].data
      : undefined;
  const rounds = [];
  while (rounds.length < Number(flags.rounds)) {
    const turns = [];
    for (const contestant of contestants) {
      const {first, runs, output} = await host.takeTurn(
        jobOf(host, model, contestant),
      );
      expected ??= output;
      checkError(
        relativeError(output, expected),
        contestant.name,
        model.tolerance,
      );
      turns.push({first, run: median(runs)});
    }
    rounds.push(turns);
  }
  contestants.forEach((contestant, i) => {
    const time = (key) => {
      const ms = median(rounds.map((turns) => turns[i][key]));
      const ratio = median(
        rounds.map((turns) => turns[i][key] / turns[0][key]),
      );
      return `${ms.toFixed(ms < 100 ? 1 : 0)} (${ratio.toFixed(2)})`;
    };
    const [code, weights] = sizesOf(model, contestant);
    const sizes = [(code / 1e3).toFixed(0), (weights / 1e6).toFixed(1)];
    printRow(model.name, contestant.name, time('run'), time('first'), ...sizes);
  });
}

async function compareAll(hostName) {
  const host =
    hostName === 'chromium'
      ? await inChromium([compiled, peer, ...models.map(({folder}) => folder)])
      : inNode(hostName);
  try {
    console.log(`\n${host.title}, ${flags.threads} thread(s)\n`);
    printHeader(
      'model',
      'engine',
      'run, ms',
      'first result, ms',
      'code, KB',
      'weights, MB',
    );
    for (const model of models) await compare(host, model);
  } finally {
    await host.close();
  }
}

const compiled = mkdtempSync(join(tmpdir(), 'weldnn-wasm-'));
const peer = join(root, 'node_modules/onnxruntime-web/dist');
try {
  for (const model of models) {
    for (const build of new Set(
      contestantsOf(model).flatMap(({build}) => build ?? []),
    )) {
      compileToWasm(
        model,
        join(compiled, model.name, build),
        build === 'strict' ? ['--strict'] : [],
      );
    }
  }
  for (const hostName of flags.host) await compareAll(hostName);
} finally {
  rmSync(compiled, {recursive: true});
}
