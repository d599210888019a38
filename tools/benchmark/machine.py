"""Measures what this machine can do at best, to put the times in proportion."""

import platform
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import environments
from process import HERE, run

# On Arm, -march=native does not say as much.
_NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"


@dataclass(frozen=True)
class Limits:
    threads: int
    fma_gflops: float
    read_gbps: float
    integer_gops: float


def cpu_name() -> str:
    """With its family and model, since a virtual machine's name can be vague."""
    text = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    name = str(fields.get("model name", platform.machine()))
    if "cpu family" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return name


def has_bfloat16() -> bool:
    return bool(re.search(r"\b(avx512_)?bf16\b", Path("/proc/cpuinfo").read_text()))


def measure_limits(thread_counts: list[int]) -> list[Limits]:
    clang = environments.toolchain() / "bin/clang"
    flags = ["-O2", _NATIVE, "-ffp-contract=fast", "-pthread"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "limits")
        run(clang, *flags, HERE / "limits.c", "-o", program)
        return [
            Limits(threads, *map(float, run(program, threads).split()))
            for threads in thread_counts
        ]
