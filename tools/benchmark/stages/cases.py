"""The calls of each model, and what is compared of their results."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from accuracy import Array
from sizes.cases import CASES as SIZES
from sizes.cases import Feed


@dataclass(frozen=True)
class Case:
    feeds: Callable[[np.random.Generator], list[Feed]]
    answer: Callable[[list[Array]], Array] = lambda outputs: outputs[0]
    tolerance: float = 1e-3  # Of the answer's largest value.


def _phonemes(random: np.random.Generator) -> list[Feed]:
    without_noise = np.array([0, 1, 0], np.float32)
    return [
        {
            "input": random.integers(1, 100, (1, count)),
            "input_lengths": np.array([count]),
            "scales": without_noise,
        }
        for count in (60, 41, 97, 75, 130, 52)
    ]


def _chunks(random: np.random.Generator) -> list[Feed]:
    return [
        {
            "input": random.normal(0, 0.1, (1, 576)).astype(np.float32),
            "state": random.normal(0, 0.1, (2, 1, 128)).astype(np.float32),
            "sr": np.array(16000),
        }
        for _ in range(2000)
    ]


def _sentences(random: np.random.Generator) -> list[Feed]:
    return [
        {
            "input_ids": np.pad(random.integers(43, 69, (1, count)), [(0, 0), (1, 1)]),
            "style": np.zeros((1, 256), np.float32),
            "speed": np.ones(1, np.float32),
        }
        for count in (20, 14, 25)
    ]


def _duration(outputs: list[Array]) -> Array:
    """The model takes phases of bins near 0, so rounding changes its samples."""
    return np.array(outputs[0].size)


def _pictures(random: np.random.Generator) -> list[Feed]:
    return [
        {"x": random.random((1, 3, *random.integers(280, 480, 2)), np.float32)}
        for _ in range(12)
    ]


def _best_scores(outputs: list[Array]) -> Array:
    """Rounding decides among the boxes whose scores are nearly equal."""
    return next(x for x in outputs if x.ndim == 1 and x.dtype.kind == "f")[:10]


def _batches(_random: np.random.Generator) -> list[Feed]:
    return [SIZES["minilm"].feed(*sizes) for sizes in SIZES["minilm"].draw()[:20]]


CASES = {
    "piper": Case(_phonemes, tolerance=1e-2),
    "silero-vad": Case(_chunks, lambda outputs: outputs[1]),
    "kokoro": Case(_sentences, _duration, tolerance=0),
    "ssdlite": Case(_pictures, _best_scores),
    "faster-rcnn": Case(_pictures, _best_scores, tolerance=1e-2),
    "optimized-bert": Case(_batches),
}
