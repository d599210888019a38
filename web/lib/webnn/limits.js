// Makes MLOpSupportLimits from the operator table.

import {table} from './table.js';

/** @import {OperatorInfo, TensorInfo} from '../backend.js' */

/** @param {TensorInfo} tensor */
function tensorLimits({dataTypes, minRank, maxRank}) {
  return {dataTypes: [...dataTypes], rankRange: {max: maxRank, min: minRank}};
}

/** @param {OperatorInfo} operator */
function operatorLimits(operator) {
  return Object.fromEntries(
    operator.limited.map((each) => [each.name, tensorLimits(each)]),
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
