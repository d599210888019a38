"""The engines that WeldNN is timed against, each in true float32.

A peer is a module in this folder with a function `load(model, threads)`. That
returns a function which runs the model once on its stored inputs and returns
the outputs by name.

A file NAME.yml gives the peer an environment of its own, and must list every
package that pip is to install. See converters/ for the peers' own formats.
"""

import importlib
import pkgutil
from collections.abc import Callable

from accuracy import Array
from models import Model

Inference = Callable[[], dict[str, Array]]

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]


def load(name: str, model: Model, threads: int) -> Inference:
    inference: Inference = importlib.import_module(f"peers.{name}").load(model, threads)
    return inference
