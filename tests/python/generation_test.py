"""Caches that grow where they are, and weldnn.generate."""

import contextlib
import html
import json
import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import onnx
from numpy.testing import assert_array_equal

import weldnn
from models import FolderCase, model
from weldnn import errors

APPEND = model("""
    append (float[b, 2, n, 4] past, float[b, 2, m, 4] new) => (float[b, 2, ?, 4] present, float sum) {
        present = Concat<axis = 2>(past, new)
        sum = ReduceSum<keepdims = 0>(present)
    }
""")


def rows(value, count=1):
    return np.arange(16 * count, dtype=np.float32).reshape(2, 2, count, 4) + value


class CacheTest(FolderCase):
    def setUp(self):
        super().setUp()
        self.session = weldnn.InferenceSession(APPEND)
        self.past = self.step(rows(0, 3), rows(1))

    def step(self, past, new):
        expected = np.concatenate([past, new], 2)
        present, total = self.session.run(None, {"past": past, "new": new})
        assert_array_equal(present, expected, strict=True)
        self.assertEqual(total, expected.sum())
        return present

    def test_it_is_seldom_copied_and_earlier_ones_stay(self):
        caches = [self.past]
        for i in range(400):
            caches.append(self.step(caches[-1], rows(i, 1 + i % 2)))
        self.assertLess(len({x.ctypes.data for x in caches}), 6)
        for cache in caches:
            assert_array_equal(cache, caches[-1][:, :, : cache.shape[2]])
        self.assertEqual(self.session._count_compiles(), 1)

    def test_it_is_drawn_with_the_ports_of_the_model(self):
        page = re.sub("</?small>", "", html.unescape(self.session._repr_html_()))
        self.assertIn("past: float32[b,2,n,4]", page)
        self.assertRegex(page, r"present: float32\[b,2,[mn] ?\+ ?[mn],4\]")
        self.assertNotIn("weldnn: ", page)

    def test_a_fork_leaves_the_other_branch_alone(self):
        first = self.step(self.past, rows(5))
        kept = first.copy()
        self.step(self.past, rows(6))
        self.step(first[:, :, :2], rows(7))
        assert_array_equal(first, kept)

    def test_threads_may_race_for_the_next_rows(self):
        with ThreadPoolExecutor(4) as pool:
            forks = list(pool.map(lambda i: self.step(self.past, rows(i)), range(40)))
        for i, fork in enumerate(forks):
            assert_array_equal(fork[:, :, -1:], rows(i))

    def test_any_view_of_it_may_be_fed(self):
        x = self.past
        for view in (
            x[::-1],
            x[[1, 1]],
            x[:, :, 1:],
            x[:, :, ::2],
            x[:, :, :0],
            x.transpose(1, 0, 2, 3),
            x.transpose(0, 1, 3, 2),
        ):
            self.step(view, rows(9))
        self.step(x[:1], rows(9)[:1])
        self.step(rows(9), x)
        self.step(x, x)

    def test_an_edit_of_the_latest_counts(self):
        self.past[1, 0, 2] = -7
        self.assertEqual(self.step(self.past, rows(2))[1, 0, 2, 3], -7)

    def test_its_address_is_that_of_dense_elements(self):
        feed = {"past": weldnn.OrtValue(self.past), "new": weldnn.OrtValue(rows(2))}
        (value,) = self.session.run_with_ort_values(["present"], feed)
        self.assertEqual(value.data_ptr(), value.numpy().ctypes.data)
        self.assertTrue(value.numpy().flags.c_contiguous)

    def test_a_binding_follows_it_to_that_address(self):
        past = weldnn.OrtValue(self.past)
        present = weldnn.OrtValue(self.step(rows(0, 4), rows(1)))
        binding = self.session.io_binding()
        binding.bind_ortvalue_input("past", past)
        binding.bind_cpu_input("new", rows(7))
        binding.bind_ortvalue_output("present", present)
        self.assertNotEqual(past.data_ptr(), present.data_ptr())
        past.update_inplace(rows(9, 4))
        self.session.run_with_iobinding(binding)
        assert_array_equal(present.numpy(), np.concatenate([rows(9, 4), rows(7)], 2))


class StagedCacheTest(FolderCase):
    def test_it_grows_in_a_branch_and_routines_read_it(self):
        session = weldnn.InferenceSession(
            model("""
            staged (bool go, float[b, 2, n, 4] past, float[b, 2, m, 4] new) => (float[] present, int64[] places) {
                present = If(go) <
                    then_branch = a () => (float[] longer) { longer = Concat<axis = 2>(past, new) },
                    else_branch = b () => (float[] same) { same = Identity(past) }>
                places = NonZero(past)
            }""")
        )
        past, addresses = rows(-9), set()
        for go in True, True, True, False, True:
            expected = np.concatenate([past, rows(-3)], 2) if go else past.copy()
            feed = {"go": np.array(go), "past": past, "new": rows(-3)}
            present, places = session.run(None, feed)
            assert_array_equal(present, expected)
            assert_array_equal(places, past.nonzero())
            past = present
            addresses.add(past.ctypes.data)
            self.assertTrue(len(addresses) == 1 or past.shape[2] > 3)


# Its likeliest token is one more than the last. It only carries its cache along.
COUNTER = """
    counter (int64[1, s] input_ids, float[1, 1, p, 8] past) => (float[1, s, 8] logits, float[1, 1, ?, 8] present)
    <int64[1] one = {1}> {
        hidden = Gather(table, input_ids)
        new = Unsqueeze(hidden, one)
        present = Concat<axis = 2>(past, new)
        logits = MatMul(hidden, next)
    }
"""


