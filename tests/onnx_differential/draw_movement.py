"""Draws the operators that move, gather and scatter elements."""

import numpy as np
from draft import require
from elements import FLOATS, I32, I64

FAR = 2**63 - 1


def reshape(d):
    x = d.operand()
    shape = list(x.shape)
    d.random.shuffle(shape)
    if len(shape) > 1 and d.chance():
        shape[:2] = [shape[0] * shape[1]]
    if shape and d.chance():
        shape[d.int(0, len(shape) - 1)] = -1
    if shape and shape[0] == x.shape[0] and d.chance():
        shape[0] = 0
    d.add(x, shape=shape, allowzero=None if 0 in shape else d.flag())


def flatten(d):
    x = d.operand(1)
    d.add(x, axis=d.maybe(d.axis(x.rank), x.rank))


def squeeze(d):
    x = d.operand(1)
    units = [d.signed(i, x.rank) for i, size in enumerate(x.shape) if size == 1]
    require(units)
    d.add(x, axes=d.maybe(d.random.sample(units, d.int(1, len(units)))))


def unsqueeze(d):
    x = d.operand()
    rank = x.rank + d.int(1, 2)
    d.add(x, axes=d.axes(rank, rank)[x.rank :])


def transpose(d):
    x = d.operand(1, 5)
    d.add(x, perm=d.maybe(d.random.sample(range(x.rank), x.rank)))


def expand(d):
    x = d.operand()
    shape = [d.int(1, 3) if size == 1 else d.pick(1, size) for size in x.shape]
    d.add(x, shape=d.pick(shape, shape[1:], [2, *shape]))


def tile(d):
    x = d.operand(1)
    d.add(x, repeats=d.ints(x.rank, 1, 3))


def concat(d):
    x = d.operand(1)
    axis = d.axis(x.rank)
    parts = [x]
    for size in d.ints(d.int(0, 3), 0, 3):
        shape = list(x.shape)
        shape[axis] = size
        parts.append(d.tensor(x.dtype, shape))
    d.random.shuffle(parts)
    d.add(*parts, axis=axis)


def split(d):
    x = d.operand(1)
    axis = d.axis(x.rank)
    size = x.shape[axis]
    count = d.int(1, min(size, 4))
    cuts = [0, *sorted(d.random.sample(range(1, size), count - 1)), size]
    parts = d.maybe(np.diff(cuts).tolist())
    number = None if parts else count
    d.add(x, axis=axis, split=parts, num_outputs=number, outputs=[True] * count)


def slice_(d):
    x = d.operand(1)
    axes = d.maybe(d.axes(x.rank))
    sizes = [x.shape[axis] for axis in axes] if axes else x.shape[: d.int(1, x.rank)]

    def places():
        return [d.pick(d.int(-n - 1, n + 1), d.int(0, n), FAR, -FAR) for n in sizes]

    steps = d.maybe([d.pick(1, 1, 2, 3, -1, -2) for _ in sizes])
    starts, ends = np.sort([places(), places()], axis=0).tolist()
    for i, step in enumerate(steps or []):
        if step < 0:
            starts[i], ends[i] = ends[i], starts[i]
    d.add(x, starts=starts, ends=ends, axes=axes, steps=steps)


def pad(d):
    x = d.operand(1)
    mode = d.maybe("constant", "edge", "reflect", "wrap" if d.opset >= 19 else "edge")
    axes = d.maybe(d.axes(x.rank)) if d.opset >= 18 else None
    sizes = [x.shape[axis] for axis in axes or range(x.rank)]
    least = d.pick(0, 0, -1)
    pads = [d.int(least, 3 if d.chance(0.3) else min(n - 1, 3)) for n in sizes * 2]
    value = d.optional(x.dtype, ())
    d.add(x, pads=pads, mode=mode, axes=axes, value=d.maybe(1.5), constant_value=value)


def crop_or_pad(d):
    x = d.operand(1)
    axes = d.maybe(d.axes(x.rank))
    d.add(x, shape=d.ints(len(axes or x.shape), 1, 7), axes=axes)


def blocks(d):
    block = d.int(1, 3)
    n, c, h, w = d.ints(4, 1, 3)
    if d.op == "DepthToSpace":
        x = d.first((n, c * block * block, h, w))
    else:
        x = d.first((n, c, h * block, w * block))
    d.add(x, blocksize=block, mode=d.maybe("DCR", "CRD"))


def triangle(d):
    d.add(d.operand(2), d.given(d.int(-4, 4)) if d.chance() else None, upper=d.flag())


