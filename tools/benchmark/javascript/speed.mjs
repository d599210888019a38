// Times onnxruntime-web on navigator.ml, in Node and in Electron, against its
// own WebAssembly there and against `weldnn bench`. All have one thread.

import {configure} from 'weldnn';
import 'weldnn/install';

import {checkError} from '../../../tests/browser/support/accuracy.mjs';
import {weldnn} from '../../../tests/browser/support/cli.mjs';
import * as electron from '../../../tests/browser/support/electron.mjs';
import {MODELS} from '../../../tests/browser/support/models.mjs';
import {openModel} from '../../../tests/browser/support/onnxruntime.mjs';
import {median, printHeader, printRow} from '../report.mjs';

const ROUNDS = 15;
const SECONDS = 0.2;

function timeNative(model) {
  const flags = ['--threads=1', '--json', `--seconds=${SECONDS}`];
  return JSON.parse(weldnn('bench', model, flags)).median_ms;
}

/**
 * Gives each contender's time in each round. A shared machine has slow spells,
 * so turns are short, and ratios are taken within a round.
 */
async function measure(model, hosts) {
  const times = {native: []};
  const opened = {};
  for (const provider of ['webnn', 'wasm']) {
    for (const [host, open] of Object.entries(hosts)) {
      const name = `${host} ${provider}`;
      opened[name] = await open(model, provider);
      checkError(await opened[name].error(), name);
      await opened[name].time(1); // V8 optimizes meanwhile.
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
  return times;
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

printHeader(
  'model',
  'in',
  'WebNN, ms',
  'wasm, ms',
  'native, ms',
  'WebNN / wasm',
  'WebNN / native',
);
try {
  for (const model of MODELS) {
    const times = await measure(model, hosts);
    for (const host of Object.keys(hosts)) {
      const ours = times[`${host} webnn`];
      const peers = [times[`${host} wasm`], times.native];
      const ratios = peers.map((peer) => ours.map((time, i) => time / peer[i]));
      printRow(
        model.name,
        host,
        ...[ours, ...peers].map((x) => median(x).toFixed(1)),
        ...ratios.map((x) => median(x).toFixed(2)),
      );
    }
  }
} finally {
  await window?.close();
}
