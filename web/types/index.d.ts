// WebNN's interfaces. What depends on the operator table is generated.

import type {
  MLOpSupportLimits,
  MLOperandDataType,
  MLOperators,
} from '../generated/operators.js';

export type {MLOpSupportLimits, MLOperandDataType};

export type MLNumber = number | bigint;
export type MLBufferSource = ArrayBufferLike | ArrayBufferView;
export type MLNamedOperands = Record<string, MLOperand>;
export type MLNamedTensors = Record<string, MLTensor>;

export interface MLContextOptions {
  powerPreference?: 'default' | 'high-performance' | 'low-power';
  accelerated?: boolean;
}

export interface MLContextLostInfo {
  message: string;
}

export interface MLOperandDescriptor {
  dataType: MLOperandDataType;
  shape: Iterable<number>;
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
  private constructor();
  createContext(options?: MLContextOptions): Promise<MLContext>;
}

export class MLContext {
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
  destroy(): void;
}

export class MLGraph {
  #private;
  private constructor();
  destroy(): void;
}

export class MLOperand {
  #private;
  private constructor();
  readonly dataType: MLOperandDataType;
  readonly shape: readonly number[];
}

export class MLTensor {
  #private;
  private constructor();
  readonly dataType: MLOperandDataType;
  readonly shape: readonly number[];
  readonly readable: boolean;
  readonly writable: boolean;
  readonly constant: boolean;
  destroy(): void;
}

export interface MLGraphBuilder extends MLOperators {}
export class MLGraphBuilder {
  constructor(context: MLContext);
  input(name: string, descriptor: MLOperandDescriptor): MLOperand;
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
}): void;
