// Compares outputs as tools/benchmark/accuracy.py does. It works in a page too.

export const TOLERANCE = 1e-3;

/** The largest difference, over the largest expected value. NaN spreads. */
export function relativeError(actual, expected) {
  if (actual.length !== expected.length) {
    throw new Error(`got ${actual.length} elements, not ${expected.length}`);
  }
  let difference = 0;
  let largest = 0;
  for (let i = 0; i < expected.length; i++) {
    difference = Math.max(difference, Math.abs(actual[i] - expected[i]));
    largest = Math.max(largest, Math.abs(expected[i]));
  }
  return difference / largest;
}

/** Throws unless such an error is within the tolerance, which NaN is not. */
export function checkError(error, what = 'the output', tolerance = TOLERANCE) {
  if (error < tolerance) return;
  throw new Error(`${what} is off by ${error} of its largest value`);
}
