"""Compiles ONNX models and WebNN graphs for the CPU; see docs/python.md."""

from weldnn import _native, errors
from weldnn._binding import IOBinding
from weldnn._generate import LanguageModel, generate
from weldnn._graph import Graph, GraphBuilder
from weldnn._install import install
from weldnn._operand import Operand
from weldnn._options import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    RunOptions,
    SessionOptions,
)
from weldnn._providers import (
    disable_telemetry_events,
    enable_telemetry_events,
    get_all_providers,
    get_available_providers,
    get_device,
    preload_dlls,
    set_default_logger_severity,
    set_default_logger_verbosity,
)
from weldnn._seed import set_seed
from weldnn._session import InferenceSession, KernelProfile, ModelMetadata, NodeArg
from weldnn._values import OrtValue

__version__ = _native.version()

__all__ = [
    "ExecutionMode",
    "ExecutionOrder",
    "Graph",
    "GraphBuilder",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "KernelProfile",
    "LanguageModel",
    "ModelMetadata",
    "NodeArg",
    "Operand",
    "OrtValue",
    "RunOptions",
    "SessionOptions",
    "disable_telemetry_events",
    "enable_telemetry_events",
    "errors",
    "generate",
    "get_all_providers",
    "get_available_providers",
    "get_device",
    "install",
    "preload_dlls",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
    "set_seed",
]