def lowest_index(d, size):
    return -size if d.opset >= 11 else 0


def gather(d):
    x = d.operand(1)
    axis = d.axis(x.rank)
    if d.op == "Gather":
        shape = d.ints(d.int(0, 2), 1, 4)
    else:
        shape = [d.pick(size, d.int(1, size)) for size in x.shape]
        shape[axis] = d.int(1, 5)
    size = x.shape[axis]
    d.add(x, d.indices(shape, lowest_index(d, size), size, d.pick(I32, I64)), axis=axis)


def gather_nd(d):
    x = d.operand(1)
    batch = d.int(0, x.rank - 1) if d.has("batch_dims") else 0
    sizes = np.array(x.shape[batch : d.int(batch + 1, x.rank)])
    shape = (*x.shape[:batch], *d.ints(d.int(0, 2), 1, 3), len(sizes))
    d.add(x, d.indices(shape, -sizes, sizes), batch_dims=batch)


def scatter_reduction(d):
    choices = ["add", "mul"] + (["max", "min"] if d.opset >= 18 else [])
    return d.maybe(*choices) if d.has("reduction") else None


def scatter(d):
    require(d.op != "Scatter" or d.opset < 11)
    x = d.operand(1)
    axis = d.axis(x.rank)
    size = x.shape[axis]
    reduction = scatter_reduction(d)
    # Without a reduction, ONNX does not say which of two updates stays.
    keys = d.rng.random(x.shape)
    at = (keys * size).astype(I64) if reduction else keys.argsort(axis)
    at = at.take(range(d.int(1, size)), axis) + d.pick(0, lowest_index(d, size))
    updates = d.tensor(x.dtype, at.shape)
    d.add(x, d.given(at, d.pick(I32, I64)), updates, axis=axis, reduction=reduction)


def scatter_nd(d):
    x = d.operand(1)
    depth = d.int(1, x.rank)
    sizes = x.shape[:depth]
    reduction = scatter_reduction(d)
    places = int(np.prod(sizes))
    rows = d.rng.choice(places, d.int(1, min(places, 5)), replace=bool(reduction))
    at = np.stack(np.unravel_index(rows, sizes), -1) - d.pick(0, np.array(sizes))
    updates = d.tensor(x.dtype, (len(rows), *x.shape[depth:]))
    d.add(x, d.given(at), updates, reduction=reduction)


def tensor_scatter(d):
    x = d.operand(2)
    axis = d.int(1, x.rank - 1)
    shape = list(x.shape)
    shape[axis] = d.int(1, shape[axis])
    mode = d.maybe("linear", "circular")
    end = 20 if mode == "circular" else x.shape[axis] - shape[axis] + 1
    at = d.indices(shape[:1], 0, end) if d.chance(0.8) else None
    d.add(x, d.tensor(x.dtype, shape), at, axis=d.signed(axis, x.rank), mode=mode)


def one_hot(d):
    require(not d.nodes)
    depth = d.int(1, 6)
    dtype = d.dtype(among=(*FLOATS, I32, I64))
    least = lowest_index(d, depth + 2)
    x = d.indices(d.shape(d.int(1, 2)), least, depth + 2, dtype)
    values = d.tensor(d.dtype(2), (2,), finite=True)
    axis = d.maybe(d.axis(x.rank + 1))
    d.add(x, d.setting(depth, d.pick(dtype, I64)), values, axis=axis)


def reverse_sequence(d):
    x = d.operand(2)
    time = d.int(0, 1)
    lengths = d.indices((x.shape[1 - time],), 1, x.shape[time] + 1)
    d.add(x, lengths, time_axis=time, batch_axis=1 - time)


DRAWERS = {
    reshape: "Reshape",
    flatten: "Flatten",
    squeeze: "Squeeze",
    unsqueeze: "Unsqueeze",
    transpose: "Transpose",
    expand: "Expand",
    tile: "Tile",
    concat: "Concat",
    split: "Split",
    slice_: "Slice*2",
    pad: "Pad*3",
    crop_or_pad: "CenterCropPad",
    blocks: "DepthToSpace SpaceToDepth",
    triangle: "Trilu",
    gather: "Gather GatherElements",
    gather_nd: "GatherND",
    scatter: "Scatter*2 ScatterElements*2",
    scatter_nd: "ScatterND*2",
    tensor_scatter: "TensorScatter*2",
    one_hot: "OneHot*2",
    reverse_sequence: "ReverseSequence",
}
