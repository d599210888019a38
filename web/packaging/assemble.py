"""Makes the npm package's tarball. Bazel runs it from the root of the sources.

Usage: assemble.py TARBALL ADDON HELPER README
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bundle

_WEB = Path(__file__).parents[1]
# Each script of this folder prints one file.
_GENERATED = {"operators.d.ts": "declarations.js", "page.cjs": "page.js"}


def _generate(package: Path) -> None:
    """The scripts import the package's modules, and so run from inside it."""
    scripts = shutil.copytree(_WEB / "packaging", package / "packaging")
    (package / "generated").mkdir()
    for name, script in _GENERATED.items():
        with (package / "generated" / name).open("wb") as file:
            subprocess.run(["node", scripts / script], check=True, stdout=file)
    shutil.rmtree(scripts)


def main(tarball: Path, addon: Path, helper: Path, readme: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "package")
        for folder in "lib", "types":
            shutil.copytree(_WEB / folder, package / folder)
        manifest = json.loads((_WEB / "package.json").read_text("utf-8"))
        manifest["version"] = bundle.version()
        (package / "package.json").write_text(json.dumps(manifest, indent=2), "utf-8")
        page = bundle.without_relative_links(readme.read_text("utf-8"))
        (package / "README.md").write_text(page, "utf-8")
        native = package / "native"
        bundle.copy_with_libraries(helper, native / helper.name, native)
        bundle.copy_with_libraries(addon, native / "weldnn.node", native)
        (package / "THIRD_PARTY_NOTICES").write_text(bundle.notices(), "utf-8")
        _generate(package)
        bundle.write_tarball(package, tarball)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
