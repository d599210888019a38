"""Runs a peer on a model, in a new process each time."""

import sys
from dataclasses import dataclass

import environments
from conversion import ensure_converted
from models import Model
from process import HERE, BenchmarkError, run

# A converter's diagnostics can quote a whole network, weights and all.
_REASON_LINES = 6
_REASON_COLUMNS = 240


@dataclass(frozen=True)
class PeerJob:
    peer: str
    model: Model
    threads: int

    def median_ms(self) -> float | None:
        """None, with the reason on stderr, if it cannot run the model or is wrong."""
        model = self.model
        try:
            ensure_converted(self.peer, model)
            python = environments.peer_python(self.peer)
            arguments = [self.peer, model, model.exporter, self.threads]
            return float(run(python, HERE / "time_peer.py", *arguments))
        except BenchmarkError as error:
            print(f"{model}: no time for {self.peer}:", file=sys.stderr)
            for line in str(error).splitlines()[-_REASON_LINES:]:
                print(f"  {line[:_REASON_COLUMNS]}", file=sys.stderr)
            return None
