"""Times WeldNN and its peers in turns, each turn in a new process."""

from dataclasses import dataclass
from statistics import median

import weldnn_job
from models import Model
from peer_job import PeerJob
from turns import Turn, take_turns

_FUSED = "WeldNN"
_UNFUSED = "WeldNN --no-fuse"


@dataclass(frozen=True)
class Timing:
    """Medians over the rounds, in milliseconds."""

    ours: float
    unfused: float | None
    peers: dict[str, float | None]
    load: float
    workspace_over_live: float

    @property
    def fastest_peer(self) -> str | None:
        times = {peer: time for peer, time in self.peers.items() if time}
        return min(times, key=times.__getitem__, default=None)

    def over(self, peer: str | None) -> float | None:
        """Our time over the peer's, if it has one."""
        time = self.peers[peer] if peer else None
        return self.ours / time if time else None

    @property
    def over_fastest(self) -> float | None:
        return self.over(self.fastest_peer)


def measure(
    job: weldnn_job.Job, model: Model, peers: list[str], rounds: int, unfused: bool
) -> Timing:
    loads: list[float] = []

    def fused_turn() -> float:
        result = job.bench()
        loads.append(result["load_ms"])
        return float(result["median_ms"])

    turns: dict[str, Turn] = {_FUSED: fused_turn}
    turns |= {peer: PeerJob(peer, model, job.threads).median_ms for peer in peers}
    if unfused:
        turns[_UNFUSED] = lambda: job.bench("--no-fuse")["median_ms"]
    times = take_turns(turns, rounds, f"{model}, threads={job.threads}")

    plan = job.inspect()
    return Timing(
        ours=times[_FUSED],
        unfused=times.get(_UNFUSED),
        peers={peer: times.get(peer) for peer in peers},
        load=median(loads),
        workspace_over_live=plan["workspace_bytes"] / max(plan["live_bytes"], 1),
    )
