// WebIDL's AllowSharedBufferSource. A buffer may come from another realm, or
// have properties that lie, so only the built-in getters are asked.

/**
 * @param {object | undefined} prototype
 * @param {string | symbol} name
 * @returns {(object: unknown) => any} Undefined for another kind of object.
 */
function builtInGetter(prototype, name) {
  const get = Object.getOwnPropertyDescriptor(prototype ?? {}, name)?.get;
  return (object) => {
    try {
      return get?.call(object);
    } catch {
      return undefined;
    }
  };
}

/** @param {object} prototype */
function extentGetters(prototype) {
  return ['buffer', 'byteOffset', 'byteLength'].map((name) =>
    builtInGetter(prototype, name),
  );
}

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);
const typedArrayName = builtInGetter(typedArrayPrototype, Symbol.toStringTag);
const typedArrayExtent = extentGetters(typedArrayPrototype);
const dataViewExtent = extentGetters(DataView.prototype);
const isResizable = builtInGetter(ArrayBuffer.prototype, 'resizable');
// A page that is not cross-origin isolated has no such constructor, but can get
// such a buffer all the same.
const isGrowable = builtInGetter(
  globalThis.SharedArrayBuffer?.prototype ??
    Object.getPrototypeOf(
      new WebAssembly.Memory({initial: 0, maximum: 0, shared: true}).buffer,
    ),
  'growable',
);

/**
 * @param {any} source
 * @param {string} what
 * @returns {Uint8Array} A view of the same memory; empty if that is detached.
 */
export function toBytes(source, what) {
  const extent = typedArrayName(source) ? typedArrayExtent : dataViewExtent;
  const [buffer, offset, length] = ArrayBuffer.isView(source)
    ? extent.map((get) => get(source))
    : [source];
  const canChangeSize = isResizable(buffer) ?? isGrowable(buffer);
  if (canChangeSize === undefined) {
    throw new TypeError(`${what} must be an ArrayBuffer or a view of one`);
  }
  if (canChangeSize) throw new TypeError(`${what} must not be resizable`);
  try {
    return new Uint8Array(buffer, offset, length);
  } catch {
    return new Uint8Array();
  }
}

/**
 * Beside Uint8Array, which serves every data type.
 * @type {Record<string, string[] | undefined>}
 */
const VIEWS = {
  float32: ['Float32Array'],
  float16: ['Float16Array', 'Uint16Array'],
  int32: ['Int32Array'],
  uint32: ['Uint32Array'],
  int64: ['BigInt64Array'],
  uint64: ['BigUint64Array'],
  int8: ['Int8Array'],
};

/**
 * @param {unknown} source
 * @param {string} dataType
 * @param {string} what
 */
export function checkViewType(source, dataType, what) {
  if (!ArrayBuffer.isView(source)) return;
  const name = typedArrayName(source) ?? 'DataView';
  const allowed = [...(VIEWS[dataType] ?? []), 'Uint8Array'];
  if (allowed.includes(name)) return;
  throw new TypeError(
    `${what} is a ${name}, but ${dataType} needs a ${allowed.join(' or ')}`,
  );
}
