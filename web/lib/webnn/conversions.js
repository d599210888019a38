// WebIDL's conversions of JavaScript values. Each takes the value, and what an
// error should call it.

/**
 * @template T
 * @typedef {(value: any, what: string) => T} Conversion
 */

/**
 * @param {unknown} value
 * @returns {value is Record<string | symbol, any>}
 */
export function isObject(value) {
  return typeof value === 'object'
    ? value !== null
    : typeof value === 'function';
}

/** @type {Conversion<string>} */
export const toDOMString = (value) => `${value}`;

/** @type {Conversion<string>} */
export const toUSVString = (value) => `${value}`.toWellFormed();

/** @type {Conversion<number>} */
export function toDouble(value, what) {
  const number = +value;
  if (Number.isFinite(number)) return number;
  throw new TypeError(`${what} is ${number}, but must be finite`);
}

/** @type {Conversion<number>} */
export const toFloat = (value, what) => toDouble(Math.fround(value), what);

/**
 * @param {number} min
 * @param {number} max
 * @returns {Conversion<number>}
 */
function enforceRange(min, max) {
  return (value, what) => {
    const number = Math.trunc(toDouble(value, what));
    if (number >= min && number <= max) return number;
    throw new TypeError(
      `${what} is ${number}, but must be from ${min} to ${max}`,
    );
  };
}

export const toLong = enforceRange(-(2 ** 31), 2 ** 31 - 1);
export const toUnsignedLong = enforceRange(0, 2 ** 32 - 1);

/**
 * An unsigned long without [EnforceRange].
 * @type {Conversion<number>}
 */
export const toWrappedUnsignedLong = (value) => value >>> 0;

/** @type {Conversion<number | bigint>} */
export function toMLNumber(value) {
  // Negation is the operator that gives a number or else a bigint.
  /** @type {number | bigint} */
  const numeric = -(-value);
  // No data type holds more, so a number casts to the same.
  return numeric < -(2 ** 63) || numeric >= 2 ** 64 ? Number(numeric) : numeric;
}

/**
 * @param {string[]} choices
 * @returns {Conversion<string>}
 */
export function enumOf(choices) {
  return (value, what) => {
    const text = `${value}`;
    if (choices.includes(text)) return text;
    throw new TypeError(
      `${what} is ${JSON.stringify(text)}, but must be one of ${choices.join(', ')}`,
    );
  };
}

/**
 * @template T
 * @param {Conversion<T>} convert
 * @returns {Conversion<T[]>}
 */
export function sequenceOf(convert) {
  return (value, what) => {
    const iterate = isObject(value) ? value[Symbol.iterator] : undefined;
    if (typeof iterate !== 'function') {
      throw new TypeError(`${what} must be a sequence, such as an array`);
    }
    return Array.from({[Symbol.iterator]: () => iterate.call(value)}, (x, i) =>
      convert(x, `${what}[${i}]`),
    );
  };
}

/**
 * A record with USVString keys.
 * @template T
 * @param {Conversion<T>} convert
 * @returns {Conversion<[string, T][]>}
 */
export function recordOf(convert) {
  return (value, what) => {
    if (!isObject(value)) throw new TypeError(`${what} must be an object`);
    const entries = new Map();
    for (const key of Reflect.ownKeys(value)) {
      if (!Reflect.getOwnPropertyDescriptor(value, key)?.enumerable) continue;
      const name = toUSVString(key, what);
      entries.set(
        name,
        convert(value[key], `${what}[${JSON.stringify(name)}]`),
      );
    }
    return [...entries];
  };
}

/**
 * Gives a function that reads and converts one member, or gives undefined for
 * one that is absent. WebIDL reads inherited members first, and then in
 * lexicographic order.
 * @param {unknown} value
 * @param {string} what
 */
export function membersOf(value, what) {
  if (value !== undefined && value !== null && !isObject(value)) {
    throw new TypeError(`${what} must be an object`);
  }
  /**
   * @template T
   * @param {string} name
   * @param {Conversion<T>} convert
   */
  return (name, convert) => {
    const member = value?.[name];
    return member === undefined
      ? undefined
      : convert(member, `${what}.${name}`);
  };
}

/**
 * For an argument or a member that is required.
 * @param {string} what
 * @returns {never}
 */
export function missing(what) {
  throw new TypeError(`${what} is missing`);
}
