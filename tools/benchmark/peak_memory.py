"""Runs a command, and prints its peak resident memory in bytes.

Usage: peak_memory.py COMMAND...

Linux starts a process's peak at the size of its parent, so the parent has to be
as small as this one.
"""

import resource
import subprocess
import sys

if __name__ == "__main__":
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
    sys.exit(status)
