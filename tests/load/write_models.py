"""Writes the models of the sessions' load to the folder given.

callers.cc and generation.cc work out what they must give.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

MODELS = {
    # Each way to broadcast, and each size of 0, needs another program.
    "open": """(float[a, m] x, float[b, m] z) => (y) <int64[1] last = {1}> {
        sum = Add(x, z)
        y = CumSum(sum, last)
    }""",
    # Each trip appends a row to x, and what is left of that is the result.
    "flow": """(int64 trips, float[1, m] x) => (y) <int64 two = {2}, float one = {1}> {
        rows, last = Loop(trips, "", x, x) <body = l (i, on, old, row) => (on, new, next) {
            rest = Mod(i, two)
            odd = Cast<to = 9>(rest)
            next = If(odd) <then_branch = a () => (t) { t = Neg(row) },
                            else_branch = b () => (e) { e = Add(row, one) }>
            new = Concat<axis = 0>(old, next)
        }>
        kept = Greater(rows, one)
        flat = Constant<value_ints = [-1]>()
        list = Reshape(kept, flat)
        y = Compress(rows, list)
    }""",
    "int8": """(uint8[n, 32] x, uint8 zero) => (y) { y = MatMulInteger(x, w, zero) }""",
    "decoder": """(float[1, s, 8] query, float[1, s, 8] entries, float[1, 2, p, 4] past_key,
                   float[1, 2, p, 4] past_value, int32[1] last, int32 total) => (y, key, value) {
        y, key, value = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 2>(
            query, entries, entries, past_key, past_value, last, total)
    }""",
}

for name, graph in MODELS.items():
    header = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>'
    model = onnx.parser.parse_model(f"{header} g {graph}")
    if name == "int8":
        weights = (np.arange(32 * 96) % 251 - 125).astype(np.int8).reshape(32, 96)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, Path(sys.argv[1], f"{name}.onnx"))
