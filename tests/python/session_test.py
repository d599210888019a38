"""InferenceSession and its companions, as ONNX Runtime's users call them."""

import collections
import gc
import html
import queue
import unittest

import numpy as np
from numpy.testing import assert_array_equal

import weldnn
from models import NEGATE, FolderCase, model
from weldnn import errors

X = np.arange(6, dtype=np.float32).reshape(2, 3)
PICK = model("""
    pick (int64[n] ids, bool[n] keep) => (float[n] y, bool[n] dropped) <float[2] t = {5, 7}> {
        all = Gather(t, ids)
        zero = Sub(all, all)
        y = Where(keep, all, zero)
        dropped = Not(keep)
    }
""")


class SessionTest(FolderCase):
    def setUp(self):
        super().setUp()
        self.session = weldnn.InferenceSession(NEGATE)

    def test_opens_a_path_of_any_kind(self):
        path = (self.folder / "m.onnx").rename(self.folder / "no extension")
        for given in path, str(path):
            (y,) = weldnn.InferenceSession(given).run(None, {"x": X})
            assert_array_equal(y, -X, strict=True)

    def test_describes_the_model(self):
        (x,) = self.session.get_inputs()
        self.assertEqual(
            (x.name, x.type, x.shape), ("x", "tensor(float)", ["batch", None])
        )
        meta = self.session.get_modelmeta()
        self.assertEqual(
            (meta.producer_name, meta.graph_name, meta.version), ("tests", "negate", 3)
        )
        self.assertEqual(meta.custom_metadata_map, {"letters": "é"})

    def test_takes_arrays_however_they_lie(self):
        fixed = X.copy()
        fixed.flags.writeable = False
        unaligned = np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(
            2, 3
        )
        for x in (
            np.asfortranarray(X),
            X[::-1, ::2],
            X.astype(">f4"),
            fixed,
            unaligned,
            X[:0],
            X.tolist(),
            [[1, 2]],
            weldnn.OrtValue.ortvalue_from_numpy(X),
        ):
            (y,) = self.session.run(["y"], collections.UserDict(x=x))
            assert_array_equal(y, -np.asarray(x, np.float32), strict=True)

    def test_any_byte_but_0_is_true(self):
        count = model("g (bool[n] x) => (float[n] y) { y = Cast<to = 1>(x) }")
        mask = np.uint8([0, 255, 1, 2]).view(bool)
        (y,) = weldnn.InferenceSession(count).run(None, {"x": mask})
        assert_array_equal(y, [0, 1, 1, 1])

    def test_no_integer_wraps_around(self):
        session = weldnn.InferenceSession(
            model("g (int8[1, n] x) => (int8[1, n] y) { y = Identity(x) }")
        )
        assert_array_equal(session.run(None, {"x": [[-128, 127]]}), [[[-128, 127]]])
        for x in [[128]], [np.array([0, -129])]:
            with self.assertRaisesRegex(errors.InvalidArgument, "range of int8"):
                session.run(None, {"x": x})
        with self.assertRaisesRegex(errors.InvalidArgument, "256 is beyond"):
            weldnn.GraphBuilder().constant(np.array([256]), "uint8")

    def test_a_list_may_hold_any_uint64(self):
        session = weldnn.InferenceSession(
            model("g (uint64[n] x) => (uint64[n] y) { y = Identity(x) }")
        )
        (y,) = session.run(None, {"x": [2**64 - 1, 1]})
        self.assertEqual(y.tolist(), [2**64 - 1, 1])

    @unittest.skipIf(np.__version__.startswith("1."), "they came with NumPy 2")
    def test_arrays_of_newer_kinds_are_refused(self):
        from numpy._core._multiarray_umath import _get_sfloat_dtype

        for dtype in np.dtypes.StringDType(), _get_sfloat_dtype()(1.0):
            with self.assertRaisesRegex(errors.InvalidArgument, "takes float32"):
                self.session.run(None, {"x": np.zeros((1, 1), dtype)})

    def test_options_beyond_their_limits_are_refused(self):
        for name, value, words in [
            ("intra_op_num_threads", 10**9, "1024"),
            ("max_programs", 0, "at least 1"),
            ("max_programs", 2**31, "max_programs is 2147483648"),
        ]:
            options = weldnn.SessionOptions(**{name: value})
            with self.assertRaisesRegex(errors.InvalidArgument, words):
                weldnn.InferenceSession(NEGATE, options)
        self.assertRaisesRegex(errors.InvalidArgument, "seed", weldnn.set_seed, 2**63)

    def test_compiles_once_for_all_sizes(self):
        for shape in (1, 1), (2, 3), (3, 2), (40, 70):
            x = np.random.default_rng(0).standard_normal(shape, np.float32)
            assert_array_equal(self.session.run(None, {"x": x})[0], -x, strict=True)
        self.assertEqual(self.session._count_compiles(), 1)
        self.assertEqual(self.session.profile({"x": X})[0].flops, X.size)

    def test_precision_is_one_of_two(self):
        options = weldnn.SessionOptions(precision="bf16")
        (y,) = weldnn.InferenceSession(NEGATE, options).run(None, {"x": X / 7})
        assert_array_equal(y, -X / 7)
        options.precision = "f16"
        with self.assertRaisesRegex(errors.InvalidArgument, '"f32" or "bf16"'):
            weldnn.InferenceSession(NEGATE, options)

    def test_an_output_is_the_callers_own(self):
        (first,) = self.session.run([], {"x": X})
        self.session.run(None, {"x": X + 1})
        del self.session
        gc.collect()
        assert_array_equal(first, -X)
        first += 1

    def test_gives_the_outputs_that_are_asked_for_and_bools(self):
        session = weldnn.InferenceSession(PICK)
        self.assertEqual(session.get_outputs()[1].type, "tensor(bool)")
        feed = {"keep": np.array([True, False]), "ids": np.array([1, 0], np.longlong)}
        dropped, y, again = session.run(("dropped", "y", "y"), feed)
        assert_array_equal(dropped, np.array([False, True]), strict=True)
        assert_array_equal([y, again], [[7, 0]] * 2)

    def test_bad_calls_say_what_was_expected(self):
        session = weldnn.InferenceSession(PICK)
        for feed, words in [
            ({"ids": [2], "keep": [True]}, "index 2 is out of range for size 2"),
            ({"ids": [0.5], "keep": [True]}, "float64, but the model takes int64"),
            ({"ids": [2**63], "keep": [True]}, 'input "ids"'),
            ({"ids": [[0], []], "keep": [True]}, 'input "ids"'),
            (
                {"ids": np.int32([0]), "keep": [True]},
                "int32, but the model takes int64",
            ),
            ({"ids": None, "keep": [True]}, "object, but the model takes int64"),
            ({"ids": [[0]], "keep": [True]}, r"takes int64\[n\]"),
            ({"ids": [0], "keep": np.uint8([1])}, "takes bool"),
            ({"ids": [0]}, '"keep" is missing'),
            ({"id": [0]}, 'no input "id"; it has "ids", "keep"'),
        ]:
            with self.assertRaisesRegex(errors.InvalidArgument, words):
                session.run(None, feed)
        with self.assertRaisesRegex(ValueError, 'no output "z"'):
            self.session.run(["z"], {"x": X})
        with self.assertRaisesRegex(TypeError, "list"):
            self.session.run("y", {"x": X})
        with self.assertRaisesRegex(errors.Fail, "terminate"):
            self.session.run(None, {"x": X}, weldnn.RunOptions(terminate=True))

    def test_bad_models_raise_by_their_kind(self):
        for given, error in [
            (self.folder / "absent.onnx", errors.NoSuchFile),
            (b"no model", errors.InvalidProtobuf),
            (
                model("g (float[n] x) => (float[n] y) { y = Unheard(x) }"),
                errors.NotImplemented,
            ),
            (3, TypeError),
        ]:
            self.assertRaises(error, weldnn.InferenceSession, given)

    def test_a_gpu_falls_back_with_a_warning(self):
        with self.assertWarnsRegex(UserWarning, "CUDAExecutionProvider"):
            session = weldnn.InferenceSession(
                NEGATE, providers=[("CUDAExecutionProvider", {})]
            )
        self.assertEqual(session.get_providers(), weldnn.get_available_providers())

    def test_a_binding_reads_and_fills_the_callers_memory(self):
        x, y = X.copy(), np.zeros_like(X)
        binding = self.session.io_binding()
        binding.bind_input("x", "cpu", 0, np.float32, x.shape, x.ctypes.data)
        binding.bind_ortvalue_output("y", weldnn.OrtValue.ortvalue_from_numpy(y))
        x += 1
        self.session.run_with_iobinding(binding)
        assert_array_equal(y, -x)
        binding.bind_cpu_input("x", X[:1])
        with self.assertRaisesRegex(errors.InvalidArgument, "is bound to"):
            self.session.run_with_iobinding(binding)
        binding.bind_output("y")
        self.session.run_with_iobinding(binding)
        assert_array_equal(binding.copy_outputs_to_cpu(), [-X[:1]])

    def test_runs_asynchronously(self):
        results = queue.Queue()
        self.session.run_async(
            None, {"x": X}, lambda *given: results.put(given), "mine"
        )
        outputs, *rest = results.get(timeout=60)
        assert_array_equal(outputs, [-X])
        self.assertEqual(rest, ["mine", ""])

    def test_profiles_and_draws_its_kernels(self):
        self.assertIn("Run it once", self.session._repr_html_())
        (kernel,) = self.session.profile({"x": X})
        self.assertEqual(
            (kernel.kind, kernel.operators, kernel.flops), ("map", ["neg [y]"], 6)
        )
        self.assertIn("neg [y]", self.session._repr_html_())
        path = (self.folder / "m.onnx").rename(self.folder / '"><b>.onnx')
        session = weldnn.InferenceSession(path)
        session.run(None, {"x": X})
        self.assertNotIn("<b>.onnx", html.unescape(session._repr_html_()))
