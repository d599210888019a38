"""SpeechT5's HiFi-GAN with seeded weights, on a second of speech."""

import torch
import transformers

from models import Model
from recipes.pytorch import Network

_FRAMES = 64


def network(_: Model) -> Network:
    # With the default range, the signal would fade out in the first layers.
    config = transformers.SpeechT5HifiGanConfig(initializer_range=0.03)
    spectrogram = torch.randn(1, _FRAMES, config.model_in_dim)
    return Network(transformers.SpeechT5HifiGan(config).eval(), {"input": spectrogram})
