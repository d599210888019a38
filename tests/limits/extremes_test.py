#!/usr/bin/env python3
"""Small files that ask for much must compile, or be refused, in little memory.

What takes unbounded time runs into the limit on CPU time, which is far above
what any of these needs.
"""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

WELDNN = Path(os.environ["WELDNN"]).resolve()
MOST = 2**31 - 1
BIG = 2**30


def tensor(shape, data=None, data_type="float32"):
    return {"dataType": data_type, "shape": shape} | ({"data": data} if data else {})


def graph(first, *steps, **constants):
    """A chain of (op, args), each of which reads "x" as the one before it."""
    nodes = []
    for op, args in steps:
        text = json.dumps(args).replace('"x"', f'"v{len(nodes)}"')
        count = 2 if op == "lstm" else 1
        outputs = [f"v{len(nodes) + 1}" + "_" * i for i in range(count)]
        nodes.append({"op": op, "args": json.loads(text), "outputs": outputs})
    leaves = {"inputs": {}, "constants": {}}
    for name, leaf in {"v0": first, **constants}.items():
        leaves["constants" if "data" in leaf else "inputs"][name] = leaf
    return {"version": 1, **leaves, "nodes": nodes, "outputs": [f"v{len(nodes)}"]}


def on(op, **args):
    return op, {"input": "x", **args}


def image(side, channels=1, data=None):
    return tensor([1, channels, side, side], data)


def lstm(steps):
    return on("lstm", weight="w", recurrentWeight="w", steps=steps, hiddenSize=1)


def conv(op="conv2d", **args):
    return on(op, filter="w", **args)


def pad(amount, **args):
    return on("pad", beginningPadding=amount, endingPadding=amount, **args)


def lrn(**args):
    return on("localResponseNormalization", **args)


ONE = tensor([1], 1)
TOTAL = on("reduceSum")
FAR = {"padding": [BIG] * 4, "strides": [BIG] * 2}
GATES = tensor([1, 4, 1], 0.5)