def write_counter(path):
    proto = onnx.load_from_string(model(COUNTER))
    eye = np.eye(8, dtype=np.float32)
    for name, array in (
        ("table", eye),
        ("next", np.roll(eye, 1, 1) + np.roll(eye, 2, 1) / 2),
    ):
        proto.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    graph = proto.graph
    graph.input[1].name = graph.node[2].input[0] = "past_key_values.0.key"
    graph.output[1].name = graph.node[2].output[0] = "present.0.key"
    onnx.save(proto, path)


class GenerateTest(FolderCase):
    def setUp(self):
        super().setUp()
        write_counter(self.folder / "model.onnx")

    def configure(self, **settings):
        (self.folder / "config.json").write_text(json.dumps(settings), "utf-8-sig")

    def test_it_ends_with_its_count_the_context_or_the_last_token(self):
        self.assertEqual(
            list(weldnn.generate(self.folder, [5, 0], max_tokens=3)), [1, 2, 3]
        )
        self.configure(max_position_embeddings=3)
        self.assertEqual(list(weldnn.generate(self.folder, [5, 0])), [1, 2])
        self.configure(eos_token_id=[0, 6])
        self.assertEqual(list(weldnn.generate(self.folder / "model.onnx", [3])), [4, 5])

    def test_settings_are_found_from_inside_the_onnx_folder(self):
        self.configure(eos_token_id=3)
        (self.folder / "onnx").mkdir()
        write_counter(self.folder / "onnx" / "model.onnx")
        with contextlib.chdir(self.folder / "onnx"):
            for path in "model.onnx", ".":
                self.assertEqual(list(weldnn.generate(path, [0])), [1, 2])

    def test_it_computes_the_last_logits_alone(self):
        decoder = weldnn.LanguageModel(self.folder)
        (logits,) = decoder._session.run(
            ["logits"], {"input_ids": [[1, 2, 3]], **decoder._empty}
        )
        self.assertEqual((logits.shape, logits.argmax()), ((1, 1, 8), 4))

    def test_it_samples_from_the_best(self):
        decoder = weldnn.LanguageModel(self.folder)

        def steps(**options):
            tokens = weldnn.generate(decoder, [0], temperature=1, seed=3, **options)
            return np.diff(list(tokens)) % 8

        assert_array_equal(steps(), steps())
        self.assertEqual(len(set(steps())), 8)
        self.assertEqual(set(steps(top_k=2)), {1, 2})
        # The best have 26% and 16%.
        self.assertEqual(set(steps(top_p=0.25)), {1})
        self.assertEqual(set(steps(top_p=0.4)), {1, 2})

    def test_settings_go_by_their_usual_names_and_null_sets_nothing(self):
        for settings in {"n_positions": 3.0}, {"text_config": {"eos_token_id": 3}}:
            self.configure(**settings)
            (self.folder / "generation_config.json").write_text(
                '{"eos_token_id": null}'
            )
            self.assertEqual(list(weldnn.generate(self.folder, [5, 0])), [1, 2])

    @unittest.skipUnless(find_spec("tokenizers"), "tests/python/run has tokenizers")
    def test_a_prompt_is_neither_cut_nor_padded(self):
        words = {word: i for i, word in enumerate("abcdefgh")}
        settings = {
            "version": "1.0",
            "added_tokens": [],
            "model": {"type": "WordLevel", "vocab": words, "unk_token": "a"},
            "pre_tokenizer": {"type": "Whitespace"},
            "truncation": {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0},
            "padding": {"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "a"},
        }  # fmt: skip
        (self.folder / "tokenizer.json").write_text(json.dumps(settings))
        pieces = weldnn.generate(self.folder, "a b e", max_tokens=2)
        self.assertEqual("".join(pieces), " f g")

    def test_bad_settings_name_the_cause(self):
        for text, words in [
            ('{"model": {"eos_token_id": "2"}}', "eos_token_id is '2'"),
            ('{"model": {"context_length": 0}}', "context_length is 0"),
            ('{"model": {"decoder": {"head_size": 1e99}}}', "head_size"),
            ('{"model": {"decoder": [1]}}', "decoder must be a JSON object"),
            ("[" * 10**6, "is not JSON"),
        ]:
            (self.folder / "genai_config.json").write_text(text)
            with self.assertRaisesRegex(errors.InvalidArgument, words):
                weldnn.LanguageModel(self.folder)

    def test_bad_calls_name_the_cause(self):
        self.configure(max_position_embeddings=3)
        for path, prompt, options, words in [
            (self.folder, [], {}, "no tokens"),
            (self.folder, [1] * 4, {}, "at most 3"),
            (self.folder, [8], {}, "index 8 is out of range"),
            (self.folder, [1.5], {}, "an id of the prompt is 1.5"),
            (self.folder, [-1], {}, "an id of the prompt is -1"),
            (self.folder, b"text", {}, "no bytes"),
            (self.folder, [1], {"max_tokens": -1}, "max_tokens"),
            (self.folder, [1], {"top_k": 0.5}, "top_k"),
            (self.folder, [1], {"seed": -1}, "seed"),
            (self.folder, [1], {"temperature": np.inf}, "temperature"),
            (self.folder, [1], {"top_p": 0}, "top_p"),
            (self.folder, [1], {"temperature": -1}, "temperature"),
            (self.folder / "none", [1], {}, "has no model.onnx"),
            (self.folder / "m.onnx", [1], {}, 'the input "x"'),
        ]:
            with self.assertRaisesRegex(errors.Error, words):
                list(weldnn.generate(path, prompt, **options))
