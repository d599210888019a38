"""What the generated operators of GraphBuilder stand on."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weldnn import _native


@dataclass(frozen=True, eq=False)
class Operand:
    """A tensor of the graph. Only the builder that made it accepts it."""

    _handle: "_native.Operand" = field(repr=False)
    data_type: str
    # Integers, and a formula for each open extent. `Any` spares code on fixed
    # shapes a cast for each.
    shape: list[Any]


def handle_of(operand: Operand) -> "_native.Operand":
    if not isinstance(operand, Operand):
        raise TypeError(
            f"an operand comes from the builder, and is no {type(operand).__name__}; see GraphBuilder.constant"
        )
    return operand._handle


def _as_json(value: Any) -> Any:
    """As docs/graph-json.md spells attributes."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_json(item) for item in value]
    return value


class BuilderBase:
    def __init__(self) -> None:
        self._builder = _native.create_builder()

    def _apply(
        self, op: str, operands: list[Operand | None], /, **attributes: object
    ) -> list[Operand]:
        handles = [None if x is None else handle_of(x) for x in operands]
        given = {key: _as_json(x) for key, x in attributes.items() if x is not None}
        made = _native.add_operator(self._builder, op, handles, json.dumps(given))
        return [Operand(*result) for result in made]
