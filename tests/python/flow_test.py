"""Control flow, and sizes that depend on data."""

import json
import subprocess
import sys
import threading
import unittest

import numpy as np
import onnx.parser
from numpy.testing import assert_allclose, assert_array_equal

import weldnn
from models import FolderCase
from models import model as onnx_bytes


def session(graph, opset=20):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    model = onnx.parser.parse_model(header + graph)
    options = weldnn.SessionOptions(use_cache=False, intra_op_num_threads=2)
    return weldnn.InferenceSession(model.SerializeToString(), options)


def floats(*x):
    return np.array(x, np.float32)


def ints(*x):
    return np.array(x, np.int64)


class Branches(unittest.TestCase):
    def test_only_the_branch_taken_runs_and_it_decides_the_rank(self):
        model = session("""g (float[n] x) => (y) <int64[2] s = {2, 3}, float z = {0}> {
            sum = ReduceSum<keepdims = 0>(x)
            c = Greater(sum, z)
            r = If(c) <then_branch = a () => (p) { p = Reshape(x, s) },
                       else_branch = b () => (q) { q = Neg(x) }>
            y = Add(r, sum)
        }""")
        assert_array_equal(model.run(None, {"x": floats(-1, -2)})[0], [-2, -1])
        six = floats(1, 0, 0, 0, 0, 1)
        assert_array_equal(model.run(None, {"x": six})[0], [[3, 2, 2], [2, 2, 3]])
        with self.assertRaisesRegex(weldnn.errors.InvalidArgument, "6 == n: Reshape"):
            model.run(None, {"x": floats(1, 2)})

    def test_an_unknown_operator_matters_only_where_it_is_reached(self):
        model = session("""g (bool c, float[1] x) => (y) {
            y = If(c) <then_branch = a () => (p) { p = Unheard(x) },
                       else_branch = b () => (q) { q = Identity(x) }>
        }""")
        x = floats(4)
        (y,) = model.run(None, {"c": np.array(False), "x": x})
        assert_array_equal(y, [4])
        self.assertFalse(np.shares_memory(x, y))
        with self.assertRaisesRegex(weldnn.errors.NotImplemented, "Unheard"):
            model.run(None, {"c": np.array(True), "x": x})

    def test_a_function_may_hold_control_flow_and_be_called_twice(self):
        model = session("""g (float[n] x) => (y) { t = local.Kept(x)
            m = Neg(t)
            y = local.Kept(m)
        }
        <domain: "local", opset_import: ["" : 20]>
        Kept (x) => (y) { t = Constant<value_float = 1.0>()
            m = Less(x, t)
            y = Compress(x, m)
        }""")
        assert_array_equal(model.run(None, {"x": floats(-3, 0.5, 2)})[0], [-0.5])


