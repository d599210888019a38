"""Building, saving and loading graphs."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import weldnn
from models import FolderCase
from weldnn import errors

X = np.arange(6, dtype=np.float32).reshape(2, 3)


class GraphTest(FolderCase):
    def setUp(self):
        super().setUp()
        self.b = weldnn.GraphBuilder()
        self.x = self.b.input("x", X.shape)

    def result(self, operand):
        return self.b.build({"y": operand}).compile().run(None, {"x": X})[0]

    def test_a_graph_is_compiled_saved_and_loaded(self):
        b, weights = self.b, np.asfortranarray(X - 3)
        product = b.gemm(
            self.x, b.constant(weights), b_transpose=True, alpha=np.float32(2)
        )
        self.assertEqual((product.data_type, product.shape), ("float32", [2, 2]))
        graph = b.build({"y": b.relu(b.add(product, b.constant(0.5)))})
        graph.save(self.folder / "m.weld", ["x86-64-v2", "aarch64"])
        for session in graph.compile(), weldnn.InferenceSession(self.folder / "m.weld"):
            self.assertEqual(session.get_outputs()[0].shape, [2, 2])
            assert_allclose(
                session.run(None, {"x": X})[0], np.maximum(2 * X @ weights.T + 0.5, 0)
            )

    def test_a_compact_file_holds_a_weight_once(self):
        b = self.b
        weights = np.linspace(-1, 1, 300_000, dtype=np.float32).reshape(3, -1)
        graph = b.build({"y": b.matmul(self.x, b.constant(weights))})
        path = self.folder / "m.weld"
        graph.save(path, ["x86-64-v2", "aarch64"], compact=True)
        self.assertLess(path.stat().st_size, 1.05 * weights.nbytes)
        (y,) = weldnn.InferenceSession(path).run(None, {"x": X})
        assert_allclose(y, X @ weights, atol=1e-5)

    def test_saving_takes_its_threads_from_the_options(self):
        graph = self.b.build({"y": self.b.neg(self.x)})
        path = self.folder / "m.weld"
        graph.save(path, options=weldnn.SessionOptions(intra_op_num_threads=1))
        assert_array_equal(weldnn.InferenceSession(path).run(None, {"x": X}), [-X])
        with self.assertRaisesRegex(errors.InvalidArgument, "intra_op_num_threads"):
            graph.save(path, options=weldnn.SessionOptions(intra_op_num_threads=2**31))

    def test_a_weld_file_is_not_taken_for_onnx(self):
        path = self.folder / "m.onnx"
        self.b.build({"y": self.b.neg(self.x)}).save(path)
        for model in path, path.read_bytes():
            with self.assertRaisesRegex(errors.InvalidProtobuf, "but a .weld file"):
                weldnn.InferenceSession(model)

    def test_lists_of_operands_results_and_numbers(self):
        b = self.b
        left, right = b.split(self.x, np.array([1, 2]), axis=1)
        padded = b.pad(b.concat([right, left], 1), (0, 0), (0, 1), value=-np.inf)
        assert_array_equal(
            self.result(padded), [[1, 2, 0, -np.inf], [4, 5, 3, -np.inf]]
        )
        assert_array_equal(self.result(b.is_nan(b.div(self.x, self.x))), X == 0)

    def test_open_sizes(self):
        b = weldnn.GraphBuilder()
        x = b.input("x", [b.dim("rows", max=9), "columns"])
        flat = b.reshape(x, ["rows*columns"])
        self.assertEqual(flat.shape, ["columns*rows"])
        y = b.add(flat, b.cast(b.range(0, flat.shape[0]), "float32"))
        session = b.build({"y": y}).compile()
        for given in X, X[:1], np.ones((9, 5), np.float32):
            assert_array_equal(
                session.run(None, {"x": given})[0],
                given.ravel() + np.arange(given.size),
            )
        with self.assertRaisesRegex(errors.InvalidArgument, "rows"):
            session.run(None, {"x": np.ones((10, 1), np.float32)})
        self.assertRaisesRegex(errors.InvalidArgument, "in use", b.dim, "rows")

    def test_a_constant_keeps_its_numbers_or_is_refused(self):
        b = self.b
        for arguments, expected in [
            (([2**64 - 1, 1],), np.array([2**64 - 1, 1], np.uint64)),
            (([2.0**63, 1],), np.float32([2**63, 1])),
            (([2**53 + 1, 1.0], "int64"), np.int64([2**53 + 1, 1])),
            ((np.float32([-0.5, 255.5]), "uint8"), np.uint8([0, 255])),
            (([2, 256, 0], bool), np.uint8([1, 1, 0])),
            ((0.5, bool), np.array(1, np.uint8)),
            ((np.uint8([255, 0]).view(bool),), np.uint8([1, 0])),
        ]:
            made = self.result(b.identity(b.constant(*arguments)))
            assert_array_equal(made, expected, strict=True)
        for value, data_type in [
            (np.float32([1, 256]), "uint8"),
            (np.float32(-1), "uint32"),
            (np.float32([2**31]), "int32"),
            (np.array([0, np.nan]), "int32"),
            ([-np.inf], "int64"),
            ([2**64 - 1, 1], "int64"),
        ]:
            with self.assertRaisesRegex(errors.InvalidArgument, "beyond the range"):
                b.constant(value, data_type)

    def test_four_bit_constants(self):
        b = self.b
        y = b.dequantize_linear(
            b.constant([-8, 7, -1], "int4"), b.constant([2.0]), b.constant([0], "int4")
        )
        assert_array_equal(self.result(y), [-16, 14, -2])
        self.assertRaisesRegex(
            errors.InvalidArgument, "0 to 15", b.constant, [16], "uint4"
        )

    def test_an_error_comes_at_its_call_and_building_goes_on(self):
        b = self.b
        with self.assertRaisesRegex(errors.InvalidArgument, r"softmax \[head\]"):
            b.softmax(self.x, 2, label="head")
        self.assertRaisesRegex(
            errors.InvalidArgument, "complex128", b.constant, np.ones(2, complex)
        )
        self.assertRaisesRegex(TypeError, "constant", b.add, self.x, X)
        self.assertRaisesRegex(
            ValueError, "another builder", weldnn.GraphBuilder().relu, self.x
        )
        assert_array_equal(self.result(b.neg(self.x)), -X)

    def test_reads_an_onnx_file_at_one_size(self):
        path = self.folder / "m.onnx"
        self.assertRaisesRegex(ValueError, "batch", weldnn.Graph.read, path)
        session = weldnn.Graph.read(path, {"batch": 2, "x:1": 3}).compile()
        assert_array_equal(session.run(None, {"x": X}), [-X])
