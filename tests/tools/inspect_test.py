#!/usr/bin/env python3
"""weldnn inspect: its lists, and its page."""

import unittest
from html.parser import HTMLParser

import numpy as np
from cli_case import AWKWARD_NAME, LOOP, CliCase, W, X, awkward_graph, chain


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.ids = [x["id"] for _, x in self.tags if "id" in x]

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


class InspectCase(CliCase):
    def page(self, name="m.html"):
        """It has no script, fetches nothing, and each of its links leads somewhere."""
        page = Page(self.read(name).decode())
        self.assertEqual(len(page.ids), len(set(page.ids)))
        for tag, attributes in page.tags:
            self.assertNotEqual(tag, "script")
            self.assertFalse({"onload", "src"} & attributes.keys())
            if "href" in attributes:
                self.assertIn(attributes["href"], [f"#{x}" for x in page.ids])
        self.assertNotRegex(page.text, r"\b(nan|inf)\b|url\(")
        return page

    def timed(self, line):
        return self.report(f"inspect {line} --html m.html")


class ListTest(InspectCase):
    def test_inspect_shows_fusion_and_memory(self):
        fused = self.report("inspect m.json")
        self.assertEqual(
            [k["operators"] for k in fused["kernels"]], [["matmul", "relu"]]
        )
        self.assertGreater(fused["code_bytes"], 0)
        unfused = self.report("inspect m.json --no-fuse")
        self.assertEqual(len(unfused["kernels"]), 2)
        self.assertGreaterEqual(unfused["workspace_bytes"], unfused["live_bytes"])
        self.assertGreaterEqual(unfused["live_bytes"], (X @ W).nbytes)
        self.assertIn("matmul + relu", self.weldnn("inspect m.json").stdout)

    def test_inspect_says_why_a_neighbour_is_not_fused(self):
        ops = [("softmax", {"axis": 1}), ("relu", {}), ("cumulativeSum", {"axis": 0})]
        ops += [("reverse", {"axes": [1]}), ("tanh", {"label": "top"})]
        self.save("c.json", chain(ops, [8, 32]))
        kernels = self.report("inspect c.json")["kernels"]
        self.assertEqual([k["sources"] for k in kernels], [[], [0], [1]])
        first, second, third = (k["unfused"] for k in kernels)
        self.assertEqual(
            first, [{"operator": "cumulativeSum", "reason": "it has loops of its own"}]
        )
        self.assertEqual((second[0]["operator"], third), ("tanh [top]", []))
        self.assertIn("other positions", second[0]["reason"])
        self.assertRegex(self.weldnn("inspect m.json --no-fuse").stdout, "relu +fusion")

    def test_inspect_shows_open_sizes_and_what_must_hold_of_them(self):
        self.save_onnx(
            "(float[n] x, float[m] z) => (float[2, k] y) <int64[2] s = {2, -1}>"
            "{ sum = Add(x, z) y = Reshape(sum, s) }"
        )
        report = self.report("inspect g.onnx --hint n=6 --hint m=6")
        self.assertEqual(report["inputs"][0]["shape"], ["n"])
        self.assertRegex(report["outputs"][0]["shape"][1], "[mn]/2")
        self.assertEqual([size["hint"] for size in report["sizes"]], [6, 6])
        self.assertIn("Add", report["guards"][0]["reason"])
        self.assertIn("eshape", str(report["demands"]))
        self.assertRegex(self.weldnn("inspect g.onnx").stdout, r"\nguard +[mn] == [mn]")
        self.weldnn("inspect g.onnx --html g.html --seconds 0")
        self.assertRegex(
            self.page("g.html").text, "(?s)tuned for 128.*demand.*guard[mn] == [mn]"
        )
        self.assert_fails("inspect g.onnx --hint n=5 --hint m=5", 1, "eshape")

    def test_stages_are_listed_as_they_run_and_a_loop_once(self):
        self.save_onnx(LOOP)
        np.save(self.folder / "n.npy", np.int64(7))
        report = self.report("inspect g.onnx --input n=n.npy")
        self.assertEqual(
            [(k.get("stage"), k["calls"], k["flops"]) for k in report["kernels"]],
            [(1, 1, 96), (2, 7, 7 * 96), (3, 1, 96), (None, 1, 0)],
        )
        self.assertEqual(report["outputs"][1]["shape"], [2, 96])
        self.assertNotIn("ms", report["kernels"][0])
        self.assertIn("(stage 2)", self.weldnn("inspect g.onnx").stdout)
        self.assert_fails("inspect g.onnx --target aarch64", 1, "only for the host")

    def test_a_slice_counts_only_the_bytes_that_it_takes(self):
        self.save(
            "s.json",
            chain([("slice", {"starts": [5, 0], "sizes": [1, 64]})], [100, 64]),
        )
        self.assertEqual(self.report("inspect s.json")["kernels"][0]["bytes"], 2 * 256)

    def test_a_gather_counts_only_the_rows_that_it_dequantizes(self):
        self.save_onnx(
            "(int64[2] i) => (y) <float s = {0.5}> { t = DequantizeLinear(w, s) y = Gather(t, i) }",
            w=np.random.default_rng(0).integers(-99, 99, (8192, 64), np.int8),
        )
        (kernel,) = self.report("inspect g.onnx")["kernels"]
        self.assertAlmostEqual(kernel["bytes"], 2 * 64 * (1 + 4), delta=32)
        self.assertLess(kernel["flops"], 1000)

    def test_a_gather_from_a_slice_counts_only_its_rows(self):
        self.save_onnx(
            "(float[900, 64] x, int64[2] i) => (y) <int64[1] a = {0}, int64[1] b = {800}>"
            "{ t = Slice(x, a, b) y = Gather(t, i) }"
        )
        (kernel,) = self.report("inspect g.onnx")["kernels"]
        self.assertEqual(kernel["bytes"], 2 * 8 + 2 * 2 * 256)


