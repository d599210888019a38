"""The tests of tests/python/run, which builds the wheel and fetches the models."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from old_linux import OLD_LIBRARIES, ON_OLD_LINUX
from snapshot import snapshot

import bundle

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
MODELS = Path(os.environ["WELDNN_CACHE"], "models")
RESNET = MODELS / "torchscript/resnet18@1x224x224"
RUN_RESNET = f"""
import numpy as np, weldnn
session = weldnn.InferenceSession({str(RESNET / "model.onnx")!r})
(actual,) = session.run(None, {{"input": np.load({str(RESNET / "input.npy")!r})}})
np.testing.assert_allclose(actual, np.load({str(RESNET / "output.npy")!r}), atol=1e-3)
"""


class InstalledTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.wheel,) = (ROOT / "bazel-bin/python").glob(
            f"weldnn-{bundle.version()}-*-manylinux*.whl"
        )

    def call(self, *command, **variables):
        environment = (
            os.environ | {"WELDNN_CACHE": str(self.folder / "cache")} | variables
        )
        result = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(
            result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}"
        )
        return result.stdout

    def fresh_environment(self, *packages, **variables):
        """Of the system's Python. Gives the folder of its programs."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.call(os.environ["WELDNN_SYSTEM_PYTHON"], "-m", "venv", folder)
        self.call(folder / "bin/pip", "install", "--no-compile", *packages, **variables)
        return folder / "bin"

    def test_the_wheel_needs_only_numpy(self):
        programs = self.fresh_environment(self.wheel)
        self.call(programs / "python", "-c", RUN_RESNET)
        self.assertIn("matches the reference", self.call(programs / "weldnn", "demo"))
        self.assertIn(bundle.version(), self.call(programs / "weldnn", "--version"))

    def test_auditwheel_confirms_its_tag(self):
        self.assertTrue(self.wheel.name.endswith("-manylinux_2_28_x86_64.whl"))
        programs = self.fresh_environment("auditwheel==6.8.2")
        report = self.call(programs / "auditwheel", "show", self.wheel)
        # It names the oldest system that would do.
        verdict = r'consistent with the following platform tag: "manylinux_2_(\d+)_'
        oldest = re.findall(verdict, " ".join(report.split()))
        self.assertTrue(oldest and int(oldest[0]) <= 28, report)

    def test_it_runs_on_the_oldest_linux(self):
        # conda-forge's Python starts there, and PyPI's NumPy loads.
        python, site = sys.executable, self.folder / "old_site"
        self.call(
            python, "-m", "pip", "install", "--no-compile", "-t", site, self.wheel
        )
        script = RUN_RESNET + "print(open('/proc/self/maps').read())"
        maps = self.call(*ON_OLD_LINUX, python, "-c", script, PYTHONPATH=str(site))
        for name in OLD_LIBRARIES:
            self.assertIn(name, maps)

    def test_it_works_with_the_oldest_numpy_and_both_kinds_of_tokenizers(self):
        programs = self.fresh_environment(self.wheel, "numpy==1.26.4", "onnx==1.18.0")
        suites = "-B", "-m", "unittest", "session_test", "generation_test"
        for version in "0.21.0", "1.0.1":
            self.call(programs / "pip", "install", f"tokenizers=={version}")
            self.call(programs / "python", *suites, PYTHONPATH=str(HERE))

    def test_pip_builds_it_from_a_git_url(self):
        remote = self.folder / "weldnn.git"
        snapshot(ROOT, remote)
        programs = self.fresh_environment(
            f"git+{remote.as_uri()}", WELDNN_CACHE=os.environ["WELDNN_CACHE"]
        )
        self.call(programs / "python", "-c", RUN_RESNET)

    def test_it_lives_with_torch_onnx_and_onnxruntime_in_any_order(self):
        site = self.folder / "site"
        self.call(sys.executable, "-m", "zipfile", "-e", self.wheel, site)
        use_others = f"""
path = {str(RESNET / "model.onnx")!r}
onnx.checker.check_model(onnx.load(path))
assert torch.ones(3).sum() == 3 and onnxruntime.InferenceSession(path).get_inputs()
"""
        others = ["torch", "onnx", "onnxruntime"]
        for place in range(4):
            order = ", ".join([*others[:place], "weldnn", *others[place:]])
            self.call(
                sys.executable,
                "-c",
                f"import {order}{use_others}{RUN_RESNET}",
                PYTHONPATH=str(site),
            )

    def test_applications_give_onnx_runtimes_answers(self):
        python = (
            self.fresh_environment(self.wheel, "-r", HERE / "applications.txt")
            / "python"
        )
        minilm = shutil.copytree(MODELS / "minilm-tokenizer", self.folder / "minilm")
        shutil.copy(MODELS / "onnx/minilm/model.onnx", minilm)
        for name in "rapidocr", "magika", "ddddocr", "nudenet", "fastembed", "piper":
            with self.subTest(name):
                theirs, ours = (
                    json.loads(
                        self.call(
                            python,
                            *words,
                            HERE / "applications.py",
                            name,
                            MINILM=str(minilm),
                            HF_HUB_OFFLINE=str(int(name != "piper")),
                        ).splitlines()[-1]
                    )
                    for words in ([], ["-m", "weldnn"])
                )
                self.assertEqual(
                    (theirs["engine"], ours["engine"]), ("onnxruntime", "weldnn")
                )
                self.assertTrue(any(theirs["words"]) or any(theirs["numbers"]))
                self.assertEqual(ours["words"], theirs["words"])
                np.testing.assert_allclose(
                    ours["numbers"], theirs["numbers"], rtol=1e-3, atol=1e-4
                )


if __name__ == "__main__":
    unittest.main()
