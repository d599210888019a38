"""Makes the wheel. Bazel runs it from the root of the sources.

Usage: assemble_wheel.py WHEEL EXTENSION OPERATORS README
"""

import base64
import hashlib
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import bundle

_SOURCES = Path(__file__).parents[1] / "weldnn"


def _write_metadata(folder: Path, tag: str, readme: Path) -> None:
    files = {
        "METADATA": (
            "Metadata-Version: 2.1\n"
            "Name: weldnn\n"
            f"Version: {bundle.version()}\n"
            "Summary: Compiles ONNX models and WebNN graphs for the CPU\n"
            "Requires-Python: >=3.11\n"
            "Requires-Dist: numpy>=1.26\n"
            "Provides-Extra: text\n"
            "Requires-Dist: tokenizers>=0.21; extra == 'text'\n"
            "Description-Content-Type: text/markdown\n\n"
            + bundle.without_relative_links(readme.read_text("utf-8"))
        ),
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": "[console_scripts]\nweldnn = weldnn._command:main\n",
        "THIRD_PARTY_NOTICES": bundle.notices(),
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")


def _write_zip(root: Path, record: str, wheel: Path) -> None:
    """With the list of its files, and no trace of who or when."""
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, data: bytes) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=3)

        lines = []
        for file in sorted(path for path in root.rglob("*") if path.is_file()):
            name, data = file.relative_to(root).as_posix(), file.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
            lines.append(f"{name},sha256={digest.decode().rstrip('=')},{len(data)}\n")
            add(name, data)
        add(record, "".join([*lines, f"{record},,\n"]).encode())


def main(wheel: Path, extension: Path, operators: Path, readme: Path) -> None:
    name, version, tag = wheel.stem.split("-", 2)
    metadata = f"{name}-{version}.dist-info"
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(shutil.copytree(_SOURCES, Path(scratch, name)))
        shutil.copyfile(operators, package / operators.name)
        bundle.copy_with_libraries(
            extension, package / "_native.abi3.so", package / "_libraries"
        )
        _write_metadata(Path(scratch, metadata), tag, readme)
        _write_zip(Path(scratch), f"{metadata}/RECORD", wheel)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
