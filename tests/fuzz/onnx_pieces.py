"""Small models with what ONNX's node tests lack, or have little of.

Each piece is some nodes, whose last one gives its outputs. The names that it
defines start with %, and the others are those of INPUTS and CONSTANTS.
"""

import re

import numpy as np
import onnx
import onnx.parser

INPUTS = {
    "x": "float[b, n, 8]",
    "half": "float[b, n, 4]",
    "rows": "float[n, 8]",
    "image": "float[b, 2, 3, 4]",
    "past": "float[b, 1, p, 4]",
    "pasts": "float[2, b, 2, p, 4]",
    "heads": "float[b, 2, p, 4]",
    "window": "float[b, 1, 4, 4]",
    "scores": "float[1, 1, n]",
    "boxes": "float[1, n, 4]",
    "ids": "int64[b, n]",
    "mask": "int32[b, n]",
    "ends": "int32[b]",
    "count": "int64",
    "sizes": "int64[2]",
    "go": "bool",
    "q": "uint8[n, 8]",
    "qx": "uint8[b, n, 8]",
    "qimage": "uint8[b, 2, 3, 4]",
}


def ramp(dtype, *shape):
    return (np.arange(np.prod(shape)) % 3 + 1).reshape(shape).astype(dtype)


CONSTANTS = {
    **{f"v{n}": ramp("f4", n) for n in (2, 4, 8, 24)},
    "w": ramp("f4", 8, 4),
    "w3": ramp("f4", 8, 24),
    "filter": ramp("f4", 2, 2, 1, 3),
    "angles": ramp("f4", 16, 2) / 4,
    "scales": ramp("f4", 4, 1),
    "s": np.float32(0.5),
    "s1": ramp("f4", 1),
    "z": np.uint8(1),
    "z1": ramp("u1", 1),
    "qw": ramp("u1", 8, 4),
    "qw3": ramp("u1", 8, 24),
    "qr": ramp("u1", 1, 1, 4),
    "ql": ramp("u1", 1, 8, 4),
    "qfilter": ramp("u1", 2, 2, 1, 3),
    "nibbles": ramp("u1", 4, 1, 8),
    "table": ramp("u1", 4, 8),
    "zeros": ramp("u1", 4, 1),
    "sums": ramp("i4", 4),
    "owners": np.zeros(8, "i4"),
    "zero": np.int64(0),
    "one": np.int64(1),
    "two": np.int64(2),
    "first": np.array([0]),
    "nine": np.int32(9),
}

TOTAL = """
    %a = Shape<start = 2, end = 3>(past)
    %b = Shape<start = 1, end = 2>(x)
    %c = Add(%a, %b)
    %total = Cast<to = 6>(%c)
"""

