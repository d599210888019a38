"""Times a prompt of 512 tokens and 96 more, against ONNX Runtime, its GenAI and llama.cpp."""

import argparse
import os
import sys
from pathlib import Path

import machine
from generation.files import FORMS, folder_of, gguf_file, tool_path
from generation.worker import FAR, PROMPT, TOKENS
from markdown_table import table
from process import BenchmarkError, Figures, run_worker, use_wheel
from turns import take_figures

_MAX_LOSS_DIFFERENCE = 0.01
# Of SmolLM2-135M: the bytes that a token reads of its weights, and of each position.
_WEIGHT_BYTES = {"optimum": 538e6, "genai-fp32": 538e6, "genai-int4": 84e6}
_POSITION_BYTES = 30 * 2 * 3 * 64 * 4
_COLUMNS = {
    "prompt": ("prompt, ms", 1e3),
    "token": ("token, ms", 1e3),
    "job": ("all, ms", 1e3),
    "far token": (f"token at {FAR}, ms", 1e3),
    "loss": ("loss", 1),
    "start": ("start, s", 1),
    "cached start": ("from the cache", 1),
    "megabytes": ("peak, MB", 1),
}


def _measure(form: str, rounds: int, threads: int, scratch: Path) -> dict[str, Figures]:
    """Each engine's medians."""
    paths = [folder_of(form)]
    tasks = {
        "weldnn": ["far" if form in _WEIGHT_BYTES else "text", "start", "cached start"],
        "onnxruntime": ["text", "start"],
    }
    if (paths[0] / "genai_config.json").exists():
        tasks["onnxruntime-genai"] = ["text"]
    if form == "genai-int4":
        tasks["llama.cpp"] = ["text"]
        paths.append(gguf_file())

    def work(task: str, engine: str) -> Figures:
        python = "env", f"WELDNN_CACHE={scratch}", sys.executable
        return run_worker(
            *python, "-m", "generation.worker", task, engine, threads, *paths
        )

    def measure(engine: str) -> Figures:
        return {k: x for task in tasks[engine] for k, x in work(task, engine).items()}

    work("cached start", "weldnn")
    medians = take_figures(measure, tasks, rounds)
    ours, theirs = medians["weldnn"]["loss"], medians["onnxruntime"]["loss"]
    if not abs(ours / theirs - 1) <= _MAX_LOSS_DIFFERENCE:
        raise BenchmarkError(f"{form} has a loss of {ours}, not {theirs}")
    return medians


def _row(form: str, engine: str, figures: Figures, read_gbps: float) -> dict[str, str]:
    row = {"file": form, "engine": engine}
    for key, (title, unit) in _COLUMNS.items():
        row[title] = f"{figures[key] * unit:.4g}" if key in figures else ""
    shares = [
        (_WEIGHT_BYTES[form] + positions * _POSITION_BYTES)
        / figures[key]
        / 1e9
        / read_gbps
        for key, positions in (("token", PROMPT + TOKENS // 2), ("far token", FAR))
        if "far token" in figures
    ]
    return row | {"share of the bandwidth": " / ".join(f"{x:.0%}" for x in shares)}


def main() -> None:
    parser = argparse.ArgumentParser(
        "tools/benchmark/run-generation", description=__doc__
    )
    parser.add_argument("--files", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    scratch = use_wheel()
    for tool in ["genai"] + ["llama"] * ("genai-int4" in options.files):
        os.environ["PYTHONPATH"] += f":{tool_path(tool)}"
    (limits,) = machine.measure_limits([options.threads])
    rows = [
        _row(form, engine, figures, limits.read_gbps)
        for form in options.files
        for engine, figures in _measure(
            form, options.rounds, options.threads, scratch
        ).items()
    ]
    print(
        f"{machine.cpu_name()}, which reads {limits.read_gbps:.1f} GB/s",
        *table(rows),
        sep="\n",
    )


if __name__ == "__main__":
    main()
