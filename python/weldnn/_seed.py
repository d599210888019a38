"""The seed of ONNX's random operators."""


class Seed:
    value: int | None = None


def set_seed(seed: int) -> None:
    """For the sessions that are opened from now on."""
    Seed.value = seed
