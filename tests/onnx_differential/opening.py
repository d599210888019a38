"""Leaves axes of a drawn model's inputs open, and gives it other sizes there."""

import copy
from typing import NamedTuple

import numpy as np
from draft import Value
from elements import FLOATS, I64
from onnx import helper

MAX_OPEN_SIZES = 3
# On either side of the ends of vectors, tiles and strides.
OTHER_SIZES = (2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 33)
MAX_ELEMENTS = 5000


class OpenSize(NamedTuple):
    """Axes that have one extent in every call."""

    extent: int  # As drawn.
    axes: list  # Each is an input's name and an axis of it.


def candidates(draft):
    """Single axes, and all that were drawn with one extent, in a random order."""
    by_extent = {}
    for name, array in draft.used_leaves().items():
        if name in draft.fed and array.size:
            for axis, extent in enumerate(array.shape):
                by_extent.setdefault(extent, []).append((name, axis))
    found = []
    for extent, axes in by_extent.items():
        aligned = {axis: [a for a in axes if a[1] == axis] for _, axis in axes}
        for group in (axes, *aligned.values(), *([axis] for axis in axes)):
            if OpenSize(extent, group) not in found:
                found.append(OpenSize(extent, group))
    draft.random.shuffle(found)
    return found


def resized(draft, sizes, chosen):
    """The draft with other inputs, whose elements are among those it had."""
    other = copy.copy(draft)
    other.leaves = dict(draft.leaves)
    for size, extent in zip(sizes, chosen, strict=True):
        picks = draft.rng.integers(0, size.extent, extent)
        for name, axis in size.axes:
            other.leaves[name] = other.leaves[name].take(picks, axis)
    for name in dict.fromkeys(name for size in sizes for name, _ in size.axes):
        # An index may be valid only in its own column.
        if draft.leaves[name].dtype in FLOATS:
            values = draft.leaves[name].ravel()
            other.leaves[name] = draft.rng.choice(values, other.leaves[name].shape)
    return other


def following(draft, size):
    """The draft, with multiples of `size` in its settings computed from a Shape."""
    other = copy.copy(draft)
    other.nodes, other.leaves = list(draft.nodes), dict(draft.leaves)
    other.results = dict(draft.results)
    source, axis = size.axes[0]
    for name, array in draft.used_leaves().items():
        if name not in draft.settings or array.dtype != I64 or draft.chance(0.3):
            continue
        is_multiple = (array > 0) & (array < MAX_ELEMENTS) & (array % size.extent == 0)
        if size.extent == 1 or not is_multiple.any():
            continue
        times = np.where(is_multiple, array // size.extent, 0)
        del other.leaves[name]
        other.leaves[f"{name}_axis"] = np.array(axis, I64)
        other.leaves[f"{name}_times"] = times
        other.leaves[f"{name}_rest"] = np.where(is_multiple, 0, array)
        nodes = [
            ("Shape", [source], f"{name}_shape"),
            ("Gather", [f"{name}_shape", f"{name}_axis"], f"{name}_size"),
            ("Mul", [f"{name}_size", f"{name}_times"], f"{name}_part"),
            ("Add", [f"{name}_part", f"{name}_rest"], name),
        ]
        other.nodes[:0] = [helper.make_node(op, ins, [out]) for op, ins, out in nodes]
        other.results |= {out: Value(out, I64, None) for _, _, out in nodes}
    return other


def open_up(draft, is_valid):
    """The draft with open axes, and their sizes. There may be none.

    Most are of those that `is_valid` still accepts when they are doubled.
    """
    draft = copy.copy(draft)
    draft.fed = draft.fed - draft.settings
    draft.names = {}
    sizes = []
    for size in candidates(draft):
        if len(sizes) == MAX_OPEN_SIZES:
            break
        if any(axis in draft.names for axis in size.axes):
            continue
        other = following(draft, size)
        if is_valid(resized(other, [size], [2 * size.extent])) or draft.chance(0.03):
            draft = other
            # Exporters do not always give equal sizes one name.
            shared = draft.chance(0.7)
            for i, axis in enumerate(size.axes):
                draft.names[axis] = f"n{len(sizes)}" + ("" if shared else f"_{i}")
            sizes.append(size)
    return draft, sizes


def extents(draft):
    """Of the open axes, by their names."""
    return {
        name: draft.leaves[x].shape[axis] for (x, axis), name in draft.names.items()
    }


def calls(draft, sizes):
    """The draft as drawn, with other sizes, with a 1, and with a 0."""
    yield draft
    for special in (None, None, 1, 0):
        chosen = [draft.pick(*OTHER_SIZES) for _ in sizes]
        if special is not None:
            chosen[draft.int(0, len(sizes) - 1)] = special
        while True:
            other = resized(draft, sizes, chosen)
            if max(other.leaves[name].size for name in draft.fed) <= MAX_ELEMENTS:
                break
            if max(chosen) == 1:
                break
            chosen[np.argmax(chosen)] //= 2
        yield other
