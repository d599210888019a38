"""Makes a network's initial weights a fair stand-in for trained ones."""

import torch
from torch import nn

from recipes.pytorch import batch_norms

_CALIBRATION_BATCH = 8


def _vary_uniform_parameters(module: nn.Module) -> None:
    """Scales of one and biases of zero would hide a fault in applying them."""
    for name, parameter in module.named_parameters():
        if parameter.min() != parameter.max():
            continue
        if name.endswith("bias"):
            parameter.normal_(0, 0.2)
        elif parameter.squeeze().dim() <= 1:
            parameter.uniform_(0.5, 1.5)
        else:
            parameter.normal_(0, 0.02)


def _calibrate(module: nn.Module, *extents: int) -> None:
    """With true batch statistics, activations neither vanish nor blow up."""
    for norm in batch_norms(module):
        norm.momentum = 1.0
        norm.training = True
    module(torch.randn(_CALIBRATION_BATCH, 3, *extents))
    module.eval()


def season(module: nn.Module, *extents: int) -> nn.Module:
    """For a network whose input is an RGB image or clip of the given size."""
    _vary_uniform_parameters(module.eval())
    _calibrate(module, *extents)
    return module
