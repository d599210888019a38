"""The seed of ONNX's random operators."""

from weldnn._arguments import integer


class Seed:
    value: int | None = None


def set_seed(seed: int) -> None:
    """For the sessions that are opened from now on."""
    Seed.value = integer("the seed", seed, -(2**63), 2**63 - 1)
