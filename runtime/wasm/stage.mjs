// Runs one stage: it chooses a program, and gives its tensors their places.

import {Sizing} from './sizing.mjs';
import {Tensor, rowsOf} from './tensor.mjs';

/** @typedef {import('./engine.mjs').Engine} Engine */
/** @typedef {import('./plan.mjs').Variant} Variant */

const LEAST_SPARE_ROWS = 128;

/**
 * The rows that all of a call's caches are to have room for.
 * @param {Variant} variant
 * @param {Tensor[]} inputs
 * @param {import('./plan.mjs').Type[]} outputs
 */
function capacityFor({growths}, inputs, outputs) {
  const most = Math.max(...growths.map(([, i]) => rowsOf(outputs[i].shape)));
  const capacity = inputs[growths[0][0]].room?.capacity ?? 0;
  if (capacity >= most) return capacity;
  return most + Math.max(Math.floor(most / 4), LEAST_SPARE_ROWS);
}

/**
 * @param {Engine} engine
 * @param {Variant} variant
 * @param {Sizing} sizing
 * @param {Tensor[]} inputs
 */
function prepare(engine, variant, sizing, inputs) {
  const {heap} = engine;
  const types = variant.outputs.map(sizing.typeOf);
  /** @type {Tensor[]} */
  const reads = [];
  /** @type {Tensor[]} */
  const grown = [];
  if (variant.growths.length > 0) {
    const capacity = capacityFor(variant, inputs, types);
    sizing.setRoom(capacity);
    for (const [input, output] of variant.growths) {
      grown[output] = reads[input] = inputs[input].grown(
        heap,
        types[output],
        capacity,
      );
    }
  }
  inputs.forEach((input, i) => (reads[i] ??= input.dense(heap)));
  const outputs = types.map((type, i) => grown[i] ?? Tensor.create(heap, type));
  return {
    outputs,
    frame: engine.frameFor(variant, sizing, [...reads, ...outputs]),
  };
}

/**
 * False if the program has guessed wrong, which voids its results.
 * @param {Variant} variant
 * @param {Sizing} sizing
 * @param {Tensor} ranges For each check, its least indices and its greatest.
 */
function checkIndices({checks}, sizing, ranges) {
  const indices = ranges.read();
  let next = 0;
  for (const {place, sizes} of checks) {
    for (const size of [...sizes, ...sizes].map(sizing.at)) {
      const index = indices[next++];
      if (place === null) {
        if (Number(index) !== 0) return false;
      } else if (index < -size || index >= size) {
        throw new RangeError(
          `${place}: index ${index} is out of range for size ${size}`,
        );
      }
    }
  }
  return true;
}

/**
 * @param {Engine} engine
 * @param {Variant[]} variants
 * @param {Tensor[]} inputs
 * @returns {Tensor[]}
 */
export function runStage(engine, variants, inputs) {
  const shapes = inputs.map(({shape}) => shape);
  let mayGuess = !inputs.some(({foilsGuesses}) => foilsGuesses);
  /** @type {import('./sizing.mjs').Refusal[]} */
  const refusals = [];
  for (const variant of variants) {
    if (!mayGuess && variant.checks.some(({place}) => place === null)) continue;
    const sizing = new Sizing(variant, shapes);
    if (sizing.refusal) {
      if (!variant.isShortcut) refusals.push(sizing.refusal);
      continue;
    }
    const {outputs, frame} = prepare(engine, variant, sizing, inputs);
    engine.run(variant, frame);
    const ranges = variant.checks.length > 0 && outputs.pop();
    if (ranges && !checkIndices(variant, sizing, ranges)) {
      mayGuess = false;
      continue;
    }
    for (const output of outputs) output.foilsGuesses = !mayGuess;
    return outputs;
  }
  // The first program is the most general.
  throw new TypeError(
    refusals.find(({isMisfit}) => !isMisfit)?.message ??
      `there is no program for these sizes: ${refusals[0].message}`,
  );
}

/**
 * A browser first runs a kernel as slow code, and optimizes it in the
 * background once it has proved hot. One task proves that, whatever the memory
 * holds, so it can be done while the weights are on their way. Each turn of
 * this does it for one kernel that is long enough to share among threads.
 * @param {Engine} engine
 * @param {Variant[]} variants
 */
export function* warmKernels(engine, variants) {
  const warm = new Set();
  for (const variant of variants) {
    const shapes = variant.inputs.map(({shape}) =>
      shape.map((x) => (x < 0 ? variant.symbols[~x].hint : x)),
    );
    const sizing = new Sizing(variant, shapes);
    if (sizing.refusal) continue;
    let frame;
    for (const step of variant.repeats.flatMap(({steps}) => steps)) {
      const [kernel, tasks, parallel] = step;
      if (
        warm.has(kernel) ||
        Math.min(sizing.at(tasks), sizing.at(parallel)) < 1
      )
        continue;
      if (!frame) {
        engine.heap.collect(new Set());
        const inputs = variant.inputs.map((port) =>
          Tensor.create(engine.heap, sizing.typeOf(port)),
        );
        ({frame} = prepare(engine, variant, sizing, inputs));
      }
      engine.runOneTask(step, frame);
      yield warm.add(kernel);
    }
  }
}
