"""Times a peer for some seconds of whole rollouts. Runs in the peers' own environment.

Usage: python -m benchmarks.peer_run PEER SECONDS RECORD_JSON. Prints what it measured as JSON.
"""

import json
import sys
import time
from typing import Any, NamedTuple

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

from benchmarks.peer_models import ENDLESS_STEPS, make_model

# JAX compiles again when an argument changes type, as its state does after the first update.
WARM_UP_ROLLOUTS = 3
WARM_UP_ROLLOUTS_WITH_REPLAY = 6


class Mark(NamedTuple):
    seconds: float
    steps: int
    updates: int


class Clock(BaseCallback):
    """Reads the time between an update and the next rollout, and stops training once the window is over."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds, self._learning_rollouts = seconds, 0
        self.marks: list[Mark] = []

    def _on_rollout_start(self) -> None:
        if self.marks:
            if time.perf_counter() - self.marks[0].seconds >= self._seconds:
                self._mark()
        elif self.model.num_timesteps > getattr(self.model, "learning_starts", 0):
            self._learning_rollouts += 1
            has_replay = hasattr(self.model, "replay_buffer")
            if self._learning_rollouts == (WARM_UP_ROLLOUTS_WITH_REPLAY if has_replay else WARM_UP_ROLLOUTS):
                self._mark()

    def _mark(self) -> None:
        # Counting comes first, as it waits for whatever JAX has yet to compute.
        updates = count_updates(self.model)
        self.marks.append(Mark(time.perf_counter(), self.model.num_timesteps, updates))

    def _on_step(self) -> bool:
        return len(self.marks) < 2


def _jax_states(model: BaseAlgorithm) -> list[Any]:
    names = ("actor_state", "qf_state", "vf_state")
    return [getattr(model.policy, name) for name in names if hasattr(model.policy, name)]


def count_updates(model: BaseAlgorithm) -> int:
    """The steps that the busiest optimiser has taken, by its own count."""
    if states := _jax_states(model):
        return max(int(state.step) for state in states)
    optimizer = getattr(model, "critic", model.policy).optimizer
    return max(int(state["step"]) for state in optimizer.state.values())


def count_weights(model: BaseAlgorithm) -> int:
    if states := _jax_states(model):
        import jax

        return sum(leaf.size for state in states for leaf in jax.tree.leaves(state.params))
    return sum(weight.numel() for name, weight in model.policy.named_parameters() if "target" not in name)


def main(peer: str, seconds: str, record: str) -> None:
    torch.set_num_threads(1)
    model, clock = make_model(peer, json.loads(record)), Clock(float(seconds))
    model.learn(ENDLESS_STEPS, clock)
    elapsed, steps, updates = (last - first for first, last in zip(*clock.marks, strict=True))
    measured = {"rate": steps / elapsed, "updates_per_step": updates / steps, "weights": count_weights(model)}
    print(json.dumps(measured))


if __name__ == "__main__":
    main(*sys.argv[1:])
