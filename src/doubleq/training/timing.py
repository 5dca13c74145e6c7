"""Times a few seconds of real training, to tell how long a whole run will take."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch

from doubleq.networks import compiler
from doubleq.networks.devices import CPU, choose_device
from doubleq.records import RunFolder
from doubleq.settings import Run
from doubleq.training.episodes import PARALLEL_EPISODES
from doubleq.training.machine import prepare_process
from doubleq.training.snapshots import Snapshot
from doubleq.training.trainer import Trainer

TIMED_SECONDS = 2.0
# An agent of the user's own may have no weights that could be seen to change.
MOST_WARM_UP_SECONDS = 20.0

Clock = Callable[[], float]


class Timing(NamedTuple):
    """In seconds."""

    start: float
    idle_step: float  # Before learning starts.
    learning_step: float
    evaluation_step: float


def shortened(run: Run) -> Run:
    """The run that is timed in place of `run`. It has the same updates, and reaches them at once."""
    settings = run.settings
    changes: dict[str, Any] = {"steps": 10**8, "snapshots": 1}
    least = settings.envs * (getattr(settings, "lookahead", 0) + 64)
    for name, value in {
        "learning_starts": least,
        "replay_capacity": 10_000 + least,
        "epsilon_steps": 1,
    }.items():
        if hasattr(settings, name):
            changes[name] = value
    return run.model_copy(update={"seed": 0, "settings": settings.model_copy(update=changes)})


def measure(run: Run, device_name: str) -> Timing:
    """Call it in a new process, whose age is then what a job spends on starting."""
    prepare_process()
    device = choose_device(device_name)
    # The processor's time is steady on a busy machine, but it leaves out any wait for a GPU.
    clock = time.process_time if device == CPU else time.monotonic
    with TemporaryDirectory() as scratch:
        folder = RunFolder(Path(scratch))
        with closing(Trainer(run, folder, device=device)) as trainer:
            start = time.process_time()
            _warm_up(trainer, clock)
            # An on-policy agent learns once a rollout, so only whole rollouts are typical.
            period = getattr(run.settings, "rollout_steps", 1)
            learning = _seconds_each(trainer.advance, TIMED_SECONDS, clock, period)
            idle, evaluation = _time_playing(
                trainer, Snapshot(folder.snapshot(0), run.settings.agent_class), clock
            )
    return Timing(start, idle, learning / run.settings.envs, evaluation)


def _warm_up(trainer: Trainer, clock: Clock) -> None:
    """Trains until the weights change, so that every function is compiled."""
    weights = list(trainer.agent.policy.parameters())
    first, spent = [weight.detach().clone() for weight in weights], 0.0
    while spent < MOST_WARM_UP_SECONDS and all(map(torch.equal, weights, first, strict=True)):
        before, compiled = clock(), len(compiler.seconds_spent)
        trainer.advance()
        spent += (clock() - before) * (compiled == len(compiler.seconds_spent))


def _seconds_each(action: Callable[[], object], seconds: float, clock: Clock, period: int = 1) -> float:
    """Starts again whenever something is compiled."""
    start, count, compiled = clock(), 0, len(compiler.seconds_spent)
    while not count or count % period or clock() - start < seconds:
        action()
        count += 1
        if compiled != len(compiler.seconds_spent):
            start, count, compiled = clock(), 0, len(compiler.seconds_spent)
    return (clock() - start) / count


def _time_playing(trainer: Trainer, snapshot: Snapshot, clock: Clock) -> tuple[float, float]:
    """The seconds for a step without updates, and for a step of evaluation."""
    envs, evaluation = trainer.envs, snapshot.run.settings.evaluation
    acting = _seconds_each(lambda: trainer.agent.act(envs.observation), TIMED_SECONDS / 20, clock)
    stepping = _seconds_each(lambda: envs.step(trainer.agent.act(envs.observation)), TIMED_SECONDS / 8, clock)
    width, count = min(PARALLEL_EPISODES, evaluation.episodes), len(envs.observation)
    batch, rngs = envs.observation[np.arange(width) % count], [np.random.default_rng(0)] * width
    deciding = _seconds_each(lambda: snapshot.decide(batch, rngs, evaluation), TIMED_SECONDS / 8, clock)
    return stepping / count, max(0, stepping - acting) / count + deciding / width
