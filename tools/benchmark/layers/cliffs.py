"""Layers that the usual kernels for image classifiers suit badly."""

from layers.layer import Layer, Operand, conv, image, upconv

_UPDATES = Operand((256, 64), "e")
CLIFFS = [
    Layer(
        "ScatterElements",
        Operand((8192, 64), "n"),
        Operand((256, 64), "e", below=8192),
        _UPDATES,
        reduction="add",
    ),
    upconv(image(1, 512, 4000), 1, 16, 8),
    conv(image(1, 512, 1000), 512, [31], group=512),
    conv(image(1, 64, 8, 28, 28), 64, [3, 1, 1]),
    conv(image(1, 54, 16, 40, 40), 54, [3, 3, 3], group=54),
    Layer("MaxPool", image(1, 32, 32, 64, 64), kernel_shape=[2] * 3, strides=[2] * 3),
    Layer("ArgMax", Operand((1000000, 3), "n"), axis=1),
    conv(image(1, 256, 33, 33), 256, [3, 3], dilation=18),
    conv(image(1, 1, 480000), 1, [65]),
    Layer("Gemm", Operand((50000, 64), "n"), Operand((50000, 64), "n"), transA=1),
    Layer("Gemm", Operand((4, 384), "q"), Operand((20000, 384), "n"), transB=1),
    conv(image(1, 128, 56, 56), 128, [31, 31], group=128),
    conv(image(1, 64, 56, 56), 128, [3, 3], group=64),
    Layer("ReduceSum", Operand((256, 256, 256), "n"), [0]),
]
