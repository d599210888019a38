"""The video classifiers of torchvision, on 16 frames of 112 by 112."""

import torch
import torchvision

from models import Model
from recipes.pytorch import Network
from recipes.seeded import season

_CLIP = 16, 112, 112


def network(model: Model) -> Network:
    module = torchvision.models.get_model(model.name)
    if model.name == "s3d":
        module.avgpool = torch.nn.AdaptiveAvgPool3d(1)  # Its own needs larger frames.
    return Network(season(module, *_CLIP), {"input": torch.randn(1, 3, *_CLIP)})
