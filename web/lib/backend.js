// The addon, which lib/webnn reaches only through this module. Only plain data
// passes in and out, so that it can serve a page across Electron's
// contextBridge. addon/calls.h is the other side.

import {createRequire} from 'node:module';
import {setImmediate} from 'node:timers/promises';

/**
 * @typedef {number} Id A context, builder, graph or tensor.
 * @typedef {[name: string, id: number][]} NamedIds
 * @typedef {{dataType: string, shape: number[]}} Descriptor
 * @typedef {[name: string, shape: number[]][]} NamedShapes
 * @typedef {number | string} Dimension A size, or the name of an open one.
 * @typedef {{dataType: string, shape: (Dimension | undefined)[]}} InputDescriptor
 * @typedef {{index: number, dataType: string, shape?: Dimension[]}} NewOperand
 * @typedef {{failure: 'invalid' | 'lost' | 'other', message: string}} Failure
 */
/**
 * @template T
 * @typedef {T | Failure} Result
 */
/**
 * The operator table, as ops/op_table.h explains it.
 * @typedef {'positional' | 'option' | 'list'} Passing
 * @typedef {{name: string, passing: Passing, dataTypes: string[],
 *     minRank: number, maxRank: number}} TensorInfo
 * @typedef {'boolean' | 'unsigned' | 'signed' | 'double' | 'number' | 'enum' |
 *     'unsignedList' | 'unsignedOrList' | 'floatList' | 'enumList'} Kind
 * @typedef {{name: string, passing: Passing, kind: Kind, choices: string[],
 *     whenAbsent: string}} AttributeInfo
 * @typedef {{name: string, operands: TensorInfo[],
 *     attributes: AttributeInfo[], result: TensorInfo,
 *     limited: TensorInfo[]}} OperatorInfo
 * @typedef {{operators: OperatorInfo[], anyTensor: TensorInfo,
 *     maxTensorByteLength: number}} Description
 */
/**
 * @typedef {{
 *   describe(): Description,
 *   nextTask(): Promise<void>,
 *   createContext(): Result<Id>,
 *   release(object: Id): void,
 *   createTensor(context: Id, type: Descriptor, readable: boolean,
 *       writable: boolean): Result<Id>,
 *   createConstantTensor(context: Id, type: Descriptor, bytes: Uint8Array):
 *       Result<Id>,
 *   write(context: Id, tensor: Id, bytes: Uint8Array): Result<void>,
 *   dispatch(context: Id, graph: Id, inputs: NamedIds, outputs: NamedIds):
 *       Result<void>,
 *   computeShapes(graph: Id, inputs: NamedShapes): Result<NamedShapes>,
 *   read(context: Id, tensor: Id): Result<Promise<Result<ArrayBuffer>>>,
 *   createBuilder(context: Id): Result<Id>,
 *   input(builder: Id, name: string, type: InputDescriptor):
 *       Result<NewOperand>,
 *   constant(builder: Id, type: Descriptor, bytes: Uint8Array):
 *       Result<NewOperand>,
 *   scalarConstant(builder: Id, dataType: string, value: number | bigint):
 *       Result<NewOperand>,
 *   tensorConstant(builder: Id, tensor: Id): Result<NewOperand>,
 *   apply(builder: Id, name: string, operands: (number | undefined)[],
 *       attributes: unknown[], label: string): Result<NewOperand[]>,
 *   build(builder: Id, outputs: NamedIds): Result<Promise<Result<Id>>>,
 * }} Backend
 */

const {startHelper, ...addon} = createRequire(import.meta.url)(
  '../native/weldnn.node',
);

const ISOLATIONS = ['preferred', 'required', 'off'];

const limits = {
  threads: 0,
  maxBytes: 0,
  maxContexts: 0,
  isolation: 'preferred',
  helperBytes: 0,
  helperMilliseconds: 0,
};

let hasHadHelper = false;
let hasWarned = false;

/**
 * @param {boolean} isIsolated
 * @returns {Result<Id>}
 */
function newContext(isIsolated) {
  return addon.createContext(
    limits.threads,
    limits.maxBytes,
    limits.maxContexts,
    isIsolated ? [limits.helperBytes, limits.helperMilliseconds] : undefined,
  );
}

/**
 * Once a helper has started, the system is known to allow them. No later
 * failure, which a page might bring about, makes a context do without.
 * @returns {Result<Id>}
 */
function createContext() {
  if (limits.isolation === 'off') return newContext(false);
  const context = newContext(true);
  if (typeof context !== 'number' || hasHadHelper) return context;
  /** @type {Failure | undefined} */
  const failure = startHelper(context);
  hasHadHelper = failure === undefined;
  if (failure === undefined) return context;

  addon.release(context);
  if (limits.isolation === 'required') return failure;
  if (!hasWarned) {
    process.emitWarning(
      `navigator.ml compiles in this process, for want of ${failure.message}`,
      {code: 'WELDNN_NOT_ISOLATED'},
    );
  }
  hasWarned = true;
  return newContext(false);
}

/** @type {Backend} */
export const backend = {
  ...addon,
  // Unlike a page's timers, this has no least delay.
  nextTask: () => setImmediate(),
  createContext,
};

/**
 * @param {string} name
 * @param {unknown} value
 */
function checkLimit(name, value) {
  if (!Object.hasOwn(limits, name)) {
    const known = Object.keys(limits).join(', ');
    throw new TypeError(`unknown limit "${name}"; expected one of ${known}`);
  }
  if (name === 'isolation') {
    if (ISOLATIONS.some((each) => each === value)) return;
    throw new TypeError(
      `isolation is ${value}, but must be one of ${ISOLATIONS.join(', ')}`,
    );
  }
  if (!Number.isSafeInteger(value) || Number(value) < 0) {
    throw new TypeError(
      `${name} is ${value}, but must be a positive integer, or 0 for the default`,
    );
  }
}

/**
 * Sets limits for the contexts that this thread creates from now on.
 * @param {Partial<typeof limits>} changes
 */
export function configure(changes) {
  for (const [name, value] of Object.entries(changes)) checkLimit(name, value);
  Object.assign(limits, changes);
}
