"""Exports PyTorch networks."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from torch import nn

from models import Model
from process import BenchmarkError


@dataclass(frozen=True)
class Network:
    module: nn.Module
    inputs: dict[str, torch.Tensor]  # In the order of the module's arguments.
    outputs: tuple[str, ...] = ("output",)

    @property
    def arguments(self) -> tuple[torch.Tensor, ...]:
        return tuple(self.inputs.values())


def batch_norms(module: nn.Module) -> list[nn.Module]:
    kinds = nn.BatchNorm2d, nn.BatchNorm3d
    return [part for part in module.modules() if isinstance(part, kinds)]


def build(recipe: Callable[[Model], Network], model: Model) -> Network:
    """Gives the same weights and inputs each time."""
    torch.manual_seed(0)
    with torch.no_grad():
        network = recipe(model)
    network.module.eval()
    return network


def export(network: Network, model: Model) -> None:
    with torch.no_grad():
        results = network.module(*network.arguments)
    if isinstance(results, torch.Tensor):
        results = (results,)
    model.save_tensors(
        {name: tensor.numpy() for name, tensor in network.inputs.items()},
        {name: t.numpy() for name, t in zip(network.outputs, results, strict=True)},
    )

    # Folding the batch norms is a part of each engine's job.
    keep_norms = bool(batch_norms(network.module))
    torch.onnx.export(
        network.module,
        network.arguments,
        str(model.onnx),
        input_names=list(network.inputs),
        output_names=list(network.outputs),
        dynamo=model.exporter == "dynamo",
        # Each is how one of the exporters would fold them away.
        do_constant_folding=not keep_norms,
        optimize=not keep_norms,
    )
    nodes = onnx.load(model.onnx, load_external_data=False).graph.node
    if keep_norms and all(node.op_type != "BatchNormalization" for node in nodes):
        raise BenchmarkError(f"The export of {model} has lost its batch norms")


def save(network: Network, path: Path) -> None:
    with torch.no_grad():
        if path.suffix == ".pt2":
            program = torch.export.export(network.module, network.arguments)
            torch.export.save(program, path)
        else:
            torch.jit.trace(network.module, network.arguments, check_trace=False).save(
                path
            )
