"""Results as Markdown."""

from dataclasses import dataclass
from statistics import geometric_mean

from models import Model
from timing import Timing


@dataclass(frozen=True)
class Result:
    model: Model
    threads: int
    error: float
    peak_bytes: int | None
    timing: Timing | None


def _cells(result: Result) -> dict[str, str]:
    cells = {"model": str(result.model), "threads": str(result.threads)}
    if timing := result.timing:
        cells["WeldNN ms"] = f"{timing.ours:.2f}"
        for peer, time in timing.peers.items():
            cells[f"{peer} ms"] = f"{time:.2f}"
            cells[f"WeldNN / {peer}"] = f"{timing.ours / time:.2f}"
        if timing.unfused is not None:
            cells["no-fuse / fused"] = f"{timing.unfused / timing.ours:.2f}"
        cells["load ms"] = f"{timing.load:.0f}"
        cells["workspace / live"] = f"{timing.workspace_over_live:.2f}"
    if peak := result.peak_bytes:
        cells["file MB"] = f"{result.model.file_bytes / 1e6:.0f}"
        cells["load peak MB"] = f"{peak / 1e6:.0f}"
        cells["peak / file"] = f"{peak / result.model.file_bytes:.2f}"
    cells["error"] = f"{result.error:.1e}"
    return cells


def table(rows: list[dict[str, str]]) -> list[str]:
    header = {title: title for title in rows[0]}
    widths = {key: max(len(row[key]) for row in [header, *rows]) for key in header}
    rule = {key: "-" * width for key, width in widths.items()}
    return [
        "| " + " | ".join(row[key].ljust(widths[key]) for key in header) + " |"
        for row in [header, rule, *rows]
    ]


def markdown(results: list[Result]) -> str:
    lines = table([_cells(result) for result in results])
    lines += [
        "",
        "error: the largest difference from PyTorch (from ONNX Runtime, for a model"
        " that comes as ONNX) over its largest output.",
    ]
    timings = [result.timing for result in results if result.timing]
    for peer in timings[0].peers if timings else []:
        ratios = [timing.ours / timing.peers[peer] for timing in timings]
        lines.append(
            f"WeldNN / {peer}: geometric mean {geometric_mean(ratios):.2f},"
            f" worst {max(ratios):.2f}."
        )
    return "\n".join(lines)
