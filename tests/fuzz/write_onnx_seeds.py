"""Writes, to the folder given, the models that the ONNX target's test replays."""

import sys
from pathlib import Path

import onnx
import onnx.parser
from onnx_pieces import FLOWS, OPERATORS, model

MODEL = onnx.parser.parse_model("""
    <ir_version: 10, opset_import: ["" : 20, "local" : 1]>
    seed (float[2, 6] x, float[0, 6] none) => (float[a, b] y)
    <int64[1] one = {1}, int64 two = {2}, bool yes = {1}, float[2] w = {1, 2}>
    {
        whole = Concat <axis = 0> (none, x)
        parts = SplitToSequence <axis = 1> (whole, two)
        part = SequenceAt (parts, two)
        size = Size (part)
        flat = Unsqueeze (two, zero)
        rows = Div (size, flat)
        shape = Concat <axis = 0> (rows, flat)
        square = Reshape (part, shape)
        chosen = If (yes) <
            then_branch = a () => (float[] t) { t = local.Leak <slope = 0.5> (square) },
            else_branch = b () => (float[] e) { e = Unsqueeze (square, one) }>
        y = Mul (chosen, w)
    }
    <domain: "local", opset_import: ["" : 20]>
    Leak <slope> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }
""")
MODEL.graph.initializer.add(name="zero", data_type=7, dims=[1], raw_data=bytes(8))
weights = MODEL.graph.initializer[3]
weights.ClearField("float_data")
weights.data_location = onnx.TensorProto.EXTERNAL
for key, value in {"location": "sobel.bin", "offset": "4", "length": "8"}.items():
    weights.external_data.add(key=key, value=value)

folder = Path(sys.argv[1])
(folder / "sequence.onnx").write_bytes(MODEL.SerializeToString())
(folder / "operators.onnx").write_bytes(model(OPERATORS))
(folder / "flows.onnx").write_bytes(model(FLOWS))
# It needs several programs, since its sizes may be 0, and 1, which broadcasts.
(folder / "broadcast.onnx").write_bytes(model(["%y = Add(rows, x)"]))
