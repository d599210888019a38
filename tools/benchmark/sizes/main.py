"""Times models whose every call has a size that was not met before."""

import argparse
import functools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import environments
import machine
from markdown_table import table
from process import Figures, run, run_worker, use_wheel
from sizes import files
from sizes.cases import CASES
from turns import take_figures

_ENGINES = {
    "weldnn": "WeldNN",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
}
_THREADS = (1, 2)

Row = dict[str, str]


@dataclass(frozen=True)
class Subject:
    name: str
    model: Path
    scratch: Path
    rounds: int

    def measure(self, measure: str, engine: str, threads: int, *more: Path) -> Figures:
        """In a new process, which finds nothing compiled."""
        python = environments.peer_python(engine)
        with tempfile.TemporaryDirectory() as cache:
            words = [measure, engine, threads, self.name, self.model, *more]
            command = [python, "-m", "sizes.worker", *words]
            return run_worker("env", f"WELDNN_CACHE={cache}", *command)


def check(subject: Subject) -> Iterator[Row]:
    weld = subject.scratch / f"{subject.name}.weld"
    command = "from weldnn._command import main; main()"
    run(sys.executable, "-c", command, "compile", subject.model, "-o", weld)
    figures = subject.measure("check", "weldnn", 2, weld)
    yield {
        "compiles": str(figures["compiles"]),
        "largest error, of a session and of one .weld file": f"{figures['error']:.1e}",
    }


def peers(subject: Subject) -> Iterator[Row]:
    calls = CASES[subject.name].calls
    for threads in _THREADS:
        measure = functools.partial(subject.measure, "changing", threads=threads)
        figures = take_figures(measure, _ENGINES, subject.rounds)
        new, start = (
            {x: figures[x][key] for x in _ENGINES} for key in ("new", "start")
        )
        fastest = min((x for x in _ENGINES if x != "weldnn"), key=lambda x: new[x])
        yield {
            "threads": str(threads),
            **{f"{t}, ms": f"{new[x] / calls * 1e3:.1f}" for x, t in _ENGINES.items()},
            "ratio": f"{new['weldnn'] / new[fastest]:.2f}",
            "new over again": f"{figures['weldnn']['novelty']:.2f}",
            "first result, s": f"{start['weldnn']:.2f}",
            "the faster peer's": f"{start[fastest]:.2f}",
        }


def fixed(subject: Subject) -> Iterator[Row]:
    case = CASES[subject.name]
    models = [
        files.fixed_file(
            subject.model, case.feed(*sizes), subject.scratch / f"{i}.onnx"
        )
        for i, sizes in enumerate((case.hint, case.quarter, case.fourfold))
    ]
    for threads in _THREADS:
        figures = subject.measure("against_fixed", "weldnn", threads, *models)
        yield {"threads": str(threads)} | {k: f"{x:.2f}" for k, x in figures.items()}


def memory(subject: Subject) -> Iterator[Row]:
    if CASES[subject.name].many:
        for engine in "weldnn", "onnxruntime":
            figures = subject.measure("memory", engine, 2)
            yield {"engine": _ENGINES[engine]} | {
                f"peak after {count} sizes, MB": f"{x:.0f}"
                for count, x in figures.items()
            }


_PARTS = {part.__name__: part for part in (check, peers, fixed, memory)}


def main() -> None:
    parser = argparse.ArgumentParser("tools/benchmark/run-sizes", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=list(_PARTS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    scratch = use_wheel()
    subjects = [
        Subject(name, files.open_file(name, scratch), scratch, options.rounds)
        for name in options.models
    ]
    print(machine.cpu_name())
    for part in options.parts:
        rows = [{"model": x.name} | row for x in subjects for row in _PARTS[part](x)]
        if rows:
            print("", *table(rows), sep="\n", flush=True)
        if part == "peers":
            mean = geometric_mean(float(row["ratio"]) for row in rows)
            print(f"\nGeometric mean of the ratios: {mean:.2f}", flush=True)


if __name__ == "__main__":
    main()
