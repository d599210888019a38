"""The image classifiers of torchvision and timm."""

import timm
import torch
import torchvision
from torch import nn

from models import Model
from process import BenchmarkError
from recipes.pytorch import Network
from recipes.seeded import season

# All others get seeded weights.
_PRETRAINED = {"resnet18": "resnet18.a1_in1k", "resnet50": "resnet50.a1_in1k"}


def _create(model: Model) -> nn.Module:
    if model.name in _PRETRAINED:
        return timm.create_model(_PRETRAINED[model.name], pretrained=True)
    timm_name = model.name.removeprefix("timm/")
    if model.name in torchvision.models.list_models(torchvision.models):
        module = torchvision.models.get_model(model.name)
    elif timm.is_model(timm_name):
        module = timm.create_model(timm_name, exportable=True)
    else:
        raise BenchmarkError(
            f"'{model.name}' is no named model, nor a classifier of torchvision or timm"
        )
    return season(module, model.height, model.width)


def network(model: Model) -> Network:
    module = _create(model)
    image = torch.randn(model.batch, 3, model.height, model.width)
    return Network(module, {"input": image})
