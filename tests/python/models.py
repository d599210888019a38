"""Small ONNX models, and a folder to put them in."""

import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

import onnx.parser


def model(graph):
    header = """<
        ir_version: 8, opset_import: ["" : 18], producer_name: "tests",
        model_version: 3, metadata_props: ["letters": "é"]
    >"""
    return onnx.parser.parse_model(header + graph).SerializeToString()


NEGATE = model("negate (float[batch, ?] x) => (float[batch, ?] y) { y = Neg(x) }")


class FolderCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" é")))
        (self.folder / "m.onnx").write_bytes(NEGATE)

    def python(self, script, *words):
        """Runs it as app.py, with `words` ahead of that, and gives what it prints."""
        (self.folder / "app.py").write_text(textwrap.dedent(script))
        command = [sys.executable, *(words or ["app.py"])]
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout
