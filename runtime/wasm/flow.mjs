// One run of a model's stages, branches and loops, as api/session/staged.cc
// does it natively.

import {bytesOf, countOf, isSameShape} from './elements.mjs';
import {Region} from './heap.mjs';
import {runStage} from './stage.mjs';
import {Tensor} from './tensor.mjs';

/** @typedef {import('./plan.mjs').Link} Link */

const MOST_SCANNED_TRIPS = 2 ** 22;

/**
 * What a loop keeps of one trip, outside the module's memory.
 * @typedef {import('./plan.mjs').Type & {bytes: Uint8Array}} Entry
 */

/**
 * @param {Tensor} tensor
 * @param {string} what
 */
function scalarOf(tensor, what) {
  if (countOf(tensor.shape) === 1) return Number(tensor.read()[0]);
  throw new TypeError(`${what} is [${tensor.shape}], but must be one number`);
}

export class Flow {
  #plan;
  #engine;
  /** @type {(Tensor | undefined)[]} */
  #slots = [];

  /**
   * @param {import('./plan.mjs').Plan} plan
   * @param {import('./engine.mjs').Engine} engine
   */
  constructor(plan, engine) {
    this.#plan = plan;
    this.#engine = engine;
    for (const constant of plan.constants) {
      const {dataType, shape, address, slot} = constant;
      const region = new Region(engine.heap, address, bytesOf(dataType, shape));
      this.#slots[slot] = new Tensor(constant, region);
    }
  }

  /**
   * @param {import('./plan.mjs').Block} block
   * @param {Tensor[]} inputs
   * @returns {Tensor[]}
   */
  run(block, inputs) {
    if (block.error) throw new TypeError(block.error);
    this.#store(block.inputs, inputs);
    for (const step of block.steps) {
      const operands = this.#load(step.inputs);
      let results;
      if ('variants' in step) {
        this.#collect();
        const variants = step.variants.map((i) => this.#plan.variants[i]);
        results = runStage(this.#engine, variants, operands);
      } else if ('branches' in step) {
        const holds = scalarOf(operands[0], `${step.place}: the condition`);
        results = this.run(step.branches[holds ? 0 : 1], []);
      } else {
        results = this.#loop(step, operands);
      }
      this.#store(step.outputs, results);
      for (const slot of step.spent) this.#slots[slot] = undefined;
    }
    return this.#load(block.outputs);
  }

  /** @param {number[]} slots What is left out comes as undefined. */
  #load(slots) {
    return slots.map((slot) => /** @type {Tensor} */ (this.#slots[slot]));
  }

  /**
   * @param {number[]} slots
   * @param {Tensor[]} tensors
   */
  #store(slots, tensors) {
    slots.forEach((slot, i) => slot >= 0 && (this.#slots[slot] = tensors[i]));
  }

  /** @param {Tensor[]} others That are in use, and in no slot. */
  #collect(others = []) {
    const used = [...this.#slots, ...others].map((tensor) => tensor?.region);
    this.#engine.heap.collect(new Set(used));
  }

  /**
   * @param {Link & import('./plan.mjs').Loop} loop
   * @param {Tensor[]} operands
   */
  #loop({place, body, stacks, outputs}, [count, condition, ...carried]) {
    const {heap} = this.#engine;
    const most = count
      ? scalarOf(count, `${place}: the count of trips`)
      : Infinity;
    condition ??= Tensor.create(
      heap,
      {dataType: 'uint8', shape: []},
      Uint8Array.of(1),
    );
    const size = carried.length;
    /** @type {Entry[][]} */
    const entries = stacks.map(() => []);
    for (let trip = 0; trip < most; ++trip) {
      if (!scalarOf(condition, `${place}: the condition`)) break;
      this.#collect([condition, ...carried]);
      const bytes = new Uint8Array(BigInt64Array.of(BigInt(trip)).buffer);
      const number = Tensor.create(heap, {dataType: 'int64', shape: []}, bytes);
      [condition, ...carried] = this.run(body, [number, condition, ...carried]);
      carried.splice(size).forEach((tensor, i) => {
        if (!(outputs[size + i] >= 0)) return;
        if (trip === MOST_SCANNED_TRIPS) {
          throw new RangeError(
            `${place}: a scanned output is beyond the limit of ${trip} trips`,
          );
        }
        const {dataType, shape} = tensor;
        entries[i].push({
          dataType,
          shape,
          bytes: new Uint8Array(tensor.read().buffer),
        });
      });
    }
    return [
      ...carried,
      ...stacks.map((x, i) => this.#stack(place, x, entries[i])),
    ];
  }

  /**
   * @param {string} place
   * @param {import('./plan.mjs').Stack} stack
   * @param {Entry[]} entries
   */
  #stack(place, {axis, isReversed, empty}, entries) {
    const {heap} = this.#engine;
    if (entries.length === 0) return Tensor.create(heap, empty);
    if (isReversed) entries.reverse();
    const [{dataType, shape}] = entries;
    const odd = entries.find((entry) => !isSameShape(entry.shape, shape));
    if (odd) {
      throw new TypeError(
        `${place}: a scanned output is [${shape}] in one trip and ` +
          `[${odd.shape}] in another, but must have one shape`,
      );
    }
    const stack = Tensor.create(heap, {
      dataType,
      shape: shape.toSpliced(axis, 0, entries.length),
    });
    const target = stack.region.view();
    const run = bytesOf(dataType, shape.slice(axis));
    for (let from = 0, to = 0; to < target.length; from += run) {
      for (const {bytes} of entries) {
        target.set(bytes.subarray(from, from + run), to);
        to += run;
      }
    }
    return stack;
  }
}
