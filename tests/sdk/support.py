"""What the tests of tests/sdk/run share."""

import os
import subprocess
import tarfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLCHAIN = Path(os.environ["CONDA_PREFIX"])
# What examples/edges.cc and cpp_runtime.cc print.
EDGES = "edges: 0 4 4 0 0 0\n"
CPP_RUNTIME = (
    r"^x\n[A-Z_]+: .*missing.*\[asked='twice'\]\nRESOURCE_EXHAUSTED, with 0 uncaught\n$"
)


def run(command, **options):
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, **options
    )
    if result.returncode != 0:
        raise AssertionError(f"{command}\n{result.stdout}{result.stderr}")
    return result


def unpack(tarball, folder):
    with tarfile.open(ROOT / "bazel-bin" / tarball) as archive:
        archive.extractall(folder, filter="data")
