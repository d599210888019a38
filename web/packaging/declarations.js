// Prints the TypeScript declarations that follow from the operator table.

import {signatureOf} from '../lib/webnn/arguments.js';
import {table} from '../lib/webnn/table.js';

/**
 * @import {OperatorInfo} from '../lib/backend.js'
 * @import {Parameter} from '../lib/webnn/arguments.js'
 */

/** @param {string[]} choices */
const union = (choices) => choices.map((choice) => `'${choice}'`).join(' | ');

/** @param {Parameter} parameter */
function typeOf(parameter) {
  if (!('kind' in parameter)) {
    return parameter.passing === 'list' ? 'Iterable<MLOperand>' : 'MLOperand';
  }
  return {
    boolean: 'boolean',
    unsigned: 'number',
    signed: 'number',
    double: 'number',
    number: 'MLNumber',
    enum: union(parameter.choices),
    unsignedList: 'Iterable<number>',
    unsignedOrList: 'number | Iterable<number>',
    floatList: 'Iterable<number>',
    enumList: `Iterable<${union(parameter.choices)}>`,
  }[parameter.kind];
}

/** @param {Parameter} option */
function member(option) {
  const note =
    'kind' in option ? `  /** Left out: ${option.whenAbsent}. */\n` : '';
  return `${note}  ${option.name}?: ${typeOf(option)};\n`;
}

/** Operators whose names start or end in one of these share a dictionary. */
const FAMILIES = Object.entries({
  ArgMinMax: /^arg/,
  Gather: /^gather/,
  Pad: /^pad/,
  Pool2d: /Pool2d$/,
  Reduce: /^reduce/,
  Scatter: /^scatter/,
  Split: /^split/,
});

/**
 * The specification's name for the type of its options.
 * @param {OperatorInfo} operator
 */
function dictionaryName(operator) {
  if (signatureOf(operator).options.length === 0) return 'MLOperatorOptions';
  const {name} = operator;
  const family = FAMILIES.find(([, pattern]) => pattern.test(name))?.[0];
  return `ML${family ?? name[0].toUpperCase() + name.slice(1)}Options`;
}

/** @param {OperatorInfo} operator */
function dictionary(operator) {
  const members = signatureOf(operator).options.map(member).join('');
  const name = dictionaryName(operator);
  return (
    members &&
    `export interface ${name} extends MLOperatorOptions {\n${members}}\n\n`
  );
}

/** @param {OperatorInfo} operator */
function method(operator) {
  const parameters = [
    ...signatureOf(operator).positional.map(
      (each) => `${each.name}: ${typeOf(each)}`,
    ),
    `options?: ${dictionaryName(operator)}`,
  ];
  const list = operator.result.passing === 'list' ? '[]' : '';
  return `    ${operator.name}(${parameters.join(', ')}): MLOperand${list};`;
}

/** @param {OperatorInfo} operator */
function limits(operator) {
  const names = operator.limited.map(({name}) => name);
  return `  ${operator.name}: Record<${union(names)}, MLTensorLimits>;`;
}

console.log(`// Generated from the operator table.

import type {MLNumber, MLOperand, MLOperatorOptions, MLTensorLimits} from '../types/index.js';

export type MLOperandDataType = ${union(table.anyTensor.dataTypes)};

${[...new Set(table.operators.map(dictionary))].join('')}\
declare module '../types/index.js' {
  interface MLGraphBuilder {
${table.operators.map(method).join('\n')}
  }
}

export interface MLOpSupportLimits {
  preferredInputLayout: 'nchw' | 'nhwc';
  maxTensorByteLength: number;
  input: MLTensorLimits;
  constant: MLTensorLimits;
  output: MLTensorLimits;
${table.operators.map(limits).join('\n')}
}`);
