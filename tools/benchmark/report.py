"""The models' results as Markdown."""

from dataclasses import dataclass
from statistics import geometric_mean

from machine import Limits
from markdown_table import table
from models import Model
from timing import Timing

_MISSING = "\N{EN DASH}"


@dataclass(frozen=True)
class Result:
    model: Model
    threads: int
    error: float
    peak_bytes: int | None
    timing: Timing | None


def _number(value: float | None) -> str:
    return _MISSING if value is None else f"{value:.2f}"


def _timing_cells(timing: Timing) -> dict[str, str]:
    cells = {"WeldNN ms": _number(timing.ours)}
    cells |= {f"{peer} ms": _number(time) for peer, time in timing.peers.items()}
    if timing.peers:
        cells["fastest peer"] = timing.fastest_peer or _MISSING
        cells["WeldNN / fastest"] = _number(timing.over_fastest)
    if timing.unfused is not None:
        cells["no-fuse / fused"] = _number(timing.unfused / timing.ours)
    cells["load ms"] = f"{timing.load:.0f}"
    cells["workspace / live"] = _number(timing.workspace_over_live)
    return cells


def _cells(result: Result) -> dict[str, str]:
    cells = {"model": str(result.model), "threads": str(result.threads)}
    if result.timing:
        cells |= _timing_cells(result.timing)
    if peak := result.peak_bytes:
        cells["file MB"] = f"{result.model.file_bytes / 1e6:.0f}"
        cells["load peak MB"] = f"{peak / 1e6:.0f}"
        cells["peak / file"] = _number(peak / result.model.file_bytes)
    cells["error"] = f"{result.error:.1e}"
    return cells


def _summaries(timings: list[Timing]) -> list[str]:
    columns = {peer: [t.over(peer) for t in timings] for peer in timings[0].peers}
    columns["fastest"] = [timing.over_fastest for timing in timings]
    lines = []
    for peer, column in columns.items():
        if ratios := [ratio for ratio in column if ratio]:
            lines.append(
                f"WeldNN / {peer}: geometric mean {geometric_mean(ratios):.2f},"
                f" worst {max(ratios):.2f}, in {len(ratios)} of {len(column)} rows."
            )
    return lines


def markdown(results: list[Result]) -> str:
    lines = table([_cells(result) for result in results])
    lines += [
        "",
        "error: the largest difference from PyTorch (from ONNX Runtime, for a model"
        " that comes as ONNX) over its largest output.",
    ]
    if timings := [result.timing for result in results if result.timing]:
        lines += _summaries(timings)
    return "\n".join(lines)


def machine_markdown(cpu: str, limits: list[Limits]) -> str:
    rows = [
        {
            "threads": str(limit.threads),
            "float32 FMA peak, GFLOP/s": f"{limit.gops['float32']:.0f}",
            "memory read, GB/s": f"{limit.read_gbps:.1f}",
        }
        for limit in limits
    ]
    return "\n".join([f"CPU: {cpu}", "", *table(rows)])
