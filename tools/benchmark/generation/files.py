"""Exports SmolLM2-135M-Instruct, with tools that are installed beside the cache."""

import os
import sys
from pathlib import Path

from process import run

FORMS = ("optimum", "genai-fp32", "genai-int4")

# Optimum needs older versions than the benchmark's environment has.
_TOOLS = {
    "genai": ["onnxruntime-genai==0.18.0"],
    "optimum": [
        "optimum==2.3.1", "optimum-onnx==0.1.0", "transformers==4.57.6", "huggingface_hub==0.36.2", "tokenizers==0.22.2",
        "requests==2.34.2", "urllib3==2.8.1", "charset_normalizer==3.5.3", "certifi", "idna",
    ],
}  # fmt: skip


def _folder() -> Path:
    return Path(os.environ["WELDNN_CACHE"], "models", "generation")


def tool_path(name: str) -> Path:
    path = _folder() / f"{name}-packages"
    if not path.exists():
        part = path.with_suffix(".part")
        run(
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--upgrade",
            "--target",
            part,
            *_TOOLS[name],
        )
        part.rename(path)
    return path


def folder_of(form: str) -> Path:
    from huggingface_hub import hf_hub_download

    path, source = _folder() / form, _folder() / "source"
    if path.exists():
        return path
    for name in (
        "config.json",
        "generation_config.json",
        "model.safetensors",
        "tokenizer.json",
        "tokenizer_config.json",
    ):
        hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name, local_dir=source)
    part = path.with_suffix(".part")
    if form == "optimum":
        python = "env", f"PYTHONPATH={tool_path('optimum')}", sys.executable
        run(
            *python,
            "-m",
            "optimum.exporters.onnx",
            "-m",
            source,
            "--task",
            "text-generation-with-past",
            "--no-post-process",
            part,
        )
    else:
        builder = tool_path("genai") / "onnxruntime_genai/models/builder.py"
        run(
            "env",
            "PYTHONPATH=",
            sys.executable,
            builder,
            "-i",
            source,
            "-o",
            part,
            "-p",
            form.removeprefix("genai-"),
            "-e",
            "cpu",
            "-c",
            _folder() / "scratch",
            "--extra_options",
            "hf_token=false",
        )
    part.rename(path)
    return path
