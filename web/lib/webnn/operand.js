import {Interface, illegalConstructor} from './interface.js';

/**
 * @import {Dimension, Id, NewOperand} from '../backend.js'
 * @typedef {{builder: Id, index: number, dataType: string,
 *     shape: readonly Dimension[] | null}} OperandState
 */

export class MLOperand {
  constructor() {
    illegalConstructor();
  }

  get dataType() {
    return operands.of(this).dataType;
  }

  get shape() {
    return operands.of(this).shape;
  }
}

/** @type {Interface<OperandState>} */
export const operands = new Interface('MLOperand', MLOperand);

/**
 * @param {Id} builder
 * @param {NewOperand} operand
 */
export function wrapOperand(builder, {index, dataType, shape}) {
  const frozen = shape ? Object.freeze(shape) : null;
  return operands.wrap({builder, index, dataType, shape: frozen});
}

/**
 * The backend refuses -1 as another builder's operand.
 * @param {Id} builder
 * @param {OperandState} operand
 */
export function indexIn(builder, operand) {
  return operand.builder === builder ? operand.index : -1;
}
