"""Runs other programs."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


class BenchmarkError(Exception):
    """A failure that concerns one model, and needs no traceback."""


def run(*command: object) -> str:
    """Returns the standard output of a command that must succeed."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchmarkError(
            f"status {result.returncode} from {' '.join(words)}\n{result.stderr.strip()}"
        )
    return result.stdout
