// Converts WebNN's dictionaries of a data type and a shape.

import {enumOf, membersOf, missing} from './conversions.js';
import {sequenceOf, toUnsignedLong} from './conversions.js';
import {table} from './table.js';

/**
 * @import {Descriptor, Dimension, InputDescriptor} from '../backend.js'
 * @import {Conversion} from './conversions.js'
 */

export const toDataType = enumOf(table.anyTensor.dataTypes);
export const toShape = sequenceOf(toUnsignedLong);

/**
 * Only what the specification refuses is open, so '3' stays a number.
 * @type {Conversion<Dimension | undefined>}
 */
function toDimension(value, what) {
  if (value === null) return undefined;
  const isName = typeof value === 'string' && !Number.isFinite(+value);
  return isName ? value : toUnsignedLong(value, what);
}

/**
 * @template T
 * @param {unknown} value
 * @param {Conversion<T[]>} toExtents
 */
function toType(value, toExtents) {
  const member = membersOf(value, 'descriptor');
  return {
    dataType: member('dataType', toDataType) ?? missing('descriptor.dataType'),
    shape: member('shape', toExtents) ?? missing('descriptor.shape'),
  };
}

/** @type {(value: unknown) => Descriptor} */
export const toDescriptor = (value) => toType(value, toShape);

/** @type {(value: unknown) => InputDescriptor} */
export const toInputDescriptor = (value) =>
  toType(value, sequenceOf(toDimension));

/** @param {unknown} value An MLTensorDescriptor. */
export function toUsage(value) {
  const member = membersOf(value, 'descriptor');
  return {
    readable: member('readable', Boolean) ?? false,
    writable: member('writable', Boolean) ?? false,
  };
}
