"""Checks that the rules for a verdict catch planted faults."""

import unittest

import numpy as np
from verdict import Verdict, judge


def verdict(actual, *answers, needed=2, disturbed=(), dtype=np.float32):
    def outputs(values):
        return [np.array(values, np.float32)]

    return judge(
        [np.array(actual, dtype)],
        list(map(outputs, answers)),
        needed,
        lambda: map(outputs, disturbed),
    )


class VerdictTest(unittest.TestCase):
    def test_only_rounding_is_tolerated(self):
        right = [1, np.nan, np.inf]
        self.assertIs(verdict([1.00001, np.nan, np.inf], right, right), Verdict.RIGHT)
        for wrong in (
            [1.001, np.nan, np.inf],
            [1, 0, np.inf],
            [1, np.nan, 3e38],
            [right],
        ):
            self.assertIs(verdict(wrong, right, right), Verdict.WRONG)
        self.assertIs(verdict(right, right, right, dtype=np.float16), Verdict.WRONG)

    def test_a_dispute_excuses_only_its_own_elements(self):
        self.assertIs(verdict([1, 2], [1, 2], [1, 3]), Verdict.SIDED)
        self.assertIs(verdict([1, 4], [1, 2], [1, 3]), Verdict.DISPUTED)
        self.assertIs(verdict([0, 2], [1, 2], [1, 3]), Verdict.WRONG)

    def test_one_oracle_condemns_only_where_it_is_the_definition(self):
        self.assertIs(verdict([1]), Verdict.UNANSWERED)
        self.assertIs(verdict([1], [1]), Verdict.ALONE)
        self.assertIs(verdict([1], [2]), Verdict.UNCONFIRMED)
        self.assertIs(verdict([1], [2], needed=1), Verdict.WRONG)

    def test_rounding_excuses_only_the_elements_that_it_moves(self):
        right, moved = [1, 2], [[1, 3]]
        self.assertIs(verdict([1, 5], right, right, disturbed=moved), Verdict.UNSTABLE)
        self.assertIs(verdict([0, 2], right, right, disturbed=moved), Verdict.WRONG)


if __name__ == "__main__":
    unittest.main()
