from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numpy.typing import NDArray

from weldnn._options import RunOptions, SessionOptions

# Handles, which only the functions here can open.
class Session: ...
class Builder: ...
class Operand: ...
class Graph: ...

# A name, a data type and a shape.
_Port = tuple[str, str | None, list[int | str | None] | None]
_Operands = list[tuple[Operand, str, list[int | str]]]

def open_session(
    model: str | bytes | Graph,
    options: SessionOptions,
    convert: Callable[[Any, str, str], NDArray[Any]],
    seed: int | None,
    /,
) -> Session: ...
def describe(
    session: Session, /
) -> tuple[
    list[_Port],
    list[_Port],
    list[_Port],
    tuple[str, str, str, str, str, int],
    list[tuple[str, str]],
]: ...
def run(
    session: Session,
    outputs: Iterable[str] | None,
    feed: Mapping[str, Any],
    options: RunOptions | None,
    /,
) -> list[NDArray[Any]]: ...
def profile(
    session: Session, feed: Mapping[str, Any], /
) -> list[tuple[str, list[str], int, int, int]]: ...
def count_compiles(session: Session, /) -> int: ...
def draw(session: Session, title: str, /) -> str | None: ...
def create_builder() -> Builder: ...
def declare_dim(
    builder: Builder, name: str, min: int, max: int | None, hint: int | None, /
) -> None: ...
def add_input(
    builder: Builder, name: str, data_type: str, shape: Iterable[int | str], /
) -> _Operands: ...
def add_constant(
    builder: Builder, data_type: str, shape: Iterable[int], data: NDArray[Any], /
) -> _Operands: ...
def add_operator(
    builder: Builder, op: str, operands: Iterable[Operand | None], json: str, /
) -> _Operands: ...
def build(builder: Builder, outputs: Iterable[tuple[str, Operand]], /) -> Graph: ...
def read_graph(path: str, dims: Iterable[tuple[str, int]], /) -> Graph: ...
def save(
    graph: Graph,
    path: str,
    targets: Iterable[str],
    options: SessionOptions,
    compact: bool,
    /,
) -> None: ...
def run_command(words: Iterable[str], /) -> int: ...
def version() -> str: ...