class Loops(unittest.TestCase):
    FIBONACCI = """g (int64 trips, float limit, float a0, float b0) => (a, b, all) {
        a, b, all = Loop(trips, "", a0, b0) <body = l (int64 i, bool c, float p, float q)
                => (bool on, q, float sum, float old) {
            sum = Add(p, q)
            on = Less(sum, limit)
            old = Identity(p)
        }>
    }"""

    def fibonacci(self, model, trips, limit):
        feed = {"limit": limit, "a0": 1, "b0": 2}
        feed = {k: np.array(x, np.float32) for k, x in feed.items()}
        return [x.tolist() for x in model.run(None, feed | {"trips": np.array(trips)})]

    def test_carried_values_change_all_at_once(self):
        model = session(self.FIBONACCI)
        self.assertEqual(self.fibonacci(model, 4, 99), [8, 13, [1, 2, 3, 5]])

    def test_it_may_stop_early_or_make_no_trip(self):
        model = session(self.FIBONACCI)
        self.assertEqual(self.fibonacci(model, 99, 5), [3, 5, [1, 2]])
        self.assertEqual(self.fibonacci(model, 0, 5), [1, 2, []])
        self.assertEqual(self.fibonacci(model, -1, 5), [1, 2, []])
        self.assertEqual(model._count_compiles(), 1)

    def test_a_value_may_grow_without_a_compile_for_each_size(self):
        model = session(
            """g (int64 trips, float[1,2] x) => (y) <float two = {2}> {
            y = Loop(trips, "", x) <body = l (int64 i, bool c, rows) => (c, more) {
                top = ReduceMax<axes = [0]>(rows)
                next = Add(top, two)
                more = Concat<axis = 0>(rows, next)
            }>
        }""",
            opset=17,
        )
        (y,) = model.run(None, {"trips": np.array(40), "x": floats([0, 1])})
        assert_array_equal(y, np.arange(82).reshape(41, 2))
        self.assertLessEqual(model._count_compiles(), 2)

    def test_nested_ones_see_the_values_around_them_and_may_hide_names(self):
        model = session("""g (int64 n, int64 x) => (y) <int64 zero = {0}> {
            y = Loop(n, "", zero) <body = outer (int64 i, bool c, int64 s) => (c, t) {
                t = Loop(i, "", s) <body = inner (int64 n, bool c, int64 s) => (c, u) {
                    p = Mul(n, x)
                    q = Add(p, i)
                    u = Add(s, q)
                }>
            }>
        }""")
        (y,) = model.run(None, {"n": np.array(5), "x": np.array(10)})
        self.assertEqual(y, sum(10 * j + i for i in range(5) for j in range(i)))

    def test_a_sequence_may_be_carried(self):
        model = session("""g (float[n] x) => (y) <int64[1] zero = {0}> {
            none = SequenceEmpty()
            count = Size(x)
            parts = Loop(count, "", none) <body = l (int64 i, bool c, s) => (c, t) {
                end = Unsqueeze(i, zero)
                part = Slice(x, zero, end)
                t = SequenceInsert(s, part)
            }>
            y = ConcatFromSequence<axis = 0>(parts)
        }""")
        (y,) = model.run(None, {"x": floats(1, 2, 3, 4, 5)})
        assert_array_equal(y, [1, 1, 2, 1, 2, 3, 1, 2, 3, 4])
        self.assertLessEqual(model._count_compiles(), 4)

    def test_appending_changes_no_other_sequence(self):
        model = session("""g (float[1] a, float[1] b, float[1] c) => (x, y, z) {
            one = SequenceConstruct(a)
            left = SequenceInsert(one, b)
            right = SequenceInsert(one, c)
            more = SequenceInsert(left, c)
            x = ConcatFromSequence<axis = 0>(left)
            y = ConcatFromSequence<axis = 0>(right)
            z = ConcatFromSequence<axis = 0>(more)
        }""")
        results = model.run(None, {"a": floats(1), "b": floats(2), "c": floats(3)})
        self.assertEqual([x.tolist() for x in results], [[1, 2], [1, 3], [1, 2, 3]])

    def test_appending_takes_no_longer_as_a_sequence_grows(self):
        """Copying the sequence in each trip would take many minutes."""
        model = session("""g (int64 trips, float[1] x) => (y) {
            none = SequenceEmpty()
            all = Loop(trips, "", none) <body = l (int64 i, bool c, s) => (c, t) {
                t = SequenceInsert(s, x)
            }>
            y = SequenceLength(all)
        }""")
        (y,) = model.run(None, {"trips": np.array(200_000), "x": floats(1)})
        self.assertEqual(y, 200_000)

    def test_scan_follows_its_axes_and_directions(self):
        model = session("""g (float[2] start, float[2,n] x) => (last, all) {
            last, all = Scan(start, x) <num_scan_inputs = 1, scan_input_axes = [1],
                scan_input_directions = [1], scan_output_axes = [-1],
                scan_output_directions = [1],
                body = l (float[2] s, float[2] e) => (t, float[2] u) {
                    t = Add(s, e)
                    u = Identity(t)
                }>
        }""")
        x = floats([1, 2, 3], [10, 20, 30])
        last, all_ = model.run(None, {"start": floats(0, 100), "x": x})
        assert_array_equal(last, [6, 160])
        assert_array_equal(all_, [[6, 5, 3], [160, 150, 130]])
        _, none = model.run(None, {"start": floats(0, 0), "x": x[:, :0]})
        self.assertEqual(none.shape, (2, 0))

    def test_scan_needs_inputs_of_one_length(self):
        for opset in 9, 20:
            model = session(
                """g (float start, float[n] x, float[m] z) => (y) {
                y = Scan(start, x, z) <num_scan_inputs = 2,
                    body = l (float s, float a, float b) => (t) { t = Sum(s, a, b) }>
                }""",
                opset,
            )
            feed = {"start": np.array(1, np.float32), "x": floats(1, 2)}
            self.assertEqual(model.run(None, feed | {"z": floats(10, 20)}), [34])
            for z, short in (floats(10), 2), (floats(10, 20, 30), 1):
                words = f"input {short} of Scan y.*out of range"
                with self.assertRaisesRegex(weldnn.errors.InvalidArgument, words):
                    model.run(None, feed | {"z": z})

    def test_one_that_never_ends_can_be_cancelled(self):
        model = session("""g (bool c0, float x) => (y) {
            y = Loop("", c0, x) <body = l (int64 i, bool c, float s) => (c, t) { t = Neg(s) }>
        }""")
        options = weldnn.RunOptions()
        threading.Timer(0.2, setattr, [options, "terminate", True]).start()
        feed = {"c0": np.array(True), "x": np.array(1, np.float32)}
        with self.assertRaisesRegex(weldnn.errors.Fail, "cancelled"):
            model.run(None, feed, options)
        self.assertEqual(model.run(None, feed | {"c0": np.array(False)}), [1])


