// Packs the numbers of a conformance case, and compares results by its rules.

/** The 4-bit types have none. */
export const ARRAYS = {
  float32: Float32Array,
  float16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  float64: Float64Array,
  bfloat16: Uint16Array,
  int16: Int16Array,
  uint16: Uint16Array,
};

const isNibble = (dataType) => dataType.endsWith('int4');
const countOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** A string holds what JSON cannot: a large integer, NaN or an infinity. */
export function parseNumber(value) {
  if (typeof value !== 'string') return value;
  return /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
}

/** Rounds to nearest, ties to even. */
function toHalfBits(value) {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size >= 65520) return sign | 0x7c00;
  let exponent = -14;
  while (size >= 2 ** (exponent + 1)) exponent++;
  const steps = size / 2 ** (exponent - 10) + 2 ** 52 - 2 ** 52;
  return sign | ((exponent + 14) * 1024 + steps);
}

function fromHalfBits(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  const steps = exponent ? 1024 + fraction : fraction;
  return sign * steps * 2 ** (Math.max(exponent, 1) - 25);
}

function toElement(dataType, value) {
  if (dataType.endsWith('int64')) return BigInt(value);
  return dataType === 'float16' ? toHalfBits(Number(value)) : Number(value);
}

/** One element for each number, which may be a single one for all. */
function elementsOf({dataType, shape}, data) {
  const Elements = ARRAYS[dataType] ?? Int8Array;
  return Array.isArray(data)
    ? Elements.from(data, (value) => toElement(dataType, value))
    : new Elements(countOf(shape)).fill(toElement(dataType, data));
}

export function pack(descriptor, data) {
  const elements = elementsOf(descriptor, data);
  if (!isNibble(descriptor.dataType)) return elements;
  const bytes = new Uint8Array(Math.ceil(elements.length / 2));
  elements.forEach((x, i) => (bytes[i >> 1] |= (x & 15) << (4 * (i & 1))));
  return bytes;
}

function unpack({dataType, shape}, buffer) {
  if (!isNibble(dataType)) return new ARRAYS[dataType](buffer);
  const bytes = new Uint8Array(buffer);
  return Int8Array.from({length: countOf(shape)}, (_, i) => {
    const nibble = (bytes[i >> 1] >> (4 * (i & 1))) & 15;
    return dataType === 'int4' && nibble > 7 ? nibble - 16 : nibble;
  });
}

function float32Rank(value) {
  const [bits] = new Int32Array(Float32Array.of(Math.abs(value)).buffer);
  return value < 0 ? -bits : bits;
}

/** `actual` and `rounded` are elements, and `written` is the case's number. */
function distance(dataType, metric, actual, rounded, written) {
  if (!dataType.startsWith('float')) {
    return Math.abs(Number(BigInt(actual) - BigInt(rounded)));
  }
  const isHalf = dataType === 'float16';
  const [got, wanted] = [actual, rounded].map(isHalf ? fromHalfBits : Number);
  if (!Number.isFinite(got) || !Number.isFinite(wanted)) {
    return Object.is(got, wanted) ? 0 : Infinity;
  }
  if (metric === 'ATOL') return Math.abs(got - Number(written));
  if (got === wanted) return 0;
  return Math.abs(
    isHalf ? actual - rounded : float32Rank(got) - float32Rank(wanted),
  );
}

/** Describes the first element that is out of tolerance, if there is one. */
export function findMismatch(buffer, expected, {metric, value: limit}) {
  const {dataType, data} = expected;
  const actual = unpack(expected, buffer);
  const rounded = elementsOf(expected, data);
  if (actual.length !== rounded.length) return `${actual.length} elements`;
  for (let i = 0; i < actual.length; i++) {
    if (metric === 'ULP' && actual[i] === rounded[i]) continue;
    const written = Array.isArray(data) ? data[i] : data;
    const off = distance(dataType, metric, actual[i], rounded[i], written);
    if (off <= limit) continue;
    return `element ${i} is ${off} ${metric} from ${written}`;
  }
}
