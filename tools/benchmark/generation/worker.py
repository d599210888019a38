"""Times the loop that users write, and prints its figures as JSON.

Usage: python -m generation.worker ENGINE THREADS FOLDER
"""

import json
import resource
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from accuracy import Array
from engines import open_session

_PROMPT, _TOKENS = 512, 96
_TEXT = Path(__file__).parents[3] / "docs" / "architecture.md"


def _loss(logits: Array, token: int) -> float:
    shifted = logits.astype(float) - logits.max()
    return float(np.log(np.exp(shifted).sum()) - shifted[token])


def _force(session: Any, ids: list[int], prompt: int) -> tuple[list[float], float]:
    """The seconds of each call, and the mean loss of the tokens after the prompt."""
    names = [x.name for x in session.get_inputs()]
    outputs = [x.name for x in session.get_outputs()]
    past = {
        x: np.zeros((1, 3, 0, 64), np.float32) for x in names if x.startswith("past")
    }
    times, losses, begin = [], [], 0
    for end in range(prompt, len(ids)):
        start = time.perf_counter()
        feed = {
            "input_ids": np.array([ids[begin:end]]),
            "attention_mask": np.ones((1, end), np.int64),
        }
        if "position_ids" in names:
            feed["position_ids"] = np.arange(begin, end)[None]
        results = dict(zip(outputs, session.run(None, feed | past), strict=True))
        past = {x: results[x.replace("past_key_values", "present")] for x in past}
        times.append(time.perf_counter() - start)
        losses.append(_loss(results["logits"][0, -1], ids[end]))
        begin = end
    return times, float(np.mean(losses))


def _force_genai(folder: Path, threads: int, ids: list[int]) -> dict[str, float]:
    import onnxruntime_genai as genai

    genai.disable_telemetry_events()
    config = genai.Config(str(folder))
    options = {"session_options": {"intra_op_num_threads": threads}}
    config.overlay(json.dumps({"model": {"decoder": options}}))
    model = genai.Model(config)
    settings = genai.GeneratorParams(model)
    settings.set_search_options(max_length=len(ids) + 1)
    for _ in range(2):
        generator, times = genai.Generator(model, settings), []
        for part in [ids[:_PROMPT], *([x] for x in ids[_PROMPT:-1])]:
            start = time.perf_counter()
            generator.append_tokens(part)
            times.append(time.perf_counter() - start)
    return {"prompt": times[0], "token": median(times[1:])}


def measure(engine: str, threads: int, folder: Path) -> dict[str, float]:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    ids = tokenizer.encode(_TEXT.read_text("utf-8")).ids[: _PROMPT + _TOKENS + 1]
    if engine == "onnxruntime-genai":
        return _force_genai(folder, threads, ids)
    start = time.perf_counter()
    session = open_session(engine, folder / "model.onnx", threads)
    opening = time.perf_counter() - start
    first, _ = _force(session, ids[: _PROMPT + 2], _PROMPT)
    times, loss = _force(session, ids, _PROMPT)
    return {
        "prompt": times[0],
        "token": median(times[1:]),
        "ready": opening + sum(first) - sum(times[:2]),
        "loss": loss,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))))
