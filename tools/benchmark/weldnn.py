"""Builds and drives the weldnn command."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from accuracy import Array
from models import INPUT_NAME, OUTPUT_NAME, Model
from process import HERE, BenchmarkError, run

_ROOT = HERE.parents[1]


def build() -> Path:
    command = [str(_ROOT / "tools/bazel"), "build", "//tools:weldnn"]
    if subprocess.run(command, cwd=_ROOT, check=False).returncode != 0:
        raise BenchmarkError("//tools:weldnn does not build")
    return _ROOT / "bazel-bin/tools/weldnn"


def _run(cli: Path, verb: str, model: Model, threads: int, *flags: object) -> str:
    return run(cli, verb, model.onnx, "--threads", threads, *flags)


def _input_flags(model: Model) -> list[str]:
    return ["--input", f"{INPUT_NAME}={model.input}"]


def infer(cli: Path, model: Model, threads: int) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        _run(cli, "run", model, threads, *_input_flags(model), "--output-dir", folder)
        output: Array = np.load(Path(folder, f"{OUTPUT_NAME}.npy"))
    return output


def bench(cli: Path, model: Model, threads: int, *flags: str) -> Any:
    """Without the cache, so that load_ms is that of a cold start."""
    all_flags = [*_input_flags(model), "--no-cache", "--json", *flags]
    return json.loads(_run(cli, "bench", model, threads, *all_flags))


def inspect(cli: Path, model: Model, threads: int) -> Any:
    return json.loads(_run(cli, "inspect", model, threads, "--json"))
