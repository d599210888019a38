#!/usr/bin/env python3
"""weldnn bench and its traces, and weldnn limits."""

import json
import unittest

import numpy as np
from cli_case import AWKWARD_NAME, LOOP, CliCase, awkward_graph, chain


class BenchTest(CliCase):
    def test_bench_times_runs_and_kernels(self):
        report = self.report("bench m.json --runs 7 --threads 2 --profile")
        self.assertEqual((report["runs"], report["threads"]), (7, 2))
        self.assertLessEqual(report["min_ms"], report["median_ms"])
        self.assertGreater(report["load_ms"], 0)
        self.assertLessEqual({"ms", "gflops", "gbps"}, report["kernels"][0].keys())
        text = self.weldnn("bench m.json --seconds 0 --warmup 0 --profile").stdout
        self.assertRegex(text, r"GFLOP/s +GB/s")

    def test_a_made_up_attention_mask_hides_nothing(self):
        self.save_onnx(
            "(int64[1, 64] attention_mask) => (y) { y = NonZero(attention_mask) }"
        )
        (routine,) = self.report("bench g.onnx --runs 1 --profile")["kernels"]
        self.assertEqual(routine["result"]["shape"], [2, 64])

    def test_stages_take_the_usual_sizes(self):
        self.save_onnx("(float[batch, seq] x) => (y) { y = NonZero(x) }")
        self.assertIn("batch=1, seq=128", self.weldnn("bench g.onnx --runs 1").stderr)

    def test_limits_are_measured_up_to_main_memory(self):
        limits = self.report("limits --threads 1")
        self.assertLessEqual({"float32", "int16"}, limits["gops"].keys())
        reads = limits["reads"]
        self.assertEqual((reads[0]["level"], reads[-1]["bytes"]), ("L1", 512 << 20))
        # A loop that had been optimized away would be far beyond any core.
        for rate in *limits["gops"].values(), *(x["gbps"] for x in reads):
            self.assertTrue(0 < rate < 5000, limits)


class TraceTest(CliCase):
    def trace(self, line):
        """The spans by their tracks' names, each with the `path` of those around it."""
        self.weldnn(f"bench {line} --trace t.json")
        events = json.loads(self.read("t.json"))["traceEvents"]
        names = {
            x["tid"]: x["args"]["name"] for x in events if x["name"] == "thread_name"
        }
        tracks = {name: [] for name in names.values()}
        stacks = {tid: [] for tid in names}
        for span in (x for x in events if x["ph"] == "X"):
            self.assertGreaterEqual(min(span["ts"], span["dur"]), 0)
            span["end"] = round(span["ts"] + span["dur"], 3)
            stack = stacks[span["tid"]]
            while stack and stack[-1]["end"] <= span["ts"]:
                stack.pop()
            # Perfetto takes only spans that nest.
            for outer in stack:
                self.assertTrue(
                    outer["ts"] <= span["ts"] and span["end"] <= outer["end"]
                )
            stack.append(span)
            span["path"] = "/".join(x["name"] for x in stack)
            tracks[names[span["tid"]]].append(span)
        return tracks

    def paths(self, line):
        return [span["path"] for span in self.trace(line)["steps"]]

    def test_it_has_the_phases_and_the_runs(self):
        runs = ["run 1", "run 1/matmul + relu", "run 2", "run 2/matmul + relu"]
        first = self.paths("m.json --runs 2")
        self.assertEqual((first[:2], first[-4:]), (["read", "compile"], runs))
        self.assertEqual(
            {x.removeprefix("compile/") for x in first[2:-4]},
            {"passes", "packing weights", "generating kernels"},
        )
        self.assertEqual(
            self.paths("m.json --runs 2"), ["read", "load compiled code", *runs]
        )
        self.assertEqual(self.paths("m.json --seconds 0")[-2], "run 10")
        self.assert_fails("bench m.json --trace m.json", 1, "the model itself")

    def test_the_threads_shares_make_up_each_step(self):
        self.save("c.json", chain([("softmax", {"axis": 1})], [2048, 1024]))
        (kernel,) = self.report("inspect c.json --threads 3")["kernels"]
        self.assertGreater(kernel["tasks"], 1)
        tracks = self.trace("c.json --threads 3 --runs 4")
        steps = [x for x in tracks.pop("steps") if x["cat"] == "reduce"]
        self.assertEqual((len(steps), len(tracks)), (4, 3))
        for step in steps:
            self.assertEqual(step["args"]["flops"], kernel["flops"])
            tasks = (
                x["args"]["tasks"]
                for spans in tracks.values()
                for x in spans
                if step["ts"] <= x["ts"] and x["end"] <= step["end"]
            )
            self.assertEqual(sum(tasks), kernel["tasks"])

    def test_stages_have_their_trips_and_their_compiles(self):
        self.save_onnx(LOOP)
        np.save(self.folder / "n.npy", np.int64(3))
        paths = self.paths("g.onnx --input n=n.npy --runs 2")
        self.assertEqual(paths.count("run 1/compile/generating kernels"), 3)
        self.assertEqual(
            [x.removeprefix("run 2/") for x in paths if x.startswith("run 2/")],
            ["stage 1", "stage 1/abs [start]"]
            + ["stage 2", "stage 2/tanh [z]"] * 3
            + ["stage 3", "stage 3/neg [last]", "NonZero [places]"],
        )

    def test_names_stay_text(self):
        self.save("a.json", awkward_graph())
        self.assertIn(
            f"run 1/matmul + relu [{AWKWARD_NAME}]", self.paths("a.json --runs 1")
        )

    def test_a_long_run_is_cut_short(self):
        self.save_onnx(LOOP)
        np.save(self.folder / "n.npy", np.int64(200_000))
        line = "bench g.onnx --input n=n.npy --runs 2 --warmup 0 --trace t.json"
        self.assertIn("ends after 500000 spans, in run 1", self.weldnn(line).stderr)
        self.assertAlmostEqual(self.read("t.json").count(b"\n"), 500_000, delta=2000)


if __name__ == "__main__":
    unittest.main()
