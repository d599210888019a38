// Which of the two modules this engine can run.

// Opcodes, with the prefix that all vector instructions have.
const I8X16_ADD = [0xfd, 0x6e];
const I8X16_SPLAT = [0xfd, 0x0f];
const I16X8_FIRST_LANE = [0xfd, 0x18, 0];
const I16X8_RELAXED_DOT = [0xfd, 0x92, 0x02];

/**
 * A module whose function `f` fills two vectors with the bytes that it is
 * given, applies `opcode`, and returns the result's first 16 bits.
 * @param {number[]} opcode
 */
function probeOf(opcode) {
  const i32 = 0x7f;
  const body = [/* no locals */ 0];
  for (const index of [0, 1]) {
    body.push(/* local.get */ 0x20, index, ...I8X16_SPLAT);
  }
  body.push(...opcode, ...I16X8_FIRST_LANE, /* end */ 0x0b);
  /** @type {(id: number, entry: number[]) => number[]} */
  const section = (id, entry) => [id, 1 + entry.length, 1, ...entry];
  return Uint8Array.of(
    ...[0x00, 0x61, 0x73, 0x6d, /* version */ 1, 0, 0, 0],
    ...section(/* types */ 1, [0x60, 2, i32, i32, 1, i32]),
    ...section(/* functions */ 3, [0]),
    ...section(/* exports */ 7, [1, 'f'.charCodeAt(0), 0, 0]),
    ...section(/* code */ 10, [body.length, ...body]),
  );
}

export function hasSimd() {
  return (
    typeof WebAssembly === 'object' && WebAssembly.validate(probeOf(I8X16_ADD))
  );
}

// Without AVX, the first compiler of Node 22's V8 may multiply the product's
// second operand by itself. So it is not enough that the engine takes it.
export function hasRelaxedSimd() {
  const probe = probeOf(I16X8_RELAXED_DOT);
  if (!WebAssembly.validate(probe)) return false;
  const {exports} = new WebAssembly.Instance(new WebAssembly.Module(probe));
  const dot = /** @type {(a: number, b: number) => number} */ (exports.f);
  return dot(-2, 3) === -12;
}
