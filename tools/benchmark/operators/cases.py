"""The cases by family: a name, the model that has this size, and the graph.

Images are NCHW. Language models see 128 tokens unless a shape says otherwise.
"""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

from operators.graph import Op, Tensor


@dataclass(frozen=True)
class Case:
    name: str
    model: str
    op: Op


def _x(*shape: int) -> Tensor:
    return Tensor(shape, -3, 3)


def _positive(*shape: int) -> Tensor:
    return Tensor(shape, 0.1, 4)


def _mask(*shape: int) -> Tensor:
    return Tensor(shape, 0, 2, "bool")


def _indices(*shape: int, below: int, distinct_axis: int | None = None) -> Tensor:
    return Tensor(shape, 0, below, "int64", distinct_axis=distinct_axis)


def _w(*shape: int) -> Tensor:
    """Small enough that recurrent gates do not saturate."""
    bound = prod(shape[1:]) ** -0.5
    return Tensor(shape, -bound, bound, constant=True)


def _filled(value: float, *shape: int, dtype: str = "float32") -> Tensor:
    return Tensor(shape, value, value, dtype, constant=True)


def _unary(op: str, model: str, x: Tensor, form: str = "", **options: Any) -> Case:
    name = f"{op}-{form}" if form else op
    return Case(name, model, Op(op, input=x, **options))


def _binary(op: str, model: str, a: Tensor, b: Tensor, form: str, **more: Any) -> Case:
    return Case(f"{op}-{form}", model, Op(op, a=a, b=b, **more))


def _window(stride: int, pad: int) -> dict[str, Any]:
    return {"strides": [stride] * 2, "padding": [pad] * 4}


def _pool(op: str, model: str, x: Tensor, size: int, stride: int, pad: int) -> Case:
    window = _window(stride, pad) | {"windowDimensions": [size] * 2}
    return _unary(op, model, x, f"{size}x{size}", **window)


