"""Takes binaries out of the toolchain's environment, with all that they need."""

import io
import os
import posixpath
import re
import shutil
import subprocess
import tarfile
from gzip import GzipFile
from pathlib import Path

# All that a portable_binary loads from the toolchain. LLVM calls them.
_BUNDLED_LIBRARIES = ["libz.so.1", "libzstd.so.1"]
# Those of the toolchain that the compiler contains or loads.
_PACKAGES = [
    "cli11",
    "flatbuffers",
    "libabseil",
    "libprotobuf",
    "libstdcxx",
    "libzlib",
    "lld",
    "llvmdev",
    "mlir",
    "nlohmann_json",
    "onnx",
    "xxhash",
    "zstd",
]


def version() -> str:
    """WeldNN's own."""
    header = Path(__file__).parents[2] / "include/weldnn/weldnn_c.h"
    return str(
        re.findall(r'#define WELDNN_VERSION "(.+)"', header.read_text("utf-8"))[0]
    )


def toolchain() -> Path:
    """The environment, which Bazel's actions have on their PATH."""
    program = shutil.which("patchelf")
    if program is None:
        raise SystemExit("The toolchain is not active. Run tools/bazel, not bazel.")
    return Path(program).parents[1]


def _run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _copy_stripped(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    _run("llvm-strip", "--strip-all", source, "-o", destination)
    destination.chmod(0o755)


def copy_with_libraries(binary: Path, destination: Path, library_folder: Path) -> None:
    """Copies the binary, stripped, and has it find its libraries wherever it goes."""
    _copy_stripped(binary, destination)
    needed = _run("patchelf", "--print-needed", binary).split()
    libraries = [name for name in _BUNDLED_LIBRARIES if name in needed]
    for name in libraries:
        _copy_stripped(toolchain() / "lib" / name, library_folder / name)
    if libraries:
        folder = f"$ORIGIN/{os.path.relpath(library_folder, destination.parent)}"
        # DT_RPATH comes ahead of LD_LIBRARY_PATH.
        _run("patchelf", "--force-rpath", "--set-rpath", folder, destination)
    else:
        _run("patchelf", "--remove-rpath", destination)


def notices() -> str:
    """The licence texts of what the binaries contain or load."""
    records = (toolchain() / "conda-meta").glob("*.json")
    packages = {file.stem.rsplit("-", 2)[0]: file.stem for file in records}
    text = "WeldNN contains or comes with the following software.\n"
    for name in _PACKAGES:
        release = packages[name].rsplit("-", 2)[1]
        text += f"\n{'=' * 79}\n{name} {release}\n{'=' * 79}\n"
        folder = toolchain() / "licenses" / packages[name]
        if name == "libstdcxx":
            folder = toolchain() / "share/licenses/libstdc++"
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                text += "\n" + file.read_text("utf-8")
    # It comes inside protobuf, whose package has its licence only here.
    header = toolchain() / "include/google/protobuf/compiler/notices.h"
    (licence,) = re.findall(
        r"(?s)\nutf8_range\n(.*?)\n=====", header.read_text("utf-8")
    )
    return f"{text}\n{'=' * 79}\nutf8_range\n{'=' * 79}\n\n{licence}\n"


def without_relative_links(page: str) -> str:
    """A package has no other page of docs/, so each link becomes a path."""

    def spell_out(link: re.Match[str]) -> str:
        text, target = link.groups()
        place = f"`{posixpath.normpath(f'docs/{target}')}` in WeldNN's sources"
        return place if text == target else f"{text} ({place})"

    return re.sub(r"\[([^\]]+)\]\((?!https:|#)([^)#]+)[^)]*\)", spell_out, page)


def write_tarball(folder: Path, tarball: Path) -> None:
    """Packs the folder, under its own name, with no trace of who or when."""

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        mode = 0o755 if member.mode & 0o100 else 0o644
        return member.replace(
            mtime=0, mode=mode, uid=0, gid=0, uname="", gname="", deep=False
        )

    packed = io.BytesIO()
    with (
        GzipFile(fileobj=packed, mode="wb", compresslevel=3, mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w") as archive,
    ):
        archive.add(folder, folder.name, filter=anonymous)
    tarball.write_bytes(packed.getvalue())
