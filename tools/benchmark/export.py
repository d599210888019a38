"""Exports one model with its BatchNormalization nodes, an input, and the output.

Usage: export.py NAME[@BATCHxHEIGHTxWIDTH] EXPORTER
"""

import sys

import numpy as np
import onnx
import timm
import torch
import torchvision
from torch import nn

from models import INPUT_NAME, OUTPUT_NAME, Model

# All other models get seeded weights.
_PRETRAINED = {"resnet18": "resnet18.a1_in1k", "resnet50": "resnet50.a1_in1k"}
_CALIBRATION_BATCH = 8


def _batch_norms(network: nn.Module) -> list[nn.BatchNorm2d]:
    return [part for part in network.modules() if isinstance(part, nn.BatchNorm2d)]


def _vary_uniform_parameters(network: nn.Module) -> None:
    """Scales of one and biases of zero would hide a fault in applying them."""
    for name, parameter in network.named_parameters():
        if parameter.min() != parameter.max():
            continue
        if name.endswith("bias"):
            parameter.normal_(0, 0.2)
        elif parameter.squeeze().dim() <= 1:
            parameter.uniform_(0.5, 1.5)
        else:
            parameter.normal_(0, 0.02)


def _calibrate(network: nn.Module, model: Model) -> None:
    """With true batch statistics, activations neither vanish nor blow up."""
    for norm in _batch_norms(network):
        norm.momentum = 1.0
        norm.training = True
    network(torch.randn(_CALIBRATION_BATCH, 3, model.height, model.width))
    network.eval()


def _create(model: Model) -> nn.Module:
    network: nn.Module
    if model.name in _PRETRAINED:
        network = timm.create_model(_PRETRAINED[model.name], pretrained=True)
        return network.eval()
    timm_name = model.name.removeprefix("timm/")
    if model.name in torchvision.models.list_models(torchvision.models):
        network = torchvision.models.get_model(model.name)
    elif timm.is_model(timm_name):
        network = timm.create_model(timm_name, exportable=True)
    else:
        sys.exit(f"Neither torchvision nor timm has a classifier '{model.name}'")
    _vary_uniform_parameters(network.eval())
    _calibrate(network, model)
    return network


def export(model: Model) -> None:
    torch.manual_seed(0)
    with torch.no_grad():
        network = _create(model)
        image = torch.randn(model.batch, 3, model.height, model.width)
        output = network(image)
    if not (output.isfinite().all() and output.std() > 0):
        sys.exit(f"The output of {model} is constant or not finite")

    model.folder.mkdir(parents=True, exist_ok=True)
    np.save(model.input, image.numpy())
    np.save(model.output, output.numpy())
    torch.onnx.export(
        network,
        (image,),
        str(model.onnx),
        input_names=[INPUT_NAME],
        output_names=[OUTPUT_NAME],
        dynamo=model.exporter == "dynamo",
        # Each keeps one of the exporters from folding the batch norms away.
        do_constant_folding=False,
        optimize=False,
    )
    nodes = onnx.load(model.onnx, load_external_data=False).graph.node
    if _batch_norms(network) and all(n.op_type != "BatchNormalization" for n in nodes):
        sys.exit(f"The export of {model} has lost its BatchNormalization nodes")


if __name__ == "__main__":
    export(Model.parse(sys.argv[1], sys.argv[2]))
