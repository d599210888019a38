"""Generates text with a decoder that has a cache; see docs/generation.md."""

import copy
import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np

from weldnn import errors
from weldnn._options import SessionOptions
from weldnn._session import InferenceSession, NodeArg
from weldnn._values import Array

_PAST = "past_key_values"
_FLOATS = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


def _read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        content = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise errors.InvalidArgument(f"{path} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise errors.InvalidArgument(f"{path} holds no JSON object")
    return content


def _integers(config: dict[str, Any], key: str) -> list[int]:
    """Of a setting that is absent, one or a list."""
    value = config.get(key)
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(type(item) is int for item in items):
        raise errors.InvalidArgument(
            f"the model's {key} is {value!r}, but must be an integer"
        )
    return items


def _find_model(path: Path) -> Path:
    for file in path, path / "model.onnx", path / "onnx" / "model.onnx":
        if file.is_file():
            return file
    raise errors.NoSuchFile(
        f"{path} is no model, and has no model.onnx or onnx/model.onnx"
    )


class LanguageModel:
    """A decoder as Optimum or ONNX Runtime GenAI exports it: its folder, or one file."""

    def __init__(
        self, path: str | os.PathLike[str], options: SessionOptions | None = None
    ) -> None:
        file = _find_model(Path(path))
        self._folder = (
            file.parents[1]
            if file.parent.name == "onnx"
            and not (file.parent / "tokenizer.json").exists()
            else file.parent
        )
        genai = _read_json(self._folder / "genai_config.json").get("model", {})
        config = (
            _read_json(self._folder / "config.json")
            | genai
            | _read_json(self._folder / "generation_config.json")
        )
        self._ends = _integers(config, "eos_token_id")
        lengths = _integers(config, "context_length") or _integers(
            config, "max_position_embeddings"
        )
        self._context = min(lengths, default=None)

        options = copy.copy(options) if options else SessionOptions()
        options._last_logits = True
        self._session = InferenceSession(file, options)
        decoder = genai.get("decoder", {})
        self._empty: dict[str, Array] = {}
        self._types: dict[str, type] = {}
        for port in self._session.get_inputs():
            if port.name.startswith(_PAST):
                self._empty[port.name] = self._empty_cache(port, decoder)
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

    @staticmethod
    def _empty_cache(port: NodeArg, decoder: dict[str, Any]) -> Array:
        # The model builder's name for a cache that holds just a window.
        slides = "past_sliding_length" in port.shape
        window = _integers(decoder.get("sliding_window", {}), "window_size")
        places = min(window, default=0) if slides else 0
        if len(port.shape) == 4 and port.type in _FLOATS:
            heads, size = port.shape[1], port.shape[3]
            size = size if isinstance(size, int) else decoder.get("head_size")
            if isinstance(heads, int) and size:
                return np.zeros((1, heads, places, size), _FLOATS[port.type])
        raise errors.NotImplemented(
            f'"{port.name}" is {port.type}{port.shape}, but must be floats with heads of a known count and size'
        )

    @cached_property
    def _tokenizer(self) -> Any:
        try:
            from tokenizers import Tokenizer
        except ImportError as error:
            error.add_note("A prompt of text needs the extra: pip install tokenizers")
            raise
        path = self._folder / "tokenizer.json"
        if not path.exists():
            raise errors.NoSuchFile(f"a prompt of text needs {path}")
        return Tokenizer.from_str(json.dumps(_read_json(path)))

    def _tokens(
        self, prompt: Sequence[int], count: int, sampler: "_Sampler"
    ) -> Iterator[int]:
        cache, length = self._empty, 0
        names = ["logits", *(name.replace(_PAST, "present") for name in cache)]
        for _ in range(count):
            end = length + len(prompt)
            if self._context is not None and end > self._context:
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
            if token in self._ends:
                return
            yield token
            cache, length, prompt = dict(zip(cache, present, strict=True)), end, [token]

    def _text(self, prompt: Sequence[int], tokens: Iterator[int]) -> Iterator[str]:
        from tokenizers.decoders import DecodeStream

        # Whether a word starts with a space depends on what came before it.
        stream = DecodeStream(skip_special_tokens=True)
        for token in prompt:
            stream.step(self._tokenizer, token)
        return filter(None, (stream.step(self._tokenizer, token) for token in tokens))


class _Sampler:
    def __init__(
        self, temperature: float, top_k: int | None, top_p: float, seed: int | None
    ) -> None:
        if not temperature >= 0:
            raise errors.InvalidArgument(
                f"temperature is {temperature}, but must be at least 0"
            )
        if top_k is not None and top_k < 1:
            raise errors.InvalidArgument(f"top_k is {top_k}, but must be at least 1")
        if not 0 < top_p <= 1:
            raise errors.InvalidArgument(
                f"top_p is {top_p}, but must be above 0 and at most 1"
            )
        self._temperature, self._top_k, self._top_p = temperature, top_k, top_p
        self._random = np.random.default_rng(seed)

    def __call__(self, logits: Array) -> int:
        if self._temperature == 0:
            return int(logits.argmax())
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
    if not isinstance(model, LanguageModel):
        model = LanguageModel(model)
    ids = model._tokenizer.encode(prompt).ids if isinstance(prompt, str) else prompt
    if len(ids) == 0:
        raise errors.InvalidArgument("the prompt has no tokens")
    if model._context is not None and len(ids) > model._context:
        raise errors.InvalidArgument(
            f"the prompt has {len(ids)} tokens, but the model takes at most {model._context}"
        )
    tokens = model._tokens(ids, max_tokens, sampler)
    return model._text(ids, tokens) if isinstance(prompt, str) else tokens
