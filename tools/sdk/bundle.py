"""Takes binaries out of the toolchain's environment, with all that they need."""

import io
import os
import posixpath
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterable
from gzip import GzipFile
from pathlib import Path

# Every Linux has these, and a process must not load a second copy.
_SYSTEM_LIBRARIES = (
    "ld-linux",
    "libc.so",
    "libdl.so",
    "libgcc_s.so",
    "libm.so",
    "libpthread.so",
    "librt.so",
    "libstdc++.so",
)
# Those of the toolchain that the CLI contains or loads.
CLI_PACKAGES = [
    "cli11",
    "flatbuffers",
    "libabseil",
    "libprotobuf",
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


def needed_libraries(binary: Path, environment: Path) -> set[str]:
    """The names of the environment's libraries that it loads, at any depth."""
    found: set[str] = set()
    pending = [binary]
    while pending:
        for name in _run("patchelf", "--print-needed", pending.pop()).split():
            if name not in found and not name.startswith(_SYSTEM_LIBRARIES):
                found.add(name)
                pending.append(environment / "lib" / name)
    return found


def _copy_stripped(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    _run("llvm-strip", "--strip-all", source, "-o", destination)
    destination.chmod(0o755)


def copy_with_libraries(
    binary: Path,
    destination: Path,
    library_folder: Path,
    environment: Path | None = None,
) -> None:
    """Copies the binary, stripped, and has it find its libraries wherever it goes.

    Those come from the toolchain or the environment given, and look for each other
    in their own folder already.
    """
    environment = environment or toolchain()
    _copy_stripped(binary, destination)
    relative = os.path.relpath(library_folder, destination.parent)
    # DT_RPATH comes ahead of LD_LIBRARY_PATH, and so of another Abseil.
    _run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{relative}", destination)
    for name in needed_libraries(binary, environment):
        if not (library_folder / name).exists():
            _copy_stripped(environment / "lib" / name, library_folder / name)


def notices(package_names: Iterable[str]) -> str:
    """The licence texts of these packages of the toolchain."""
    packages = {
        folder.name.rsplit("-", 2)[0]: folder
        for folder in (toolchain() / "licenses").iterdir()
    }
    text = "WeldNN contains or comes with the following software.\n"
    for name in package_names:
        release = packages[name].name.rsplit("-", 2)[1]
        text += f"\n{'=' * 79}\n{name} {release}\n{'=' * 79}\n"
        for file in sorted(packages[name].rglob("*")):
            if file.is_file():
                text += "\n" + file.read_text("utf-8")
    return text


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
