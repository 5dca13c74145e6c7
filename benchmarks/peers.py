"""Starts a peer in its own environment, and checks that it did the work that we do."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from benchmarks.processes import run_child
from benchmarks.work import Work

# XLA sizes its pool by the cores that it is pinned to, so it has one thread with no flag.
JAX_VARIABLES = {
    "JAX_PLATFORMS": "cpu",
    # Shortens the warm-up of later turns, and nothing that is timed.
    "JAX_COMPILATION_CACHE_DIR": str(user_cache_path("doubleq-peers")),
    "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
}


class PeerTraining(NamedTuple):
    rate: float
    updates_per_step: float
    weights: int

    def differences(self, ours: Work) -> list[str]:
        return [
            f"{getattr(self, field):,} {field.replace('_', ' ')} to our {getattr(ours, field):,}"
            for field in ("updates_per_step", "weights")
            if not math.isclose(getattr(self, field), getattr(ours, field))
        ]


def train_peer(environment: Path, peer: str, record: dict[str, Any], seconds: float) -> PeerTraining:
    python = environment.absolute() / "bin" / "python"
    child = run_child([python, "-m", "benchmarks.peer_run", peer, seconds, json.dumps(record)], JAX_VARIABLES)
    # The peers print their warnings around it.
    [result] = (line for line in child.output.splitlines() if line.startswith('{"rate"'))
    return PeerTraining(**json.loads(result))
