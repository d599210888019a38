"""Draws convolutions, pools, and the operators that resample an image.

ONNX does not say whether a term of weight 0 is part of a sum, nor whether NaN wins
a MaxPool. Where that would decide the result, the operands are finite.
"""

from draft import require
from elements import F32, FLOATS


def window(d, sizes, dilates=True):
    """The attributes of a window that slides over axes of these sizes."""
    rank = len(sizes)
    dilations = d.maybe(d.ints(rank, 1, 2)) if dilates else None
    steps = dilations or [1] * rank
    kernel = [
        d.int(1, min(4, (size - 1) // step + 1))
        for size, step in zip(sizes, steps, strict=True)
    ]
    auto_pad = d.pick(None, None, None, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    pads = d.maybe([d.int(0, size - 1) for size in kernel * 2])
    return {
        "kernel_shape": kernel,
        "dilations": dilations,
        "strides": d.maybe(d.ints(rank, 1, 3)),
        "auto_pad": auto_pad,
        "pads": pads if auto_pad in (None, "NOTSET") else None,
    }


def convolution(d, x):
    """The shape of a filter for `x`, the number of results, and the attributes."""
    channels = x.shape[1]
    groups = d.pick(1, *(n for n in range(1, channels + 1) if channels % n == 0))
    options = window(d, x.shape[2:]) | {"group": groups}
    results = groups * d.int(1, 3)
    if d.op == "ConvTranspose":
        shape = (channels, results // groups, *options["kernel_shape"])
    else:
        shape = (results, channels // groups, *options["kernel_shape"])
    if d.chance():
        options["kernel_shape"] = None
    return shape, results, options


def conv(d):
    transposed = d.op == "ConvTranspose"
    x = d.operand(3, 4 if transposed and d.chance(0.9) else 5, finite=transposed)
    shape, results, options = convolution(d, x)
    if transposed:
        strides = options["strides"] or [1] * (x.rank - 2)
        options["output_padding"] = d.maybe([d.int(0, n - 1) for n in strides])
        if not options["pads"] and d.chance(0.25):
            pairs = zip(x.shape[2:], strides, strict=True)
            options["output_shape"] = [(n - 1) * s + d.int(1, 2) for n, s in pairs]
    weights = d.tensor(x.dtype, shape, finite=True)
    d.add(x, weights, d.optional(x.dtype, (results,)), **options)


def pool(d):
    x = d.operand(3, 5, finite=d.op == "MaxPool")
    options = window(d, x.shape[2:], d.has("dilations"))
    p = d.maybe(2, 2, 2, 1)
    d.add(x, **options, ceil_mode=d.flag(), count_include_pad=d.flag(), p=p)


def image(d, least, most, mode):
    if mode in (None, "nearest"):
        return d.operand(least, most)
    return d.operand(least, most, FLOATS, finite=True)


def upsample(d):
    require(d.op == "Resize" or d.opset < 10)
    mode = d.maybe("nearest", "linear")
    x = image(d, 4, 4, mode)
    scales = [1.0, 1.0, *(d.pick(1.0, 1.5, 2.0, 3.0) for _ in range(2))]
    d.add(x, scales=scales, mode=mode)


def resize(d):
    if d.opset < 11:
        upsample(d)
        return
    mode = d.maybe("nearest", "linear", "linear", "cubic")
    x = image(d, 2, 4, mode)
    mappings = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    mappings += ["tf_crop_and_resize"]
    mappings += ["half_pixel_symmetric"] if d.opset >= 19 else []
    mappings += ["tf_half_pixel_for_nn"] if d.opset < 13 else []
    mapping = d.maybe(*mappings)
    axes = d.maybe([x.rank - 2, x.rank - 1], [-1, -2]) if d.has("axes") else None
    kept = () if axes else x.shape[:-2]
    roi = scales = sizes = None
    if mapping == "tf_crop_and_resize":
        roi = [0.0] * len(kept) + [d.pick(0.0, 0.25, -0.2) for _ in range(2)]
        roi += [1.0] * len(kept) + [d.pick(1.0, 0.6, 1.3) for _ in range(2)]
    if d.chance(0.1 if roi else 0.5):
        scales = [1.0] * len(kept)
        scales += [d.pick(0.5, 0.6, 0.75, 1.0, 1.5, 2.0, 2.3, 3.0) for _ in range(2)]
    else:
        sizes = [*kept, *d.ints(2, 1, 9)]
    if d.opset < 13:
        roi, scales = roi or d.given([], F32, 0), scales or d.given([], F32, 0)
    policy = d.maybe("stretch", "not_larger", "not_smaller") if sizes and axes else None
    antialias = d.flag() if mode in ("linear", "cubic") else None
    d.add(
        x,
        roi=roi,
        scales=scales,
        sizes=sizes,
        axes=axes,
        mode=mode,
        coordinate_transformation_mode=mapping,
        nearest_mode=d.maybe("floor", "ceil", "round_prefer_ceil"),
        cubic_coeff_a=d.maybe(-0.5),
        exclude_outside=d.flag() if mode == "cubic" else None,
        extrapolation_value=d.maybe(7.0),
        antialias=antialias,
        keep_aspect_ratio_policy=policy,
    )


def grid_sample(d):
    x = d.operand(4, 5 if d.opset >= 20 else 4, FLOATS, finite=True)
    require(x.shape[0] * x.shape[1] <= 20)  # The reference takes a point at a time.
    shape = (x.shape[0], *d.ints(x.rank - 2, 1, 3), x.rank - 2)
    reach = d.pick(1, 1.5, 4)
    d.add(
        x,
        d.uniform(x.dtype, shape, -reach, reach),
        mode=d.maybe("nearest", "linear" if d.opset >= 20 else "bilinear"),
        padding_mode=d.maybe("zeros", "border", "reflection"),
        align_corners=d.flag(),
    )


def affine_grid(d):
    rank = d.int(2, 3)
    size = d.ints(rank + 2, 1, 4)
    d.add(d.first((size[0], rank, rank + 1)), size=size, align_corners=d.flag())


DRAWERS = {
    conv: "Conv*4 ConvTranspose*4",
    pool: "AveragePool*4 LpPool*2 MaxPool*3",
    upsample: "Upsample*3",
    resize: "Resize*7",
    grid_sample: "GridSample*3",
    affine_grid: "AffineGrid",
}
