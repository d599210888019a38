"""Judges WeldNN's outputs by what the oracles say.

Each oracle has faults of its own, so it takes both to call a number wrong.
"""

import enum

import numpy as np

RELATIVE = {np.dtype("float32"): 1e-4, np.dtype("float16"): 2e-3}
# Of 1 plus the output's mean size, for sums that cancel.
ABSOLUTE = 1e-5


class Verdict(enum.Enum):
    RIGHT = "right by both oracles"
    SIDED = "right by one, where the other differs"
    ALONE = "right by one, where the other fails"
    REFUSED = "refused"
    INVALID = "refused, and both oracles fail"
    DISPUTED = "no verdict, as the oracles differ"
    UNCONFIRMED = "no verdict, as only one oracle answers"
    UNANSWERED = "no verdict, as both oracles fail"
    UNSTABLE = "no verdict, as rounding decides"
    WRONG = "wrong"
    CRASHED = "crashed or hung"


RIGHT = (Verdict.RIGHT, Verdict.SIDED, Verdict.ALONE)
FAILED = (Verdict.WRONG, Verdict.CRASHED)


def differences(actual, expected):
    """Which elements differ. All do, if the types or shapes differ."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return np.True_
    if expected.dtype not in RELATIVE:
        return actual != expected
    relative = RELATIVE[expected.dtype]
    actual, expected = actual.astype(float), expected.astype(float)
    sizes = abs(expected[np.isfinite(expected)])
    absolute = ABSOLUTE * (1 + (sizes.mean() if sizes.size else 0))
    return ~np.isclose(actual, expected, relative, absolute, equal_nan=True)


def matches(actual, expected):
    pairs = zip(actual, expected, strict=True)
    return not any(differences(a, e).any() for a, e in pairs)


def faults(actual, answers):
    """For each output, where it differs from answers that agree."""
    found = []
    for ours, first, *others in zip(actual, *answers, strict=True):
        wrong = differences(ours, first)
        for other in others:
            if (other.dtype, other.shape) != (first.dtype, first.shape):
                wrong = np.False_
            elif wrong.ndim == first.ndim:
                wrong = wrong & differences(ours, other) & ~differences(other, first)
        found.append(wrong)
    return found


def judge(actual, answers, needed, disturbed):
    """`answers` has the outputs of each oracle that gave any.

    It takes `needed` of them to call a number wrong. `disturbed()` yields the
    first one's outputs as they might be after other roundings.
    """
    if not answers:
        return Verdict.UNANSWERED
    agreeing = sum(matches(actual, answer) for answer in answers)
    if agreeing == len(answers):
        return Verdict.RIGHT if agreeing > 1 else Verdict.ALONE
    if agreeing:
        return Verdict.SIDED
    if len(answers) < needed:
        return Verdict.UNCONFIRMED
    wrong = faults(actual, answers)
    if not any(where.any() for where in wrong):
        return Verdict.DISPUTED
    for outputs in disturbed():
        moved = map(differences, outputs, answers[0])
        wrong = [where & ~excused for where, excused in zip(wrong, moved, strict=True)]
    return Verdict.WRONG if any(where.any() for where in wrong) else Verdict.UNSTABLE
