"""Checks and times the cases, and prints the tables."""

import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

import weldnn_job
from markdown_table import table
from operators import worker
from operators.cases import CHAIN, FAMILIES, Case
from operators.files import Files
from process import BenchmarkError
from turns import Turn, take_turns

NAMES = [*FAMILIES, CHAIN.name]

_SECONDS = 0.1
_CHAIN_SECONDS = 0.5


@dataclass(frozen=True)
class _Result:
    family: str
    case: Case
    threads: int
    error: float
    # Medians over the rounds, in milliseconds, if there were any rounds.
    ours: float = 0
    peer: float = 0

    @property
    def ratio(self) -> float:
        return self.ours / self.peer


def _measure(
    cli: Path, peer: Executor, family: str, case: Case, threads: int, rounds: int
) -> _Result:
    files = Files(case.name)
    peer.submit(worker.ensure_generated, case).result()
    job = weldnn_job.Job(cli, files.graph, files.inputs, threads)
    error = files.check(job.infer())
    if rounds == 0:
        return _Result(family, case, threads, error)

    seconds = _CHAIN_SECONDS if case is CHAIN else _SECONDS
    time_peer = worker.time_copy if case is CHAIN else worker.time_onnxruntime
    turns: dict[str, Turn] = {
        "ours": lambda: job.bench("--seconds", seconds)["median_ms"],
        "peer": lambda: peer.submit(time_peer, files, threads, seconds).result(),
    }
    return _Result(family, case, threads, error, **take_turns(turns, rounds))


def _cells(result: _Result) -> dict[str, str]:
    cells = {
        "family": result.family,
        "case": result.case.name,
        "size from": result.case.model,
        "threads": str(result.threads),
    }
    if result.peer:
        cells["WeldNN ms"] = f"{result.ours:.4f}"
        cells["onnxruntime ms"] = f"{result.peer:.4f}"
        cells["ratio"] = f"{result.ratio:.2f}"
    return cells | {"error": f"{result.error:.1e}"}


def _family_lines(results: list[_Result]) -> list[str]:
    groups: dict[tuple[str, int], list[_Result]] = {}
    for result in results:
        groups.setdefault((result.family, result.threads), []).append(result)
    means = {key: geometric_mean(r.ratio for r in rs) for key, rs in groups.items()}
    rows = []
    for (family, threads), group in groups.items():
        # One case where the peer is very slow can hide a loss in the mean.
        slowest = max(group, key=lambda result: result.ratio)
        rows.append(
            {
                "family": family,
                "threads": str(threads),
                "geometric mean": f"{means[family, threads]:.2f}",
                "worst case": f"{slowest.ratio:.2f} {slowest.case.name}",
            }
        )
    (family, threads), worst = max(means.items(), key=lambda item: item[1])
    return [
        *table(rows),
        "",
        f"Worst family: {family}, threads={threads}: {worst:.2f}.",
    ]


def _chain_line(result: _Result) -> str:
    line = "Five elementwise operators on 64 MB, one thread: "
    if result.peer:
        line += f"{result.ours:.2f} ms; a copy: {result.peer:.2f} ms; "
        line += f"ratio {result.ratio:.2f}; "
    return line + f"error {result.error:.1e}."


def _markdown(results: list[_Result]) -> str:
    parts = []
    if cases := [result for result in results if result.case is not CHAIN]:
        parts.append("\n".join(table([_cells(result) for result in cases])))
        parts.append(
            "error: the largest difference from ONNX Runtime over its largest output."
        )
        if cases[0].peer:
            parts.append("\n".join(_family_lines(cases)))
    parts += [_chain_line(result) for result in results if result.case is CHAIN]
    return "\n\n".join(parts)


def run(cli: Path, families: list[str], threads: list[int], rounds: int) -> list[str]:
    """Returns the cases that failed. With no rounds, it only checks the outputs."""
    work = [
        (family, case, count)
        for count in threads
        for family in families
        for case in FAMILIES.get(family, [])
    ]
    if CHAIN.name in families:
        work.append((CHAIN.name, CHAIN, 1))

    results = []
    failed = []
    with ProcessPoolExecutor(1, get_context("spawn")) as peer:
        for family, case, count in work:
            print(f"{Files(case.name).folder}, threads={count}", file=sys.stderr)
            try:
                results.append(_measure(cli, peer, family, case, count, rounds))
            except BenchmarkError as error:
                print(f"{case.name}: {error}", file=sys.stderr)
                failed.append(case.name)
    print(_markdown(results))
    return failed
