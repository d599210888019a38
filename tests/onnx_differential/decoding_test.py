"""GroupQueryAttention from step to step, against ONNX Runtime."""

import itertools
import unittest

import numpy as np
import onnxruntime
from numpy.testing import assert_allclose, assert_array_equal
from operators_test import build, fixed, normal, onnx_runtime, ours, spellings

import weldnn

HEADS, GROUPS = 6, 2


class Decoder:
    """One node in both engines. `extras` makes the inputs after the angles."""

    def __init__(
        self,
        size=16,
        packed=False,
        pairs=0,
        extras=lambda *_: (),
        dtype=np.float32,
        **attributes,
    ):
        self.size, self.packed, self.extras, self.dtype = size, packed, extras, dtype
        angles = normal(128, pairs)
        self.angles = [
            fixed(f(angles), dtype) if pairs else None for f in (np.cos, np.sin)
        ]
        self.attributes = dict(
            num_heads=HEADS, kv_num_heads=GROUPS, do_rotary=int(pairs > 0), **attributes
        )
        self.sessions = None

    def step(self, cache, fresh, lengths):
        """`lengths` counts each row's old and new tokens. Gives our cache."""
        batch = len(lengths)
        parts = [
            normal(batch, fresh, n * self.size).astype(self.dtype)
            for n in (HEADS, GROUPS, GROUPS)
        ]
        if self.packed:
            parts = [np.concatenate(parts, -1), None, None]
        total = max(*lengths, fresh)
        inputs = [
            *parts,
            *cache,
            np.int32(lengths) - 1,
            np.array(total, np.int32),
            *self.angles,
            *self.extras(batch, fresh, total),
        ]
        model, feed = build(
            "com.microsoft.GroupQueryAttention", inputs, range(3), 20, self.attributes
        )
        self.sessions = self.sessions or [
            weldnn.InferenceSession(
                spellings(model)[-1].SerializeToString(),
                weldnn.SessionOptions(use_cache=False),
            ),
            onnxruntime.InferenceSession(model.SerializeToString()),
        ]
        actual, expected = (x.run(None, feed) for x in self.sessions)
        tolerance = 1e-5 if self.dtype == np.float32 else 1e-2
        for a, e in zip(actual, expected, strict=True):
            assert (a.shape, a.dtype) == (e.shape, e.dtype)
            # What lies beyond a row's length is not specified.
            for row, length in enumerate(lengths):
                if a.ndim == 4 and "sliding_window_cache" in self.attributes:
                    drop = a.shape[2] - self.attributes["local_window_size"] + 1
                    while length > a.shape[2]:
                        length -= drop
                assert np.isfinite(a[row][..., :length, :]).all()
                assert_allclose(
                    a[row][..., :length, :], e[row][..., :length, :], 0, tolerance * 4
                )
        return actual[1:]

    def cache(self, batch, length=0):
        return [np.full((batch, GROUPS, length, self.size), np.nan, self.dtype)] * 2

    def decode(self, prompts, capacity=0, steps=3):
        cache = self.step(self.cache(len(prompts), capacity), max(prompts), prompts)
        for i in range(1, steps + 1):
            cache = self.step(cache, 1, [n + i for n in prompts])
        return cache


