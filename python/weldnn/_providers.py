"""What ONNX Runtime's programs ask of the library itself. There is one provider."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

CPU = "CPUExecutionProvider"

Providers = Sequence[str | tuple[str, Mapping[Any, Any]]]
ProviderOptions = Sequence[Mapping[Any, Any]]


def check_providers(
    providers: Providers | None, options: ProviderOptions | None
) -> None:
    """Warns of each that falls back to the CPU."""
    if providers is None:
        return
    if isinstance(providers, str) or not isinstance(providers, Sequence):
        raise ValueError(f"providers is {providers!r}, but must be a list")
    if options is not None and len(options) != len(providers):
        raise ValueError("provider_options must have an entry for each provider")
    for provider in providers:
        name = provider[0] if isinstance(provider, tuple) and provider else provider
        if not isinstance(name, str):
            raise ValueError(f"{provider!r} is no provider's name, nor (name, options)")
        if name != CPU:
            warnings.warn(
                f"Specified provider '{name}' is not in available provider names. WeldNN uses '{CPU}'.",
                stacklevel=3,
            )


def get_available_providers() -> list[str]:
    return [CPU]


def get_all_providers() -> list[str]:
    return [CPU]


def get_device() -> str:
    return "CPU"


def set_default_logger_severity(severity: int) -> None:
    """Has no effect: WeldNN logs nothing."""


def set_default_logger_verbosity(verbosity: int) -> None:
    """Has no effect: WeldNN logs nothing."""


def enable_telemetry_events() -> None:
    """Has no effect: WeldNN has no telemetry."""


def disable_telemetry_events() -> None:
    """Has no effect: WeldNN has no telemetry."""


def preload_dlls(
    cuda: bool = True,
    cudnn: bool = True,
    msvc: bool = True,
    directory: str | None = None,
) -> None:
    """Has no effect: WeldNN needs none."""
