"""REINFORCE (Williams 1992), with or without a learned baseline (Sutton and Barto 2018, chapter 13)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from doubleq.agents.on_policy import OnPolicyAgent
from doubleq.envs.base import Spaces
from doubleq.settings import ReinforceSettings

Steps = dict[str, np.ndarray]


class Reinforce(OnPolicyAgent):
    """A step waits until its episode is over, then is used once, with its Monte Carlo return.

    Other episodes may have moved the weights meanwhile. The loss's probability ratio allows for that: without
    it, negative returns push the policy away from whatever it was, and it runs off to the actions' bounds.
    """

    def __init__(self, spaces: Spaces, settings: ReinforceSettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng)
        self._unfinished: list[list[Steps]] = [[] for _ in range(settings.envs)]
        self._finished: list[Steps] = []

    def learn_from_rollout(self) -> None:
        columns = self.rollout.by_step
        for env, unfinished in enumerate(self._unfinished):
            steps = {name: column[:, env].copy() for name, column in columns.items()}
            if len(stops := np.flatnonzero(steps["ended"] | steps["terminal"])):
                ending, steps = _split(steps, int(stops[-1]) + 1)
                self._finished.append(_join([*unfinished, ending]))
                # With lambda = 1 the values cancel, but for the baseline: the advantage is G_t - V(s_t).
                self.estimate_advantages(self._finished[-1])
                unfinished.clear()
            unfinished.append(steps)

        size = len(self.rollout.advantage)
        if sum(len(steps["reward"]) for steps in self._finished) >= size:
            waiting = _join(self._finished)
            while len(waiting["reward"]) >= size:
                batch, waiting = _split(waiting, size)
                for name, column in columns.items():
                    column[:] = batch[name].reshape(column.shape)
                self.rollout.upload()
                self.improve()
            self._finished = [waiting]

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"unfinished": self._unfinished, "finished": self._finished}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._unfinished = [list(map(_copy, parts)) for parts in state["unfinished"]]
        self._finished = list(map(_copy, state["finished"]))


def _join(parts: Sequence[Steps]) -> Steps:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _split(steps: Steps, at: int) -> tuple[Steps, Steps]:
    first = {name: column[:at] for name, column in steps.items()}
    return first, {name: column[at:] for name, column in steps.items()}


def _copy(saved: dict[str, Any]) -> Steps:
    return {name: np.asarray(column).copy() for name, column in saved.items()}
