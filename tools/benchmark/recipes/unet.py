"""A small U-Net with seeded weights.

The way down has batch norms and pooling. The way up has group norms, and
enlarges by transposed convolution, then bilinearly, then by repeating pixels.
"""

from itertools import pairwise

import torch
from torch import nn

from models import Model
from recipes.pytorch import Network
from recipes.seeded import season

_SIDE = 128
_WIDTHS = (32, 64, 128, 256)
_GROUPS = 8
_CLASSES = 4


def _down_block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
        nn.Conv2d(outputs, outputs, 3, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


def _up_block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1),
        nn.GroupNorm(_GROUPS, outputs),
        nn.SiLU(),
    )


class _UNet(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(_down_block(*io) for io in pairwise((3, *_WIDTHS)))
        self.enlarge = nn.ModuleList(
            [
                nn.ConvTranspose2d(_WIDTHS[-1], _WIDTHS[-1], 2, stride=2),
                nn.Upsample(scale_factor=2, mode="bilinear"),
                nn.Upsample(scale_factor=2, mode="nearest"),
            ]
        )
        self.up = nn.ModuleList(
            _up_block(wide + skip, skip) for wide, skip in pairwise(_WIDTHS[::-1])
        )
        self.head = nn.Conv2d(_WIDTHS[0], _CLASSES, 1)

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        skips = []
        for block in self.down[:-1]:
            skips.append(block(x))
            x = nn.functional.max_pool2d(skips[-1], 2)
        x = features = self.down[-1](x)
        for enlarge, block in zip(self.enlarge, self.up, strict=True):
            x = block(torch.cat([enlarge(x), skips.pop()], 1))
        return self.head(x), features.mean((2, 3))


def network(_model: Model) -> Network:
    module = season(_UNet(), _SIDE, _SIDE)
    image = torch.randn(1, 3, _SIDE, _SIDE)
    return Network(module, {"input": image}, ("scores", "embedding"))
