"""What this machine is, and what it can do at best, to put the times in proportion."""

import json
import platform
import re
from dataclasses import dataclass
from pathlib import Path

from process import build, run


@dataclass(frozen=True)
class Limits:
    threads: int
    gops: dict[str, float]  # By the type of the factors.
    read_gbps: float  # From main memory.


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
    cli = build("//tools:weldnn")
    reports = (
        json.loads(run(cli, "limits", "--json", "--threads", threads))
        for threads in thread_counts
    )
    return [Limits(x["threads"], x["gops"], x["reads"][-1]["gbps"]) for x in reports]
