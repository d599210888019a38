"""Times quantized models against ONNX Runtime, OpenVINO and LiteRT."""

import argparse
import sys

import environments
import machine
from conversion import ensure_converted
from markdown_table import table
from models import Model
from process import BenchmarkError, Figures, run, run_worker, use_wheel
from turns import take_figures

_PEERS = ("onnxruntime", "openvino", "litert")
_MODELS = [
    "resnet50:qdq",
    "resnet50:qoperator",
    "mobilenet_v2:qdq",
    "minilm:dynamic",
    "minilm:4bit",
]
_BFLOAT16 = ["resnet50:bf16", "minilm:bf16", "vit:bf16"]


def _files(name: str, form: str, peers: list[str]) -> dict[str, str]:
    """By engine. LiteRT reads no ONNX, and gets what its own quantizer makes."""
    file = run(sys.executable, "-m", "quantized.files", name, form).splitlines()[-1]
    files = {x: file for x in ("weldnn", *peers) if x != "litert"}
    if "litert" in peers and form in ("qdq", "qoperator", "dynamic"):
        try:
            ensure_converted("litert", Model.parse(name, "torchscript"))
            python = environments.peer_python("litert")
            printed = run(python, "-m", "quantized.litert_files", name, form)
            files["litert"] = printed.splitlines()[-1]
        except BenchmarkError as error:
            print(f"LiteRT does not convert {name}: {error}", file=sys.stderr)
    return files


def _measure(spec: str, threads: int, rounds: int, peers: list[str]) -> dict[str, str]:
    name, form = spec.split(":")
    files = _files(name, form, peers)

    def measure(engine: str) -> Figures:
        worker = environments.peer_python(engine), "-m", "quantized.worker"
        try:
            return run_worker(*worker, engine, threads, name, form, files[engine])
        except BenchmarkError:
            if engine != "openvino":  # It lacks some of ONNX Runtime's operators.
                raise
            return {}

    figures = take_figures(measure, files, rounds)
    call, first, distance = (
        {x: own[key] for x, own in figures.items() if own}
        for key in ("call", "first", "distance")
    )
    fastest = min(call[x] for x in call if x != "weldnn")
    return {
        "model": spec,
        "threads": str(threads),
        **{
            f"{x}, ms": f"{call[x] * 1e3:.3g}" if x in call else "-"
            for x in ("weldnn", *peers)
        },
        "ratio": f"{call['weldnn'] / fastest:.2f}",
        "to the first result, s": " / ".join(f"{x:.2f}" for x in first.values()),
        "distance from float32": " / ".join(f"{x:.3f}" for x in distance.values()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        "tools/benchmark/run-quantized", description=__doc__
    )
    parser.add_argument(
        "--models", nargs="+", metavar="NAME:FORM",
        default=_MODELS + (_BFLOAT16 if machine.has_bfloat16() else []),
        help="a form is qdq, qoperator, dynamic, 4bit or bf16",
    )  # fmt: skip
    parser.add_argument("--peers", nargs="+", default=_PEERS, choices=_PEERS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    use_wheel()
    rows = [
        _measure(spec, threads, options.rounds, options.peers)
        for spec in options.models
        for threads in (1, 2)
    ]
    one, two = (limits.gops for limits in machine.measure_limits([1, 2]))
    peaks = ", ".join(f"{x} {one[x]:.0f} / {two[x]:.0f}" for x in one)
    print(f"{machine.cpu_name()}, whose products peak at, in GOP/s: {peaks}")
    print(*table(rows), sep="\n")


if __name__ == "__main__":
    main()
