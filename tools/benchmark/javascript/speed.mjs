// Times onnxruntime-web on navigator.ml, in Node and in Electron, against its
// own WebAssembly there and against `weldnn bench`. All have one thread.

import {execFileSync} from 'node:child_process';

import {configure} from 'weldnn';
import 'weldnn/install';

import {TOLERANCE} from '../../../tests/browser/support/accuracy.mjs';
import * as electron from '../../../tests/browser/support/electron.mjs';
import {MODELS} from '../../../tests/browser/support/models.mjs';
import {openModel} from '../../../tests/browser/support/onnxruntime.mjs';
import {cli} from '../../../tests/browser/support/paths.mjs';

const ROUNDS = 5;
const SECONDS = 0.6;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function timeNative({onnx, dimensions}) {
  const sizes = Object.entries(dimensions).map((x) => `--dim=${x.join('=')}`);
  const flags = ['--threads=1', '--no-cache', '--json', ...sizes];
  return JSON.parse(execFileSync(cli, ['bench', onnx, ...flags])).median_ms;
}

/** They take turns, so that a slow spell of the machine falls on all alike. */
async function measure(model, hosts) {
  const times = {native: []};
  const opened = {};
  for (const [host, open] of Object.entries(hosts)) {
    for (const provider of ['webnn', 'wasm']) {
      const name = `${host} ${provider}`;
      opened[name] = await open(model, provider);
      const error = await opened[name].error();
      if (!(error < TOLERANCE)) throw new Error(`${name} is off by ${error}`);
      await opened[name].time(SECONDS);
      times[name] = [];
    }
  }
  for (let round = 0; round < ROUNDS; round++) {
    times.native.push(timeNative(model));
    for (const [name, {time}] of Object.entries(opened)) {
      times[name].push(median(await time(SECONDS)));
    }
  }
  for (const {release} of Object.values(opened)) await release();
  return (name) => median(times[name]);
}

configure({threads: 1});
const hosts = {Node: openModel};
let window;
if (electron.noElectron) {
  console.error(`Leaving out Electron: ${electron.noElectron}`);
} else {
  window = await electron.openPageWithWebNN();
  hosts.Electron = (...args) => electron.openModelInPage(window.page, ...args);
}

const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(
  '| model | in | WebNN, ms | wasm, ms | native, ms | WebNN / wasm | WebNN / native |',
);
console.log('|---|---|---|---|---|---|---|');
try {
  for (const model of MODELS) {
    const timeOf = await measure(model, hosts);
    for (const host of Object.keys(hosts)) {
      const times = [`${host} webnn`, `${host} wasm`, 'native'].map(timeOf);
      const ratios = times.slice(1).map((peer) => (times[0] / peer).toFixed(2));
      printRow(model.name, host, ...times.map((x) => x.toFixed(1)), ...ratios);
    }
  }
} finally {
  await window?.close();
}
