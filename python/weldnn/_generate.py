"""Generates text with a decoder that has a cache; see docs/generation.md."""

import copy
import math
import os
import sys
from collections.abc import Iterator, Sequence, Sized
from functools import cached_property
from pathlib import Path
from typing import overload

import numpy as np

from weldnn import errors
from weldnn._arguments import MOST_EXTENT, integer
from weldnn._arrays import Array
from weldnn._model_folder import ModelFolder
from weldnn._options import SessionOptions
from weldnn._session import InferenceSession, NodeArg
from weldnn._tokenizer import Tokenizer

_PAST = "past_key_values"
_NUMBERS = int, float, np.integer, np.floating
_FLOATS = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


class LanguageModel:
    """A decoder as Optimum or ONNX Runtime GenAI exports it: its folder, or one file."""

    def __init__(
        self, path: str | os.PathLike[str], options: SessionOptions | None = None
    ) -> None:
        self._folder = ModelFolder(Path(path))
        file = self._folder.model
        options = copy.copy(options) if options else SessionOptions()
        options._last_logits = True
        self._session = InferenceSession(file, options)
        self._empty: dict[str, Array] = {}
        self._types: dict[str, type] = {}
        for port in self._session.get_inputs():
            if port.name.startswith(_PAST):
                self._empty[port.name] = self._empty_cache(port)
            elif (
                port.name in ("input_ids", "attention_mask", "position_ids")
                and port.type in _INTEGERS
            ):
                self._types[port.name] = _INTEGERS[port.type]
            else:
                raise errors.NotImplemented(
                    f'{file} has the input "{port.name}", which is unknown'
                )
        if not self._empty:
            raise errors.NotImplemented(
                f"{file} has no {_PAST}; export it with its cache"
            )

    def _empty_cache(self, port: NodeArg) -> Array:
        # The model builder's name for a cache that holds just a window.
        slides = "past_sliding_length" in port.shape
        places = (self._folder.window or 0) if slides else 0
        if len(port.shape) == 4 and port.type in _FLOATS:
            heads, size = port.shape[1], port.shape[3]
            size = size if isinstance(size, int) else self._folder.head_size
            if isinstance(heads, int) and size:
                name = f'the count of elements in "{port.name}"'
                integer(name, heads * max(places, 1) * size, 1)
                return np.zeros((1, heads, places, size), _FLOATS[port.type])
        raise errors.NotImplemented(
            f'"{port.name}" is {port.type}{port.shape}, but must be floats with heads of a known count and size'
        )

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return self._folder.read_tokenizer()

    def _read_prompt(self, prompt: str | Sequence[int]) -> list[int]:
        if isinstance(prompt, bytes) or not isinstance(prompt, Sized):
            raise errors.InvalidArgument(
                f"a prompt is text or a list of ids, and no {type(prompt).__name__}"
            )
        ids = self._tokenizer.encode(prompt) if isinstance(prompt, str) else prompt
        most = self._folder.context or MOST_EXTENT
        if len(ids) == 0:
            raise errors.InvalidArgument("the prompt has no tokens")
        if len(ids) > most:
            raise errors.InvalidArgument(
                f"the prompt has {len(ids)} tokens, but the model takes at most {most}"
            )
        # A tensor of PyTorch gives integers only by way of NumPy.
        items = ids if isinstance(ids, Sequence) else np.asarray(ids)
        return [integer("an id of the prompt", token, 0) for token in items]

    def _tokens(
        self, prompt: Sequence[int], count: int, sampler: "_Sampler"
    ) -> Iterator[int]:
        cache, length = self._empty, 0
        names = ["logits", *(name.replace(_PAST, "present") for name in cache)]
        for _ in range(count):
            end = length + len(prompt)
            if end > (self._folder.context or MOST_EXTENT):
                return
            values = {
                "input_ids": prompt,
                "attention_mask": np.ones(end),
                "position_ids": range(length, end),
            }
            feed: dict[str, Array] = {
                name: np.array([values[name]], kind)
                for name, kind in self._types.items()
            }
            logits, *present = self._session.run(names, feed | cache)
            token = sampler(logits[0, -1])
            if token in self._folder.ends:
                return
            yield token
            cache, length, prompt = dict(zip(cache, present, strict=True)), end, [token]


class _Sampler:
    def __init__(
        self, temperature: float, top_k: int | None, top_p: float, seed: int | None
    ) -> None:
        if not (isinstance(temperature, _NUMBERS) and 0 <= temperature < math.inf):
            raise errors.InvalidArgument(
                f"temperature is {temperature!r}, but must be a finite number from 0 up"
            )
        if not (isinstance(top_p, _NUMBERS) and 0 < top_p <= 1):
            raise errors.InvalidArgument(
                f"top_p is {top_p!r}, but must be above 0 and at most 1"
            )
        self._temperature, self._top_p = temperature, top_p
        self._top_k = None if top_k is None else integer("top_k", top_k, 1, sys.maxsize)
        self._random = np.random.default_rng(
            None if seed is None else integer("seed", seed, 0, 2**128 - 1)
        )

    def __call__(self, logits: Array) -> int:
        likeliest = int(logits.argmax())
        if not np.isfinite(logits[likeliest]):
            raise errors.Fail(f"the model's greatest logit is {logits[likeliest]}")
        if self._temperature == 0:
            return likeliest
        best = np.argsort(-logits)[: self._top_k]
        sums = np.exp(
            (logits[best].astype(float) - logits[best[0]]) / self._temperature
        ).cumsum()
        kept = sums[sums.searchsorted(self._top_p * sums[-1])]
        return int(best[sums.searchsorted(self._random.random() * kept)])


@overload
def generate(
    model: LanguageModel | str | os.PathLike[str],
    prompt: str,
    *,
    max_tokens: int = 256,
    temperature: float = 0,
    top_k: int | None = None,
    top_p: float = 1,
    seed: int | None = None,
) -> Iterator[str]: ...


@overload
def generate(
    model: LanguageModel | str | os.PathLike[str],
    prompt: Sequence[int],
    *,
    max_tokens: int = 256,
    temperature: float = 0,
    top_k: int | None = None,
    top_p: float = 1,
    seed: int | None = None,
) -> Iterator[int]: ...


def generate(
    model: LanguageModel | str | os.PathLike[str],
    prompt: str | Sequence[int],
    *,
    max_tokens: int = 256,
    temperature: float = 0,
    top_k: int | None = None,
    top_p: float = 1,
    seed: int | None = None,
) -> Iterator[str] | Iterator[int]:
    """Streams what follows `prompt`: pieces of text after text, and ids after ids."""
    sampler = _Sampler(temperature, top_k, top_p, seed)
    max_tokens = integer("max_tokens", max_tokens, 0, sys.maxsize)
    if not isinstance(model, LanguageModel):
        model = LanguageModel(model)
    ids = model._read_prompt(prompt)
    tokens = model._tokens(ids, max_tokens, sampler)
    return model._tokenizer.decode(ids, tokens) if isinstance(prompt, str) else tokens
