// Converts WebNN's dictionaries of a data type and a shape.

import {enumOf, membersOf, missing} from './conversions.js';
import {sequenceOf, toUnsignedLong} from './conversions.js';
import {table} from './table.js';

/** @import {Descriptor} from '../backend.js' */

export const toDataType = enumOf(table.anyTensor.dataTypes);
const toShape = sequenceOf(toUnsignedLong);

/**
 * @param {unknown} value An MLOperandDescriptor.
 * @returns {Descriptor}
 */
export function toDescriptor(value) {
  const member = membersOf(value, 'descriptor');
  return {
    dataType: member('dataType', toDataType) ?? missing('descriptor.dataType'),
    shape: member('shape', toShape) ?? missing('descriptor.shape'),
  };
}

/** @param {unknown} value An MLTensorDescriptor. */
export function toUsage(value) {
  const member = membersOf(value, 'descriptor');
  return {
    readable: member('readable', Boolean) ?? false,
    writable: member('writable', Boolean) ?? false,
  };
}
