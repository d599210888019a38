// What the compiler tells the loader about a model. writer.cc writes it.
// Addresses and sizes are in bytes, in the module's memory.

/**
 * @typedef {object} Plan
 * @property {Module} baseline Needs only SIMD128.
 * @property {Module} relaxed The same kernels, with relaxed SIMD.
 * @property {Asset & {address: number}} weights
 * @property {Port[]} inputs
 * @property {Port[]} outputs
 * @property {Repeat[]} repeats A run is these, in order.
 * @property {number} table Where a kernel finds the addresses of its tensors.
 * @property {number} threadsAddress Each thread's memory starts here, in turn.
 * @property {number} threadBytes A stack, and then scratch.
 * @property {number} stackBytes
 */

/**
 * A file beside model.mjs.
 * @typedef {object} Asset
 * @property {string} name
 * @property {URL} url
 * @property {number} bytes
 * @property {number} checksum
 */

/**
 * `limits` is the place in the file of the byte that says whether the imported
 * memory is shared.
 * @typedef {Asset & {limits: number}} Module
 */

/**
 * @typedef {object} Port
 * @property {string} name
 * @property {DataType} dataType
 * @property {number[]} shape
 * @property {number} address
 * @property {number} bytes
 */

/**
 * @typedef {'float32' | 'float16' | 'int32' | 'uint32' | 'int64' | 'uint64' |
 *     'int8' | 'uint8' | 'int4' | 'uint4' | 'float64' | 'bfloat16' | 'int16' |
 *     'uint16'} DataType
 */

/**
 * @typedef {object} Repeat
 * @property {number} count
 * @property {Step[]} steps
 */

/**
 * @typedef {object} Step
 * @property {number} kernel The name of an export.
 * @property {number} tasks
 * @property {boolean} parallel
 * @property {number[]} addresses Of its tensors.
 * @property {number[]} [strides] How far each moves with a turn of the repeat.
 */

export {};
