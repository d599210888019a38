// WebNN's interfaces. What depends on the operator table is generated: the
// builder's operators, their options and their limits.
//
// No object has its `__brand`. That tells the interfaces apart as @webnn/types
// does, so that its types pass for these.

import type * as table from '../generated/operators.js';
import type {
  MLOpSupportLimits,
  MLOperandDataType,
} from '../generated/operators.js';

export type * from '../generated/operators.js';

type Item<T> = T extends Iterable<infer Each> ? Each : never;
type Gru = Required<table.MLGruOptions>;

export type MLConv2dFilterOperandLayout = Required<table.MLConv2dOptions>['filterLayout'];
export type MLConvTranspose2dFilterOperandLayout = Required<table.MLConvTranspose2dOptions>['filterLayout'];
export type MLGruWeightLayout = Gru['layout'];
export type MLInputOperandLayout = Required<table.MLPool2dOptions>['layout'];
export type MLInterpolationMode = Required<table.MLResample2dOptions>['mode'];
export type MLLstmWeightLayout = Required<table.MLLstmOptions>['layout'];
export type MLPaddingMode = Required<table.MLPadOptions>['mode'];
export type MLPowerPreference = 'default' | 'high-performance' | 'low-power';
export type MLRecurrentNetworkActivation = Item<Gru['activations']>;
export type MLRecurrentNetworkDirection = Gru['direction'];
export type MLRoundingType = Required<table.MLPool2dOptions>['outputShapeRounding'];

export type MLNumber = number | bigint;
export type MLBufferSource = ArrayBufferLike | ArrayBufferView;
export type MLNamedOperands = Record<string, MLOperand>;
export type MLNamedTensors = Record<string, MLTensor>;

/** Of the proposal for dynamic shapes: a size, or the name of an open one. */
export type MLDimension = number | string;
export type MLNamedShapes = Record<string, number[]>;

export interface MLContextOptions {
  powerPreference?: MLPowerPreference;
  accelerated?: boolean;
}

export interface MLContextLostInfo {
  message: string;
}

export interface MLOperandDescriptor {
  dataType: MLOperandDataType;
  shape: Iterable<number>;
}

/** Of the proposal for dynamic shapes. `null` is an open size with no name. */
export interface MLInputOperandDescriptor {
  dataType: MLOperandDataType;
  shape: Iterable<MLDimension | null>;
}

export interface MLTensorDescriptor extends MLOperandDescriptor {
  readable?: boolean;
  writable?: boolean;
}

export interface MLOperatorOptions {
  /** Names the operator in errors. */
  label?: string;
}

export interface MLTensorLimits {
  dataTypes: MLOperandDataType[];
  rankRange: {min: number; max: number};
}

export class ML {
  readonly __brand: 'ML';
  private constructor();
  createContext(options?: MLContextOptions): Promise<MLContext>;
}

export class MLContext {
  readonly __brand: 'MLContext';
  private constructor();
  readonly accelerated: boolean;
  readonly lost: Promise<MLContextLostInfo>;
  createTensor(descriptor: MLTensorDescriptor): Promise<MLTensor>;
  createConstantTensor(
    descriptor: MLOperandDescriptor,
    inputData: MLBufferSource,
  ): Promise<MLTensor>;
  writeTensor(tensor: MLTensor, inputData: MLBufferSource): void;
  dispatch(
    graph: MLGraph,
    inputs: MLNamedTensors,
    outputs: MLNamedTensors,
  ): void;
  readTensor(tensor: MLTensor): Promise<ArrayBuffer>;
  readTensor(tensor: MLTensor, outputData: MLBufferSource): Promise<void>;
  opSupportLimits(): MLOpSupportLimits;
  destroy(): undefined;
}

export class MLGraph {
  readonly __brand: 'MLGraph';
  private constructor();
  /** A proposal. It is always `['cpu']`. */
  readonly devices: readonly string[];
  /** Of the proposal for dynamic shapes: the outputs' shapes for these inputs. */
  computeShapes(inputShapes: Record<string, Iterable<number>>): MLNamedShapes;
  destroy(): undefined;
}

export class MLOperand {
  readonly __brand: 'MLOperand';
  private constructor();
  readonly dataType: MLOperandDataType;
  /**
   * As the specification has it. After an input with open sizes it is really a
   * `readonly MLDimension[] | null`.
   */
  readonly shape: readonly number[];
}

export class MLTensor {
  readonly __brand: 'MLTensor';
  private constructor();
  readonly dataType: MLOperandDataType;
  readonly shape: readonly number[];
  readonly readable: boolean;
  readonly writable: boolean;
  readonly constant: boolean;
  destroy(): undefined;
}

export class MLGraphBuilder {
  readonly __brand: 'MLGraphBuilder';
  constructor(context: Pick<MLContext, '__brand'>);
  input(name: string, descriptor: MLInputOperandDescriptor): MLOperand;
  constant(descriptor: MLOperandDescriptor, buffer: MLBufferSource): MLOperand;
  constant(dataType: MLOperandDataType, value: MLNumber): MLOperand;
  constant(tensor: MLTensor): MLOperand;
  build(outputs: MLNamedOperands): Promise<MLGraph>;
}

export const ml: ML;

/** Sets limits for the contexts that this thread creates from now on. */
export function configure(limits: {
  /** For each context. 0, the default, is as many as the process may use. */
  threads?: number;
  /** For each context's tensors, graphs and queued work. 0 is no limit. */
  maxBytes?: number;
  /** How many may exist at once. 0 is no limit. */
  maxContexts?: number;
  /**
   * Whether to compile in a helper process. Where the system allows none,
   * 'preferred', the default, warns and does without.
   */
  isolation?: 'preferred' | 'required' | 'off';
  /** The helper's memory, from 64 MiB to 1 TiB. 0 is the default, 8 GiB. */
  helperBytes?: number;
  /** Its time for each program, up to 24 hours. 0 is the default, 5 minutes. */
  helperMilliseconds?: number;
}): void;

// Only what is marked so is exported.
export {};
