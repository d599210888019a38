"""Runs other programs."""

import os
import subprocess
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class BenchmarkError(Exception):
    """A failure that concerns one model, and needs no traceback."""


def run(*command: object) -> str:
    """Returns the standard output of a command that must succeed."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchmarkError(
            f"status {result.returncode} from {' '.join(words)}\n{result.stderr.strip()}"
        )
    return result.stdout


def use_wheel(folder: Path) -> None:
    """Unpacks the wheel that was built last, for the programs run from now on."""
    wheel = max((ROOT / "bazel-bin/python").glob("*.whl"), key=os.path.getmtime)
    zipfile.ZipFile(wheel).extractall(folder)
    os.environ["PYTHONPATH"] = f"{HERE}:{folder}"


def build(target: str) -> Path:
    """Builds a binary, //PACKAGE:NAME, with Bazel's progress in view."""
    command = [str(ROOT / "tools/bazel"), "build", target]
    if subprocess.run(command, cwd=ROOT, check=False).returncode != 0:
        raise BenchmarkError(f"{target} does not build")
    return Path(ROOT, "bazel-bin", *target.removeprefix("//").split(":"))
