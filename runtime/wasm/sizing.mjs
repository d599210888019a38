// A program's figures at the sizes of one call. It checks what
// runtime/sizing.cc does, in the same order and the same words.

import {bitsOf, countOf} from './elements.mjs';

/** @typedef {import('./plan.mjs').Figure} Figure */
/** @typedef {import('./plan.mjs').Variant} Variant */

const MOST_EXTENT = 2 ** 31 - 1;
const MOST_TENSOR_GIB = 64;

/**
 * @param {number} kind Operation::Kind of base/dim.h.
 * @param {number} a
 * @param {number} b
 * @returns {number} NaN for what is not exact, or divides by less than 1.
 */
function compute(kind, a, b) {
  if (kind > 2) return kind === 3 ? Math.min(a, b) : Math.max(a, b);
  if (kind === 2 && !(b >= 1 && Number.isSafeInteger(a))) return NaN;
  const result = kind === 0 ? a + b : kind === 1 ? a * b : Math.floor(a / b);
  return Number.isSafeInteger(result) ? result + 0 : NaN;
}

/**
 * Why a program does not serve a call. With `isMisfit`, another one may.
 * @typedef {{message: string, isMisfit?: boolean}} Refusal
 */

export class Sizing {
  #variant;
  #shapes;

  /**
   * @param {Variant} variant
   * @param {number[][]} shapes Of its inputs.
   */
  constructor(variant, shapes) {
    this.#variant = variant;
    this.#shapes = shapes;
    /** @type {number[]} The symbols', and then the rows'. */
    this.values = variant.symbols.map((_, i) => (i === variant.room ? 1 : 0));
    /** @type {Refusal | undefined} */
    this.refusal = this.#bind();
    if (this.refusal) return;
    this.#evaluate();
    this.refusal = this.#checkConditions() ?? this.#checkSizes();
  }

  /** @param {Figure} figure */
  at = (figure) => (figure < 0 ? this.values[~figure] : figure);

  /** @param {import('./plan.mjs').Type} port */
  typeOf = ({dataType, shape}) => ({dataType, shape: shape.map(this.at)});

  /** @param {number} rows */
  setRoom(rows) {
    this.values[/** @type {number} */ (this.#variant.room)] = rows;
    this.#evaluate();
  }

  #evaluate() {
    const {values, at} = this;
    let next = this.#variant.symbols.length;
    for (const row of this.#variant.rows) {
      values[next++] =
        row[0] < 0 ? row[1] : compute(row[0], at(row[1]), at(row[2]));
    }
  }

  /** @returns {Refusal | undefined} */
  #bind() {
    const {inputs, symbols} = this.#variant;
    for (const [input, {name, shape}] of inputs.entries()) {
      const given = this.#shapes[input];
      if (given.length !== shape.length) {
        const message = `input ${JSON.stringify(name)} has rank ${given.length}, but must have ${shape.length}`;
        return {message, isMisfit: true};
      }
      /** @type {(axis: number, fact: string, isMisfit?: boolean) => Refusal} */
      const refuse = (axis, fact, isMisfit = true) => ({
        message: `${this.#describe(input, axis)}, but ${fact}`,
        isMisfit,
      });
      for (const [axis, figure] of shape.entries()) {
        const size = given[axis];
        if (figure >= 0) {
          if (size === figure) continue;
          return refuse(axis, `must be ${figure}`);
        }
        const {min, max} = symbols[~figure];
        // A 0 is left to a program in which it is a number.
        if (size === 0 && min === 1) return refuse(axis, 'must be at least 1');
        if (size < min || size > max) {
          return refuse(axis, `must be from ${min} to ${max}`, false);
        }
        if ((this.values[~figure] ||= size) !== size) {
          return refuse(
            axis,
            `${this.#sourcesOf([figure])}, and the two must be equal`,
          );
        }
      }
    }
  }

  /**
   * A demand may stem from what a guard assumes, so it counts only if all
   * guards hold. Yet a broken one is often why a guard fails.
   * @returns {Refusal | undefined}
   */
  #checkConditions() {
    let demand;
    for (const {left, right, isEqual, isGuard, text} of this.#variant
      .conditions) {
      const excess = this.at(left) - this.at(right);
      if (isEqual ? excess === 0 : excess >= 0) continue;
      const sources = this.#sourcesOf([left, right]);
      if (isGuard) {
        const also = demand ? `; also, ${demand.message}` : '';
        const message = `${sources}, but the program was compiled for ${text}${also}`;
        return {message, isMisfit: true};
      }
      demand ??= {message: `${sources}, but the model needs ${text}`};
    }
    return demand;
  }

  /** @returns {Refusal | undefined} */
  #checkSizes() {
    const {outputs, tensors} = this.#variant;
    for (const {name, dataType, shape} of outputs) {
      const refusal = this.#checkTensor(bitsOf(dataType), shape, name);
      if (refusal) return refusal;
    }
    for (const [bits, shape] of tensors) {
      const refusal = this.#checkTensor(bits, shape);
      if (refusal) return refusal;
    }
    const lacking = this.values.findIndex(Number.isNaN);
    if (lacking < 0) return;
    const sources = this.#sourcesOf([~lacking]);
    return {
      message: `${sources}, so a size overflows or divides by less than 1`,
    };
  }

  /**
   * @param {number} bits
   * @param {Figure[]} figures
   * @param {string} [output] Its name, unless it is one in between.
   * @returns {Refusal | undefined}
   */
  #checkTensor(bits, figures, output) {
    const shape = figures.map(this.at);
    const least = output === undefined ? 1 : 0;
    const axis = shape.findIndex((x) => !(x >= least && x <= MOST_EXTENT));
    if (axis < 0 && countOf(shape) * bits <= MOST_TENSOR_GIB * 2 ** 33) return;
    const sources = this.#sourcesOf(axis < 0 ? figures : [figures[axis]]);
    const tensor = JSON.stringify(output) ?? 'an intermediate tensor';
    const fact =
      axis < 0
        ? `is larger than the limit of ${MOST_TENSOR_GIB} GiB for a tensor`
        : Number.isNaN(shape[axis])
          ? 'has a dimension that overflows or divides by less than 1'
          : `has a dimension of ${shape[axis]}, but each must be from 1 to ${MOST_EXTENT}`;
    return {message: `${sources}, so ${tensor}, [${shape}], ${fact}`};
  }

  /**
   * Such as `dimension 1 (tokens) of input "ids" is 7`.
   * @param {number} input
   * @param {number} axis
   */
  #describe(input, axis) {
    const {name, shape} = this.#variant.inputs[input];
    const symbol = this.#variant.symbols[~shape[axis]];
    return (
      `dimension ${axis}${symbol ? ` (${symbol.name})` : ''} of input ` +
      `${JSON.stringify(name)} is ${this.#shapes[input][axis]}`
    );
  }

  /**
   * The first extent of each symbol that these depend on.
   * @param {Figure[]} figures
   */
  #sourcesOf(figures) {
    const {inputs, symbols, rows} = this.#variant;
    const needed = new Set(figures);
    for (const figure of needed) {
      const row = rows[~figure - symbols.length];
      if (row?.[0] >= 0) needed.add(row[1]).add(row[2]);
    }
    const sources = inputs.flatMap(({shape}, input) =>
      shape.flatMap((figure, axis) =>
        figure < 0 && needed.delete(figure) ? this.#describe(input, axis) : [],
      ),
    );
    return sources.join(' and ') || 'the sizes are fixed';
  }
}
