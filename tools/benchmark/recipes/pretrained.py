"""Transformers with their published weights."""

from typing import Any

import torch
import transformers
from torch import nn

from models import Model
from recipes.pytorch import Network

_TOKENS = 128


class _Plain(nn.Module):  # type: ignore[misc]
    """Takes and gives bare tensors, as the exporters need."""

    def __init__(
        self, inner: nn.Module, inputs: list[str], output: str, options: dict[str, Any]
    ) -> None:
        super().__init__()
        self.inner = inner
        self.inputs = inputs
        self.output = output
        self.options = options

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        named = dict(zip(self.inputs, tensors, strict=True))
        return self.inner(**named, **self.options)[self.output]


def wrap(
    inner: nn.Module, inputs: dict[str, torch.Tensor], output: str, **options: Any
) -> Network:
    return Network(_Plain(inner, list(inputs), output, options), inputs, (output,))


def _vit() -> Network:
    vit = transformers.ViTForImageClassification.from_pretrained(
        "google/vit-base-patch16-224"
    )
    return wrap(vit, {"pixel_values": torch.randn(1, 3, 224, 224)}, "logits")


def _distilgpt2() -> Network:
    gpt = transformers.GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
    tokens = torch.randint(gpt.config.vocab_size, (1, _TOKENS))
    inputs = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
    return wrap(gpt, inputs, "logits", use_cache=False)


def _whisper_encoder() -> Network:
    whisper = transformers.WhisperModel.from_pretrained("openai/whisper-tiny")
    # Thirty seconds of log-mel features, in about the range that speech gives.
    features = torch.empty(1, 80, 3000).uniform_(-1, 1)
    return wrap(whisper.encoder, {"input_features": features}, "last_hidden_state")


def _wav2vec2() -> Network:
    net = transformers.Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    torch.nn.utils.parametrize.remove_parametrizations(
        net.wav2vec2.encoder.pos_conv_embed.conv, "weight"
    )
    # Three seconds.
    return wrap(net, {"input_values": torch.randn(1, 48000)}, "logits")


_NETWORKS = {
    "wav2vec2": _wav2vec2,
    "vit": _vit,
    "distilgpt2": _distilgpt2,
    "whisper-encoder": _whisper_encoder,
}


def network(model: Model) -> Network:
    return _NETWORKS[model.name]()
