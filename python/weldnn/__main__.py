"""Runs a program as Python would, with WeldNN in the place of ONNX Runtime.

Usage: python -m weldnn SCRIPT [ARGUMENT...]
       python -m weldnn -m MODULE [ARGUMENT...]
"""

import runpy
import sys
from pathlib import Path

from weldnn import install


def main(words: list[str]) -> int:
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    is_module = words[:1] == ["-m"]
    sys.argv = words[1:] if is_module else words
    if not sys.argv or sys.argv[0].startswith("-"):
        print(__doc__, file=sys.stderr)
        return 2
    program = sys.argv[0]
    if is_module:
        install()
        runpy.run_module(program, run_name="__main__", alter_sys=True)
        return 0
    if not Path(program).exists():
        print(f"weldnn: error: there is no script {program}", file=sys.stderr)
        return 2
    if not sys.flags.safe_path:
        sys.path[0] = str(Path(program).resolve().parent)
    install()
    runpy.run_path(program, run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
