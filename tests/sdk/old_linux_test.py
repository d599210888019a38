"""The SDK, the npm package and the wheel on the oldest Linux of docs/sdk.md.

tests/python/run installs the wheel, and so is the one to run it there.
"""

import os
import re
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from old_linux import OLD_LIBRARIES, ON_OLD_LINUX
from support import CPP_RUNTIME, ROOT, run, unpack

# Those of manylinux_2_28. ZLIB is of the bundled library.
NEWEST = {
    "GLIBC": (2, 28),
    "GLIBCXX": (3, 4, 24),
    "CXXABI": (1, 3, 11),
    "GCC": (7, 0, 0),
    "ZLIB": (1, 2, 0),
}
SYSTEM_LIBRARY = r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+))\.so\.\d"
MODELS = ROOT / "tests/compatibility/v1"


def is_binary(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


class OldLinuxTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.sdk = cls.folder / "weldnn-sdk"
        unpack("tools/sdk/weldnn-sdk.tar.gz", cls.folder)
        unpack("web/weldnn.tgz", cls.folder)
        wheels = (ROOT / "bazel-bin/python").glob("*.whl")
        with zipfile.ZipFile(max(wheels, key=os.path.getmtime)) as wheel:
            wheel.extractall(cls.folder / "wheel")
        files = [x for x in cls.folder.rglob("*") if x.is_file() and not x.is_symlink()]
        cls.binaries = list(filter(is_binary, files))

    def on_old_linux(self, *command):
        return run([*ON_OLD_LINUX, *command], cwd=self.folder).stdout

    def build(self, compiler, source, *flags):
        """With the toolchain, whose glibc is the old one."""
        program = self.folder / Path(source).stem
        lib = self.sdk / "lib"
        run(
            [
                *compiler.split(),
                *[ROOT / source, "-o", program, f"-I{self.sdk}/include", "-pthread"],
                *[f"-L{lib}", f"-L{lib}/weldnn", f"-Wl,-rpath,{lib}:{lib}/weldnn"],
                *["-fuse-ld=lld", "-lweldnn_runtime", "-lweldnn_abseil", *flags],
            ]
        )
        return program

    def test_no_file_needs_a_newer_symbol(self):
        self.assertLessEqual(
            {"weldnn", "libweldnn_runtime.so", "weldnn.node", "_native.abi3.so"},
            {file.name for file in self.binaries},
        )
        for file in self.binaries:
            with self.subTest(str(file.relative_to(self.folder))):
                text = run(["llvm-objdump", "--private-headers", file]).stdout
                versions = text.partition("Version References:")[2]
                needs = re.findall(r" 0x\w+ 0x\w+ \d+ (\w+)_(\S+)", versions)
                self.assertTrue(needs)
                for series, number in needs:
                    version = tuple(map(int, number.split(".")))
                    self.assertLessEqual(version, NEWEST[series], series)
                # What the linker found nowhere has no version. See split_libstdcxx.py.
                imports = run(["llvm-nm", "-Du", file]).stdout
                self.assertEqual(re.findall(r"(?m) U (_[_Z]\w+)$", imports), [])

    def test_no_file_loads_more_than_the_system_and_its_package_have(self):
        for file in self.binaries:
            with self.subTest(str(file.relative_to(self.folder))):
                rpath = run(["patchelf", "--print-rpath", file]).stdout.strip()
                self.assertRegex(rpath, r"^(\$ORIGIN[\w/.]*)?$")
                folder = Path(rpath.replace("$ORIGIN", str(file.parent)))
                for name in run(["patchelf", "--print-needed", file]).stdout.split():
                    bundled = rpath and (folder / name).exists()
                    self.assertTrue(bundled or re.fullmatch(SYSTEM_LIBRARY, name), name)

    def test_the_cli_leaves_termination_to_the_systems_library(self):
        # Its handler reports a lack of memory, which that library throws.
        imports = run(["llvm-nm", "-Du", self.sdk / "bin/weldnn"]).stdout
        for name in "_ZSt13set_terminatePFvvE", "_ZSt9terminatev", "_Znwm":
            self.assertIn(name, imports)

    def test_the_cli_compiles_and_a_c_program_runs_the_file(self):
        cli = self.sdk / "bin/weldnn"
        self.assertIn("matches the reference", self.on_old_linux(cli, "demo"))
        self.on_old_linux(cli, "compile", MODELS / "graph.json", "-o", "m.weld")
        program = self.build("clang", "examples/run_weld.c")
        self.assertIn("edges: 8 8", self.on_old_linux(program, "m.weld"))

    def test_a_cpp_program_runs(self):
        # As a new compiler for an old system links it.
        split = ROOT / "bazel-bin/tools/sdk/x86_64"
        program = self.build(
            "clang++ -std=c++20",
            "tests/sdk/cpp_runtime.cc",
            split / "old_libstdcxx.so",
            split / "new_libstdcxx.a",
        )
        text = self.on_old_linux(program, MODELS / "graph.weld")
        self.assertRegex(text, CPP_RUNTIME)

    def test_the_addon_runs(self):
        node = os.environ["WELDNN_SYSTEM_NODE"]
        probe = [*ON_OLD_LINUX, node, "--version"]
        version = subprocess.run(probe, capture_output=True, text=True).stdout
        if not re.match(r"v[2-9]\d\.", version):
            self.skipTest("It takes an official build of Node 20 or later on PATH.")
        page = (ROOT / "docs/javascript.md").read_text()
        example = re.search(r"```js\n(.*?)```", page, re.DOTALL)[1]
        promised = re.search(r"console\.log\(.*\); +// (.*)", example)[1]
        script = self.folder / "package/example.mjs"
        script.write_text(
            f"{example}import {{readFileSync}} from 'node:fs';\n"
            "console.log(readFileSync('/proc/self/maps', 'utf8'));"
        )
        printed, maps = self.on_old_linux(node, script).split("\n", 1)
        self.assertEqual(printed, promised)
        for name in OLD_LIBRARIES:
            self.assertIn(name, maps)
