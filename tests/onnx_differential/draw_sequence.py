"""Draws attention, rotary embeddings and recurrent layers."""

import numpy as np
from draft import require
from elements import BOOL, I32, U8


def attention_mask(d, dtype, shape):
    """Some of its rows hide every key."""
    *outer, queries, keys = shape
    if d.opset >= 24 and d.chance(0.2):
        keys = d.int(1, keys)
    outer = [d.pick(1, size) for size in outer[d.int(0, 2) :]]
    shape = (*outer, d.pick(queries, queries, 1), keys)
    visible = (d.rng.random(shape) < 0.7) & (d.rng.random((*shape[:-1], 1)) < 0.8)
    if d.chance():
        return d.given(visible, BOOL)
    if d.chance(0.1):
        return d.indices(shape, 0, 3, d.pick(U8, I32))
    hidden = d.pick(-np.inf, -np.inf, -30.0)
    return d.given(np.where(visible, d.rng.normal(size=shape), hidden), dtype)


def attention(d):
    require(not d.nodes)
    dtype = d.dtype()
    batch, shared, group = d.ints(3, 1, 2)
    heads = shared * group
    queries, keys, size, value_size = (d.pick(1, 2, 3, 4, 8, 9) for _ in range(4))
    is_flat = d.chance(0.3)

    def tensor(count, length, width, flat=is_flat):
        shape = (
            (batch, length, count * width) if flat else (batch, count, length, width)
        )
        return d.given(d.rng.normal(size=shape), dtype)

    cache = d.pick(None, "inside", "outside" if d.opset >= 24 else None)
    past = d.int(0, 3) if cache == "inside" else 0
    mask = attention_mask(d, dtype, (batch, heads, queries, past + keys))
    d.add(
        tensor(heads, queries, size),
        tensor(shared, keys, size),
        tensor(shared, keys, value_size),
        d.maybe(mask),
        *(
            tensor(shared, past, width, flat=False) if cache == "inside" else None
            for width in (size, value_size)
        ),
        d.indices((batch,), 0, keys + 1) if cache == "outside" else None,
        q_num_heads=heads if is_flat else None,
        kv_num_heads=shared if is_flat else None,
        is_causal=d.flag(),
        scale=d.maybe(0.1, 1.0),
        softcap=d.maybe(0.0, 1.5),
        softmax_precision=d.maybe(1),
        qk_matmul_output_mode=d.maybe(0, 1, 2, 3),
        outputs=(True, cache == "inside", cache == "inside", d.chance()),
    )


def rotary_embedding(d):
    batch, heads, length, pairs = d.ints(4, 1, 4)
    is_flat = d.chance()
    size = 2 * pairs
    x = d.first(
        (batch, length, heads * size) if is_flat else (batch, heads, length, size)
    )
    rotated = d.maybe(2 * d.int(1, pairs))
    positions = d.indices((batch, length), 0, 6) if d.chance() else None
    shape = (*((6,) if positions else (batch, length)), (rotated or size) // 2)
    d.add(
        x,
        *(d.uniform(x.dtype, shape, -1, 1) for _ in range(2)),
        positions,
        interleaved=d.flag(),
        rotary_embedding_dim=rotated,
        num_heads=heads if is_flat else None,
    )


def recurrent(d):
    # WeldNN's RNN makes NaN of infinity, and ONNX Runtime's Relu here 0 of NaN.
    has_activations = d.chance(0.2)
    x = d.operand(3, 3, finite=d.op == "RNN" or has_activations)
    gates, functions = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}[d.op]
    layout = d.maybe(0, 0, 1) if d.has("layout") else None
    steps, batch = x.shape[1::-1] if layout else x.shape[:2]
    require(steps <= 6)  # Rounding errors grow from step to step.
    direction = d.maybe("forward", "reverse", "bidirectional")
    count = 2 if direction == "bidirectional" else 1
    hidden = d.int(1, 5)
    state = (batch, count, hidden) if layout else (count, batch, hidden)

    def weights(*shape):
        return d.uniform(x.dtype, shape, -1, 1)

    def rarely(value):
        return value if d.chance(0.2) else None

    names = ("Sigmoid", "Tanh", "Relu", "Softsign", "Softplus")
    activations = d.random.choices(names, k=functions * count)
    d.add(
        x,
        weights(count, gates * hidden, x.shape[2]),
        weights(count, gates * hidden, hidden),
        b=d.maybe(weights(count, 2 * gates * hidden)),
        sequence_lens=rarely(d.indices((batch,), 0, steps + 1, I32)),
        initial_h=d.maybe(weights(*state)),
        initial_c=d.maybe(weights(*state)),
        p=rarely(weights(count, 3 * hidden)),
        hidden_size=hidden,
        direction=direction,
        layout=layout,
        activations=activations if has_activations else None,
        clip=rarely(0.5),
        input_forget=rarely(1),
        linear_before_reset=d.flag(),
        outputs=(True, d.chance(), d.chance()),
    )


DRAWERS = {
    attention: "Attention*30",
    rotary_embedding: "RotaryEmbedding*4",
    recurrent: "GRU*2 LSTM*2 RNN*2",
}
