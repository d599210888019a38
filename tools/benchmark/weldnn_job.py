"""Drives the weldnn command."""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from accuracy import Array
from process import HERE, run


@dataclass(frozen=True)
class Job:
    cli: Path
    model: Path
    inputs: dict[str, Path]
    threads: int

    def _command(self, verb: str, *flags: object) -> list[object]:
        inputs = [f"--input={name}={path}" for name, path in self.inputs.items()]
        return [self.cli, verb, self.model, *inputs, "--threads", self.threads, *flags]

    def _run(self, verb: str, *flags: object) -> str:
        return run(*self._command(verb, *flags))

    def infer(self) -> dict[str, Array]:
        with tempfile.TemporaryDirectory() as folder:
            self._run("run", "--no-cache", "--output-dir", folder)
            return {path.stem: np.load(path) for path in Path(folder).glob("*.npy")}

    def bench(self, *flags: object) -> Any:
        """Without the cache, so that load_ms is that of a cold start."""
        return json.loads(self._run("bench", "--no-cache", "--json", *flags))

    def inspect(self) -> Any:
        return json.loads(self._run("inspect", "--no-cache", "--json"))

    def load_peak_bytes(self) -> int:
        """The most resident memory that reading and compiling the model takes."""
        command = self._command("inspect", "--no-cache")
        return int(run(sys.executable, HERE / "peak_memory.py", *command))
