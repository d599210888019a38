"""Draws reductions, normalizations, losses and matrix products."""

from draft import require
from elements import FLOATS, I32, I64


def reduce(d):
    x = d.operand()
    axes = d.maybe(d.axes(x.rank, least=0))
    d.add(x, axes=axes, keepdims=d.flag(), noop_with_empty_axes=d.maybe(0, 0, 1))


def along_axis(d):
    x = d.operand(1)
    axis = d.axis(x.rank) if x.rank < 2 else d.maybe(d.axis(x.rank))
    d.add(x, axis=axis, keepdims=d.flag(), select_last_index=d.flag(), p=d.maybe(1, 2))


def cumulative_sum(d):
    x = d.operand(1)
    axis = d.setting(d.axis(x.rank), d.pick(I32, I64))
    d.add(x, axis, exclusive=d.flag(), reverse=d.flag())


def top_k(d):
    x = d.operand(1)
    axis = d.axis(x.rank)
    k = d.int(1, x.shape[axis])
    k = k if d.has("k") else [k]
    d.add(x, k=k, axis=axis, largest=d.flag(), outputs=(True, True))


def global_pool(d):
    d.add(d.operand(3, 5))


def epsilon(d):
    return d.maybe(1e-3, 1e-6, 0.5)


def batch_norm(d):
    x = d.operand(2, 5)
    channels = x.shape[1:2]
    scales, statistics = (
        d.dtype(1) if d.opset >= 15 and d.chance(0.3) else x.dtype for _ in range(2)
    )
    training = d.has("training_mode") and d.chance(0.3)
    # What an infinite parameter gives depends on how the formula is factored.
    d.add(
        x,
        *(
            d.tensor(dtype, channels, finite=True)
            for dtype in (scales, scales, statistics)
        ),
        d.uniform(statistics, channels, 0, 4),
        epsilon=epsilon(d),
        momentum=d.maybe(0.5),
        training_mode=1 if training else None,
        outputs=(True, training, training),
    )


def group_norm(d):
    x = d.operand(3, 5)
    size = x.shape[1]
    groups = d.pick(*(n for n in range(1, size + 1) if size % n == 0))
    if d.has("num_groups") and d.opset < 21:
        size = groups
    scale, bias = (d.tensor(x.dtype, (size,)) for _ in range(2))
    d.add(x, scale, bias, epsilon=epsilon(d), num_groups=groups)


def layer_norm(d):
    x = d.operand(1)
    axis = d.maybe(d.axis(x.rank))
    tail = x.shape[-1 if axis is None else axis :]
    d.add(
        x,
        d.tensor(x.dtype, d.narrower(tail)),
        b=d.optional(x.dtype, d.narrower(tail)),
        axis=axis,
        epsilon=epsilon(d),
        outputs=(True, d.chance(0.3), d.chance(0.3)),
    )


def mean_variance_norm(d):
    x = d.operand(1)
    axes = d.axes(x.rank)
    d.add(x, axes=d.maybe(axes) if x.rank == 4 else axes)


def local_response_norm(d):
    d.add(
        d.operand(4, 4),
        size=d.int(1, 5),
        alpha=d.maybe(0.01, 1.0),
        beta=d.maybe(0.5, 1.0),
        bias=d.maybe(0.5, 2.0),
    )


def loss(d):
    x = d.operand(2)
    batch, classes, *rest = x.shape
    ignored = d.maybe(0, -100, classes)
    labels = d.rng.integers(0, classes, (batch, *rest))
    if ignored is not None:
        labels[d.rng.random(labels.shape) < 0.3] = ignored
    d.add(
        x,
        d.given(labels, d.pick(I32, I64)),
        d.uniform(x.dtype, (classes,), 0.1, 2) if d.chance() else None,
        ignore_index=ignored,
        reduction=d.maybe("none", "sum", "mean"),
        outputs=(True, d.chance()),
    )


def matmul(d):
    x = d.operand(1)
    shape = (*d.narrower(x.shape[:-2]), x.shape[-1], *d.shape(1))
    d.add(x, d.tensor(x.dtype, shape if d.chance(0.85) else x.shape[-1:]))


def gemm(d):
    x = d.operand(2, 2)
    turn_a, turn_b = d.flag(), d.flag()
    rows, depth = x.shape[:: -1 if turn_a else 1]
    (columns,) = d.shape(1)
    b = d.tensor(x.dtype, (depth, columns)[:: -1 if turn_b else 1])
    c = d.tensor(x.dtype, d.narrower((rows, columns)))
    d.add(
        x,
        b,
        c if d.opset < 11 or d.chance(0.8) else None,
        transA=turn_a,
        transB=turn_b,
        alpha=d.maybe(0.0, 0.5, -2.0),
        beta=d.maybe(0.0, 0.0, 0.25, -1.0),
    )


def einsum(d):
    x = d.operand(1, among=(*FLOATS, I32))
    sizes = dict(zip("abcdeB", (*x.shape, *d.ints(6 - x.rank, 1, 4)), strict=True))
    terms = ["abcd"[: x.rank]]
    for _ in range(d.int(0, 2)):
        terms.append("".join(d.random.choices(list(sizes), k=d.int(1, 3))))
    others = [d.tensor(x.dtype, [sizes[i] for i in term]) for term in terms[1:]]
    letters = sorted(set("".join(terms)))
    equation = ",".join(terms)
    if d.chance(0.7):
        equation += "->" + "".join(d.random.sample(letters, d.int(0, len(letters))))
    if d.chance(0.3):
        require(
            all(term.count("a") == 1 for term in equation.replace("->", ",").split(","))
        )
        equation = equation.replace("a", "...")
    d.add(x, *others, equation=equation)


DRAWERS = {
    reduce: """ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean
        ReduceMin ReduceProd ReduceSum*2 ReduceSumSquare""",
    along_axis: "ArgMax ArgMin Hardmax LogSoftmax LpNormalization Softmax*2",
    cumulative_sum: "CumSum",
    top_k: "TopK",
    global_pool: "GlobalAveragePool GlobalMaxPool",
    batch_norm: "BatchNormalization*2",
    group_norm: "GroupNormalization*2 InstanceNormalization",
    layer_norm: "LayerNormalization*2 RMSNormalization*3",
    mean_variance_norm: "MeanVarianceNormalization",
    local_response_norm: "LRN",
    loss: "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss",
    matmul: "MatMul*2",
    gemm: "Gemm*5",
    einsum: "Einsum*2",
}
