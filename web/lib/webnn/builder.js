import {backend} from '../backend.js';
import {converterFor, signatureOf} from './arguments.js';
import {checkViewType, toBytes} from './buffers.js';
import {contexts} from './context.js';
import {isObject, recordOf, toMLNumber, toUSVString} from './conversions.js';
import {toDataType, toDescriptor, toInputDescriptor} from './descriptor.js';
import {graphs} from './graph.js';
import {Interface} from './interface.js';
import {indexIn, operands, wrapOperand} from './operand.js';
import {OwnedResource} from './resource.js';
import {table} from './table.js';
import {tensors} from './tensor.js';

/** @import {NamedIds, NewOperand, OperatorInfo, Result} from '../backend.js' */

const toNamedOperands = recordOf(operands.unwrap);

/**
 * Converting an argument can run any script, even one that builds, so each
 * method converts them all before it checks the builder's state.
 * @param {OwnedResource} builder
 * @param {() => Result<NewOperand>} add
 */
function addOperand(builder, add) {
  builder.checkAlive();
  return wrapOperand(builder.id, builder.context.take(add()));
}

export class MLGraphBuilder {
  /** @param {unknown} context */
  constructor(context) {
    const owner = contexts.unwrap(context, 'context').context;
    owner.checkAlive();
    const builder = new OwnedResource(owner, backend.createBuilder(owner.id));
    builders.wrap(builder, this);
  }

  /**
   * @param {unknown} name
   * @param {unknown} descriptor
   */
  input(name, descriptor) {
    const builder = builders.of(this);
    const text = toUSVString(name, 'name');
    const type = toInputDescriptor(descriptor);
    return addOperand(builder, () => backend.input(builder.id, text, type));
  }

  /**
   * @param {unknown} first A tensor, a descriptor or a data type.
   * @param {unknown[]} rest Nothing, a buffer or a number, respectively.
   */
  constant(first, ...rest) {
    const builder = builders.of(this);
    const {id} = builder;
    if (rest.length === 0) {
      const {resource} = tensors.unwrap(first, 'tensor');
      return addOperand(builder, () => backend.tensorConstant(id, resource.id));
    }
    if (isObject(first) || first === undefined || first === null) {
      const type = toDescriptor(first);
      const bytes = toBytes(rest[0], 'buffer');
      return addOperand(builder, () => {
        checkViewType(rest[0], type.dataType, 'buffer');
        return backend.constant(id, type, bytes);
      });
    }
    const type = toDataType(first, 'dataType');
    const value = toMLNumber(rest[0], 'value');
    return addOperand(builder, () => backend.scalarConstant(id, type, value));
  }

  /** @param {unknown} outputs */
  async build(outputs) {
    const builder = builders.of(this);
    const {context, id} = builder;
    /** @type {NamedIds} */
    const indices = toNamedOperands(outputs, 'outputs').map(
      ([name, operand]) => [name, indexIn(id, operand)],
    );
    builder.checkAlive();
    const built = context.take(backend.build(id, indices), 'OperationError');
    builder.end('the builder has already built its graph');
    const result = await context.whileAlive(built);
    return graphs.wrap(new OwnedResource(context, result, 'OperationError'));
  }
}

/** @param {OperatorInfo} operator */
function operatorMethod(operator) {
  const {name} = operator;
  const convertArguments = converterFor(operator);
  // As a method it has the operator's name, and is no constructor.
  const {[name]: method} = {
    /** @param {unknown[]} args */
    [name](...args) {
      const builder = builders.of(this);
      const {context, id} = builder;
      const {inputs, attributes, label} = convertArguments(args);
      builder.checkAlive();
      const indices = inputs.map((input) => input && indexIn(id, input));
      const results = context
        .take(backend.apply(id, name, indices, attributes, label))
        .map((result) => wrapOperand(id, result));
      return operator.result.passing === 'list' ? results : results[0];
    },
  };
  const {length} = signatureOf(operator).positional;
  return Object.defineProperty(method, 'length', {value: length});
}

for (const operator of table.operators) {
  Reflect.set(
    MLGraphBuilder.prototype,
    operator.name,
    operatorMethod(operator),
  );
}

/** @type {Interface<OwnedResource>} */
const builders = new Interface('MLGraphBuilder', MLGraphBuilder);
