"""Between text and ids, by the tokenizers library. Its 1.0 has other calls."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any


class Tokenizer:
    def __init__(self, settings: dict[str, Any]) -> None:
        try:
            import tokenizers
        except ImportError as error:
            error.add_note("A prompt of text needs the extra: pip install tokenizers")
            raise
        # A file keeps the lengths that it was last used with.
        text = json.dumps(settings | {"truncation": None, "padding": None})
        self._own: Any = tokenizers.Tokenizer.from_str(text)
        if hasattr(self._own, "compile"):
            self._own = self._own.compile()

    def encode(self, text: str) -> list[int]:
        return list(self._own.encode(text).ids)

    def decode(self, prompt: Sequence[int], tokens: Iterator[int]) -> Iterator[str]:
        """The text of `tokens`, piece by piece."""
        step: Callable[[int], str | None]
        if hasattr(self._own, "decode_stream"):
            step = self._own.decode_stream(skip_special_tokens=True).step
        else:
            from tokenizers.decoders import DecodeStream

            step = partial(DecodeStream(skip_special_tokens=True).step, self._own)
        # Whether a word starts with a space depends on what came before it.
        for token in prompt:
            step(token)
        return filter(None, map(step, tokens))
