#!/usr/bin/env python3
"""The weldnn program's .weld files and cache."""

import resource
import signal
import subprocess
import time
import unittest

import numpy as np
from cli_case import CliCase, X


class WeldFileTest(CliCase):
    def test_it_gives_the_same_bits_as_its_source(self):
        self.weldnn("compile m.json -o m.weld")
        self.weldnn("run m.json --input x=x.npy --output-dir a")
        (self.folder / "m.json").unlink()
        self.weldnn("run m.weld --input x=x.npy --output-dir b --threads 3")
        self.assertEqual(self.read("a/head_y.npy"), self.read("b/head_y.npy"))
        self.assertGreater(self.report("bench m.weld --runs 5")["load_ms"], 0)

    def test_its_bytes_depend_on_the_model_alone(self):
        self.weldnn("compile m.json -o a.weld --no-cache --threads 1")
        self.environment["MALLOC_PERTURB_"] = "165"
        for _ in "miss", "hit":
            self.weldnn("compile ./m.json -o b.weld")
            self.assertEqual(self.read("a.weld"), self.read("b.weld"))

    def test_inspect_says_what_became_of_bfloat16(self):
        for line, words in [
            ("inspect m.onnx --target x86-64-v3", "has no bfloat16 instructions"),
            ("inspect m.onnx --target x86-64-v4+bf16", "no product would gain"),
        ]:
            self.assertIn(words, self.weldnn(line + " --precision bf16").stdout)
            self.assertNotIn("precision", self.report(line))

    def test_it_serves_all_sizes_that_are_left_open(self):
        line = "compile m.onnx -o m.weld --target x86-64-v2,aarch64"
        self.assertEqual(self.weldnn(line).stderr, "")
        for rows in 0, 1, 4:
            np.save(self.folder / "x.npy", X[:rows])
            self.weldnn("run m.weld --input x=x.npy --output-dir .")
            y = np.load(self.folder / "y.npy")
            np.testing.assert_array_equal(y, np.maximum(X[:rows], 0), strict=True)
        self.assertEqual(
            self.report("bench m.weld --dim batch=5 --runs 1")["flops"], 120
        )
        report = self.report("inspect m.weld")
        self.assertEqual(report["targets"], ["aarch64", "x86-64-v2"])
        self.assertEqual(report["outputs"][0]["shape"], ["batch", 24])
        (other,) = report["other_programs"]
        self.assertEqual((other["inputs"][0]["shape"], other["kernels"]), ([0, 24], []))

    def test_a_size_that_cannot_be_left_open_is_named(self):
        self.save_onnx(
            "(float[1, c, n] x, float[1, c, 1] w) => (float[1, 1, n] y) { y = Conv(x, w) }"
        )
        self.assert_fails("compile g.onnx -o g.weld", 1, '"c" cannot be left open')
        self.assert_fails("compile g.onnx --target wasm -o web", 1, "--dim c=N")
        self.weldnn("compile g.onnx -o g.weld --dim c=3")

    def test_it_holds_several_targets(self):
        self.weldnn("compile m.json -o m.weld --target x86-64-v2,aarch64")
        report = self.report("inspect m.weld")
        self.assertEqual(report["targets"], ["aarch64", "x86-64-v2"])
        self.assertEqual(report["target"], "x86-64-v2")
        self.assert_fails("inspect m.weld --target x86-64-v4", 1, "no code for")

        self.weldnn("compile m.json -o m.weld --target aarch64")
        self.assertEqual(self.report("inspect m.weld")["target"], "aarch64")
        self.assert_fails("bench m.weld", 1, "needs an aarch64 CPU")

    def test_a_compact_file_serves_all_sizes_with_the_same_bits(self):
        rng = np.random.default_rng(0)
        weights = rng.standard_normal((512, 1024), np.float32)
        self.save_onnx(
            "(float[n, 512] x) => (float[n, 1024] y) { y = MatMul(x, w) }", w=weights
        )
        line = "compile g.onnx --target x86-64-v2,x86-64-v3,aarch64 -o"
        self.weldnn(f"{line} packed.weld")
        self.weldnn(f"{line} compact.weld --compact")
        self.assertLess(len(self.read("compact.weld")), 1.05 * weights.nbytes)
        for rows in 0, 1, 37:
            np.save(self.folder / "x.npy", rng.standard_normal((rows, 512), np.float32))
            for name in "packed", "compact":
                self.weldnn(f"run {name}.weld --input x=x.npy --output-dir {name}")
            self.assertEqual(self.read("packed/y.npy"), self.read("compact/y.npy"))
        report = self.report("inspect compact.weld --target aarch64")
        self.assertEqual(report["outputs"][0]["shape"], ["n", 1024])
        self.assert_fails("compile g.onnx --compact --target wasm -o web", 2, "wasm")

    def test_what_it_cannot_do_is_said(self):
        self.weldnn("compile m.json -o m.weld")
        self.assert_fails("run m.weld --verify", 1, "holds no graph")
        self.assert_fails("compile m.weld -o n.weld", 1, "holds no graph")
        self.assert_fails("run m.weld", 1, 'input "x" (float32[4,24]) is missing')
        self.assert_fails("inspect m.weld --dim n=1", 1, "no symbolic dimensions")
        (self.folder / "cut.weld").write_bytes(self.read("m.weld")[:-1])
        self.assert_fails("inspect cut.weld", 1, "cut.weld: is truncated")

    def test_a_write_that_fails_or_is_killed_leaves_the_earlier_file_alone(self):
        (self.folder / "m.weld").write_text("earlier")
        before = set(self.folder.iterdir())
        for action, status in (signal.SIG_IGN, 1), (signal.SIG_DFL, -signal.SIGXFSZ):

            def limit(action=action):
                signal.signal(signal.SIGXFSZ, action)
                resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

            line = "compile m.json -o m.weld --no-cache"
            process = self.start(line, preexec_fn=limit, stderr=subprocess.DEVNULL)
            self.assertEqual(process.wait(), status)
            self.assertEqual(self.read("m.weld"), b"earlier")
            self.assertEqual(set(self.folder.iterdir()), before)


