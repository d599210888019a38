"""Runs other programs, and measures this one."""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# What a worker has measured, by name.
Figures = dict[str, float]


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


def run_worker(*command: object) -> Figures:
    """For a command that prints its figures as JSON."""
    return dict(json.loads(run(*command)))


def peak_megabytes() -> float:
    """Of this process. Unlike getrusage's, it does not start at the parent's size."""
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(peak) * 1024 / 1e6


def use_wheel() -> Path:
    """Unpacks the wheel that was built last, for this program and those that it runs.

    Returns a folder for scratch files, which goes when this program ends.
    """
    scratch = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, scratch)
    wheel = max((ROOT / "bazel-bin/python").glob("*.whl"), key=os.path.getmtime)
    zipfile.ZipFile(wheel).extractall(scratch / "site")
    sys.path.append(str(scratch / "site"))
    os.environ["PYTHONPATH"] = f"{HERE}:{scratch / 'site'}"
    return scratch


def build(target: str) -> Path:
    """Builds a binary, //PACKAGE:NAME, with Bazel's progress in view."""
    command = [str(ROOT / "tools/bazel"), "build", target]
    if subprocess.run(command, cwd=ROOT, check=False).returncode != 0:
        raise BenchmarkError(f"{target} does not build")
    return Path(ROOT, "bazel-bin", *target.removeprefix("//").split(":"))
