#!/usr/bin/env python3
"""What the weldnn program tells a terminal, and perf, while it works."""

import contextlib
import os
import pty
import subprocess
import unittest
from pathlib import Path

from cli_case import CliCase, chain


class WatchingTest(CliCase):
    def test_a_long_compile_shows_progress_on_a_terminal(self):
        pool = {"windowDimensions": [3, 3]}
        self.save("long.json", chain([("maxPool2d", pool)] * 400, [1, 8, 801, 801]))
        terminal, end = pty.openpty()
        one_cpu = {min(os.sched_getaffinity(0))}
        process = self.start(
            "compile long.json -o m.weld",
            stderr=end,
            preexec_fn=lambda: os.sched_setaffinity(0, one_cpu),
        )
        os.close(end)
        shown = b""
        with contextlib.suppress(OSError):
            while b"generating kernels, " not in shown:
                shown += os.read(terminal, 4096)
        process.kill()
        process.wait()
        os.close(terminal)
        self.assertRegex(shown, rb"\r.*\[#*\.*\] generating kernels, \d+")

    def test_perf_is_told_the_names_of_kernels_on_request(self):
        for value in "0", "1":
            self.environment["WELDNN_PERF_MAP"] = value
            process = self.start(
                "run m.json --input x=x.npy", stdout=subprocess.DEVNULL
            )
            self.assertEqual(process.wait(), 0)
            path = Path(f"/tmp/perf-{process.pid}.map")
            self.addCleanup(path.unlink, missing_ok=True)
            self.assertEqual(path.exists(), value == "1")
        self.assertRegex(
            path.read_text(), r"^[0-9a-f]+ [0-9a-f]+ weldnn #0 tiled: matmul \+ relu\n$"
        )


if __name__ == "__main__":
    unittest.main()