class GroupQueryAttention(unittest.TestCase):
    def test_growing_ragged_and_fixed_caches(self):
        for prompts, capacity in itertools.product(
            ([1], [37, 37], [21, 5, 12]), (0, 50)
        ):
            with self.subTest(prompts=prompts, capacity=capacity):
                Decoder(pairs=8, packed=True).decode(prompts, capacity)

    def test_options(self):
        sinks = normal(HEADS)
        for options in [
            {"size": 32, "pairs": 8, "rotary_interleaved": 1},
            {"size": 24, "scale": 0.3, "softcap": 1.5},
            {"local_window_size": 4},
            {"smooth_softmax": 1},
            {"smooth_softmax": 0},
            {"causal": 0},
            {
                "softcap": 1.5,
                "local_window_size": 4,
                "extras": lambda b, n, total: (None, normal(1, HEADS, n, total), sinks),
            },
            {"pairs": 8, "dtype": np.float16},
            {"extras": lambda *_: (None, None, sinks)},
            {"extras": lambda b, n, total: (None, normal(b, 1, n, total))},
            {
                "pairs": 8,
                "extras": lambda b, n, total: [np.arange(b * n).reshape(b, n) + total],
            },
        ]:
            for prompts in [19, 19], [7, 19]:
                with self.subTest(options=options, prompts=prompts):
                    Decoder(**options).decode(prompts)

    def test_a_cache_that_holds_a_window(self):
        for capacity, prompts in itertools.product((4, 7), ([2], [19], [9, 9])):
            with self.subTest(capacity=capacity, prompts=prompts):
                decoder = Decoder(pairs=8, local_window_size=4, sliding_window_cache=1)
                cache = decoder.decode(prompts, capacity, steps=9)
                if len(prompts) == 1:
                    decoder.step(cache, 11, [prompts[0] + 20])

    def test_norms_of_queries_and_keys(self):
        """ONNX Runtime lacks them on a CPU, so it gets normalized inputs."""
        scales = normal(16), normal(16)
        for epsilons, attributes in [
            ((1e-6, 1e-6), {}),
            ((0.5, 0.5), {"qk_norm_epsilon": 0.5}),
            ((0.2, 0.5), {"qk_norm_epsilon": 0.5, "q_norm_epsilon": 0.2}),
            ((1e-6, 0.7), {"k_norm_epsilon": 0.7}),
        ]:
            decoder = Decoder(pairs=8, **attributes)
            parts = [normal(1, 5, n, 16) for n in (HEADS, GROUPS, GROUPS)]
            cache = normal(2, 1, GROUPS, 3, 16)
            rest = *cache, np.int32([7]), np.array(8, np.int32), *decoder.angles
            normalized = [
                x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * scale
                for x, scale, epsilon in zip(parts, scales, epsilons, strict=False)
            ]
            op, flat = "com.microsoft.GroupQueryAttention", (1, 5, -1)
            plain = [x.reshape(flat) for x in (*normalized, parts[2])]
            expected = onnx_runtime(
                *build(op, [*plain, *rest], range(3), 20, decoder.attributes)
            )
            packed = np.concatenate(parts, 2).reshape(flat), None, None
            for given in [x.reshape(flat) for x in parts], packed:
                inputs = [*given, *rest, *[None] * 5, *scales]
                actual = ours(*build(op, inputs, range(3), 20, decoder.attributes))
                for a, e in zip(actual, expected, strict=True):
                    assert_allclose(a, e, 0, 2e-5, err_msg=str(attributes))

    def test_chunks_forks_and_cuts(self):
        decoder = Decoder(pairs=8)
        old = decoder.decode([9])
        new = decoder.step(old, 20, [32])
        self.assertTrue(np.shares_memory(old[0], new[0]))
        kept = np.copy(new)
        decoder.step(old, 1, [13])
        decoder.step([x[:, :, :5] for x in new], 2, [7])
        decoder.step(new, 1, [10])
        assert_array_equal(new, kept)

    def test_a_shorter_row_writes_into_no_earlier_cache(self):
        decoder = Decoder(pairs=8)
        old = decoder.decode([9, 9])
        kept = np.copy(old)
        decoder.step(old, 1, [13, 6])
        assert_array_equal(old, kept)

    def test_lengths_beyond_the_cache_are_refused(self):
        x, cache = normal(1, 1, 48), normal(1, 1, 3, 16)
        for last, total, words in [
            (9, 10, "only 3 earlier"),
            (7, 4, "out of range"),
            (-1, 4, "seqlens_k is out of range: it holds -1, but must be from 0 to 3"),
        ]:
            inputs = (
                x,
                None,
                None,
                cache,
                cache,
                np.int32([last]),
                np.array(total, np.int32),
            )
            attributes = {"num_heads": 1, "kv_num_heads": 1}
            with self.assertRaisesRegex(weldnn.errors.InvalidArgument, words):
                ours(
                    *build(
                        "com.microsoft.GroupQueryAttention", inputs, [0], 20, attributes
                    )
                )


class Attention(unittest.TestCase):
    def test_nothing_beyond_the_valid_keys_is_read(self):
        q, k, v = normal(2, 4, 1, 16), normal(2, 2, 30, 16), normal(2, 2, 30, 16)

        def attend():
            inputs = q, k, v, None, None, None, np.array([11, 23])
            return ours(*build("Attention", inputs, [0], 24, {}))[0]

        clean = attend()
        for x in k, v:
            x[0, :, 11:] = x[1, :, 23:] = np.nan
        self.assertTrue(np.isfinite(clean).all())
        assert_array_equal(attend(), clean)


if __name__ == "__main__":
    unittest.main()
