// The tests that fail, and why, of the files in Firefox 153's sources (2026).
// One that is listed and passes is an error too.

export const EXPECTED_FAILURES = [
  // The test expects a wrong number.
  {
    file: /subgraph/,
    tests: [/ batchNormalization options.axis=0 \+ gelu$/],
    reason:
      'gelu(-3 / √2.00001) is -0.03595130, as WeldNN gives, but the test ' +
      'expects -0.03595118, which is 34 ULP off, and allows 24',
  },
  {
    file: /mlNumber/,
    tests: [/ cast fractional float to integer$/],
    reason: 'the specification casts 3.9 to 4, but the test expects 3',
  },

  // The test wants an error for what the specification allows, and what
  // programs written for earlier releases of WeldNN may do.
  {
    file: /validation_tests\/(clamp|constant)/,
    tests: [/Throw if (using )?BigInt (is used|value) for/],
    reason: 'the specification casts a bigint to any data type',
  },
  {
    file: /validation_tests\/constant/,
    tests: [/Throw if building a scalar constant with u?int4/],
    reason:
      'the specification has a scalar of each data type, and releases have ' +
      'made those of 4 bits',
  },
  {
    file: /validation_tests\/conv2d/,
    tests: [/intermediate padded tensor is too large/],
    reason:
      'the specification limits operands, not a padded copy that WeldNN ' +
      'does not make',
  },
  {
    file: /validation_tests\/pooling/,
    tests: [/product of window dimensions is too large/],
    reason: "the specification does not limit a window's area",
  },
  {
    file: /validation_tests\/slice/,
    tests: [/stride is greater than the size/],
    reason: 'the specification gives one element for a stride above the size',
  },
];
