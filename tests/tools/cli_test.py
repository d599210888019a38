#!/usr/bin/env python3
"""Checks the weldnn program's results with NumPy, and its errors."""

import unittest

import numpy as np
from cli_case import CliCase, W, X


class CliTest(CliCase):
    def test_demo_fuses_checks_and_times(self):
        text = self.weldnn("demo").stdout
        self.assertRegex(text, r"conv2d \[stem\].*relu")
        self.assertIn("matches the reference", text)
        self.assertIn("A run takes", text)

    def test_version(self):
        self.assertRegex(self.weldnn("--version").stdout, r"^weldnn \d+\.\d+\.\d+\n$")

    def test_run_writes_right_outputs(self):
        for n, flags in enumerate(["", "--threads 3 --no-cache", "--no-fuse"]):
            result = self.weldnn(
                f"run --input x=x.npy m.json --output-dir out/{n} --verify {flags}"
            )
            self.assertIn("float32[4,16]", result.stdout)
            self.assertEqual(result.stderr, "")
            y = np.load(self.folder / f"out/{n}/head_y.npy")
            np.testing.assert_allclose(y, np.maximum(X @ W, 0), atol=1e-4, strict=True)

    def test_run_chooses_outputs_and_tells_of_a_clamped_index(self):
        self.save_onnx(
            "(float[4, 24] x, int64[1] i) => (float[1, 24] row, float[4, 24] y)"
            "{ row = Gather(x, i) y = Neg(x) }"
        )
        np.save(self.folder / "i.npy", np.array([4]))
        line = "run g.onnx --input x=x.npy --input i=i.npy --output-dir out"
        result = self.weldnn(f"{line} --output row --verify")
        self.assertIn(
            "index 4 is out of range for size 4; it is clamped", result.stderr
        )
        self.assertEqual([x.name for x in (self.folder / "out").iterdir()], ["row.npy"])
        np.testing.assert_array_equal(np.load(self.folder / "out/row.npy"), X[3:])
        self.assert_fails(f"{line} --output z", 1, 'no output "z"; it has "row", "y"')

    def test_run_says_when_it_converts_or_seeds(self):
        np.save(self.folder / "wide.npy", X.astype(np.float64))
        converted = self.weldnn("run m.json --input x=wide.npy")
        self.assertIn("from float64 to float32", converted.stderr)
        exact = self.weldnn("run m.json --input x=x.npy")
        self.assertEqual(converted.stdout, exact.stdout)
        self.assertIn("seeded", self.weldnn("run m.json --verify").stderr)

    def test_symbolic_dimensions_come_from_inputs_or_flags(self):
        self.weldnn("run m.onnx --input x=x.npy --output-dir .")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), np.maximum(X, 0))
        outputs = self.report("inspect m.onnx --dim batch=7")["outputs"]
        self.assertEqual(outputs[0]["shape"], [7, 24])
        self.assert_fails("inspect m.onnx --dim n=1", 1, "the model has only batch")
        self.assert_fails("run m.onnx --input x=x.npy --dim batch=3", 1, "batch=3")

    def test_a_hint_keeps_a_size_open_and_an_input_gives_it(self):
        line = "run m.onnx --hint batch=9 --input x=x.npy --verify"
        self.assertRegex(self.weldnn(line).stdout, r"(?s)\[4,24\].*matches")
        self.assertEqual(
            self.report("bench m.onnx --hint batch=9 --runs 1")["flops"], 216
        )
        self.assertIn("taking batch=1", self.weldnn("bench m.onnx --runs 1").stderr)
        self.assertIn(
            "is empty", self.weldnn("run m.onnx --dim batch=0 --verify").stdout
        )

    def test_run_lets_axes_of_one_name_differ(self):
        self.save_onnx("(float[n, n] x) => (float[n, n] y) { y = Transpose(x) }")
        for flags in "", "--hint n=8":
            self.weldnn(f"run g.onnx --input x=x.npy --output-dir . --verify {flags}")
            np.testing.assert_array_equal(np.load(self.folder / "y.npy"), X.T)

    def test_run_specializes_on_an_input_that_decides_a_shape(self):
        self.save_onnx(
            "(float[4, 24] x, int64[2] s) => (float[a, b] y) { y = Reshape(x, s) }",
            "r.onnx",
        )
        np.save(self.folder / "s.npy", np.array([-1, 8], np.int32))
        result = self.weldnn(
            "run r.onnx --input x=x.npy --input s=s.npy --output-dir ."
        )
        self.assertIn("specialized on this value", result.stderr)
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), X.reshape(-1, 8))
        self.assert_fails("run r.onnx --input x=x.npy", 1, "give the value of 's'")

    def test_compile_emits_each_stage(self):
        marks = {"graph": "matmul", "mlir": "func", "llvm": "define", "asm": "ret"}
        for stage, mark in marks.items():
            self.assertIn(mark, self.weldnn(f"compile m.json --emit {stage}").stdout)
        self.assertEqual(self.weldnn("compile m.json --emit llvm -o m.ll").stdout, "")
        self.assertIn("define", (self.folder / "m.ll").read_text())
        self.assert_fails("compile m.json --emit asm -o m.json", 1, "the model itself")

    def test_bad_models_have_status_1(self):
        files = {
            "lfs.onnx": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
            "model.pt": (b"PK\3\4....archive/data.pkl", "PyTorch checkpoint"),
            "model.txt": (b"hello", "must end in .onnx"),
            "empty.onnx": (b"", "the file is empty"),
            "damaged.onnx": (b"\xff\xff\xff", "damaged.onnx: "),
            "damaged.json": (b'{"version": ', "damaged.json: "),
        }
        for name, (contents, message) in files.items():
            (self.folder / name).write_bytes(contents)
            self.assert_fails(f"inspect {name} --json", 1, message)
        self.assert_fails("bench absent.onnx", 1, "absent.onnx: no such file")
        self.assert_fails("bench .", 1, "is a folder")

    def test_bad_inputs_have_status_1(self):
        np.save(self.folder / "turned.npy", X.T)
        np.save(self.folder / "complex.npy", X.astype(np.complex64))
        for flags, message in {
            "": 'input "x" (float32[4,24]) is missing',
            "--input z=x.npy": 'no such input; it has "x"',
            "--input x=absent.npy": "absent.npy: no such file",
            "--input x=turned.npy": "[24,4], but the model takes float32[4,24]",
            "--input x=complex.npy": "complex numbers",
            "--dim batch=1": "no symbolic dimensions",
        }.items():
            self.assert_fails(f"run m.json {flags}", 1, message)
        result = self.weldnn("run m.json --input x=x.npy --output-dir x.npy", 1)
        self.assertIn("cannot create the folder", result.stderr)

    def test_bad_usage_has_status_2(self):
        for line, message in {
            "": "inspect",
            "walk m.json": '"walk" is not a command',
            "run": "MODEL",
            "run m.json --fast": "--fast",
            "run m.json --input x.npy": "NAME=FILE.npy",
            "run m.json --input x=a --input x=b": "twice",
            "run m.onnx --dim batch=-1": "--dim",
            "run m.onnx --hint batch=0": "--hint",
            "bench m.json --threads -1": "--threads",
            "bench m.json --runs 1 --seconds 1": "--runs",
            "inspect m.json --seconds 1": "--html",
            "compile m.json": "give a file",
            "compile m.json -o m.weld --target x86": "x86-64-v3",
            "compile m.json --emit asm --target host,aarch64": "only one",
            "inspect m.json --precision f16": 'must be "f32" or "bf16"',
            "compile m.json --emit rust": "--emit",
        }.items():
            self.assert_fails(line, 2, message)
        self.assertIn("--profile", self.weldnn("bench --help").stdout)


if __name__ == "__main__":
    unittest.main()
