// Reads the .npy files that NumPy writes by default. It works in a page too.

const TYPES = {
  '<f4': ['float32', Float32Array],
  '<i4': ['int32', Int32Array],
  '<i8': ['int64', BigInt64Array],
};

/** Turns a file's bytes into {dataType, shape, data}. */
export function parseNpy(bytes) {
  const start = 10 + bytes[8] + 256 * bytes[9];
  const header = new TextDecoder().decode(bytes.subarray(10, start));
  const [, code, shape] =
    /'descr': '(.*?)', 'fortran_order': False, 'shape': \((.*?)\)/.exec(
      header,
    ) ?? [];
  if (!(code in TYPES)) throw new Error(`cannot read the .npy file ${header}`);
  const [dataType, Elements] = TYPES[code];
  return {
    dataType,
    shape: shape.match(/\d+/g)?.map(Number) ?? [],
    data: new Elements(new Uint8Array(bytes.subarray(start)).buffer),
  };
}
