"""Makes the SDK's tarball. Bazel runs it from the root of the sources.

Usage: assemble_sdk.py TARBALL CLI LIBRARY RUNTIME AARCH64_RUNTIME AARCH64_ENVIRONMENT
"""

import shutil
import sys
import tempfile
from pathlib import Path

import bundle

_HERE = Path(__file__).parent
_ROOT = _HERE.parents[1]


def _copy_headers(folder: Path) -> None:
    shutil.copytree(_ROOT / "include/weldnn", folder)
    shutil.copytree(bundle.toolchain() / "include/absl", folder / "third_party/absl")


def _write_build_files(lib: Path, abseil: list[str]) -> None:
    folders = {".cmake": "cmake/WeldNN", ".pc": "pkgconfig"}
    for template in (_HERE / "templates").iterdir():
        text = template.read_text("utf-8").replace("@ABSEIL@", " ".join(abseil))
        text = text.replace("@LINK_ABSEIL@", " ".join(f"-l:{x}" for x in abseil))
        text = text.replace("@VERSION@", bundle.version())
        destination = lib / folders[template.suffix] / template.name
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_text(text, "utf-8")


def main(
    tarball: Path,
    cli: Path,
    library: Path,
    runtime: Path,
    aarch64_runtime: Path,
    aarch64_environment: Path,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sdk = Path(scratch, "weldnn-sdk")
        private = sdk / "lib/weldnn"
        bundle.copy_with_libraries(cli, sdk / "bin/weldnn", private)
        for binary in library, runtime:
            bundle.copy_with_libraries(binary, sdk / "lib" / binary.name, private)
        arm = sdk / "aarch64/lib"
        bundle.copy_with_libraries(
            aarch64_runtime, arm / runtime.name, arm / "weldnn", aarch64_environment
        )
        _copy_headers(sdk / "include/weldnn")
        # The C++ headers' inline code calls into the same ones as the runtime.
        abseil = bundle.needed_libraries(runtime, bundle.toolchain())
        _write_build_files(sdk / "lib", sorted(abseil))
        (sdk / "THIRD_PARTY_NOTICES").write_text(
            bundle.notices(bundle.CLI_PACKAGES), "utf-8"
        )
        bundle.write_tarball(sdk, tarball)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
