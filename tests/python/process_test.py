"""What takes a process of its own: installing, children, signals and exits."""

import subprocess
import sys

import weldnn
from models import FolderCase, model

APPLICATION = """
    import multiprocessing
    import sys

    import onnxruntime as ort
    from onnxruntime.capi.onnxruntime_pybind11_state import EPFail, InvalidArgument

    session = ort.InferenceSession("m.onnx")

    def negate(rows):
        return session.run(None, {"x": [[1.0]] * rows})[0].sum().item()

    if __name__ == "__main__":
        assert issubclass(EPFail, Exception) and ort.InferenceSession.__module__.startswith("weldnn")
        print(sys.argv[1:], negate(1))
        for method in "fork", "spawn", "forkserver":
            with multiprocessing.get_context(method).Pool(2) as pool:
                print(pool.map(negate, [1, 2, 3]))
"""
RESULTS = "['--flag'] -1.0\n" + "[-1.0, -2.0, -3.0]\n" * 3

# Each of its kernels is another, so compiling takes a while.
SLOW = """
    import weldnn

    b = weldnn.GraphBuilder()
    graph = b.build({str(n): b.tan(b.input(str(n), [n])) for n in range(1, 2000)})
"""


class ProcessTest(FolderCase):
    def test_a_script_or_a_module_runs_unchanged_and_so_do_its_children(self):
        for program in ["app.py"], ["-m", "app"]:
            self.assertEqual(
                self.python(APPLICATION, "-m", "weldnn", *program, "--flag"), RESULTS
            )

    def test_install_takes_the_place_of_a_module_that_is_imported_already(self):
        (self.folder / "onnxruntime.py").write_text("__version__ = 'other'")
        script = """
            import onnxruntime as before
            import weldnn

            weldnn.install()
            import onnxruntime as first
            weldnn.install()
            import onnxruntime as second
            print(before.__version__, first is second, first.OrtValue is weldnn.OrtValue)
        """
        self.assertEqual(self.python(script), "other True True\n")

    def test_ctrl_c_ends_a_compile_while_other_threads_run(self):
        script = """
    import os, signal, threading

    # A shell's background jobs start with it ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        graph.compile()
    except KeyboardInterrupt:
        print(os.path.exists("cache/compiled") and os.listdir("cache/compiled"))
"""
        setting = '\n    import os; os.environ["WELDNN_CACHE"] = "cache"'
        # A compile that had gone on to its end would have left an entry.
        self.assertEqual(self.python(setting + SLOW + script), "[]\n")

    def test_the_interpreter_may_exit_while_a_daemon_compiles(self):
        script = """
    import threading, time

    threading.Thread(target=graph.compile, daemon=True).start()
    time.sleep(1)
    print("done")
"""
        self.assertEqual(self.python(SLOW + script), "done\n")

    def test_the_interpreter_may_exit_while_daemons_run(self):
        (self.folder / "loop.onnx").write_bytes(
            model("""g (int64 n) => (int64 y) {
                y = Loop(n, "", n) <body = l (int64 i, bool c, int64 m) => (c, i) {}>
            }""")
        )
        script = """
            import threading, time
            import weldnn

            def repeat(path, feed):
                session, options = weldnn.InferenceSession(path), weldnn.RunOptions()
                started.wait()
                while True:
                    session.run(None, feed, options)

            class Slow:
                def __del__(self, sleep=time.sleep):
                    sleep(0.2)

            started, slow = threading.Barrier(3), Slow()
            for job in ("m.onnx", {"x": [[1.0] * 9999]}), ("loop.onnx", {"n": 2**62}):
                threading.Thread(target=repeat, args=job, daemon=True).start()
            started.wait()
            time.sleep(0.5)
            print("done")
        """
        self.assertEqual(self.python(script), "done\n")

    def test_the_command_is_included(self):
        main = "import sys, weldnn._command as c; sys.exit(c.main())"
        self.assertEqual(
            self.python("", "-c", main, "--version"), f"weldnn {weldnn.__version__}\n"
        )
        self.assertIn(
            "neg",
            self.python(
                "",
                "-c",
                main,
                "inspect",
                "m.onnx",
                "--dim",
                "batch=1",
                "--dim",
                "x:1=2",
            ),
        )

    def test_its_types_check(self):
        (self.folder / "app.py").write_text(
            "import weldnn\n"
            "b = weldnn.GraphBuilder()\n"
            "x = b.softmax(b.input('x', [1]), 0)\n"
            "b.build({'y': x}).compile().run(None, {})[0].sum()\n"
            "b.pad(x, [0], [0], mode='wrap')\n"
        )
        command = [sys.executable, "-m", "mypy", "--strict", "app.py"]
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True
        )
        self.assertRegex(
            result.stdout, r'^app.py:5: error: Argument "mode".*\nFound 1 error'
        )