class Sizes(unittest.TestCase):
    def test_fed_sizes_need_no_compile_for_each_value(self):
        model = session("""g (float[24] x, int64[2] shape, int64[1] start) => (y)
                <int64[1] end = {99}> {
            r = Reshape(x, shape)
            y = Slice(r, start, end)
        }""")
        x = np.arange(24, dtype=np.float32)
        for rows, start in (4, 1), (3, 2), (12, 7), (6, -2), (8, -5), (2, 0):
            feed = {"x": x, "shape": ints(rows, -1), "start": ints(start)}
            assert_array_equal(model.run(None, feed)[0], x.reshape(rows, -1)[start:])
        self.assertEqual(model._count_compiles(), 3)
        with self.assertRaisesRegex(weldnn.errors.InvalidArgument, "cannot reshape"):
            model.run(None, {"x": x, "shape": ints(5, -1), "start": ints(1)})

    COMPUTED = """g (float[n] x) => (y) <int64[1] two = {2}> {
        top = ReduceMax(x)
        count = Cast<to = 7>(top)
        shape = Concat<axis = 0>(count, two)
        y = Expand(top, shape)
    }"""

    def test_computed_sizes_need_none_either(self):
        model = session(self.COMPUTED)
        for top in 3, 7, 1, 300, 0:
            (y,) = model.run(None, {"x": floats(-1, top)})
            assert_array_equal(y, np.full((top, 2), top))
        self.assertEqual(model._count_compiles(), 3)

    def test_a_computed_size_is_held_to_the_limits(self):
        model = session(self.COMPUTED)
        model.run(None, {"x": floats(3)})
        for top in 1e12, -4:
            with self.assertRaises(weldnn.errors.InvalidArgument):
                model.run(None, {"x": floats(top)})

    def test_parts_that_may_each_be_empty_do_not_multiply_the_programs(self):
        picks = "\n".join(
            f"""k{i} = Constant<value_float = {i}.0>()
                is{i} = Equal(x, k{i})
                at{i} = NonZero(is{i})
                part{i} = Mul(at{i}, at{i})"""
            for i in range(5)
        )
        parts = ", ".join(f"part{i}" for i in range(5))
        model = session(
            f"g (float[6] x) => (y) {{ {picks} y = Concat<axis = 1>({parts}) }}"
        )
        for x in np.random.default_rng(0).integers(0, 9, (60, 6)):
            (y,) = model.run(None, {"x": x.astype(np.float32)})
            places = np.concatenate([np.flatnonzero(x == i) for i in range(5)])
            assert_array_equal(y, [places**2])
        self.assertEqual(model._count_compiles(), 3 * 5)

    def test_a_weight_may_be_replaced_in_a_model_of_stages(self):
        model = session("""g (float[3] x, int64[1] k = {1}) => (y, i) {
            y, i = TopK(x, k)
        }""")
        x = floats(1, 3, 2)
        assert_array_equal(model.run(None, {"x": x})[0], [3])
        assert_array_equal(model.run(None, {"x": x, "k": ints(2)})[0], [3, 2])

    def test_a_profile_lists_the_kernels_and_the_routines(self):
        model = session("g (float[4] x) => (y) { r = Relu(x) y = NonZero(r) }")
        kinds = [x.kind for x in model.profile({"x": floats(1, -1, 0, 2)})]
        self.assertEqual(kinds[1:], ["routine"])


