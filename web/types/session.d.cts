// Sessions, under the names that onnxruntime-node's types have.

export namespace Tensor {
  interface DataTypeMap {
    float32: Float32Array;
    float64: Float64Array;
    /** A Float16Array, where JavaScript has that. */
    float16: Uint16Array;
    int8: Int8Array;
    uint8: Uint8Array;
    int16: Int16Array;
    uint16: Uint16Array;
    int32: Int32Array;
    uint32: Uint32Array;
    int64: BigInt64Array;
    uint64: BigUint64Array;
    bool: Uint8Array;
    int4: Uint8Array;
    uint4: Uint8Array;
    /** No model takes or gives one. */
    string: string[];
  }
  type Type = keyof DataTypeMap;
  type DataType = DataTypeMap[Type];
  type ElementTypeMap = {
    [T in Type]: T extends 'bool' ? boolean : DataTypeMap[T][number];
  };
  type ElementType = ElementTypeMap[Type];
  type DataLocation = 'cpu' | 'none';
}

export interface TypedTensor<T extends Tensor.Type> {
  readonly type: T;
  /** An output's is made when it is first read. */
  readonly data: Tensor.DataTypeMap[T];
  dims: readonly number[];
  readonly size: number;
  /** 'none', once it is disposed. */
  readonly location: Tensor.DataLocation;
  getData(releaseData?: boolean): Promise<Tensor.DataTypeMap[T]>;
  /** The result shares the data. */
  reshape(dims: readonly number[]): TypedTensor<T>;
  dispose(): void;
}

export interface Tensor extends TypedTensor<Tensor.Type> {}
export type OnnxValue = Tensor;

type DataOf<T extends Tensor.Type> =
  | Tensor.DataTypeMap[T]
  | readonly Tensor.ElementTypeMap[T][]
  | (T extends 'string' ? never : readonly number[])
  | (T extends 'uint8' ? Uint8ClampedArray : never);

type TypeOf<Data> = Data extends readonly boolean[]
  ? 'bool'
  : Data extends readonly string[]
    ? 'string'
    : Data extends Uint8ClampedArray
      ? 'uint8'
      : {
          [T in Tensor.Type]: Data extends Tensor.DataTypeMap[T] ? T : never;
        }[Exclude<Tensor.Type, 'float16' | 'bool' | 'int4' | 'uint4'>];

export interface TensorConstructor {
  readonly prototype: Tensor;
  new <T extends Tensor.Type>(
    type: T,
    data: DataOf<T>,
    dims?: readonly number[],
  ): TypedTensor<T>;
  new <
    Data extends
      | Tensor.DataType
      | Uint8ClampedArray
      | readonly boolean[]
      | readonly string[],
  >(
    data: Data,
    dims?: readonly number[],
  ): TypedTensor<TypeOf<Data>>;
}
export const Tensor: TensorConstructor;

export type ExternalDataFileType =
  | string
  | {
      /** The location that the model names. */
      path: string;
      /** The bytes, or the path of a file. */
      data: Uint8Array | ArrayBufferLike | string | {arrayBuffer(): Promise<ArrayBuffer>};
    };

export namespace InferenceSession {
  type OnnxValueMapType = {readonly [name: string]: OnnxValue};
  type NullableOnnxValueMapType = {readonly [name: string]: OnnxValue | null};
  /** Any object with these members serves, such as another library's tensor. */
  type FeedsType = {
    readonly [name: string]: {
      readonly type: Tensor.Type;
      readonly dims: readonly number[];
      readonly data: ArrayLike<number | bigint | string>;
    };
  };
  type FetchesType = readonly string[] | NullableOnnxValueMapType;
  type ReturnType = OnnxValueMapType;

  type ExecutionProviderConfig =
    | string
    | {readonly name: string; readonly [option: string]: unknown};
  type Severity = 0 | 1 | 2 | 3 | 4;

  interface SessionOptions {
    /** Unless it is empty, it must have 'cpu'. */
    executionProviders?: readonly ExecutionProviderConfig[];
    /** 0, the default, is as many as the process may use. */
    intraOpNumThreads?: number;
    /** The metadata reports these sizes. */
    freeDimensionOverrides?: {readonly [name: string]: number};
    externalData?: readonly ExternalDataFileType[];
    /** From 3 up, there are no warnings. */
    logSeverityLevel?: Severity;

    // These mean nothing here.
    enableCpuMemArena?: boolean;
    enableGraphCapture?: boolean;
    enableMemPattern?: boolean;
    enableProfiling?: boolean;
    executionMode?: 'sequential' | 'parallel';
    extra?: Record<string, unknown>;
    graphOptimizationLevel?: 'disabled' | 'basic' | 'extended' | 'layout' | 'all';
    interOpNumThreads?: number;
    logId?: string;
    logVerbosityLevel?: number;
    optimizedModelFilePath?: string;
    preferredOutputLocation?: string | {readonly [name: string]: string};
    profileFilePrefix?: string;
  }

  interface RunOptions {
    /** If it is set, the run is refused. */
    terminate?: boolean;

    // These mean nothing here.
    extra?: Record<string, unknown>;
    logSeverityLevel?: Severity;
    logVerbosityLevel?: number;
    tag?: string;
  }

  interface TensorValueMetadata {
    readonly name: string;
    readonly isTensor: true;
    readonly type: Tensor.Type;
    /** An open size is its name, or '' if it has none. */
    readonly shape: readonly (number | string)[];
  }
  type ValueMetadata = TensorValueMetadata;
}

export class InferenceSession {
  private constructor();
  static create(
    model: string | Uint8Array | ArrayBufferLike,
    options?: InferenceSession.SessionOptions,
  ): Promise<InferenceSession>;
  static create(
    buffer: ArrayBufferLike,
    byteOffset: number,
    byteLength?: number,
    options?: InferenceSession.SessionOptions,
  ): Promise<InferenceSession>;

  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly InferenceSession.ValueMetadata[];
  readonly outputMetadata: readonly InferenceSession.ValueMetadata[];

  run(
    feeds: InferenceSession.FeedsType,
    options?: InferenceSession.RunOptions,
  ): Promise<InferenceSession.ReturnType>;
  run(
    feeds: InferenceSession.FeedsType,
    fetches: InferenceSession.FetchesType,
    options?: InferenceSession.RunOptions,
  ): Promise<InferenceSession.ReturnType>;
  /** Runs that have been started finish first. */
  release(): Promise<void>;
  startProfiling(): void;
  endProfiling(): void;
}

export interface Env {
  logLevel?: 'verbose' | 'info' | 'warning' | 'error' | 'fatal';
  /** Each is WeldNN's. */
  readonly versions: {
    readonly common: string;
    readonly node: string;
    readonly weldnn: string;
  };
  // These mean nothing here.
  readonly wasm: Record<string, unknown>;
  readonly webgl: Record<string, unknown>;
  readonly webgpu: Record<string, unknown>;
  [name: string]: unknown;
}
export const env: Env;

export function listSupportedBackends(): {name: string; bundled: boolean}[];

export {};
