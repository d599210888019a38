"""Makes the SDK's tarball. Bazel runs it from the root of the sources.

Usage: assemble_sdk.py TARBALL BINARY=FOLDER...
"""

import shutil
import sys
import tempfile
from pathlib import Path

import bundle

_HERE = Path(__file__).parent
_ROOT = _HERE.parents[1]
# Where the templates go, by their suffix.
_FOLDERS = {
    ".cmake": ["lib/cmake/WeldNN"],
    ".pc": ["lib/pkgconfig"],
    ".so": ["lib/weldnn", "aarch64/lib/weldnn"],
}
# The SDK of WeldNN 1.0 had its users link these, even from C, so their programs
# may ask for them by name.
_FORMER_ABSEIL_LIBRARIES = """
    base borrowed_fixup_buffer city cord cord_internal cordz_functions cordz_handle
    cordz_info crc32c crc_cord_state crc_internal debugging_internal
    exponential_biased hash int128 kernel_timeout_internal leak_check malloc_internal
    raw_logging_internal spinlock_wait stacktrace status statusor str_format_internal
    strerror strings strings_internal synchronization throw_delegate time time_zone
    tracing_internal
"""


def _copy_headers(folder: Path) -> None:
    shutil.copytree(_ROOT / "include/weldnn", folder)
    shutil.copytree(bundle.toolchain() / "include/absl", folder / "third_party/absl")


def _write_build_files(sdk: Path) -> None:
    for template in (_HERE / "templates").iterdir():
        text = template.read_text("utf-8").replace("@VERSION@", bundle.version())
        for folder in _FOLDERS[template.suffix]:
            (sdk / folder).mkdir(parents=True, exist_ok=True)
            (sdk / folder / template.name).write_text(text, "utf-8")


def _link_former_names(abseil: Path) -> None:
    for name in _FORMER_ABSEIL_LIBRARIES.split():
        abseil.with_name(f"libabsl_{name}.so.2601.0.0").symlink_to(abseil.name)


def main(tarball: str, *binaries: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sdk = Path(scratch, "weldnn-sdk")
        for argument in binaries:
            binary, folder = map(Path, argument.split("="))
            destination = sdk / folder / binary.name
            bundle.copy_with_libraries(binary, destination, sdk / "lib/weldnn")
        for abseil in sorted(sdk.rglob("libweldnn_abseil.so.1")):
            _link_former_names(abseil)
        _copy_headers(sdk / "include/weldnn")
        _write_build_files(sdk)
        (sdk / "THIRD_PARTY_NOTICES").write_text(bundle.notices(), "utf-8")
        bundle.write_tarball(sdk, Path(tarball))


if __name__ == "__main__":
    main(*sys.argv[1:])
