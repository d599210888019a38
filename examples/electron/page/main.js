// Classifies the picture on both back ends whenever it changes.

import {loadClassifier} from './classifier.js';
import {Sketchpad} from './sketchpad.js';

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);

/** @param {unknown} message */
function say(message) {
  find('[role=status]').textContent = message;
}

/** @param {string[][]} rows */
function showTable(rows) {
  /** @type {HTMLTableSectionElement} */
  const body = find('tbody');
  body.replaceChildren();
  for (const cells of rows) {
    const row = body.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
  }
}

async function start() {
  const labels = (await (await fetch('labels.txt')).text()).split('\n');
  const onWebNN = await loadClassifier('webnn');
  const onWasm = await loadClassifier('wasm');

  /** @param {ImageData} image */
  async function classify(image) {
    say('Classifying…');
    const results = [await onWebNN(image), await onWasm(image)];
    const [{probabilities, milliseconds}, wasm] = results;
    const likeliest = [...probabilities.keys()]
      .sort((a, b) => probabilities[b] - probabilities[a])
      .slice(0, 5);
    showTable([
      ['Time', ...results.map((x) => `${x.milliseconds.toFixed(1)} ms`)],
      ...likeliest.map((i) => [
        labels[i],
        ...results.map((x) => `${(100 * x.probabilities[i]).toFixed(1)}%`),
      ]),
    ]);
    const gain = (wasm.milliseconds / milliseconds).toFixed(1);
    say(`WebNN is ${gain} times as fast, with one thread each.`);
  }

  // onnxruntime-web does one run at a time.
  let last = Promise.resolve();
  const pad = new Sketchpad(find('canvas'), (image) => {
    last = last.then(() => classify(image)).catch(say);
  });
  find('#clear').onclick = () => pad.clear();
  const picker = find('[type=file]');
  picker.onchange = () =>
    picker.files[0] && pad.open(picker.files[0]).catch(say);
}

start().catch(say);
