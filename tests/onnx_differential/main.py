"""Holds the CLI against ONNX Runtime and onnx.reference on random models.

WELDNN_SEEDS gives the first seed and the count. WELDNN_CLI names a binary to test
in place of this workspace's.
"""

import argparse
import collections
import os
import sys
import tempfile
from pathlib import Path

from draw import OPERATORS, draw
from flow_trial import FlowTrial
from trial import Trial
from verdict import FAILED, RIGHT, Verdict

DEFAULT_SEEDS = "0,300"
# Or else a CLI that refuses every model would pass. Few seeds may miss it by chance.
LEAST_SHARE_RIGHT = 0.8
SEEDS_FOR_A_SHARE = 100
# Or else one that compiles for each size would pass.
LEAST_SHARE_SERVED = 0.6


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--list", action="store_true", help="list each call that is not right by both"
    )
    parser.add_argument(
        "--open",
        action="store_true",
        help="leave sizes open in all models, and skip those that have none",
    )
    parser.add_argument(
        "--flows",
        action="store_true",
        help="run them in sessions, with their nodes inside branches and loops",
    )
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="print each model with all results, and leave its files in FOLDER/SEED",
    )
    return parser.parse_args()


def check_shares(counts, trial):
    for is_open, calls in enumerate(("fixed models", "calls of open models")):
        valid = sum(counts[is_open, v] for v in Verdict if v != Verdict.INVALID)
        if sum(counts[is_open, v] for v in RIGHT) < LEAST_SHARE_RIGHT * valid:
            sys.exit(f"Fewer than {LEAST_SHARE_RIGHT:.0%} of the {calls} are right.")
    if trial.served <= LEAST_SHARE_SERVED * (trial.served + trial.recompiled):
        sys.exit(f"First files served under {LEAST_SHARE_SERVED:.0%} of the calls.")


def main():
    arguments = parse_arguments()
    first, count = map(
        int, (os.environ.get("WELDNN_SEEDS") or DEFAULT_SEEDS).split(",")
    )
    counts = collections.Counter()  # Of fixed models, and of calls of open ones.
    unproven = set(OPERATORS)

    def say(*lines):
        if arguments.keep:
            print(*lines, sep="\n")

    trial = (FlowTrial if arguments.flows else Trial)(say, arguments.open)
    for seed in range(first, first + count):
        draft = draw(seed)
        ops = [node.op_type for node in draft.nodes]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(arguments.keep or scratch) / str(seed)
            folder.mkdir(parents=True, exist_ok=True)
            calls = list(trial.try_model(draft, folder))
        for sizes, verdict, message in calls:
            counts[bool(sizes), verdict] += 1
            if verdict in RIGHT:
                unproven -= set(ops)
            if verdict in FAILED or (arguments.list and verdict != Verdict.RIGHT):
                what = " ".join(ops + [f"{k}={v}" for k, v in sizes.items()])
                print(f"seed {seed}, {what}: {verdict.value}. {message}", flush=True)
        if any(verdict in FAILED for _, verdict, _ in calls):
            flags = "--open " * arguments.open + "--flows " * arguments.flows
            flags += "--keep FOLDER"
            print(f"  WELDNN_SEEDS={seed},1 tests/onnx_differential/run {flags}")

    print(" fixed   open")
    for verdict in Verdict:
        print(f"{counts[False, verdict]:6} {counts[True, verdict]:6} {verdict.value}")
    print(
        f"Of the calls at other sizes without a 0, first files served {trial.served}, "
        f"and {trial.recompiled} needed another."
    )
    if count >= SEEDS_FOR_A_SHARE:
        if unproven:
            print("In no model that was right:", *sorted(unproven))
        check_shares(counts, trial)
    sys.exit(any(verdict in FAILED for _, verdict in counts))


if __name__ == "__main__":
    main()
