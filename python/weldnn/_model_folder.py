"""What the files beside a language model say about it."""

import json
from pathlib import Path
from typing import Any

from weldnn import errors
from weldnn._arguments import integer
from weldnn._tokenizer import Tokenizer

Settings = dict[str, Any]

_MOST_BYTES = 256 << 20


def _read_json(path: Path) -> Settings:
    """Empty if there is no such file."""
    if not path.is_file():
        return {}
    if path.stat().st_size > _MOST_BYTES:
        raise errors.InvalidArgument(
            f"{path} is larger than the limit of {_MOST_BYTES >> 20} MiB"
        )
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise errors.InvalidArgument(f"{path} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise errors.InvalidArgument(f"{path} holds no JSON object")
    return content


def _section(settings: Settings, key: str) -> Settings:
    section = settings.get(key) or {}
    if not isinstance(section, dict):
        raise errors.InvalidArgument(f"the model's {key} must be a JSON object")
    return section


def _size(settings: Settings, *keys: str) -> int | None:
    """The first that it has."""
    for key in keys:
        if settings.get(key) is not None:
            return integer(f"the model's {key}", settings[key], 1)
    return None


def _find_model(path: Path) -> Path:
    for file in path, path / "model.onnx", path / "onnx" / "model.onnx":
        if file.is_file():
            return file
    raise errors.NoSuchFile(
        f"{path} is no model, and has no model.onnx or onnx/model.onnx"
    )


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.model = _find_model(path)
        # A relative path may not name the folder, and the tokenizer is read later.
        near = self.model.absolute().parent
        is_nested = near.name == "onnx" and not (near / "tokenizer.json").exists()
        self._path = near.parent if is_nested else near

        plain = _read_json(self._path / "config.json")
        genai = _section(_read_json(self._path / "genai_config.json"), "model")
        generation = _read_json(self._path / "generation_config.json")
        config = {
            key: value
            for settings in (_section(plain, "text_config"), plain, genai, generation)
            for key, value in settings.items()
            if value is not None
        }
        ends = config.get("eos_token_id", [])
        # Some have -1 for none.
        self.ends = {
            integer("the model's eos_token_id", end, -1)
            for end in (ends if isinstance(ends, list) else [ends])
        }
        self.context = _size(
            config, "context_length", "max_position_embeddings", "n_positions"
        )
        decoder = _section(genai, "decoder")
        self.head_size = _size(decoder, "head_size")
        self.window = _size(_section(decoder, "sliding_window"), "window_size")

    def read_tokenizer(self) -> Tokenizer:
        path = self._path / "tokenizer.json"
        if not path.is_file():
            raise errors.NoSuchFile(f"a prompt of text needs {path}")
        settings = _read_json(path)
        try:
            return Tokenizer(settings)
        except ImportError:
            raise
        except Exception as error:  # The library has no class of its own.
            raise errors.InvalidArgument(f"{path} is no tokenizer: {error}") from None
