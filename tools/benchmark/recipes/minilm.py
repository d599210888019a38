"""all-MiniLM-L6-v2 in ONNX, with its symbolic dimensions.

The float32 and the dynamically quantized files are the published ones. The
float16 and 4-bit ones are made from the former with ONNX Runtime's tools.
"""

import shutil

import numpy as np
import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from torch import nn

from accuracy import Array
from models import Model
from process import BenchmarkError
from recipes.pytorch import Network

_TOKENS = 128
_PADDING = 28
# Of BERT's vocabulary.
_PAD, _START, _END = 0, 101, 102
_WORDS = (2000, 30000)


def _inputs() -> dict[str, Array]:
    tokens = np.random.default_rng(0).integers(*_WORDS, (1, _TOKENS), np.int64)
    tokens[:, 0] = _START
    tokens[:, -_PADDING - 1] = _END
    tokens[:, -_PADDING:] = _PAD
    return {
        "input_ids": tokens,
        "attention_mask": (tokens != _PAD).astype(np.int64),
        "token_type_ids": np.zeros_like(tokens),
    }


def write_onnx(model: Model) -> dict[str, Array]:
    stem = "model_quantized" if model.name == "minilm-quantized" else "model"
    published = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{stem}.onnx")
    if model.name == "minilm-fp16":
        halved = convert_float_to_float16(onnx.load(published), keep_io_types=True)
        onnx.save(halved, model.onnx)
    elif model.name == "minilm-q4":
        quantizer = MatMulNBitsQuantizer(
            onnx.load(published), block_size=32, is_symmetric=True
        )
        quantizer.process()
        quantizer.model.save_model_to_file(str(model.onnx))
    else:
        shutil.copyfile(published, model.onnx)
    return _inputs()


class _Encoder(nn.Module):  # type: ignore[misc]
    """Looks the mask's bias up, as pnnx cannot convert transformers' way to it."""

    def __init__(self) -> None:
        super().__init__()
        self.bert = transformers.BertModel.from_pretrained(
            "sentence-transformers/all-MiniLM-L6-v2", add_pooling_layer=False
        )
        self.bias = nn.Embedding.from_pretrained(torch.tensor([[-1e9], [0.0]]))

    def forward(
        self, tokens: torch.Tensor, mask: torch.Tensor, types: torch.Tensor
    ) -> torch.Tensor:
        bias = self.bias(mask).reshape(1, 1, 1, _TOKENS).repeat(1, 1, _TOKENS, 1)
        results = self.bert(tokens, attention_mask=bias, token_type_ids=types)
        return results.last_hidden_state


def network(model: Model) -> Network:
    """What the float32 file was exported from."""
    if model.name != "minilm":
        raise BenchmarkError(f"{model} exists only as ONNX")
    inputs = {name: torch.from_numpy(array) for name, array in _inputs().items()}
    return Network(_Encoder(), inputs, ("last_hidden_state",))
