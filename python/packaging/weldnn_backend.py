"""Lets pip install from the sources, by asking Bazel for the wheel (PEP 517)."""

import shutil
import subprocess
import tempfile
from pathlib import Path

_ROOT = Path(__file__).parents[2]


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: str | None = None,
) -> str:
    # pip's copy of the sources does not last, so nothing of Bazel's may either.
    with tempfile.TemporaryDirectory() as scratch:
        bazel = [str(_ROOT / "tools/bazel"), f"--output_base={scratch}/bazel"]
        build = ["build", f"--symlink_prefix={scratch}/out-", "//python:wheel"]
        try:
            subprocess.run([*bazel, *build], cwd=_ROOT, check=True)
            (wheel,) = Path(scratch, "out-bin/python").glob("*.whl")
            shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
        finally:
            subprocess.run([*bazel, "shutdown"], cwd=_ROOT, check=False)
    return wheel.name
