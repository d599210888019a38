"""The models of the benchmark, and the sizes that they are called with."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from accuracy import Array

Sizes = tuple[int, ...]
Feed = dict[str, Array]


@dataclass(frozen=True)
class Case:
    feed: Callable[..., Feed]  # Takes the sizes.
    ranges: tuple[Sequence[int], ...]  # What each size is drawn from.
    calls: int
    # The sizes of the first call, with a quarter of its work and four times it.
    hint: Sizes
    quarter: Sizes
    fourfold: Sizes
    # Ranges that hold 1,000 sizes, if those are quick enough to run.
    many: tuple[Sequence[int], ...] | None = None

    def draw(self) -> list[Sizes]:
        """All differ, also from the hint."""
        sizes = [x for x in itertools.product(*self.ranges) if x != self.hint]
        return random.Random(0).sample(sizes, self.calls)


def _tokens(batch: int, length: int) -> Feed:
    ids = np.random.default_rng(0).integers(2000, 30000, (batch, length))
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }


def _pictures(name: str, batch: int, height: int, width: int) -> Feed:
    shape = (batch, 3, height, width)
    return {name: np.random.default_rng(0).random(shape, np.float32) * 2 - 1}


def _files(batch: int) -> Feed:
    return {"bytes": np.random.default_rng(0).integers(0, 256, (batch, 2048), np.int32)}


_SIDES = range(320, 737, 32)  # RapidOCR rounds a page's to multiples of 32.

CASES = {
    "minilm": Case(
        _tokens,
        (range(1, 5), range(5, 129)),
        calls=40,
        hint=(1, 128),
        quarter=(1, 32),
        fourfold=(4, 128),
        many=(range(1, 9), range(4, 129)),
    ),
    "ocr-detector": Case(
        lambda height, width: _pictures("x", 1, height, width),
        (_SIDES, _SIDES),
        calls=10,
        hint=(448, 448),
        quarter=(224, 224),
        fourfold=(896, 896),
    ),
    "ocr-recognizer": Case(
        lambda batch, width: _pictures("x", batch, 48, width),
        (range(1, 4), range(100, 801)),
        calls=20,
        hint=(1, 320),
        quarter=(1, 80),
        fourfold=(1, 1280),
        many=((1,), range(32, 1032)),
    ),
    "magika": Case(
        _files, (range(1, 33),), calls=16, hint=(4,), quarter=(1,), fourfold=(16,)
    ),
    "resnet50": Case(
        lambda batch, height, width: _pictures("input", batch, height, width),
        (range(1, 4), range(160, 321), range(160, 321)),
        calls=8,
        hint=(1, 224, 224),
        quarter=(1, 112, 112),
        fourfold=(1, 448, 448),
    ),
}
