"""Draws layers of every family, with the sizes of pictures, sound, video, text, graphs and retrieval."""

import random
from collections.abc import Callable, Iterator
from math import exp, log, prod

from layers.layer import Layer, Operand, conv, image, upconv, weight

# So that a layer takes from some tens of microseconds to some tens of milliseconds.
_ELEMENTS = 20_000, 8_000_000
_MOST_PRODUCTS = 2e9
_CHANNELS = [
    3,
    8,
    16,
    24,
    32,
    48,
    54,
    64,
    80,
    96,
    128,
    144,
    192,
    256,
    320,
    384,
    512,
    768,
    1024,
]
_WIDTHS = [
    2,
    3,
    10,
    16,
    21,
    64,
    80,
    128,
    256,
    384,
    512,
    768,
    1000,
    1024,
    3072,
    4096,
    32000,
]


class _Draw(random.Random):
    def size(self, low: int, high: int) -> int:
        return round(exp(self.uniform(log(low), log(high))))

    def image(self, rank: int = 0) -> Operand:
        rank = rank or self.choice([1, 2, 2, 3])
        side = self.size(7, 320 if rank == 2 else 64)
        extents = [
            [self.size(50, 50000)],
            [side, self.choice([side, side * 4 // 3])],
            [self.size(4, 32), side, side],
        ]
        return image(
            self.choice([1, 1, 1, 2, 4, 8, 32]),
            self.choice([1, *_CHANNELS]),
            *extents[rank - 1],
        )

    def rows(self) -> Operand:
        return Operand((self.size(1, 500000), self.choice(_WIDTHS)), "n")

    def tensor(self) -> Operand:
        tokens = Operand(
            (self.size(1, 32), self.size(8, 2000), self.choice(_WIDTHS)), "nt"
        )
        return self.choice([self.image(), self.rows(), tokens])

    def kernel(self, x: Operand, is_depthwise: bool = False) -> list[int]:
        rank = len(x.shape) - 2
        if rank == 1:
            return [
                self.choice([3, 5, 7, 15, 31] if is_depthwise else [1, 3, 3, 5, 7, 11])
            ]
        if rank == 3:
            return self.choice(
                [
                    [3, 3, 3],
                    [3, 1, 1],
                    [1, 3, 3],
                    [5, 1, 1] if is_depthwise else [1, 1, 1],
                ]
            )
        side = self.choice([3, 3, 5, 7, 13] if is_depthwise else [1, 1, 3, 3, 3, 5, 7])
        return self.choice([[side, side]] * 6 + [[1, 7], [7, 1]])

    def conv(self) -> Layer:
        x = self.image()
        stride, dilation = self.choice([(1, 1)] * 5 + [(2, 1), (2, 1), (1, 2), (1, 6)])
        return conv(
            x, self.choice([1, 2, *_CHANNELS]), self.kernel(x), stride, dilation
        )

    def grouped(self) -> Layer:
        x, each = self.image(), self.choice([4, 8, 16, 32])
        group = max(x.shape[1] // each, 2)
        x = image(x.shape[0], group * each, *x.shape[2:])
        return conv(
            x, group * each, self.kernel(x), self.choice([1, 1, 2]), group=group
        )

    def depthwise(self) -> Layer:
        x = self.image()
        stride, dilation = self.choice([(1, 1)] * 4 + [(2, 1), (1, 2)])
        return conv(
            x,
            x.shape[1] * self.choice([1, 1, 1, 1, 2]),
            self.kernel(x, True),
            stride,
            dilation,
            x.shape[1],
        )

    def transposed(self) -> Layer:
        x = self.image()
        stride = self.choice([2, 4, 8]) if len(x.shape) == 3 else 2
        return upconv(
            x, self.choice([1, *_CHANNELS[:12]]), stride * self.choice([1, 2]), stride
        )

    def pool(self) -> Layer:
        x, op = (
            self.image(),
            self.choice(["MaxPool", "MaxPool", "AveragePool", "GlobalAveragePool"]),
        )
        if op.startswith("Global"):
            return Layer(op, x)
        rank, (size, stride) = (
            len(x.shape) - 2,
            self.choice([(2, 2), (3, 2), (3, 1), (5, 1), (4, 4)]),
        )
        pads = [size // 2 * (size % 2)] * 2 * rank
        return Layer(
            op, x, kernel_shape=[size] * rank, strides=[stride] * rank, pads=pads
        )

    def dense(self) -> Layer:
        x = self.choice(
            [self.rows(), Operand((self.size(1, 64), self.choice(_WIDTHS[5:-1])), "n")]
        )
        return Layer("MatMul", x, weight(x.shape[1], self.choice([1, *_WIDTHS])))

    def product(self) -> Layer:
        many, width, few = (
            self.size(100, 100000),
            self.choice(_WIDTHS[3:12]),
            self.size(1, 256),
        )
        heads, tokens = self.size(1, 96), self.size(16, 1000)
        return self.choice([
            Layer("Gemm", Operand((few, width), "q"), Operand((many, width), "n"), transB=1),
            Layer("Gemm", Operand((many, width), "n"), Operand((few, width), "q"), transB=1),
            Layer("Gemm", Operand((many, width), "n"), Operand((many, few), "n"), transA=1),
            Layer("MatMul", Operand((heads, tokens, 64), "nt"), Operand((heads, 64, tokens), "n_t")),
            Layer("MatMul", Operand((heads, tokens, tokens), "ntt"), Operand((heads, tokens, 64), "nt")),
        ])  # fmt: skip

    def reduction(self) -> Layer:
        x = self.tensor()
        axis = self.choice([i for i, n in enumerate(x.shape) if n > 1] or [0])
        op = self.choice(
            [
                "ReduceSum",
                "ReduceMean",
                "ReduceMax",
                "ReduceL2",
                "ArgMax",
                "CumSum",
                "TopK",
            ]
        )
        if op == "TopK":
            return Layer(op, x, [min(x.shape[-1], self.choice([1, 5, 50]))])
        return Layer(op, x, axis=axis) if op == "ArgMax" else Layer(op, x, [axis])

    def normalization(self) -> Layer:
        x, y = self.tensor(), self.image()
        each = weight(y.shape[1])
        return self.choice([
            Layer(self.choice(["Softmax", "LogSoftmax"]), x, axis=self.choice([1, -1])),
            Layer("LayerNormalization", x, weight(x.shape[-1]), weight(x.shape[-1])),
            Layer("InstanceNormalization", y, each, each),
            Layer("BatchNormalization", y, each, each, each, [1.5] * y.shape[1]),
        ])  # fmt: skip

    def elementwise(self) -> Layer:
        x = self.tensor()
        if self.random() < 0.4:
            return Layer(
                self.choice(
                    ["Relu", "Sigmoid", "Tanh", "Gelu", "Exp", "HardSwish", "Softplus"]
                ),
                x,
            )
        kept = [self.random() < 0.6 for _ in x.shape]
        names = "".join(a if k else "_" for a, k in zip(x.names, kept, strict=False))
        other = Operand(
            tuple(n if k else 1 for n, k in zip(x.shape, kept, strict=True)), names
        )
        return Layer(self.choice(["Add", "Mul", "Max", "PRelu"]), x, other)

    def movement(self) -> Layer:
        x, y = self.tensor(), self.image()
        rank = len(x.shape)
        axis = self.randrange(rank)
        pads = ([0, 0] + [self.randint(1, 3)] * (len(y.shape) - 2)) * 2
        scales = [1.0, 1.0] + [self.choice([0.5, 2.0, 2.0, 4.0])] * (len(y.shape) - 2)
        return self.choice([
            Layer("Transpose", x, perm=self.sample(range(rank), rank)),
            Layer("Concat", x, x, axis=axis),
            Layer("Slice", x, [0], [x.shape[axis] * 3 // 4 + 1], [axis], [self.choice([1, 2])]),
            Layer("Pad", y, pads, mode=self.choice(["constant", "reflect"])),
            Layer("Resize", y, None, scales, mode=self.choice(["nearest", "linear"])),
        ])  # fmt: skip

    def indexing(self) -> Layer:
        x, edges = self.rows(), self.size(100, 100000)
        nodes, width = x.shape
        updates, indices = (
            Operand((edges, width), "e"),
            Operand((edges, width), "e", below=nodes),
        )
        return self.choice([
            Layer("Gather", x, Operand((edges,), "e", below=nodes)),
            Layer("GatherElements", x, Operand((nodes, self.size(1, 64)), "n", below=width), axis=1),
            Layer("ScatterElements", x, indices, updates, reduction=self.choice(["add", "max"])),
            Layer("ScatterND", x, Operand((edges, 1), "e", below=nodes), updates, reduction="add"),
        ])  # fmt: skip

    def recurrent(self) -> Layer:
        op, gates = self.choice([("LSTM", 4), ("GRU", 3)])
        width, hidden = self.choice(_WIDTHS[5:11]), self.choice([32, 64, 128, 256, 512])
        x = Operand((self.size(10, 500), self.size(1, 32), width), "tn")
        return Layer(
            op,
            x,
            weight(1, gates * hidden, width),
            weight(1, gates * hidden, hidden),
            hidden_size=hidden,
        )


def _is_realistic(layer: Layer) -> bool:
    shapes = [x.shape for x in layer.operands if isinstance(x, Operand)]
    sizes = [prod(shape) for shape in shapes]
    x, w, products = shapes[0], shapes[-1], 0
    if layer.op.startswith("Conv"):
        w = shapes[1]
        products = sizes[0] // x[1] * sizes[1]
        growth = (
            prod(layer.attributes["strides"]) * w[1] if layer.op != "Conv" else w[0]
        )
        sizes.append(sizes[0] // x[1] * growth)
    elif layer.op in ("MatMul", "Gemm"):
        columns = w[0] if "transB" in layer.attributes else w[-1]
        products = sizes[0] * columns
        sizes.append(products // x[0 if "transA" in layer.attributes else -1])
    elif layer.op in ("LSTM", "GRU"):
        products = x[0] * x[1] * (sizes[1] + sizes[2])
    elif layer.op == "Gather":
        sizes.append(w[0] * x[1])
    elif layer.op == "Resize":
        sizes.append(sizes[0] * 4 ** (len(x) - 2))
    return _ELEMENTS[0] <= max(sizes) <= _ELEMENTS[1] and products <= _MOST_PRODUCTS


def draw_layers(seed: int) -> Iterator[Layer]:
    draw = _Draw(seed)
    families: list[Callable[[], Layer]] = [
        draw.conv, draw.conv, draw.conv, draw.grouped, draw.depthwise, draw.transposed, draw.pool, draw.dense,
        draw.product, draw.reduction, draw.normalization, draw.elementwise, draw.movement, draw.indexing, draw.recurrent,
    ]  # fmt: skip
    while True:
        for family in families:
            yield next(filter(_is_realistic, iter(family, None)))
