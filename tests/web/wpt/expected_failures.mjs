// The tests of March 2025 that fail, and why. One that is listed and passes is
// an error too.

export const EXPECTED_FAILURES = [
  // The specification says otherwise.
  {
    file: /quantizeLinear|subgraph/,
    tests: [
      /4D constant tensor broadcasting (scale and )?zeroPoint$/,
      /2D constant tensor broadcasting zeroPoint and scale$/,
      /^per-tensor /,
      /uint4 3D input with block_size = \[1, 1, 2\]/,
      /3D input with implicit block_size/,
      /2D tensor with int4 zeroPoint which has even size/,
      /int4 zeroPoint with block_size = \[3, 2\]/,
      /float32 tensor with uint4 zeroPoint which has odd size/,
      /^quantized conv2d$/,
      /scale's shape = \[5?\] .* unidirectionally broadcastable/,
    ],
    reason: "scale and zeroPoint must now have the input's rank",
  },
  {
    file: /softmax/,
    tests: [
      /2D (constant )?tensor all (positive|negative)/,
      /input without axis/,
      /not a non-floating point|dimensions is not 2/,
    ],
    reason: 'softmax now needs an axis',
  },
  {
    file: /pooling/,
    tests: [
      /(tensor|nhwc and) options.roundingType=ceil/,
      /roundingType="ceil"/,
    ],
    reason: 'roundingType is now outputShapeRounding',
  },
  {
    file: /idlharness/,
    tests: [/MLGraphBuilder interface: operation constant\(/],
    reason: 'constant(tensor) has been added, so constant.length is 1',
  },
  {
    file: /pad/,
    tests: [/mode='symmetric'/, /for scalar input/],
    reason: 'pad has lost its symmetric mode, and now takes a scalar',
  },
  {
    file: /clamp/,
    tests: [/minValue is -Infinity/],
    reason: 'the bounds of clamp may now be infinite',
  },

  // The test's data is wrong.
  {
    file: /clamp/,
    tests: [/^clamp uint64 1D tensor$/],
    reason: 'the test puts numbers, not bigints, into a BigUint64Array',
  },
  {
    file: /pooling/,
    tests: [/^l2Pool2d .* ignores options.roundingType=floor/],
    reason: 'l2Pool2d of one element is expected to be its square',
  },
  {
    file: /subgraph/,
    tests: [/^batchNormalization options.axis=0 \+ gelu$/],
    reason: 'gelu(-2.121315) is -0.0359513, but -0.0359512 is expected',
  },
];
