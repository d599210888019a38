"""The `weldnn` command."""

import signal
import sys

from weldnn import _native


def main() -> int:
    # Python's handlers would not run until the command has ended.
    for number in signal.SIGINT, signal.SIGPIPE:
        signal.signal(number, signal.SIG_DFL)
    return _native.run_command(sys.argv)