# ONNX Runtime's operators are in the domain "ms" here.
OPERATORS = [
    "%y = ms.BiasAdd(x, v8, x)",
    "%y = ms.BiasGelu(x, v8)",
    "%y = ms.BiasSplitGelu(x, v8)",
    "%y = ms.FastGelu(x, v8)",
    "%y = ms.QuickGelu<alpha = 1.5>(x)",
    "%y = ms.GemmFastGelu(x, w, v4)",
    '%y = ms.FusedConv<activation = "Clip", activation_params = [0.0, 6.0]>(image, filter, v2)',
    '%y = ms.FusedGemm<activation = "LeakyRelu", activation_alpha = 0.5>(rows, w, v4)',
    "%y = ms.FusedMatMul<transB = 1, transBatchA = 0, alpha = 2.0>(x, x)",
    "%y, %sum = ms.SkipGroupNorm<groups = 2, activation = 1, channels_last = 1>(image, v4, v4, image, v4)",
    "%y, %mean, %scale, %sum = ms.SkipLayerNormalization(x, x, v8, v8, v8)",
    "%y = ms.SkipSimplifiedLayerNormalization(x, x, v8)",
    "%y, %lengths = ms.EmbedLayerNormalization(mask, mask, w, w, w, v4, v4, mask)",
    "%y = ms.Attention<num_heads = 2, qkv_hidden_sizes = [8, 8, 8]>(x, w3, v24, ends)",
    '%y, %present = ms.Attention<num_heads = 2, unidirectional = 1>(x, w3, v24, "", pasts)',
    "%y = ms.MultiHeadAttention<num_heads = 2>(x, x, x, v24, mask)",
    '%y, %k, %v = ms.MultiHeadAttention<num_heads = 2, unidirectional = 1>(x, x, x, "", "", "", heads, heads)',
    "%y = ms.RotaryEmbedding<interleaved = 1, num_heads = 2, rotary_embedding_dim = 4>(x, ids, angles, angles)",
    TOTAL
    + """%d = Shape<end = 1>(x)
    %e = Sub(%c, one)
    %f = Expand(%e, %d)
    %last = Cast<to = 6>(%f)
    %y, %k, %v = ms.GroupQueryAttention<num_heads = 2, kv_num_heads = 1, do_rotary = 1, local_window_size = 3>(x, half, half, past, past, %last, %total, angles, angles)""",
    '%y, %k, %v = ms.GroupQueryAttention<num_heads = 2, kv_num_heads = 1, local_window_size = 2, sliding_window_cache = 1, softcap = 2.0>(x, half, half, window, window, ends, nine, "", "", "", "", v2)',
    "%y = ms.MatMulNBits<K = 8, N = 4, bits = 4, block_size = 16, accuracy_level = 4>(x, nibbles, scales, zeros)",
    "%y = ms.MatMulNBits<K = 8, N = 4, bits = 2, block_size = 32>(x, nibbles, scales, scales, owners, v4)",
    "%y = ms.GatherBlockQuantized<bits = 4, block_size = 16, gather_axis = 0, quantize_axis = 1>(table, ids, scales, zeros)",
    "%y = ms.DynamicQuantizeMatMul(x, qw, s, z, v4)",
    "%y = ms.MatMulIntegerToFloat(q, qw, s, v4, z, z, v4)",
    '%y, %h = ms.DynamicQuantizeLSTM<hidden_size = 1>(x, ql, qr, "", "", "", "", "", s1, z1, s1, z1)',
    "%y = ms.QAttention<num_heads = 2>(qx, qw3, v24, s, s, mask, z, z)",
    "%y = ms.QGemm<transB = 0>(q, s, z, qw, v4, z, sums, s, z)",
    "%y = ms.QLinearAdd(q, s, z, qx, s, z, s, z)",
    "%y = ms.QLinearAveragePool<kernel_shape = [2, 2], channels_last = 1>(qimage, s, z, s, z)",
    "%y = ms.QLinearGlobalAveragePool<channels_last = 0>(qimage, s, z, s, z)",
    "%y = ms.QLinearConcat<axis = 0>(s, z, q, s, z, table, s, z)",
    "%y = ms.QLinearLeakyRelu<alpha = 0.5>(q, s, z, s, z)",
    "%y = ms.QLinearSoftmax<axis = -1, opset = 13>(q, s, z, s, z)",
    "%y = ms.QLinearWhere(go, q, s, z, q, s, z, s, z)",
    "%y = QLinearConv<pads = [0, 1, 0, 1]>(qimage, s, z, qfilter, v2, z, s, z)",
    """%q, %s, %z = DynamicQuantizeLinear(x)
    %y = MatMulInteger(%q, qw, %z, z)""",
    """%a = Shape<start = 1, end = 2>(x)
    %b = Div(%a, two)
    %c = Slice(rows, %b, %a, first)
    %d = Concat<axis = 0>(%b, first, first, %a)
    %y = Pad(%c, %d)""",
    """%a = Shape(image)
    %b = Cast<to = 1>(%a)
    %c = Mul(%b, s)
    %d = Ceil(%c)
    %e = Cast<to = 7>(%d)
    %y = Resize<mode = "linear">(image, "", "", %e)""",
    """%a = Size(ids)
    %b = Range(zero, %a, two)
    %c = Mod(%b, two)
    %y = Gather(w, %c)""",
]

# The importer works these out as formulas, in int64, int32 or float32.
ARITHMETIC = [
    f"""%shape = Shape(x)
    %sizes = Cast<to = {code}>(%shape)
    %b = CastLike(two, %sizes)
    %c = Sub(%sizes, %b)
    %a = Div(%c, %b)
    %y = {call}"""
    for code in (7, 6, 1)
    for call in (
        *(f"{op}(%c, %b)" for op in ("Mod", "Mod<fmod = 1>", "Max", "Less", "Equal")),
        *(f"{op}(%b, %c)" for op in ("Div", "Mod", "Mod<fmod = 1>", "Mul", "Sum")),
        *(f"{op}(%a)" for op in ("Abs", "Ceil", "Floor", "Relu", "Round")),
        *(f"{op}(%a)" for op in ("ReduceProd", "Cast<to = 7>", "Cast<to = 9>")),
        'Clip(%sizes, "", %b)',
    )
]

