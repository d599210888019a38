// What the compiler tells the loader about a model. plan.h describes the same,
// and plan_json.cc spells it. Addresses and sizes are in bytes, in the module's
// memory.

/**
 * @typedef {object} Plan
 * @property {Module} baseline Needs only SIMD128.
 * @property {Module} relaxed The same kernels, with relaxed SIMD.
 * @property {Weights} weights
 * @property {Port[]} inputs
 * @property {Port[]} outputs
 * @property {Block} main
 * @property {(Type & {slot: number, address: number})[]} constants
 * @property {Variant[]} variants
 * @property {boolean} isFixed
 * @property {Layout} layout
 */

/**
 * As in layout.h.
 * @typedef {Record<'table' | 'symbols' | 'weights' | 'heap' | 'stackBytes' |
 *     'runBytes' | 'threadBytes', number>} Layout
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
 * As in weights_file.h.
 * @typedef {Asset &
 *     {narrowed: [offset: number, count: number, bias: number][]}} Weights
 */

/**
 * @typedef {'float32' | 'float16' | 'int32' | 'uint32' | 'int64' | 'uint64' |
 *     'int8' | 'uint8' | 'int4' | 'uint4' | 'float64' | 'bfloat16' | 'int16' |
 *     'uint16'} DataType
 */

/** @typedef {{dataType: DataType, shape: number[]}} Type */

/**
 * @typedef {object} Port
 * @property {string} name
 * @property {DataType} dataType
 * @property {(number | string)[] | null} shape
 * @property {boolean} isBool
 */

/**
 * Its inputs and outputs are slots, or -1.
 * @typedef {object} Block
 * @property {number[]} inputs
 * @property {(Link & (Stage | Branch | Loop))[]} steps
 * @property {number[]} outputs
 * @property {string} error
 */

/**
 * @typedef {{place: string, inputs: number[], outputs: number[],
 *     spent: number[]}} Link
 * @typedef {{variants: number[]}} Stage
 * @typedef {{branches: [then: Block, otherwise: Block]}} Branch
 * @typedef {{body: Block, stacks: Stack[]}} Loop
 * @typedef {{axis: number, isReversed: boolean, empty: Type}} Stack
 */

/**
 * A number, or `~i` for the value i of a call: those of its symbols, and then
 * those of its rows.
 * @typedef {number} Figure
 */

/**
 * A program; see runtime/program.h.
 * @typedef {object} Variant
 * @property {{name: string, min: number, max: number, hint: number}[]} symbols
 * @property {[kind: number, a: Figure, b: Figure][]} rows One of the kind -1 is
 *     the number `a`.
 * @property {Condition[]} conditions
 * @property {[bits: number, shape: Figure[]][]} tensors
 * @property {(Type & {name: string})[]} inputs With figures in their shapes.
 * @property {(Type & {name: string})[]} outputs
 * @property {[input: number, output: number][]} growths
 * @property {number} [room] The symbol for the rows that those have room for.
 * @property {{place: string | null, sizes: Figure[]}[]} checks A guess has no
 *     place.
 * @property {{count: Figure, steps: Step[]}[]} repeats A run is these, in order.
 * @property {Figure} arenaBytes
 * @property {Figure} scratchBytes
 * @property {boolean} isShortcut
 */

/**
 * @typedef {object} Condition
 * @property {Figure} left
 * @property {Figure} right
 * @property {boolean} isEqual Or else `left` must be at least `right`.
 * @property {boolean} isGuard
 * @property {string} text
 */

/**
 * `kernel` is the name of an export. `places` has a base and an offset for each
 * of its tensors. A base is an address, or `~i` for the i-th of the arena, the
 * inputs and the outputs. `strides` say how far each moves with a turn of the
 * repeat.
 * @typedef {[kernel: number, tasks: Figure, parallel: Figure, places: Figure[],
 *     strides?: Figure[]]} Step
 */

export {};
