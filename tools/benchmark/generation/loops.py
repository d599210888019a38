"""Each engine's way to go on with a text."""

import functools
import json
from pathlib import Path
from typing import Protocol

import numpy as np

from accuracy import Array
from engines import open_sessions


class Loop(Protocol):
    def restart(self) -> None: ...

    def add(self, ids: list[int]) -> None: ...

    def logits(self) -> Array:
        """Of the last token."""


class PlainLoop:
    """What users write with ONNX Runtime's interface: `past = present`."""

    def __init__(
        self, engine: str, folder: Path, threads: int, use_cache: bool = False
    ) -> None:
        has_encoder = (folder / "encoder_model.onnx").exists()
        names = ["encoder_model", "decoder_model_merged"] if has_encoder else ["model"]
        sessions = open_sessions(
            engine, [folder / f"{name}.onnx" for name in names], threads, use_cache
        )
        self._encoder = sessions[0] if has_encoder else None
        self._decoder = sessions[-1]
        self._inputs = {x.name: x.shape for x in self._decoder.get_inputs()}
        self._outputs = [x.name for x in self._decoder.get_outputs()]
        self._sizes: dict[str, int] = {}
        if (path := folder / "genai_config.json").exists():
            decoder = json.loads(path.read_bytes())["model"]["decoder"]
            self._sizes["kv_cache_dim"] = decoder["head_size"]
            self._sizes["past_sliding_length"] = decoder.get("sliding_window", {}).get(
                "window_size"
            )
        self._sound = (
            np.random.default_rng(0).uniform(-1, 1, (1, 80, 3000)).astype(np.float32)
        )
        self.restart()

    def restart(self) -> None:
        self._length = 0
        self._results: dict[str, Array] = {}
        self._feed: dict[str, Array] = {
            name: np.zeros(
                [
                    self._sizes.get(n, 0) if isinstance(n, str) else n
                    for n in (1, *shape[1:])
                ],
                np.float32,
            )
            for name, shape in self._inputs.items()
            if name.startswith("past")
        }

    def _encode(self, ids: list[int]) -> None:
        mask = np.ones((1, len(ids)), np.int64)
        known = {
            "input_features": self._sound,
            "input_ids": np.array([ids]),
            "attention_mask": mask,
        }
        assert self._encoder is not None
        feed = {x.name: known[x.name] for x in self._encoder.get_inputs()}
        (self._feed["encoder_hidden_states"],) = self._encoder.run(None, feed)
        self._feed["encoder_attention_mask"] = mask

    def add(self, ids: list[int]) -> None:
        is_first = self._length == 0
        if self._encoder is not None and is_first:
            self._encode(ids)
            ids = ids[-1:]
        end = self._length + len(ids)
        self._feed |= {
            "input_ids": np.array([ids]),
            "attention_mask": np.ones((1, end), np.int64),
            "position_ids": np.arange(self._length, end)[None],
            "use_cache_branch": np.array([not is_first]),
        }
        results = self._decoder.run(None, {x: self._feed[x] for x in self._inputs})
        self._results = dict(zip(self._outputs, results, strict=True))
        for name, value in self._results.items():
            if is_first or ".encoder." not in name:
                self._feed[name.replace("present", "past_key_values")] = value
        self._length = end

    def logits(self) -> Array:
        return np.asarray(self._results["logits"][0, -1])


class GenAiLoop:
    def __init__(self, folder: Path, threads: int, length: int) -> None:
        import onnxruntime_genai as genai

        genai.disable_telemetry_events()
        config = genai.Config(str(folder))
        options = {"session_options": {"intra_op_num_threads": threads}}
        config.overlay(json.dumps({"model": {"decoder": options}}))
        model = genai.Model(config)
        settings = genai.GeneratorParams(model)
        settings.set_search_options(max_length=length)
        self._start = functools.partial(genai.Generator, model, settings)
        self.restart()

    def restart(self) -> None:
        self._generator = self._start()

    def add(self, ids: list[int]) -> None:
        self._generator.append_tokens(ids)

    def logits(self) -> Array:
        return np.ravel(self._generator.get_logits())


class LlamaLoop:
    """It computes the logits of a prompt's last token alone."""

    def __init__(self, path: Path, threads: int, length: int) -> None:
        import llama_cpp

        self._api = llama_cpp
        self._quiet = llama_cpp.llama_log_callback(lambda *_: None)
        llama_cpp.llama_log_set(self._quiet, None)
        llama_cpp.llama_backend_init()
        model = llama_cpp.llama_model_load_from_file(
            bytes(path), llama_cpp.llama_model_default_params()
        )
        self._vocabulary = llama_cpp.llama_vocab_n_tokens(
            llama_cpp.llama_model_get_vocab(model)
        )
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx, settings.n_threads, settings.n_threads_batch = (
            length,
            threads,
            threads,
        )
        self._context = llama_cpp.llama_init_from_model(model, settings)

    def restart(self) -> None:
        self._api.llama_memory_clear(self._api.llama_get_memory(self._context), False)

    def add(self, ids: list[int]) -> None:
        tokens = (self._api.llama_token * len(ids))(*ids)
        if self._api.llama_decode(
            self._context, self._api.llama_batch_get_one(tokens, len(ids))
        ):
            raise RuntimeError("llama.cpp failed to decode")

    def logits(self) -> Array:
        return np.ctypeslib.as_array(
            self._api.llama_get_logits_ith(self._context, -1), (self._vocabulary,)
        )
