// Stands in for @webnn/types, with what the examples use of it. Its globals are
// declared in the same ways: as aliases, as interfaces that differ from ours,
// and as variables. With $WEBNN_TYPES, the test takes the real file too.

type MLOperandDataType = 'float32' | 'int32';
type MLNamedOperands = Record<string, MLOperand>;
type MLNamedTensors = Record<string, MLTensor>;

interface MLOperandDescriptor {
  dataType: MLOperandDataType;
  shape: Iterable<number>;
}
interface MLTensorDescriptor extends MLOperandDescriptor {
  readable?: boolean;
  writable?: boolean;
}
interface MLOpSupportLimits {
  input?: {dataTypes?: Iterable<MLOperandDataType>};
}
interface MLConv2dOptions {
  bias?: MLOperand;
  strides?: Iterable<number>;
}

interface NavigatorML {
  readonly ml: ML;
}
interface Navigator extends NavigatorML {}

interface ML {
  readonly __brand: 'ML';
  createContext(): Promise<MLContext>;
}
interface MLContext {
  readonly __brand: 'MLContext';
  createTensor(descriptor: MLTensorDescriptor): Promise<MLTensor>;
  writeTensor(tensor: MLTensor, data: BufferSource): undefined;
  dispatch(graph: MLGraph, from: MLNamedTensors, to: MLNamedTensors): undefined;
  readTensor(tensor: MLTensor): Promise<ArrayBuffer>;
  opSupportLimits(): MLOpSupportLimits;
}
interface MLGraphBuilder {
  readonly __brand: 'MLGraphBuilder';
  input(name: string, descriptor: MLOperandDescriptor): MLOperand;
  conv2d(x: MLOperand, filter: MLOperand, options?: MLConv2dOptions): MLOperand;
  relu(x: MLOperand): MLOperand;
  split(x: MLOperand, splits: number): Iterable<MLOperand>;
  build(outputs: MLNamedOperands): Promise<MLGraph>;
}
interface MLGraph {
  readonly __brand: 'MLGraph';
  destroy(): undefined;
}
interface MLOperand {
  readonly __brand: 'MLOperand';
  readonly dataType: MLOperandDataType;
  readonly shape: ReadonlyArray<number>;
}
interface MLTensor {
  readonly __brand: 'MLTensor';
  readonly dataType: MLOperandDataType;
  readonly shape: ReadonlyArray<number>;
}

declare var ML: {prototype: ML; new (): never};
declare var MLContext: {prototype: MLContext; new (): never};
declare var MLGraph: {prototype: MLGraph; new (): never};
declare var MLOperand: {prototype: MLOperand; new (): never};
declare var MLTensor: {prototype: MLTensor; new (): never};
declare var MLGraphBuilder: {
  prototype: MLGraphBuilder;
  new (context: MLContext): MLGraphBuilder;
};
