"""The options of a session and of a run. docs/python.md says which have an effect."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from weldnn import errors


class GraphOptimizationLevel(IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(IntEnum):
    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


def _entry(entries: dict[str, str], key: str) -> str:
    if key not in entries:
        raise RuntimeError(f"there is no configuration entry {key!r}")
    return entries[key]


@dataclass(slots=True, kw_only=True)
class SessionOptions:
    intra_op_num_threads: int = 0

    # WeldNN's own.
    fuse: bool = True
    strict: bool = False
    precision: Literal["f32", "bf16"] = "f32"
    use_cache: bool = True
    max_programs: int = 64

    # These mean nothing here.
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    enable_profiling: bool = False
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    graph_optimization_level: GraphOptimizationLevel = (
        GraphOptimizationLevel.ORT_ENABLE_ALL
    )
    inter_op_num_threads: int = 0
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    optimized_model_filepath: str = ""
    profile_file_prefix: str = "onnxruntime_profile_"
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True

    _last_logits: bool = field(default=False, init=False, repr=False)
    _entries: dict[str, str] = field(default_factory=dict, init=False, repr=False)
    _sizes: dict[str, int] = field(default_factory=dict, init=False, repr=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        return _entry(self._entries, key)

    def add_free_dimension_override_by_name(self, name: str, size: int) -> None:
        """The session reports that size for the dimension."""
        self._sizes[name] = size

    def add_free_dimension_override_by_denotation(
        self, denotation: str, size: int
    ) -> None:
        """Has no effect: each call's sizes are compiled for anyway."""

    def has_providers(self) -> bool:
        return False

    def add_initializer(self, name: str, value: object) -> None:
        raise errors.NotImplemented(
            f"the weight {name!r} must be in the model, or be fed as an input"
        )

    def register_custom_ops_library(self, path: str) -> None:
        raise errors.NotImplemented(
            f"custom operators, as in {path}, are not supported"
        )


@dataclass(slots=True, kw_only=True)
class RunOptions:
    terminate: bool = False

    # These mean nothing here.
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    only_execute_path_to_fetches: bool = False

    _entries: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def add_run_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_run_config_entry(self, key: str) -> str:
        return _entry(self._entries, key)
