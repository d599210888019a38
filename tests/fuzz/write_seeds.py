"""Writes more seeds for a campaign: python write_seeds.py TARGET FOLDER.

They are our pieces and ONNX's node tests, and the conformance cases if those are
there, also with a size left open.
"""

import json
import os
import sys
from pathlib import Path

import onnx
from onnx_pieces import ARITHMETIC, FLOWS, OPERATORS, model

MAX_BYTES = 4096


def onnx_seeds():
    yield from (model([piece]) for piece in OPERATORS + ARITHMETIC + FLOWS)
    cases = Path(onnx.__file__).parent / "backend/test/data/node"
    for case in sorted(cases.iterdir()):
        proto = onnx.load(case / "model.onnx")
        yield proto.SerializeToString()
        # Small inputs become constants, as those that decide a shape have to.
        for i, port in enumerate(proto.graph.input):
            file = case / f"test_data_set_0/input_{i}.pb"
            if port.type.HasField("tensor_type") and file.stat().st_size < 100:
                tensor = onnx.load_tensor(file)
                tensor.name = port.name
                if tensor.data_type == onnx.TensorProto.INT64:
                    # One by one, for the mutator to find.
                    tensor.int64_data[:] = onnx.numpy_helper.to_array(tensor).flat
                    tensor.ClearField("raw_data")
                proto.graph.initializer.append(tensor)
        yield proto.SerializeToString()


def graph_json_seeds():
    shared = os.environ.get("WELDNN_SHARED", Path(__file__).parents[3] / "shared")
    for file in sorted(Path(shared).glob("conformance/*/*.json*")):
        for line in file.read_text().splitlines():
            graph = json.loads(line)["graph"]
            yield json.dumps(graph, separators=",:").encode()
            shapes = [port["shape"] for port in graph.get("inputs", {}).values()]
            if shapes and shapes[0]:
                size = max(shapes[0])
                for shape in shapes:
                    shape[:] = ["n" if extent == size else extent for extent in shape]
                graph["dims"] = {"n": {"hint": size}}
                yield json.dumps(graph, separators=",:").encode()


target, folder = sys.argv[1:]
seeds = {"onnx": onnx_seeds, "graph_json": graph_json_seeds}.get(target, list)()
for number, seed in enumerate(dict.fromkeys(seeds)):
    if len(seed) <= MAX_BYTES:
        Path(folder, str(number)).write_bytes(seed)
