"""The unpacked SDK, with the system's compilers."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import CPP_RUNTIME, EDGES, ROOT, TOOLCHAIN, run, unpack

IN_NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount"]


def can_hide_folders():
    return subprocess.run([*IN_NAMESPACE, "true"], check=False).returncode == 0


class SdkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        unpack("tools/sdk/weldnn-sdk.tar.gz", cls.folder)
        cls.sdk = (cls.folder / "weldnn-sdk").rename(cls.folder / "moved")
        for source in (
            "examples",
            "tests/compatibility/v1",
            "tests/compatibility/programs",
            "tests/sdk",
        ):
            shutil.copytree(ROOT / source, cls.folder / Path(source).name)
        shutil.copytree(ROOT / "tests/compatibility/examples", cls.folder / "released")
        cls.hides = can_hide_folders()
        if not cls.hides:
            print("No mount namespace here: the toolchain is only kept off the paths.")

    def shell(self, script, hide=True):
        """Runs it with none of our variables, caches, toolchain or sources."""
        command = ["sh", "-ec", script]
        if hide and self.hides:
            hidden = [shlex.quote(str(path)) for path in (TOOLCHAIN.parent, ROOT)]
            mounts = "".join(f"mount -t tmpfs none {path}; " for path in hidden)
            command = [*IN_NAMESPACE, "sh", "-ec", mounts + script]
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        environment["PKG_CONFIG_PATH"] = str(self.sdk / "lib/pkgconfig")
        return run(command, cwd=self.folder, env=environment)

    def test_nothing_is_loaded_from_outside_but_the_systems_libraries(self):
        text = self.shell("ldd moved/bin/* moved/lib/*.so", hide=False).stdout
        self.assertNotIn("not found", text)
        for path in re.findall(r"=> (\S+)", text):
            self.assertRegex(path, rf"^({re.escape(str(self.sdk))}|/lib|/usr/lib)")

    def test_the_cli_runs(self):
        text = self.shell("moved/bin/weldnn demo").stdout
        self.assertIn("matches the reference", text)
        self.assertIn("--verify", self.shell("moved/bin/weldnn run --help").stdout)

    def test_all_parts_have_one_version(self):
        version = self.shell("moved/bin/weldnn --version").stdout.split()[1]
        header = (self.sdk / "include/weldnn/weldnn_c.h").read_text()
        self.assertIn(f'#define WELDNN_VERSION "{version}"', header)
        versions = self.shell("pkg-config --modversion weldnn weldnn-runtime").stdout
        self.assertEqual(versions.split(), [version, version])
        (self.folder / "versioned").mkdir()
        (self.folder / "versioned/CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(P C)\n"
            f"find_package(WeldNN {version} EXACT REQUIRED)\n"
        )
        self.shell('cmake -S versioned -B versioned/b -DCMAKE_PREFIX_PATH="$PWD/moved"')

    def test_a_c_program_runs_on_the_runtime_library_alone(self):
        self.shell("moved/bin/weldnn compile v1/graph.json -o m.weld")
        self.shell(
            "gcc -std=c99 -Wall -Wextra -pedantic -Werror examples/run_weld.c"
            " -o run_weld $(pkg-config --cflags --libs weldnn-runtime)"
        )
        self.assertNotIn("libweldnn.so", self.shell("ldd run_weld").stdout)
        for model in "m.weld", "v1/graph.weld":
            result = self.shell(f"./run_weld {model}")
            self.assertTrue(result.stdout.startswith("edges: 8 8\n"), result.stdout)
            self.assertEqual(result.stderr, "")

    def test_a_context_finds_its_helper_beside_the_library(self):
        self.shell(
            "gcc sdk/isolated.c -o isolated $(pkg-config --cflags --libs weldnn)"
        )
        self.assertEqual(self.shell("./isolated v1/graph.json").stdout, "edges\n")

    def build(self, folder):
        """With CMake and the system's compilers."""
        build = folder / "build"
        self.shell(f'cmake -S {folder} -B {build} -DCMAKE_PREFIX_PATH="$PWD/moved"')
        self.shell(f"cmake --build {build} -j 2")
        return build

    def check_examples(self, folder):
        build = self.build(folder)
        self.assertEqual(self.shell(f"{build}/edges").stdout, EDGES)
        self.assertIn("step 200: loss 0.0000", self.shell(f"{build}/train_norm").stdout)
        text = self.shell(f"{build}/run_weld v1/graph.weld").stdout
        self.assertIn("edges: 8 8", text)

    def test_the_examples_build_and_run(self):
        self.check_examples(Path("examples"))

    def test_the_examples_of_each_release_build_and_run_unchanged(self):
        releases = sorted((self.folder / "released").iterdir())
        self.assertTrue(releases)
        for release in releases:
            with self.subTest(release.name):
                self.check_examples(release.relative_to(self.folder))

    def test_the_programs_of_each_release_build_and_pass_unchanged(self):
        releases = sorted((self.folder / "programs").iterdir())
        self.assertTrue(releases)
        for release in releases:
            with self.subTest(release.name):
                build = self.build(release.relative_to(self.folder))
                text = self.shell(f"cd {build}; ctest --output-on-failure").stdout
                self.assertIn("100% tests passed", text)

    def test_the_headers_are_the_public_ones_alone(self):
        folder = self.sdk / "include/weldnn"
        self.assertEqual(
            [x.name for x in folder.iterdir() if x.is_dir()], ["third_party"]
        )
        for header in folder.glob("*.h"):
            for name in re.findall(r'#include "(.+)"', header.read_text()):
                self.assertRegex(name, "^(weldnn|absl)/", header.name)

    def test_the_libraries_export_only_our_symbols_and_all_of_the_c_abi(self):
        header = (self.sdk / "include/weldnn/weldnn_c.h").read_text()
        parts = {
            "libweldnn.so": header,
            "libweldnn_runtime.so": header.split("In libweldnn.so only")[0],
        }
        for library, part in parts.items():
            command = ["llvm-nm", "-Dj", "--defined-only", self.sdk / "lib" / library]
            symbols = set(run(command).stdout.split())
            c = {name for name in symbols if not re.match(r"_ZNK?6weldnn", name)}
            self.assertEqual(c, set(re.findall(r"\b(weldnn_\w+)\(", part)))

    def test_the_libraries_export_all_that_the_headers_inline_code_calls(self):
        for name, library in ("weldnn", "weldnn"), ("runtime", "weldnn_runtime"):
            self.shell(
                "g++ -std=c++20 -fkeep-inline-functions $(pkg-config --cflags weldnn)"
                f" -c -x c++ moved/include/weldnn/{name}.h -o inline.o"
            )
            called = run(["llvm-nm", "-uj", self.folder / "inline.o"]).stdout.split()
            ours = {symbol for symbol in called if re.match(r"_ZNK?6weldnn", symbol)}
            self.assertTrue(ours)
            exported = run(["llvm-nm", "-Dj", self.sdk / f"lib/lib{library}.so"])
            self.assertEqual(ours - set(exported.stdout.split()), set())

    def test_a_c_program_ships_one_small_file(self):
        for folder in "lib", "aarch64/lib":
            size = (self.sdk / folder / "libweldnn_runtime.so").stat().st_size
            print(f"{folder}/libweldnn_runtime.so is {size:,} bytes.")
            self.assertLessEqual(size, 1_600_000)
        # As most compilers do, where Debian's drops the libraries that go unused.
        self.shell(
            "mkdir alone; cp moved/lib/libweldnn_runtime.so alone;"
            "gcc examples/run_weld.c -o alone/run_weld -Wl,--no-as-needed"
            " $(pkg-config --cflags --libs weldnn-runtime)"
        )
        program = self.folder / "alone/run_weld"
        run(["patchelf", "--set-rpath", "$ORIGIN", program])
        self.assertNotIn("moved", self.shell(f"ldd {program}").stdout)
        self.assertIn("edges: 8 8", self.shell(f"{program} v1/graph.weld").stdout)

    def test_c_programs_that_name_the_first_sdks_abseil_need_no_rebuild(self):
        # That SDK had them link this one of the toolchain, and all that it loads.
        top = "libabsl_statusor.so.2601.0.0"
        loaded = run(["ldd", TOOLCHAIN / "lib" / top]).stdout
        names = {top, *re.findall(r"libabsl_\w+\.so\.[\d.]+", loaded)}
        self.assertGreaterEqual(len(names), 30)
        abseil = " ".join(str(TOOLCHAIN / "lib" / name) for name in names)
        for library in "weldnn", "weldnn_runtime":
            self.shell(
                "gcc -Imoved/include released/1.0/run_weld.c -o former -Lmoved/lib"
                f" -Wl,--no-as-needed -l{library} {abseil} -Wl,--allow-shlib-undefined"
                ' -Wl,-rpath,"$PWD/moved/lib:$PWD/moved/lib/weldnn"',
                hide=False,
            )
            self.assertIn("edges: 8 8", self.shell("./former v1/graph.weld").stdout)

    def test_a_cpp_program_shares_its_allocator_exceptions_and_statuses(self):
        self.shell("g++ -std=c++20 -c sdk/cpp_runtime.cc $(pkg-config --cflags weldnn)")
        for name in "weldnn", "weldnn-runtime":
            self.shell(f"g++ cpp_runtime.o -o cpp_runtime $(pkg-config --libs {name})")
            text = self.shell("./cpp_runtime v1/graph.weld").stdout
            self.assertRegex(text, CPP_RUNTIME)

    def test_a_process_may_hold_another_llvm(self):
        self.shell("gcc -Imoved/include sdk/beside_llvm.c -o beside_llvm -ldl")
        libraries = sorted(TOOLCHAIN.glob("lib/libLLVM.so.*"))
        self.assertTrue(libraries)
        for llvm in libraries:
            command = (
                f"./beside_llvm {llvm} moved/lib/libweldnn.so v1/graph.json b.weld"
            )
            result = self.shell(command, hide=False)
            # x86 and x86-64: none of ours were registered with it.
            self.assertEqual((result.stdout, result.stderr), ("2 targets\n", ""))
            text = self.shell("moved/bin/weldnn inspect b.weld --json").stdout
            self.assertEqual(json.loads(text)["target"], "host")

    def test_the_notices_hold_licences(self):
        notices = (self.sdk / "THIRD_PARTY_NOTICES").read_text()
        for words in "LLVM Exceptions", "libabseil", "Yann Collet", "flatbuffers":
            self.assertIn(words, notices)
        self.assertIn("GCC RUNTIME LIBRARY EXCEPTION", notices)
        self.assertRegex(notices, r"utf8_range\n=+\s+MIT License")