class Limits(unittest.TestCase):
    def test_a_scanned_output_has_only_so_many_trips(self):
        model = session("""g (int64 n) => (all) {
            all = Loop(n, "") <body = l (int64 i, bool c) => (c, c) {}>
        }""")
        with self.assertRaisesRegex(weldnn.errors.Error, "limit of 4194304 trips"):
            model.run(None, {"n": np.array(2**63 - 1)})

    def test_routines_refuse_what_costs_the_caller_nothing(self):
        empty, image = np.zeros((0, 2**31 - 1), np.float32), floats([[[1]]])
        roi = "<float[1,4] r = {0, 0, 1e30, 1}, int64[1] b = {0}>"
        for graph, x, words in [
            ("{ y = Unique<axis = 1>(x) }", empty, "empty tensor's axes"),
            ("{ y = Multinomial(x) }", empty, "empty tensor's axes"),
            (roi + "{ y = RoiAlign(x, r, b) }", image, "16777216 samples"),
            (roi + "{ y = RoiAlign<sampling_ratio = 9999>(x, r, b) }", image, "1024"),
            ("<float a = {1}> { y = Range(a, x, a) }", floats(1e30)[0], "2147483647"),
        ]:
            shape = f"[{','.join('?' * x.ndim)}]" if x.ndim else ""
            with self.assertRaisesRegex(weldnn.errors.InvalidArgument, words):
                session(f"g (float{shape} x) => (y) {graph}").run(None, {"x": x})


class Command(FolderCase):
    def command(self, *words):
        script = "import sys; from weldnn._command import main; sys.exit(main())"
        command = [sys.executable, "-c", script, *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_run_and_bench_take_stages_and_compile_says_why_not(self):
        graph = "g (float[n] x) => (y) { r = Relu(x) y = NonZero(r) }"
        (self.folder / "m.onnx").write_bytes(onnx_bytes(graph))
        np.save(self.folder / "x.npy", floats(1, -1, 0, 2))
        self.command("run", "m.onnx", "--input", "x=x.npy", "--output-dir", ".")
        assert_array_equal(np.load(self.folder / "y.npy"), [[0, 3]])
        timed = self.command("bench", "m.onnx", "--profile", "--json", "--runs", "2")
        self.assertEqual(json.loads(timed.stdout)["kernels"][1]["kind"], "routine")
        refused = self.command("compile", "m.onnx", "-o", "m.weld")
        self.assertIn("NonZero [y]: runs between compiled stages", refused.stderr)


class Choices(unittest.TestCase):
    def test_among_equal_scores_the_lower_index_wins(self):
        model = session("g (float[n] x, int64[1] k) => (y, i) { y, i = TopK(x, k) }")
        x = np.random.default_rng(0).integers(0, 9, 5000).astype(np.float32)
        for k in 0, 1, 700, 5000:
            _, indices = model.run(None, {"x": x, "k": ints(k)})
            assert_array_equal(indices, np.argsort(-x, kind="stable")[:k])

    def test_a_box_is_suppressed_only_above_the_limit(self):
        model = session("""g (float[1,3,4] boxes, float[1,1,3] scores, float[1] limit)
                => (y) <int64[1] most = {9}> {
            y = NonMaxSuppression(boxes, scores, most, limit)
        }""")
        # The second shares just half of its union with the first.
        boxes = floats([[0, 0, 1, 2], [0, 0, 1, 1], [5, 5, 6, 6]])
        for limit, kept in (0.5, [2, 0, 1]), (0.49, [2, 0]):
            feed = {
                "boxes": boxes,
                "scores": floats([[1, 1, 2]]),
                "limit": floats(limit),
            }
            assert_array_equal(model.run(None, feed)[0][:, 2], kept)

    def test_random_numbers_go_on_and_follow_the_seed(self):
        def draws(seed):
            weldnn.set_seed(seed)
            model = session("""g (float[n] x) => (a, b) {
                a = RandomNormalLike<mean = 3.0, scale = 2.0>(x)
                b = RandomNormalLike<mean = 3.0, scale = 2.0>(x)
            }""")
            feed = {"x": np.zeros(20000, np.float32)}
            return np.array(model.run(None, feed) + model.run(None, feed))

        first = draws(1)
        assert_array_equal(first, draws(1))
        assert_allclose(first.mean(1), 3, atol=0.1)
        assert_allclose(np.cov([*first, draws(2)[0]]), 4 * np.eye(5), atol=0.2)


if __name__ == "__main__":
    unittest.main()