def _conv(
    form: str, model: str, x: Tensor, out: int, size: int, stride: int, groups: int = 1
) -> Case:
    weights = {"filter": _w(out, x.shape[1] // groups, size, size), "bias": _w(out)}
    window = _window(stride, size // 2)
    return _unary("conv2d", model, x, form, **weights, **window, groups=groups)


def _upconv(model: str, x: Tensor, out: int, size: int) -> Case:
    """Doubles the height and the width."""
    weights = {"filter": _w(x.shape[1], out, size, size), "bias": _w(out)}
    window = _window(2, size // 2 - 1)
    return _unary("convTranspose2d", model, x, f"{size}x{size}", **weights, **window)


def _norm(op: str, model: str, x: Tensor, axis: int, **more: Any) -> Case:
    size = x.shape[axis]
    args: dict[str, Any] = {"scale": _w(size), "bias": _w(size), **more}
    return _unary(f"{op}Normalization", model, x, **args)


def _quantization(op: str, model: str, x: Tensor) -> Case:
    ones = [1] * len(x.shape)
    zero = _filled(128, *ones, dtype="uint8")
    return _unary(op, model, x, scale=_filled(0.02, *ones), zeroPoint=zero)


def _recurrent(op: str, model: str, x: Tensor, hidden: int, direction: str) -> Case:
    steps, _, features = x.shape
    directions = 2 if direction == "both" else 1
    gates = hidden * (4 if op == "lstm" else 3)
    bias = _w(directions, gates)
    return _unary(
        op,
        model,
        x,
        direction,
        weight=replace(bias, shape=(directions, gates, features)),
        recurrentWeight=replace(bias, shape=(directions, gates, hidden)),
        bias=bias,
        recurrentBias=bias,
        steps=steps,
        hiddenSize=hidden,
        direction=direction,
        returnSequence=True,
    )


_TOKENS = _x(1, 128, 768)
_SCORES = _x(1, 12, 128, 128)
_STAGE = _x(1, 256, 56, 56)
_STEM = _x(1, 64, 112, 112)
# Few values, so that some are equal.
_LEVELS = Tensor((1, 480, 640), 0, 4, "int32")
_CLASS_MAP = _x(1, 21, 260, 260)

# A case a line reads as a table.
# fmt: off
FAMILIES = {
    "binary": [
        _binary("add", "ResNet-50", _STAGE, _STAGE, "same"),
        _binary("add", "BERT", _x(1, 128, 3072), _w(3072), "row"),
        _binary("mul", "EfficientNet-B0", _x(1, 144, 56, 56), _x(1, 144, 1, 1), "channel"),
        _binary("div", "BERT", _TOKENS, _positive(1, 128, 1), "column"),
    ],
    "activation": [
        _unary("relu", "ResNet-50", _STEM),
        _unary("sigmoid", "EfficientNet-B0", _x(1, 144, 56, 56)),
        _unary("tanh", "GPT-2", _x(1, 128, 3072)),
        _unary("gelu", "BERT", _x(1, 128, 3072)),
        _unary("erf", "BERT", _x(1, 128, 3072)),
        _unary("softplus", "YOLOv4", _x(1, 128, 52, 52)),
    ],
    "math": [
        _unary("exp", "BERT", _SCORES),
        _unary("log", "Whisper", _positive(1, 80, 3000)),
        _unary("sqrt", "Whisper", _positive(1, 201, 3000)),
        _binary("pow", "GPT-2", _x(1, 128, 3072), _filled(3), "cube"),
        _binary("pow", "AlexNet", _positive(1, 96, 55, 55), _filled(0.75), "fraction"),
        _unary("sin", "Llama 2", Tensor((1, 2048, 128), 0, 2048)),
    ],
    "comparison": [
        _binary("greater", "DeepLabV3", _CLASS_MAP, _filled(0.5), "scalar"),
        _binary("equal", "Mask2Former", _LEVELS, _LEVELS, "same"),
        Case("where-mask", "GPT-2", Op("where", condition=_mask(1, 1, 128, 128), trueValue=_SCORES, falseValue=_filled(-10))),
        Case("where-same", "SuperPoint", Op("where", condition=_mask(1, 480, 640), trueValue=_x(1, 480, 640), falseValue=_x(1, 480, 640))),
    ],
    "conversion": [
        _unary("cast", "YOLOv8", Tensor((1, 3, 640, 640), 0, 256, "uint8"), "from-uint8", dataType="float32"),
        _unary("cast", "BERT", _x(1, 128, 3072), "to-float16", dataType="float16"),
        _quantization("quantizeLinear", "ResNet-50", _STAGE),
        _quantization("dequantizeLinear", "ResNet-50", Tensor(_STAGE.shape, 0, 256, "uint8")),
    ],
    "transpose": [
        _unary("transpose", "ViT-B", _x(768, 196), "2d", permutation=[1, 0]),
        _unary("transpose", "ConvNeXt-T", _x(1, 96, 56, 56), "to-nhwc", permutation=[0, 2, 3, 1]),
        _unary("transpose", "ConvNeXt-T", _x(1, 56, 56, 96), "to-nchw", permutation=[0, 3, 1, 2]),
        _unary("transpose", "BERT", _x(1, 128, 12, 64), "heads", permutation=[0, 2, 1, 3]),
    ],
    "movement": [
        Case("concat", "DenseNet-121", Op("concat", inputs=[_x(1, 128, 56, 56), _x(1, 32, 56, 56)], axis=1)),
        _unary("split", "GPT-2", _x(1, 128, 2304), splits=3, axis=2),
        _unary("slice", "Llama 2", _x(1, 32, 128, 128), starts=[0, 0, 0, 64], sizes=[1, 32, 128, 64]),
        _unary("pad", "MobileNetV2", _x(1, 96, 112, 112), beginningPadding=[0] * 4, endingPadding=[0, 0, 1, 1]),
        _unary("tile", "PointNet", _x(1, 1024, 1), repetitions=[1, 1, 1024]),
        _unary("expand", "Llama 3", _x(1, 8, 1, 128, 128), newShape=[1, 8, 4, 128, 128]),
    ],
    "reduction": [
        _unary("reduceMean", "BERT", _TOKENS, "last", axes=[2]),
        _unary("reduceMax", "CBAM ResNet-50", _STAGE, "middle", axes=[1]),
        _unary("reduceSum", "Sentence-BERT", _x(512, 768), "first", axes=[0]),
        _unary("reduceMean", "EfficientNet-B0", _x(1, 240, 28, 28), "spatial", axes=[2, 3]),
        _unary("reduceMax", "Whisper", _x(1, 80, 3000), "all", axes=[0, 1, 2]),
    ],
    "argMax": [
        _unary("argMax", "GPT-2", _x(1, 50257), "last", axis=1, outputDataType="int64"),
        _unary("argMax", "DeepLabV3", _CLASS_MAP, "channel", axis=1, outputDataType="int64"),
    ],
    "cumulativeSum": [
        _unary("cumulativeSum", "GPT-2", _positive(1, 50257), "last", axis=1),
        _unary("cumulativeSum", "Linear Transformer", _x(1, 8, 784, 32), "middle", axis=2),
    ],
    "softmax": [
        _unary("softmax", "BERT", _SCORES, "scores", axis=3),
        _unary("softmax", "GPT-2", _x(1, 50257), "vocabulary", axis=1),
        _unary("softmax", "DeepLabV3", _CLASS_MAP, "channel", axis=1),
    ],
    "normalization": [
        _norm("layer", "BERT", _TOKENS, 2, axes=[2]),
        _norm("instance", "CycleGAN", _x(1, 256, 64, 64), 1),
        _norm("batch", "DenseNet-121", _STAGE, 1, mean=_w(256), variance=replace(_positive(256), constant=True)),
    ],
    "pool": [
        _pool("maxPool2d", "ResNet-50", _STEM, 3, 2, 1),
        _pool("maxPool2d", "YOLOv8n", _x(1, 128, 20, 20), 5, 1, 2),
        _pool("averagePool2d", "DenseNet-121", _x(1, 128, 56, 56), 2, 2, 0),
        _pool("averagePool2d", "Inception v3", _x(1, 288, 35, 35), 3, 1, 1),
    ],
    "resample2d": [
        _unary("resample2d", "YOLOv8n", _x(1, 128, 40, 40), "nearest", mode="nearest-neighbor", scales=[2, 2]),
        _unary("resample2d", "U-Net", _x(1, 128, 64, 64), "linear", mode="linear", scales=[2, 2]),
        _unary("resample2d", "DeepLabV3", _x(1, 21, 33, 33), "linear-8x", mode="linear", scales=[8, 8]),
    ],
    "gather": [
        _unary("gather", "MiniLM", _w(30522, 384), indices=_indices(1, 512, below=30522)),
        _unary("gatherElements", "DeBERTa", _x(12, 128, 512), indices=_indices(12, 128, 128, below=512), axis=2),
        _unary("gatherND", "RT-DETR", _x(80, 80, 256), indices=_indices(300, 2, below=80)),
    ],
    "scatter": [
        _unary("scatterElements", "GPT-2", _x(1, 50257), indices=_indices(1, 50257, below=50257, distinct_axis=1), updates=_x(1, 50257), axis=1),
        _unary("scatterND", "GPT-2", _x(1024, 768), indices=_indices(128, 1, below=1024, distinct_axis=0), updates=_x(128, 768)),
    ],
    "matmul": [
        _binary("matmul", "BERT", _TOKENS, _w(768, 3072), "weights"),
        _binary("gemm", "ResNet-50", _x(1, 2048), _w(1000, 2048), "row", c=_w(1000), bTranspose=True),
        _binary("matmul", "BERT", _x(1, 12, 128, 64), _x(1, 12, 64, 128), "batched"),
    ],
    "conv2d": [
        _conv("dense", "ResNet-50", _x(1, 128, 28, 28), 128, 3, 1),
        _conv("stem", "ResNet-50", _x(1, 3, 224, 224), 64, 7, 2),
        _conv("pointwise", "ResNet-50", _x(1, 256, 14, 14), 1024, 1, 1),
        _conv("depthwise", "MobileNetV2", _x(1, 144, 56, 56), 144, 3, 1, groups=144),
    ],
    "convTranspose2d": [
        _upconv("U-Net", _x(1, 256, 32, 32), 128, 2),
        _upconv("DCGAN", _x(1, 256, 8, 8), 128, 4),
    ],
    "recurrent": [
        _recurrent("gru", "NSNet2", _x(100, 1, 400), 400, "forward"),
        _recurrent("lstm", "DTLN", _x(100, 1, 257), 128, "forward"),
        _recurrent("lstm", "CRNN", _x(26, 8, 512), 256, "both"),
    ],
}
# fmt: on


def _chain() -> Op:
    y = Op("mul", a=_x(4096, 4096), b=_filled(1.5))
    y = Op("abs", input=Op("add", a=y, b=_filled(0.25)))
    return Op("relu", input=Op("sub", a=y, b=_filled(1)))


CHAIN = Case("chain", "", _chain())