COMPILES = {
    "expand of a constant": graph(
        ONE, on("expand", newShape=[BIG, 8]), on("exp"), TOTAL
    ),
    "tile of a constant": graph(
        tensor([2, 2], [1, 2, 3, 4]), on("tile", repetitions=[BIG // 2, 4])
    ),
    "pad of a constant": graph(tensor([2], [1, 2]), pad([BIG - 2]), on("sqrt")),
    "constant that doubles": graph(
        tensor([2], [1, 2]), *[("concat", {"inputs": ["x", "x"], "axis": 0})] * 29
    ),
    "constant that grows by pads": graph(
        tensor([8192], 1), *[pad([8192 * 30**i]) for i in range(1, 4)]
    ),
    "outer product of constants": graph(
        tensor([65536, 1], 1), ("matmul", {"a": "x", "b": "w"}), w=tensor([1, 65536], 1)
    ),
    "expanded weights": graph(
        ONE,
        on("expand", newShape=[40000, 40000]),
        ("matmul", {"a": "a", "b": "x"}),
        a=tensor([4, 40000]),
    ),
    "million steps": graph(tensor([10**6, 1, 1]), lstm(10**6), w=GATES),
    "billion constant steps": graph(
        ONE, on("expand", newShape=[10**9, 1, 1]), lstm(10**9), w=GATES
    ),
    "many constant convs": graph(
        image(64, data=1), *[conv(padding=[31] * 4)] * 3000, w=image(63, data=1e-4)
    ),
    "many constant pools": graph(
        image(64, data=1),
        *[on("averagePool2d", windowDimensions=[127, 127], padding=[63] * 4)] * 1000,
    ),
    "many constant norms": graph(
        image(64, data=1), *[lrn(size=127, region="within")] * 1000
    ),
    "huge pool of a constant": graph(
        image(2, data=1),
        on("maxPool2d", windowDimensions=[MOST] * 2, padding=[BIG] * 4),
    ),
    "huge pool": graph(
        image(9, 16),
        on("averagePool2d", windowDimensions=[MOST] * 2, padding=[BIG] * 4),
    ),
    "pool of a long signal": graph(
        tensor([1, 1, 1, MOST]), on("averagePool2d", windowDimensions=[1, 2])
    ),
    "far depthwise conv": graph(
        image(9, 16), conv(groups=16, **FAR), w=tensor([16, 1, 3, 3], 1)
    ),
    "huge filter": graph(image(20000, 2), conv(), w=tensor([3, 2, 10000, 10000])),
    "huge batch": graph(
        tensor([2**24, 16, 4, 4]), conv(padding=[1] * 4), w=tensor([16, 16, 3, 3], 1)
    ),
    "huge transpose": graph(
        tensor([3, MOST, 5], data_type="int8"),
        on("transpose"),
        on("reshape", newShape=[MOST, 15]),
        on("transpose"),
    ),
    "far pool of many lines": graph(
        tensor([MOST, 1, 3, 1], data_type="int8"),
        on(
            "maxPool2d",
            windowDimensions=[1, 1],
            padding=[2**32 - 1] * 2 + [0, 0],
            strides=[2**32 - 1, 1],
        ),
    ),
    "huge matmul": graph(tensor([10**5, 10**5]), ("matmul", {"a": "x", "b": "x"})),
    "huge norm window": graph(tensor([1, 2**16, 4]), lrn(size=2**32 - 1)),
    "huge norm": graph(
        tensor([MOST, 2]),
        on("batchNormalization", mean="w", variance="w"),
        w=tensor([2], 1),
    ),
    "long scan": graph(tensor([MOST]), on("cumulativeSum", axis=0, exclusive=True)),
    "long softmax": graph(tensor([MOST]), on("softmax", axis=0)),
    "whole upsampling": graph(image(2), on("resample2d", sizes=[2, BIG])),
    "nested pads": graph(image(4), *[pad([0, 0, 1, 1], mode="reflection")] * 40),
    "nested norms": graph(tensor([1, 32, 4, 4]), *[lrn(size=5)] * 60),
    "nested gathers": graph(
        tensor([16], data_type="int32"),
        *[("gather", {"input": "x", "indices": "x"})] * 100,
    ),
    "nested indices": graph(
        tensor([16], data_type="int32"),
        *[("gather", {"input": "w", "indices": "x"})] * 100,
        w=tensor([16], data_type="int32"),
    ),
    "shared indices": graph(
        tensor([16], data_type="int32"),
        *[
            ("gatherElements", {"input": "w", "indices": "x"}),
            ("add", {"a": "x", "b": "x"}),
        ]
        * 50,
        w=tensor([16], data_type="int32"),
    ),
    "widest stride": graph(
        image(2), conv("convTranspose2d", strides=[2**14] * 2), w=image(3, data=1)
    ),
    "nested resampling": graph(
        image(5), *[on("resample2d", mode="linear", sizes=[n, n]) for n in [7, 5] * 30]
    ),
    "nested triangles": graph(
        image(12),
        *[on("triangular"), on("transpose"), on("reshape", newShape=[1, 1, 9, 16])]
        * 60,
    ),
}

REFUSED = {
    "tensor": (graph(ONE, on("expand", newShape=[MOST, MOST])), "limit"),
    "resampling table": (
        graph(image(3), on("resample2d", mode="linear", sizes=[1, BIG])),
        "resample2d",
    ),
    "pool's table": (
        graph(
            image(1),
            on(
                "averagePool2d",
                windowDimensions=[1, 2],
                padding=[0, 0, BIG - 2, BIG - 2],
            ),
        ),
        "averagePool2d",
    ),
    "phases": (
        graph(
            tensor([1, 1, 1, 2]),
            conv("convTranspose2d", strides=[1, BIG]),
            w=image(1, data=1),
        ),
        "convTranspose2d",
    ),
    "far conv": (
        graph(image(9, 16), conv(**FAR), w=tensor([16, 16, 3, 3], 1)),
        "conv2d",
    ),
    "dilated conv": (
        graph(
            image(9, 16),
            conv(padding=[BIG] * 4, dilations=[BIG] * 2),
            w=tensor([16, 16, 3, 3], 1),
        ),
        "conv2d",
    ),
    "norm's taps": (
        graph(tensor([1, MOST, 8]), lrn(size=2**32 - 1)),
        "localResponseNormalization",
    ),
}


def limit(memory):
    # Each CPU would get a thread, which takes address space.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    # A sanitizer reserves terabytes.
    if "ASAN_OPTIONS" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


class ExtremesTest(unittest.TestCase):
    def compile(self, model, memory=4 << 30):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "m.json").write_text(json.dumps(model))
        result = subprocess.run(
            [WELDNN, "compile", "m.json", "-o", "m.weld", "--no-cache", "--threads=1"],
            cwd=folder,
            preexec_fn=lambda: limit(memory),
            capture_output=True,
            text=True,
            check=False,
        )
        return result, folder / "m.weld"

    def test_compiles_to_a_small_file(self):
        for name, model in COMPILES.items():
            with self.subTest(name):
                result, file = self.compile(model)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertLess(file.stat().st_size, 100 << 20)

    def test_refuses_by_name(self):
        for name, (model, cause) in REFUSED.items():
            with self.subTest(name):
                result, file = self.compile(model)
                self.assertEqual(result.returncode, 1, result.stderr)
                self.assertIn(cause, result.stderr)
                self.assertIn("limit", result.stderr)
                self.assertFalse(file.exists())

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "memory cannot be capped")
    def test_running_out_of_memory_is_an_error(self):
        model = graph(
            image(8, 512),
            conv(padding=[1] * 4),
            on("gelu"),
            w=tensor([512, 512, 3, 3], 1),
        )
        errors = []
        for mebibytes in range(100, 1000, 3):
            result, file = self.compile(model, mebibytes << 20)
            if result.returncode == 0:
                break
            self.assertFalse(file.exists())
            # With least of all, the program does not even load.
            if errors or result.returncode == 1:
                self.assertEqual(result.returncode, 1, result.stderr)
                self.assertIn("memory", result.stderr)
                errors.append(result.stderr)
        self.assertEqual(result.returncode, 0)
        self.assertIn("generating code", errors[-1])


if __name__ == "__main__":
    unittest.main()
