"""Exports the models, with tools that are installed beside the cache."""

import os
import shutil
import sys
from pathlib import Path

from process import run

_SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Each form's model on the hub or its seeded architecture, and Optimum's task or
# the precision of ONNX Runtime GenAI's builder.
FORMS = {
    "optimum": (_SMOL, "text-generation-with-past"),
    "genai-fp32": (_SMOL, "fp32"),
    "genai-int4": (_SMOL, "int4"),
    "qwen3": ("Qwen3", "fp32"),
    "gemma2": ("Gemma2", "int4"),
    "t5": ("google-t5/t5-small", "text2text-generation-with-past"),
    "whisper": ("openai/whisper-tiny", "automatic-speech-recognition-with-past"),
}

# Optimum needs older versions than the benchmark's environment has. pip builds
# llama.cpp for this CPU, which takes some minutes.
_TOOLS = {
    "genai": ["onnxruntime-genai==0.18.0"],
    "llama": ["llama-cpp-python==0.3.38", "gguf==0.19.0", "diskcache==5.6.4"],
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
        pip = sys.executable, "-m", "pip", "install", "--no-deps", "--upgrade"
        run(
            "env", "CMAKE_ARGS=-DLLAVA_BUILD=OFF", *pip, "--target", part, *_TOOLS[name]
        )
        part.rename(path)
    return path


def _seed(architecture: str, path: Path) -> None:
    import torch
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{architecture}Config")(
        vocab_size=49152, hidden_size=1024, intermediate_size=3072, num_hidden_layers=8, num_attention_heads=8,
        num_key_value_heads=4, head_dim=128, sliding_window=256, bos_token_id=1, eos_token_id=2, pad_token_id=2,
    )  # fmt: skip
    getattr(transformers, f"{architecture}ForCausalLM")(config).save_pretrained(path)
    for file in source_of(_SMOL).glob("tokenizer*"):
        shutil.copy(file, path)


def source_of(name: str = _SMOL) -> Path:
    """A model's folder, as transformers saves it."""
    from huggingface_hub import snapshot_download

    path = _folder() / "sources" / name
    if not path.exists():
        part = path.with_suffix(".part")
        if "/" in name:
            wanted = ["*.json", "*.txt", "*.model", "model.safetensors"]
            snapshot_download(name, local_dir=part, allow_patterns=wanted)
        else:
            _seed(name, part)
        part.rename(path)
    return path


def folder_of(form: str) -> Path:
    path = _folder() / form
    if path.exists():
        return path
    name, kind = FORMS[form]
    source, part = source_of(name), path.with_suffix(".part")
    if kind.endswith("with-past"):
        python = "env", f"PYTHONPATH={tool_path('optimum')}", sys.executable
        # That would tie the embeddings, and is what merges two decoders.
        flags = ["--no-post-process"] * (form == "optimum")
        run(
            *python,
            "-m",
            "optimum.exporters.onnx",
            "-m",
            source,
            "--task",
            kind,
            *flags,
            part,
        )
    else:
        builder = (
            "env",
            "PYTHONPATH=",
            sys.executable,
            tool_path("genai") / "onnxruntime_genai/models/builder.py",
        )
        options = (
            "-e",
            "cpu",
            "-c",
            _folder() / "scratch",
            "--extra_options",
            "hf_token=false",
        )
        run(*builder, "-i", source, "-o", part, "-p", kind, *options)
    part.rename(path)
    return path


def gguf_file() -> Path:
    """SmolLM2 for llama.cpp, with all its matrices in Q4_0."""
    path = _folder() / "q4_0.gguf"
    if not path.exists():
        part = path.with_suffix(".part")
        run(sys.executable, "-m", "generation.to_gguf", source_of(), part)
        part.rename(path)
    return path
