"""Lets engines take turns at being timed."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from statistics import median

# Gives milliseconds, or None if the engine cannot run the case.
Turn = Callable[[], float | None]


def _in_order(engines: Collection[str], round_: int) -> list[str]:
    """So that a drift in the machine's speed favours nobody."""
    return list(engines)[:: -1 if round_ % 2 else 1]


def each_turn(engines: Collection[str], rounds: int) -> Iterator[str]:
    """Whose turn it is, for those that measure more than one time."""
    for index in range(rounds):
        yield from _in_order(engines, index)


def take_turns(
    turns: Mapping[str, Turn], rounds: int, title: str | None = None
) -> dict[str, float]:
    """Returns the medians of the engines that never failed.

    With a title, it shows each round's times on stderr.
    """
    times: dict[str, list[float]] = {engine: [] for engine in turns}
    for index in range(rounds):
        for engine in _in_order(times, index):
            if (time := turns[engine]()) is None:
                del times[engine]
            else:
                times[engine].append(time)
        if title:
            latest = (f"{engine} {times[engine][-1]:.2f} ms" for engine in times)
            print(f"{title}: {', '.join(latest)}", file=sys.stderr)
    return {engine: median(values) for engine, values in times.items()}