class PageTest(InspectCase):
    def test_names_stay_text(self):
        self.save("<b>.json", awkward_graph())
        for flags in "", "--seconds 0":
            self.weldnn(f"inspect <b>.json --no-fuse --html m.html {flags}")
            page = self.page()
            for text in (
                f"matmul [{AWKWARD_NAME}]",
                f"{AWKWARD_NAME}: float32",
                "<b>.json",
            ):
                self.assertIn(text, page.text)
            self.assertIn("fusion is off", page.text)
            self.assertEqual("Where the time goes" in page.text, flags == "")
        self.assert_fails("inspect m.json --html m.json", 1, "the model itself")

    def test_a_block_that_repeats_is_shown_once(self):
        ops = [("cumulativeSum", {"axis": 1})]
        for layer in range(12):
            ops += [("softmax", {"axis": 1, "label": f"b2.layer{layer}.norm"})]
            ops += [("cumulativeSum", {"axis": 0})]
        self.save("c.json", chain([*ops, ("reduceSum", {})], [8, 32]))
        self.timed("c.json")
        page = self.page()
        self.assertIn(
            "\N{MULTIPLICATION SIGN} 12 a block of 2 kernels, from #1 to #24", page.text
        )
        self.assertIn("b2.layer*.norm", page.text)
        # Each of them is there to be opened.
        self.assertEqual(
            page.ids, ["k0", "b1", "g1", "g2", *(f"k{i}" for i in range(1, 26))]
        )

    def test_a_floor_follows_from_the_limit_that_it_names(self):
        weights = np.ones((64, 64, 3, 3), np.float32)
        self.save_onnx(
            "(float[1, 64, 56, 56] x) => (y) { y = Conv <pads = [1, 1, 1, 1]> (x, w) }",
            w=weights,
        )
        # A tile of 4 by 4 takes 36 products where there would be 144.
        for flags, kind, gain in ("--strict", "tiled", 1), ("", "winograd", 4):
            for _ in "compiled", "from the cache":
                report = self.timed(f"g.onnx --seconds 0.1 {flags}")
                (conv,) = (k for k in report["kernels"] if k["kind"] == kind)
                peak = report["limits"]["gops"]["float32"]
                self.assertEqual(conv["limit"], "float32")
                self.assertAlmostEqual(
                    conv["least_ms"], conv["flops"] / gain / peak / 1e6
                )
                self.assertGreater(conv["ms"], 0)

    def test_weights_come_from_the_level_that_holds_them_all(self):
        layers = " ".join(f"x{i + 1} = MatMul(x{i}, w{i})" for i in range(64))
        random = np.random.default_rng(0)
        weights = {f"w{i}": random.random((256, 256), np.float32) for i in range(64)}
        self.save_onnx(f"(float[1, 256] x0) => (x64) {{ {layers} }}", **weights)
        report = self.timed("g.onnx --threads 1 --seconds 0.1")
        largest = report["limits"]["reads"][-1]
        self.assertEqual(largest["bytes"], 16 << 20)
        least = weights["w9"].nbytes / largest["gbps"] / 1e6
        self.assertGreaterEqual(report["kernels"][9]["least_ms"], least * (1 - 1e-9))

    def test_it_is_timed_at_the_sizes_of_its_inputs(self):
        self.weldnn("compile m.onnx -o m.weld")
        for line in "m.onnx --hint batch=9", "m.weld":
            report = self.timed(f"{line} --input x=x.npy")
            self.assertEqual((report["flops"], report["kernels"][0]["flops"]), (96, 96))
            self.assertGreater(report["median_ms"], 0)
        self.timed("m.onnx --hint batch=9 --input x=x.npy")
        self.assertIn("batch, tuned for 9; timed at 4", self.page().text)

    def test_a_compact_file_is_packed_to_be_timed(self):
        weights = np.random.default_rng(0).random((512, 1024), np.float32)
        self.save_onnx("(float[8, 512] x) => (y) { y = MatMul(x, w) }", w=weights)
        self.weldnn("compile g.onnx --compact -o g.weld")
        self.assertGreater(self.timed("g.weld --seconds 0.1")["median_ms"], 0)

    def test_attention_that_skips_keys_is_never_above_the_limit(self):
        self.save_onnx(
            "(float[1, 2, 1024, 64] q) => (y) { y = Attention <is_causal = 1> (q, q, q) }",
            opset=24,
        )
        kernels = self.timed("g.onnx --threads 1 --seconds 0.2")["kernels"]
        (attention,) = (k for k in kernels if k["kind"] == "attention")
        self.assertLessEqual(attention.get("least_ms", 0), attention["ms"])

    def test_a_model_may_have_no_kernels(self):
        self.assertEqual(self.timed("m.onnx --dim batch=0")["kernels"], [])
        self.assertIn("0 kernels", self.page().text)

    def test_stages_are_timed(self):
        self.save_onnx(LOOP)
        np.save(self.folder / "n.npy", np.int64(7))
        kernels = self.timed("g.onnx --input n=n.npy")["kernels"]
        self.assertEqual(["least_ms" in k for k in kernels], [True] * 3 + [False])
        self.assertGreater(kernels[3]["ms"], 0)
        self.assertRegex(self.page().text, r"(?s)stage 2.*7 calls.*between stages")

    def assert_untimed(self, line, reason):
        report = self.timed(line)
        self.assertRegex(report["untimed"], reason)
        self.assertNotIn("ms", report["kernels"][0])
        self.assertRegex(self.page().text, f"There are no times: .*{reason}")

    def test_what_cannot_be_timed_still_gets_a_page(self):
        self.weldnn("compile m.json -o m.weld --target aarch64")
        for line in "m.json --target aarch64", "m.weld":
            self.assert_untimed(line, "cannot run code for aarch64")
        self.save_onnx("(float[20000, 20000] x) => (y) { y = MatMul(x, x) }")
        self.assert_untimed("g.onnx --seconds 0.01", "more than 100.00 ms")

    def test_a_run_that_fails_or_never_ends_is_listed_up_to_there(self):
        self.save_onnx(LOOP)
        np.save(self.folder / "n.npy", np.int64(2**62))
        self.assert_untimed("g.onnx --input n=n.npy --seconds 0.1", "more than 1.00 s")
        self.save_onnx(
            "(float[4] x) => (y) <int64[1] s = {99}>"
            "{ a = Abs(x) places = NonZero(a) y = Reshape(places, s) }"
        )
        self.assert_untimed("g.onnx", "made-up inputs")


if __name__ == "__main__":
    unittest.main()
