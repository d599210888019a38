"""Installs the conda environments that the benchmark needs on demand."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from process import HERE, BenchmarkError


def _ensure(file: Path, **variables: str) -> Path:
    script = 'source "$0" && ensure_environment "$1"'
    result = subprocess.run(
        ["bash", "-c", script, HERE.parent / "environment.sh", file],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise BenchmarkError(f"{file} does not install")
    return Path(result.stdout.strip())


def peer_file(peer: str) -> Path:
    return HERE / "peers" / f"{peer}.yml"


@functools.cache
def peer_python(peer: str) -> Path:
    """The interpreter that converts and runs models for the peer."""
    if not peer_file(peer).exists():
        return Path(sys.executable)
    # Only what the file lists, which keeps telemetry packages out.
    return _ensure(peer_file(peer), PIP_NO_DEPS="1") / "bin/python"
