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

import numpy as np
import onnx
import subject
from draw import OPERATORS, as_written, draw
from elements import BOOL, I4, I8, U4, U8
from oracles import ORACLES, Oracles
from twin import twin
from verdict import FAILED, RIGHT, Verdict, judge

DEFAULT_SEEDS = "0,400"
DISTURBED_RUNS = 8
# Or else a CLI that refuses every model would pass. Few seeds may miss it by chance.
LEAST_SHARE_RIGHT = 0.8
SEEDS_FOR_A_SHARE = 100


def as_stored(draft, outputs):
    """An oracle's outputs for the twin, in the types that the CLI writes."""
    stored = {BOOL: U8, U4: U8, I4: I8}
    types = [draft.value(name).dtype for name in draft.outputs]
    with np.errstate(all="ignore"):
        return [
            array.astype(stored.get(dtype, dtype))
            for array, dtype in zip(outputs, types, strict=True)
        ]


def try_model(draft, oracles, folder, say):
    """The verdict, and the CLI's message if it gave no outputs."""
    model, feeds = as_written(draft)
    say(onnx.printer.to_text(model), *(f"{k} = {v!r}" for k, v in feeds.items()))
    try:
        actual = subject.run(model, feeds, folder)
    except subject.RefusedError as error:
        return Verdict.REFUSED, str(error)
    except subject.CrashError as error:
        return Verdict.CRASHED, str(error)
    say(f"WeldNN: {actual}")

    def ask(name, rng=None):
        answer = oracles.ask(name, *twin(draft, rng))
        is_whole = not isinstance(answer, str) and len(answer) == len(draft.outputs)
        if rng is None:
            say(f"{name}: {answer}")
        return as_stored(draft, answer) if is_whole else None

    answers = {name: answer for name in ORACLES if (answer := ask(name))}

    def disturbed():
        name = next(iter(answers))
        return filter(None, (ask(name, draft.rng) for _ in range(DISTURBED_RUNS)))

    # ONNX Runtime is the definition of its own operators.
    needed = 1 if all(node.domain for node in draft.nodes) else len(ORACLES)
    return judge(actual, list(answers.values()), needed, disturbed), ""


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--list", action="store_true", help="list each model that is not right by both"
    )
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="print each model with all results, and leave its files in FOLDER/SEED",
    )
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    first, count = map(
        int, (os.environ.get("WELDNN_SEEDS") or DEFAULT_SEEDS).split(",")
    )
    oracles = Oracles()
    counts = collections.Counter()
    unproven = set(OPERATORS)

    def say(*lines):
        if arguments.keep:
            print(*lines, sep="\n")

    for seed in range(first, first + count):
        draft = draw(seed)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(arguments.keep or scratch) / str(seed)
            folder.mkdir(parents=True, exist_ok=True)
            verdict, message = try_model(draft, oracles, folder, say)
        counts[verdict] += 1
        ops = [node.op_type for node in draft.nodes]
        if verdict in RIGHT:
            unproven -= set(ops)
        if verdict in FAILED or (arguments.list and verdict != Verdict.RIGHT):
            print(
                f"seed {seed}, {' '.join(ops)}: {verdict.value}. {message}", flush=True
            )
        if verdict in FAILED:
            print(f"  WELDNN_SEEDS={seed},1 tests/onnx_differential/run --keep FOLDER")

    for verdict in Verdict:
        print(f"{counts[verdict]:6} {verdict.value}")
    if unproven and count >= SEEDS_FOR_A_SHARE:
        print("In no model that was right:", *sorted(unproven))
    right = sum(counts[verdict] for verdict in RIGHT)
    if count >= SEEDS_FOR_A_SHARE and right < LEAST_SHARE_RIGHT * count:
        sys.exit(f"Fewer than {LEAST_SHARE_RIGHT:.0%} of the models are right.")
    sys.exit(any(counts[verdict] for verdict in FAILED))


if __name__ == "__main__":
    main()
