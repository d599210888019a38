"""Another workspace, set up as docs/sdk.md says."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from snapshot import snapshot
from support import EDGES, ROOT, run

RUN_WELD = """
cc_binary(name = "run_weld", srcs = ["run_weld.c"], deps = ["@weldnn//:runtime"])
"""


class BazelTest(unittest.TestCase):
    def test_a_workspace_can_depend_on_a_git_url(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        remote, project = folder / "weldnn.git", folder / "project"
        snapshot(ROOT, remote)

        page = (ROOT / "docs/sdk.md").read_text()
        project.mkdir()
        for name, text in re.findall(r"```\w*\n# (\S+)\n(.*?)```", page, re.DOTALL):
            (project / name).write_text(text.replace("GIT_URL", remote.as_uri()))
        shutil.copy(ROOT / "examples/edges.cc", project / "main.cc")
        shutil.copy(ROOT / "examples/run_weld.c", project)
        with (project / "BUILD").open("a") as file:
            file.write(RUN_WELD)

        bazel = ROOT / "tools/bazel"
        self.addCleanup(run, [bazel, "clean", "--expunge"], cwd=project)
        # What is borrowed must not get into the cache.
        flags = ["--disk_cache=", f"--repo_env=CC={ROOT}/tests/sdk/borrowing_clang"]
        # The sandbox would hide a checkout that lies there.
        flags.append("--sandbox_add_mount_pair=/tmp")
        run([bazel, "build", "-k", *flags, "//:all"], cwd=project)
        self.assertEqual(run([project / "bazel-bin/main"]).stdout, EDGES)
        model = ROOT / "tests/compatibility/v1/graph.weld"
        self.assertIn("edges: 8 8", run([project / "bazel-bin/run_weld", model]).stdout)
