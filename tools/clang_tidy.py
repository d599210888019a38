"""Runs clang-tidy for tools/lint, and remembers what passed by its content.

Usage, from the root with the toolchain active: clang_tidy.py CACHE FILE...

A header is checked as a part of the given sources that include it, and by
itself only if there are none.
"""

import functools
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_JOBS = 2
_GENERATED_HEADERS = "//third_party:onnx_proto_sources"
_TOOLCHAIN = Path(os.environ["CONDA_PREFIX"])
_FLAGS = [
    "-xc++",
    "-std=c++20",
    "-DNDEBUG",
    "-iquote.",
    "-isystembazel-bin",
    f"-isystem{_TOOLCHAIN / 'include'}",
]
# What every result depends on, beside its own source and headers.
_SETTINGS = [Path(".clang-tidy"), Path("third_party/BUILD"), Path("environment.yml")]
_INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


@functools.cache
def _with_headers(file: Path) -> frozenset[Path]:
    """The file, and the project's headers that it includes at any depth."""
    found, pending = {file}, [file]
    while pending:
        for header in map(Path, _INCLUDE.findall(pending.pop().read_text("utf-8"))):
            if header not in found and header.is_file():
                found.add(header)
                pending.append(header)
    return frozenset(found)


def _key(file: Path) -> str:
    digest = hashlib.sha256(repr(_FLAGS).encode())
    for part in [*_SETTINGS, *sorted(_with_headers(file))]:
        digest.update(f"\0{part}\0".encode() + part.read_bytes())
    return digest.hexdigest()


def _check(file: Path, stamp: Path) -> bool:
    result = subprocess.run(
        ["clang-tidy", "--quiet", str(file), "--", *_FLAGS],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(f"{file}: failed\n{result.stdout}", flush=True)
        return False
    print(f"{file}: ok", flush=True)
    stamp.touch()
    return True


def main(cache: Path, files: list[Path]) -> bool:
    sources = [file for file in files if file.suffix == ".cc"]
    covered = {header for source in sources for header in _with_headers(source)}
    units = sources + [file for file in files if file not in covered]
    stamps = {unit: cache / _key(unit) for unit in units}
    stale = {unit: stamp for unit, stamp in stamps.items() if not stamp.exists()}
    if not stale:
        return True

    cache.mkdir(parents=True, exist_ok=True)
    if any('.pb.h"' in unit.read_text("utf-8") for unit in stale):
        subprocess.run(["tools/bazel", "build", _GENERATED_HEADERS], check=True)
    with ThreadPoolExecutor(_JOBS) as pool:
        results = list(pool.map(_check, stale.keys(), stale.values()))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
