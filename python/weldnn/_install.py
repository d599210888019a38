"""Puts WeldNN in the place of ONNX Runtime."""

import importlib
import sys
from pathlib import Path

_STAND_IN = str(Path(__file__).parent / "_stand_in")


def install() -> None:
    """Makes `import onnxruntime` give WeldNN, also in multiprocessing's children."""
    # A spawned child starts with its parent's path, and with nothing else of it.
    sys.path[:] = [_STAND_IN, *(x for x in sys.path if x != _STAND_IN)]
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "onnxruntime" and not str(
            getattr(module, "__file__", "")
        ).startswith(_STAND_IN):
            del sys.modules[name]
    importlib.import_module("onnxruntime")
