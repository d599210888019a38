// Makes MLOpSupportLimits from the operator table.

import {table} from './table.js';

/** @import {OperatorInfo, TensorInfo} from '../backend.js' */

/**
 * The ranks of the results that WebNN lists one by one, as output0 and so on.
 * @type {Record<string, number[] | undefined>}
 */
const RESULT_RANKS = {gru: [3, 4], lstm: [3, 3, 4], lstmCell: [2, 2]};

/**
 * The operands and results that have limits of their own.
 * @param {OperatorInfo} operator
 * @returns {TensorInfo[]}
 */
export function limitedTensors({name, operands, result}) {
  const results = RESULT_RANKS[name]?.map((rank, i) => ({
    ...result,
    name: `output${i}`,
    minRank: rank,
    maxRank: rank,
  }));
  return [...operands, ...(results ?? [result])];
}

/** @param {TensorInfo} tensor */
function tensorLimits({dataTypes, minRank, maxRank}) {
  return {dataTypes: [...dataTypes], rankRange: {max: maxRank, min: minRank}};
}

/** @param {OperatorInfo} operator */
function operatorLimits(operator) {
  return Object.fromEntries(
    limitedTensors(operator).map((each) => [each.name, tensorLimits(each)]),
  );
}

/** A new object each time, since the caller may change it. */
export function supportLimits() {
  return {
    // The layout that convolutions run in. The other costs a transpose at the
    // graph's edges.
    preferredInputLayout: 'nhwc',
    maxTensorByteLength: table.maxTensorByteLength,
    input: tensorLimits(table.anyTensor),
    constant: tensorLimits(table.anyTensor),
    output: tensorLimits(table.anyTensor),
    ...Object.fromEntries(
      table.operators.map((each) => [each.name, operatorLimits(each)]),
    ),
  };
}