class CacheTest(CliCase):
    def hits(self, flags=""):
        return self.report(f"bench m.json --runs 1 {flags}")["cached"]

    def test_it_is_on_unless_switched_off(self):
        self.assertFalse(self.hits("--no-cache"))
        self.assertFalse((self.folder / ".cache").exists())
        self.assertEqual([self.hits(), self.hits()], [False, True])
        self.assertFalse(self.hits("--no-cache"))
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "xdg")
        self.assertFalse(self.hits())
        self.assertEqual(len(list(self.folder.glob("xdg/weldnn/compiled/*"))), 1)
        self.environment["WELDNN_CACHE_BYTES"] = "100"
        self.assertEqual([self.hits("--strict"), self.hits("--strict")], [False] * 2)

    def test_one_that_cannot_be_used_only_gets_a_notice(self):
        self.environment["WELDNN_CACHE"] = str(self.folder / "x.npy")
        self.assertIn("without a cache", self.weldnn("inspect m.json").stderr)

    def test_processes_share_it_though_some_are_killed(self):
        self.weldnn("run m.json --input x=x.npy --output-dir right --no-cache")
        for turn in range(6):
            for entry in self.folder.glob(".cache/weldnn/compiled/*"):
                entry.unlink()
            lines = [f"run m.json --input x=x.npy --output-dir {n}" for n in range(6)]
            processes = [self.start(x, stdout=subprocess.DEVNULL) for x in lines]
            time.sleep(0.02 * turn)
            for process in processes[3:]:
                process.kill()
            self.assertEqual([x.wait() for x in processes][:3], [0] * 3)
            for n in range(3):
                self.assertEqual(*(self.read(f"{x}/head_y.npy") for x in (n, "right")))
            self.assertTrue(self.hits())


if __name__ == "__main__":
    unittest.main()
