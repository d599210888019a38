"""Makes a git URL of a checkout."""

import subprocess


def snapshot(checkout, remote):
    """Commits the files as they are now, committed or not, to a new repository."""
    git = ["git", f"--git-dir={remote}", f"--work-tree={checkout}"]
    who = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (
        ["git", "init", "--bare", "--initial-branch=main", remote],
        [*git, "add", "--all"],
        [*git, *who, "commit", "--message=Snapshot"],
    ):
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
