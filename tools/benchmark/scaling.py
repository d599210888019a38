"""Measures how compile time and memory grow with a graph's nodes, and its batch.

Usage: scaling.py WELDNN [--nodes N] [--model FILE.onnx] [FAMILY...]

Each family of graphs is compiled with N nodes and with ten times as many. The
model needs a symbolic dimension "batch", which is set to 1 and to 10.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from markdown_table import table

SHAPE = [1, 16, 12, 12]


class Graph:
    """Graph JSON as it is being written."""

    def __init__(self) -> None:
        self.constants: dict[str, Any] = {}
        self.nodes: list[dict[str, Any]] = []
        self.outputs: list[str] = []

    def constant(self, shape: list[int]) -> str:
        name = f"c{len(self.constants)}"
        self.constants[name] = {"dataType": "float32", "shape": shape, "data": 0.5}
        return name

    def add(self, op: str, **args: object) -> str:
        name = f"v{len(self.nodes)}"
        self.nodes.append({"op": op, "args": args, "outputs": [name]})
        return name

    def text(self) -> str:
        inputs = {"x": {"dataType": "float32", "shape": SHAPE}}
        return json.dumps({"version": 1, "inputs": inputs, **vars(self)})


def residual(g: Graph, x: str) -> str:
    y = g.add("conv2d", input=x, filter=g.constant([16, 16, 3, 3]), padding=[1] * 4)
    mean, variance = g.constant([16]), g.constant([16])
    y = g.add("batchNormalization", input=y, mean=mean, variance=variance)
    return g.add("relu", input=g.add("add", a=x, b=y))


def attention(g: Graph, x: str) -> str:
    keys = g.add("transpose", input=x, permutation=[0, 1, 3, 2])
    weights = g.add("softmax", input=g.add("matmul", a=x, b=keys), axis=3)
    return g.add("layerNormalization", input=g.add("matmul", a=weights, b=x), axes=[3])


def elementwise(g: Graph, x: str) -> str:
    return g.add("add", a=g.add("relu", input=x), b=x)


def views(g: Graph, x: str) -> str:
    x = g.add("transpose", input=x, permutation=[0, 3, 1, 2])
    return g.add("reshape", input=x, newShape=SHAPE)


def pads(g: Graph, x: str) -> str:
    one = [0, 0, 1, 1]
    x = g.add("pad", input=x, beginningPadding=one, endingPadding=one, mode="edge")
    return g.add("slice", input=x, starts=[0] * 4, sizes=SHAPE)


def fan_out(g: Graph, x: str) -> str:
    """Every layer reads the input, and is an output."""
    g.outputs.append(g.add("matmul", a="x", b=g.constant([12, 12])))
    return x


def concats(g: Graph, x: str) -> str:
    """One tensor that grows by a part with each layer."""
    return g.add("concat", inputs=[x, g.add("mul", a="x", b=g.constant([12]))], axis=0)


FAMILIES: dict[str, Callable[[Graph, str], str]] = {
    layer.__name__: layer
    for layer in (residual, attention, elementwise, views, pads, fan_out, concats)
}


def measure(weldnn: str, model: Path, *options: str) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of one compile."""
    command = [weldnn, "compile", str(model), "--no-cache", "--threads=1", *options]
    with tempfile.TemporaryDirectory() as folder:
        child = subprocess.Popen(
            [*command, "-o", f"{folder}/m.weld"], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{model} did not compile")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_family(weldnn: str, family: str, nodes: int) -> tuple[float, float]:
    graph, x = Graph(), "x"
    while len(graph.nodes) < nodes:
        x = FAMILIES[family](graph, x)
    graph.outputs.append(x)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(graph.text())
        file.flush()
        return measure(weldnn, Path(file.name))


def row(
    name: str, small: tuple[float, float], large: tuple[float, float]
) -> dict[str, str]:
    return {
        "graph": name,
        "seconds": f"{small[0]:.2f} → {large[0]:.2f}",
        "time ratio": f"{large[0] / small[0]:.1f}",
        "peak MiB": f"{small[1]:.0f} → {large[1]:.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weldnn")
    parser.add_argument("families", nargs="*", metavar="FAMILY")
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--model", type=Path)
    args = parser.parse_intermixed_args()
    rows = [
        row(
            family,
            measure_family(args.weldnn, family, args.nodes),
            measure_family(args.weldnn, family, 10 * args.nodes),
        )
        for family in args.families or FAMILIES
    ]
    if args.model:
        one, ten = (
            measure(args.weldnn, args.model, f"--dim=batch={n}") for n in (1, 10)
        )
        rows.append(row(f"{args.model.stem}, batch 1 → 10", one, ten))
    print(*table(rows), sep="\n")


if __name__ == "__main__":
    main()
