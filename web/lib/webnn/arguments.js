// Converts the arguments of an operator's method, by its row of the table.

import {isObject, membersOf, missing, sequenceOf} from './conversions.js';
import {toDOMString, toDouble, toFloat, toLong} from './conversions.js';
import {toMLNumber, toUSVString, toUnsignedLong} from './conversions.js';
import {toWrappedUnsignedLong} from './conversions.js';
import {operands} from './operand.js';

/**
 * @import {AttributeInfo, Kind, OperatorInfo, TensorInfo} from '../backend.js'
 * @import {Conversion} from './conversions.js'
 * @import {OperandState} from './operand.js'
 * @typedef {TensorInfo | AttributeInfo} Parameter
 */

const toUnsignedLongs = sequenceOf(toUnsignedLong);

/**
 * The backend checks an enumeration, and names the label in its error.
 * @type {Record<Kind, Conversion<unknown>>}
 */
const BY_KIND = {
  boolean: Boolean,
  unsigned: toUnsignedLong,
  signed: toLong,
  double: toDouble,
  number: toMLNumber,
  enum: toDOMString,
  unsignedList: toUnsignedLongs,
  unsignedOrList: (value, what) =>
    isObject(value) && (value[Symbol.iterator] ?? null) !== null
      ? toUnsignedLongs(value, what)
      : toUnsignedLong(value, what),
  floatList: sequenceOf(toFloat),
  enumList: sequenceOf(toDOMString),
};

/**
 * Where the IDL has no [EnforceRange].
 * @type {Record<string, Conversion<unknown> | undefined>}
 */
const WRAPPING = {
  'cumulativeSum.axis': toWrappedUnsignedLong,
  'tile.repetitions': sequenceOf(toWrappedUnsignedLong),
};

// They could make an error's message read as something else.
const BIDIRECTIONAL_CONTROLS = /\p{Bidi_Control}/gu;

/**
 * @param {OperatorInfo} operator
 * @param {Parameter} parameter
 * @returns {Conversion<any>}
 */
function conversionFor(operator, parameter) {
  if ('kind' in parameter) {
    const key = `${operator.name}.${parameter.name}`;
    return WRAPPING[key] ?? BY_KIND[parameter.kind];
  }
  const {unwrap} = operands;
  return parameter.passing === 'list' ? sequenceOf(unwrap) : unwrap;
}

/**
 * A method's parameters and its options, each in WebIDL's order.
 * @param {OperatorInfo} operator
 */
export function signatureOf(operator) {
  const all = [...operator.operands, ...operator.attributes];
  return {
    positional: all.filter(({passing}) => passing !== 'option'),
    options: all
      .filter(({passing}) => passing === 'option')
      .sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}

/**
 * Gives the function that converts the arguments of one call.
 * @param {OperatorInfo} operator
 * @returns {(args: unknown[]) => {inputs: (OperandState | undefined)[],
 *     attributes: unknown[], label: string}} The lists are in the table's order.
 */
export function converterFor(operator) {
  const {positional, options} = signatureOf(operator);
  const place = `${operator.name}: `;
  return (args) => {
    if (args.length < positional.length) {
      missing(place + positional[args.length].name);
    }
    const values = new Map();
    for (const [i, parameter] of positional.entries()) {
      const convert = conversionFor(operator, parameter);
      values.set(parameter, convert(args[i], place + parameter.name));
    }
    const member = membersOf(args[positional.length], `${place}options`);
    const label = member('label', toUSVString) ?? '';
    for (const option of options) {
      values.set(option, member(option.name, conversionFor(operator, option)));
    }
    return {
      inputs: operator.operands.flatMap((operand) => values.get(operand)),
      attributes: operator.attributes.map((attribute) => values.get(attribute)),
      label: label.replace(BIDIRECTIONAL_CONTROLS, ''),
    };
  };
}