FLOWS = [
    """%y = If(go) <then_branch = a () => (%t) { %t = NonZero(ids) }, else_branch = b () => (%e) { %e = Unsqueeze(count, first) }>""",
    """%y, %all = Loop(count, go, rows) <body = l (%i, %on, %old) => (%on, %new, %top) { %top = ReduceMax(%old, first) %new = Concat<axis = 0>(%old, %top) }>""",
    """%y, %all = Scan(v8, rows) <num_scan_inputs = 1, scan_input_axes = [0], scan_input_directions = [1], scan_output_axes = [-1], body = l (%sum, %row) => (%more, %row) { %more = Add(%sum, %row) }>""",
    """%none = SequenceEmpty()
    %some = Loop(two, "", %none) <body = l (%i, %on, %old) => (%on, %new) { %row = Gather(w, %i) %new = SequenceInsert(%old, %row, zero) }>
    %fewer = SequenceErase(%some)
    %y = ConcatFromSequence<axis = 0, new_axis = 1>(%fewer)""",
    """%a = Add(sizes, one)
    %b = Tile(rows, %a)
    %y = local.Positive<axis = 0>(%b)""",
    """%a = NonMaxSuppression<center_point_box = 1>(boxes, scores, count, s)
    %b = Gather<axis = 1>(%a, two)
    %c = Squeeze(boxes, first)
    %d = Gather(%c, %b)
    %e = Gather<axis = 1>(%a, zero)
    %y = RoiAlign<output_height = 2, output_width = 1, sampling_ratio = 0>(image, %d, %e)""",
    """%a = Concat<axis = 1>(rows, rows)
    %b = Unsqueeze(count, first)
    %c, %d = TopK<axis = -1>(%a, %b)
    %y, %i, %j, %k = Unique<axis = 1, sorted = 0>(%d)""",
    """%a = Multinomial<sample_size = 2, dtype = 7>(rows)
    %b = RandomNormalLike<dtype = 1>(%a)
    %y = ScatterElements<axis = 1, reduction = "max">(rows, %a, %b)""",
    """%a = Gather(boxes, zero)
    %b = Shape<start = 0, end = 2>(sizes)
    %c = Concat<axis = 0>(first, %b)
    %d = Div(%c, two)
    %e = Concat<axis = 0>(%d, first, first)
    %f = Pad(%a, %e)
    %y = MaxRoiPool<pooled_shape = [2, 2], spatial_scale = 2.0>(image, %f)""",
]

POSITIVE = """
    <domain: "local", opset_import: ["" : 21]>
    Positive <axis> (a) => (b) {
        top = ReduceMax<keepdims = 0>(a)
        none = Sub(top, top)
        last = Constant<value_ints = [-1]>()
        sums = ReduceSum<keepdims = 0>(a, last)
        kept = Greater(sums, none)
        b = Compress<axis: int = @axis>(a, kept)
    }
"""


def model(pieces):
    """The bytes of one model with all of them side by side."""
    pieces = [x.replace("%", f"p{i}_") for i, x in enumerate(pieces)]
    nodes = "\n".join(pieces).replace("ms.", "com.microsoft.")
    words = set(re.findall(r"\w+", nodes))
    inputs = [f"{type} {name}" for name, type in INPUTS.items() if name in words]
    outputs = [x.splitlines()[-1].partition("=")[0] for x in pieces]
    proto = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1, "local" : 1]>
        g ({", ".join(inputs)}) => ({", ".join(outputs)}) {{ {nodes} }}
        {POSITIVE if "local" in words else ""}
    """)
    for name in sorted(words & CONSTANTS.keys()):
        x = CONSTANTS[name]
        code = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
        # One by one, for the mutator to find.
        proto.graph.initializer.append(
            onnx.helper.make_tensor(name, code, x.shape, x.flatten())
        )
    return proto.SerializeToString()
