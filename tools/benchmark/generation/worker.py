"""Times one engine, and prints its figures as JSON.

Usage: python -m generation.worker TASK ENGINE THREADS FOLDER [GGUF]
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
from tokenizers import Tokenizer

from accuracy import Array
from generation.loops import GenAiLoop, LlamaLoop, Loop, PlainLoop
from process import Figures, peak_megabytes

PROMPT, TOKENS, FAR = 512, 96, 4000
_TEXT = Path(__file__).parents[3] / "docs" / "architecture.md"


def _loss(logits: Array, token: int) -> float:
    shifted = logits.astype(float) - logits.max()
    return float(np.log(np.exp(shifted).sum()) - shifted[token])


def _force(loop: Loop, ids: list[int], prompt: int) -> tuple[list[float], float]:
    """The seconds of each call, and the mean loss of the tokens after the prompt."""
    times, losses, begin = [], [], 0
    for end in range(prompt, len(ids)):
        start = time.perf_counter()
        loop.add(ids[begin:end])
        times.append(time.perf_counter() - start)
        losses.append(_loss(loop.logits(), ids[end]))
        begin = end
    return times, float(np.mean(losses))


def _time_text(loop: Loop, ids: list[int]) -> Figures:
    _force(loop, ids[: PROMPT + 2], PROMPT)
    loop.restart()
    times, loss = _force(loop, ids[: PROMPT + TOKENS + 1], PROMPT)
    return {
        "prompt": times[0],
        "token": median(times[1:]),
        "job": sum(times),
        "loss": loss,
        "megabytes": peak_megabytes(),
    }


def _time_far_tokens(loop: Loop, ids: list[int]) -> Figures:
    """Goes on from where `_time_text` has ended."""
    for begin in range(PROMPT + TOKENS, FAR, PROMPT):
        loop.add(ids[begin : min(begin + PROMPT, FAR)])
    return {"far token": median(_force(loop, ids[FAR : FAR + 25], 1)[0])}


def _time_start(
    engine: str, folder: Path, threads: int, ids: list[int], use_cache: bool
) -> Figures:
    """To the second token after a prompt of four."""
    __import__(engine)
    start = time.perf_counter()
    _force(PlainLoop(engine, folder, threads, use_cache), ids[:6], 4)
    return {"cached start" if use_cache else "start": time.perf_counter() - start}


def measure(task: str, engine: str, threads: int, folder: Path, *gguf: Path) -> Figures:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    ids = tokenizer.encode(_TEXT.read_text("utf-8")).ids
    if task.endswith("start"):
        return _time_start(engine, folder, threads, ids, task != "start")
    length = PROMPT + TOKENS + 2
    loop: Loop
    if engine == "onnxruntime-genai":
        loop = GenAiLoop(folder, threads, length)
    elif engine == "llama.cpp":
        loop = LlamaLoop(gguf[0], threads, length)
    else:
        loop = PlainLoop(engine, folder, threads)
    figures = _time_text(loop, ids)
    return figures | _time_far_tokens(loop, ids) if task == "far" else figures


if __name__ == "__main__":
    task, engine, threads, *paths = sys.argv[1:]
    print(json.dumps(measure(task, engine, int(threads), *map(Path, paths))))
