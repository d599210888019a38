"""Checks of what callers and their files give."""

import numbers
import reprlib

from weldnn import errors

MOST_EXTENT = 2**31 - 1


def integer(name: str, value: object, least: int, most: int = MOST_EXTENT) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, numbers.Integral) and least <= int(value) <= most:
        return int(value)
    raise errors.InvalidArgument(
        f"{name} is {reprlib.repr(value)}, but must be an integer from {least} to {most}"
    )
