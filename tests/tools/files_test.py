#!/usr/bin/env python3
"""The weldnn program on files as people have them, and on a machine that is full."""

import json
import os
import resource
import signal
import unittest

import numpy as np
from cli_case import GRAPH, CliCase, W, X

LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{64 * 'a'}\n"


def constants(sizes, value=0):
    """A graph whose outputs, of these names and sizes, count up from `value`."""
    entries = {
        name: {"dataType": "float32", "shape": [size], "data": value + i}
        for i, (name, size) in enumerate(sizes.items())
    }
    return {"version": 1, "constants": entries, "outputs": list(sizes)}


class FilesCase(CliCase):
    def contents(self, name="."):
        paths = (self.folder / name).rglob("*")
        return {path: path.is_file() and path.read_bytes() for path in paths}


class OrdinaryFilesTest(FilesCase):
    def test_json_from_windows_with_accents_everywhere(self):
        text = json.dumps(GRAPH, indent=1).replace(" 24,\n", " 24.0,\n")
        text = text.replace('"x"', '"entrée 入"').replace("head/y", "résultat")
        model = self.folder / "mon modèle.JSON"
        model.write_text(text, "utf-8-sig", newline="\r\n")
        np.save(self.folder / "a = é.npy", np.asfortranarray(X.astype(">f4")))
        line = "run 'mon modèle.JSON' --input 'entrée 入=a = é.npy' --output-dir 'à b'"
        self.assertEqual(self.weldnn(line).stderr, "")
        y = np.load(self.folder / "à b/r_sultat.npy")
        np.testing.assert_allclose(y, np.maximum(X @ W, 0), atol=1e-4, strict=True)
        model.write_text(text, "utf-16")
        self.assert_fails(line, 1, "is UTF-16")

    def test_int64_is_narrowed_only_if_it_fits(self):
        ids = {"ids": {"dataType": "int32", "shape": [2]}}
        self.save("i.json", {"version": 1, "inputs": ids, "outputs": ["ids"]})
        np.save(self.folder / "i.npy", np.array([-5, 7], np.int64))
        result = self.weldnn("run i.json --input ids=i.npy")
        self.assertIn("[-5, 7]", result.stdout)
        self.assertIn("from int64 to int32", result.stderr)
        np.save(self.folder / "i.npy", np.array([0, 2**31], np.int64))
        self.assert_fails("run i.json --input ids=i.npy", 1, '"ids": i.npy: element 1')

    def test_an_onnx_input_may_have_no_elements(self):
        self.save_onnx(
            "(float[n, 24] past, float[4, 24] x) => (float[m, 24] y)"
            "{ y = Concat <axis = 0> (past, x) }"
        )
        np.save(self.folder / "none.npy", X[:0])
        for flag in "--input past=none.npy", "--dim n=0":
            self.weldnn(f"run g.onnx --input x=x.npy {flag} --output-dir .")
            np.testing.assert_array_equal(np.load(self.folder / "y.npy"), X)
        self.assert_fails("run m.json --input x=none.npy", 1, "holds float32[0,24]")

    def test_a_git_lfs_pointer_is_never_taken_for_data(self):
        for name in "p.json", "p.weld", "p.onnx", "p.npy", "p.bin":
            (self.folder / name).write_text(LFS_POINTER)
        weights = {"w": {"dataType": "float32", "shape": [2], "file": "p.bin"}}
        self.save("w.json", {"version": 1, "constants": weights, "outputs": ["w"]})
        for rest in "p.json", "p.weld", "p.onnx", "m.json --input x=p.npy", "w.json":
            self.assert_fails(f"run {rest}", 1, "is a Git LFS pointer")

    def test_each_output_gets_a_file_of_its_own_in_the_folder(self):
        names = [
            "../up",
            str(self.folder / "far"),
            "..",
            "a/b",
            "a_b",
            "A_B",
            "猫",
            "犬",
        ]
        self.save("o.json", constants(dict.fromkeys([*names, 300 * "n", 301 * "n"], 1)))
        before = self.contents()
        (self.folder / "out").mkdir()
        (self.folder / "out/a_b.npy").symlink_to("../x.npy")
        self.weldnn("run o.json --output-dir out --no-cache")
        files = self.contents("out")
        self.assertEqual(sorted(np.load(path)[0] for path in files), list(range(10)))
        self.assertEqual(self.contents(), before | files | {self.folder / "out": False})


def full_disk(size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return {"preexec_fn": limit}


class FullDiskTest(FilesCase):
    def test_every_earlier_file_stays_as_it_was(self):
        # In the two folders, the first file fits and a later one does not.
        for line, file, room in [
            ("run o.json --output-dir out", "out/b.npy", 400),
            ("compile o.json --target wasm -o web", "web/model.mjs", 8000),
            ("compile o.json -o o.weld", "o.weld", 400),
            ("compile o.json --emit llvm -o o.ll", "o.ll", 400),
            ("inspect o.json --html o.html --seconds 0", "o.html", 400),
            ("bench o.json --runs 1 --trace o.trace", "o.trace", 400),
        ]:
            self.save("o.json", constants({"a": 1, "b": 100}))
            self.weldnn(f"{line} --no-cache")
            self.save("o.json", constants({"a": 2, "b": 101}, value=5))
            before = self.contents()
            result = self.weldnn(f"{line} --no-cache", 1, **full_disk(room))
            self.assertIn(f"error: {file}: cannot write", result.stderr)
            self.assertEqual(self.contents(), before)

    def test_the_cache_is_done_without(self):
        right = self.weldnn("run m.json --input x=x.npy --strict").stdout
        before = self.contents()
        result = self.weldnn("run m.json --input x=x.npy", **full_disk(400))
        self.assertEqual((result.stdout, self.contents()), (right, before))

    def test_lost_output_is_an_error(self):
        for line in "compile m.json --emit llvm", "inspect m.json --json", "--help":
            with (self.folder / "log").open("w") as log:
                result = self.weldnn(line, 1, stdout=log, **full_disk(10))
            self.assertIn("cannot write to stdout", result.stderr)


@unittest.skipIf("ASAN_OPTIONS" in os.environ, "ASan needs terabytes of address space")
class OutOfMemoryTest(FilesCase):
    def test_it_is_an_error_that_names_the_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

        (self.folder / "long.json").write_text(f"[{'0,' * 30_000_000}0]")
        self.save("filled.json", constants({"a": 200_000_000}))
        model = (self.folder / "m.onnx").read_bytes()
        # Five million functions, each of them empty.
        (self.folder / "many.onnx").write_bytes(model + b"\xca\x01\0" * 5_000_000)
        for name in "long.json", "filled.json", "many.onnx":
            result = self.weldnn(f"inspect {name}", 1, preexec_fn=limit)
            self.assertRegex(result.stderr, f"{name}: .*out of memory")


if __name__ == "__main__":
    unittest.main()
