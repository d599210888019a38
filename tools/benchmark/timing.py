"""Times WeldNN and its peers in turns, each turn in a new process."""

import sys
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import weldnn
from models import Model
from process import HERE, run

_FUSED = "WeldNN"
_UNFUSED = "WeldNN --no-fuse"


@dataclass(frozen=True)
class Timing:
    """Medians over the rounds, in milliseconds."""

    ours: float
    unfused: float | None
    peers: dict[str, float]
    load: float
    workspace_over_live: float


def measure(
    job: weldnn.Job, model: Model, peers: list[str], rounds: int, unfused: bool
) -> Timing:
    threads = job.threads
    engines = [_FUSED, *peers, *([_UNFUSED] if unfused else [])]
    times: dict[str, list[float]] = defaultdict(list)
    loads: list[float] = []
    for _ in range(rounds):
        for engine in engines:
            if engine == _FUSED:
                result = job.bench()
                loads.append(result["load_ms"])
                time = result["median_ms"]
            elif engine == _UNFUSED:
                time = job.bench("--no-fuse")["median_ms"]
            else:
                script = [sys.executable, HERE / "time_peer.py"]
                time = float(run(*script, engine, model, model.exporter, threads))
            times[engine].append(time)
        turns = ", ".join(f"{engine} {times[engine][-1]:.2f} ms" for engine in times)
        print(f"{model}, threads={threads}: {turns}", file=sys.stderr)
        # So that a drift in the machine's speed favours nobody.
        engines.reverse()

    plan = job.inspect()
    return Timing(
        ours=median(times[_FUSED]),
        unfused=median(times[_UNFUSED]) if unfused else None,
        peers={peer: median(times[peer]) for peer in peers},
        load=median(loads),
        workspace_over_live=plan["workspace_bytes"] / max(plan["live_bytes"], 1),
    )
