"""Runs clang-tidy for tools/lint, and remembers what passed by its content.

Usage, from the root with the toolchain active:
    clang_tidy.py CLANG_TIDY_PREFIX CACHE FILE...

A header is checked as a part of the given sources that include it, and by
itself only if there are none.
"""

import functools
import hashlib
import re
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

_JOBS = 2
_GENERATED_HEADERS = ["//third_party:onnx_proto_sources", "//runtime/weld:schema"]
_GENERATED = re.compile(r'(\.pb|_generated)\.h"')
_FLAGS = ["-std=c++20", "-DNDEBUG", "-iquote.", "-iquoteinclude", "-isystembazel-bin"]
_C_FLAGS = ["-std=gnu11", "-iquoteinclude"]
_PRECOMPILED = Path("tools/precompiled.h")
# What every result depends on, beside its own source and headers.
_SETTINGS = [
    Path(".clang-tidy"),
    Path("third_party/BUILD"),
    Path("environment.yml"),
    Path("tools/clang-tidy.yml"),
]
_INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


@functools.cache
def _with_headers(file: Path) -> frozenset[Path]:
    """The file, and the project's headers that it includes at any depth."""
    found, pending = {file}, [file]
    while pending:
        for name in _INCLUDE.findall(pending.pop().read_text("utf-8")):
            header = Path("include", name) if name.startswith("weldnn/") else Path(name)
            if header not in found and header.is_file():
                found.add(header)
                pending.append(header)
    return frozenset(found)


def _is_c(file: Path) -> bool:
    return file.suffix == ".c"


def _key(file: Path) -> str:
    digest = hashlib.sha256(repr(_C_FLAGS if _is_c(file) else _FLAGS).encode())
    for part in [*_SETTINGS, *sorted(_with_headers(file))]:
        digest.update(f"\0{part}\0".encode() + part.read_bytes())
    return digest.hexdigest()


def _toolchain_includes(prefix: Path, language: str) -> list[str]:
    """Flags that make clang-tidy read the headers that the compiler reads."""
    probe = ["clang++", f"-x{language}", "-fsyntax-only", "-v", "/dev/null"]
    report = subprocess.run(probe, capture_output=True, text=True, check=True).stderr
    folders = report.split("<...> search starts here:")[1].split("End of")[0]
    # Only the intrinsics must be those of clang-tidy's own version.
    own = next(prefix.glob("lib/clang/*/include"))
    paths = [own if "/lib/clang/" in folder else folder for folder in folders.split()]
    return ["-nostdinc", *(f"-isystem{path}" for path in paths)]


def _precompile(prefix: Path, flags: list[str], result: Path) -> list[str]:
    """Gives the flags with which a file starts from that result."""
    compiler = [str(prefix / "bin/clang++"), "--no-default-config", "-xc++-header"]
    options = [
        *flags,
        "-fpch-instantiate-templates",
        str(_PRECOMPILED),
        "-o",
        str(result),
    ]
    subprocess.run([*compiler, *options], check=True)
    return ["-xc++", *flags, "-include-pch", str(result)]


def _check(prefix: Path, flags: list[str], file: Path, stamp: Path) -> bool:
    result = subprocess.run(
        [str(prefix / "bin/clang-tidy"), "--quiet", str(file), "--", *flags],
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


def main(prefix: Path, cache: Path, files: list[Path]) -> bool:
    sources = [file for file in files if file.suffix in (".c", ".cc")]
    covered = {header for source in sources for header in _with_headers(source)}
    units = sources + [file for file in files if file not in covered]
    stamps = {unit: cache / _key(unit) for unit in units}
    stale = {unit: stamp for unit, stamp in stamps.items() if not stamp.exists()}
    if not stale:
        return True

    cache.mkdir(parents=True, exist_ok=True)
    if any(_GENERATED.search(unit.read_text("utf-8")) for unit in stale):
        subprocess.run(["tools/bazel", "build", *_GENERATED_HEADERS], check=True)
    c_flags = ["-xc", *_C_FLAGS, *_toolchain_includes(prefix, "c")]
    flags = _FLAGS + _toolchain_includes(prefix, "c++")
    flags += [f"-isystem{x}" for x in (sysconfig.get_path("include"), np.get_include())]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(_JOBS) as pool:
        source_flags = _precompile(prefix, flags, Path(folder, "sources.pch"))
        test_flags = _precompile(
            prefix, [*flags, "-DWELDNN_FOR_TESTS"], Path(folder, "tests.pch")
        )

        def check(unit: Path) -> bool:
            cpp_flags = test_flags if unit.name.endswith("_test.cc") else source_flags
            chosen = c_flags if _is_c(unit) else cpp_flags
            return _check(prefix, chosen, unit, stale[unit])

        results = list(pool.map(check, stale))
    return all(results)


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:]]
    sys.exit(not main(paths[0], paths[1], paths[2:]))
