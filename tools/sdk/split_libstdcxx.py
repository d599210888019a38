"""Splits the toolchain's libstdc++ into what an old system has, and the rest.

Usage: split_libstdcxx.py OLD.so NEW.a [FLAGS FOR CLANG...]

OLD.so only stands for the system's library at link time, and has the symbols that
manylinux_2_28 allows. NEW.a is linked in after it, for those that are newer. So a
process still has one operator new, one locale and one state of exceptions, whoever
else in it uses libstdc++. Red Hat's compilers serve old systems in the same way.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

_NEWEST = {"GLIBCXX_3.4": 24, "CXXABI_1.3": 11}
_TYPES = {"FUNC": "function", "OBJECT": "object", "TLS": "tls_object"}
# A member may be added only if it has no variables, which would then exist twice.
_STATELESS_MEMBERS = re.compile(
    r"(eh_call|eh_ptr|floating_(from|to)_chars|fs_(dir|ops|path)|functexcept"
    r"|snprintf_lite|(lt\d+-)?(sstream|w?string)-inst)\.o"
)
# The first is not exported, and its member has a terminate handler of its own.
_TERMINATE = "_ZN10__cxxabiv111__terminateEPFvvE=_ZSt9terminatev"


def _run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _old_symbols(library: Path) -> dict[str, tuple[str, str]]:
    """The type of each, and its last version that is old enough."""
    rows = re.findall(
        r" (FUNC|OBJECT|TLS) .* \d+ (\w+)@@?((\w+\.\d+)(?:\.(\d+))?)$",
        _run("llvm-readelf", "--dyn-syms", "--wide", library),
        re.MULTILINE,
    )
    rows.sort(key=lambda row: int(row[-1] or 0))
    return {
        name: (_TYPES[kind], version)
        for kind, name, version, series, minor in rows
        if int(minor or 0) <= _NEWEST.get(series, -1)
    }


def _write_old(library: Path, out: Path, clang: list[str], scratch: Path) -> None:
    assembly = ""
    versions = defaultdict[str, str](str)
    for name, (kind, version) in _old_symbols(library).items():
        assembly += ".section .tbss\n" if kind == "tls_object" else ".text\n"
        assembly += f".globl {name}\n.type {name}, %{kind}\n{name}: .zero 4\n"
        versions[version] += f"{name};"
    source, script = scratch / "old.s", scratch / "old.map"
    source.write_text(assembly)
    script.write_text("".join(f"{x} {{{names}}};\n" for x, names in versions.items()))
    flags = f"-Wl,-soname,libstdc++.so.6,--version-script={script}"
    _run(*clang, "-w", "-fuse-ld=lld", "-shared", "-nostdlib", flags, source, "-o", out)


def _write_new(archive: Path, out: Path, scratch: Path) -> None:
    members = _run("llvm-ar", "t", archive).split()
    members = sorted(filter(_STATELESS_MEMBERS.fullmatch, members))
    _run("llvm-ar", "x", f"--output={scratch}", archive, *members)
    _run("llvm-ar", "rcs", out, *(scratch / name for name in members))
    _run("llvm-objcopy", "--strip-debug", f"--redefine-sym={_TERMINATE}", out)


def main(old: str, new: str, *flags: str) -> None:
    clang = ["clang++", *flags]
    archive = Path(_run(*clang, "-print-file-name=libstdc++.a").strip())
    with tempfile.TemporaryDirectory() as scratch:
        _write_old(archive.with_suffix(".so"), Path(old), clang, Path(scratch))
        _write_new(archive, Path(new), Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
