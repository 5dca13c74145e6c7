"""The section `simulator`: how near the on-policy agents come to the bare simulator's rate.

The two take turns every rollout, so that both see the same machine however its speed drifts. They play the
same episodes, as a hopper that stays on its foot costs more to simulate than one that moves at random.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import gymnasium
import numpy as np

from benchmarks.ours import cycle_steps
from benchmarks.output import figure, is_chosen, row, start_table
from benchmarks.workloads import HEADLINE, WIDE
from doubleq.envs.base import Environment
from doubleq.envs.factory import make_environment
from doubleq.records import RunFolder
from doubleq.settings import OnPolicySettings, Run, Settings
from doubleq.training.machine import prepare_process
from doubleq.training.trainer import Trainer

WARM_UP_ROLLOUTS = 4


def run(options: Namespace) -> None:
    prepare_process()
    start_table(
        "On-policy agents, against the simulator",
        f"Steps a second, as the median of {options.repeats} turns. The bare simulator is Gymnasium's"
        " unwrapped environment, playing the same episodes.",
        *("Work", "doubleq", "Bare simulator", "Share of it", "In each turn"),
    )
    for workload in (workload for group in HEADLINE + WIDE for workload in group.workloads):
        run = workload.changed(*options.assignments).resolve()
        if isinstance(run.settings, OnPolicySettings) and is_chosen(workload.name, options.only):
            turns = [_rates(run, options.seconds) for _ in range(options.repeats)]
            shares = [ours / bare for ours, bare in turns]
            rates = (figure(median(side)) for side in zip(*turns, strict=True))
            row(workload.name, *rates, f"{median(shares):.0%}", ", ".join(f"{share:.0%}" for share in shares))


class Echoed:
    """Stands in for a simulator, and queues each call for a bare twin of it."""

    def __init__(self, env_id: str, queue: list[Callable[[], object]]) -> None:
        self._env, self._twin = (gymnasium.make(env_id).unwrapped for _ in range(2))
        self._queue = queue

    def reset(self, seed: int) -> Any:
        self._queue.append(partial(self._twin.reset, seed=seed))
        return self._env.reset(seed=seed)

    def step(self, action: Any) -> Any:
        self._queue.append(partial(self._twin.step, action))
        return self._env.step(action)


def _rates(run: Run, seconds: float) -> tuple[float, float]:
    queue: list[Callable[[], object]] = []

    def make_echoed(env_id: str, settings: Settings) -> Environment:
        task = make_environment(env_id, settings)
        task.env = Echoed(env_id, queue)
        return task

    def one_rollout(trainer: Trainer) -> tuple[float, float]:
        training = _seconds_of([trainer.advance] * run.settings.rollout_steps)
        simulating = _seconds_of(queue)
        queue.clear()
        return training, simulating

    with (
        mock.patch("doubleq.training.trainer.make_environment", make_echoed),
        TemporaryDirectory() as scratch,
        closing(Trainer(run, RunFolder(Path(scratch)))) as trainer,
    ):
        for _ in range(WARM_UP_ROLLOUTS):
            one_rollout(trainer)
        spent, steps = np.zeros(2), 0
        while spent.sum() < seconds:
            spent += one_rollout(trainer)
            steps += cycle_steps(run.settings)
    return steps / spent[0], steps / spent[1]


def _seconds_of(calls: Sequence[Callable[[], object]]) -> float:
    start = time.perf_counter()
    for call in calls:
        call()
    return time.perf_counter() - start
