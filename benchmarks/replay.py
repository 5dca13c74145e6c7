"""The section `replay`: whether sampling slows down, or memory grows, with the number of entries."""

import mmap
import multiprocessing
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.hardware import calls_per_second
from benchmarks.output import figure, is_chosen, note, row, start_table
from doubleq.envs.base import Spaces, Transition
from doubleq.replay.buffer import ReplayBuffer
from doubleq.replay.samplers import PrioritizedSampler, UniformSampler
from doubleq.training.machine import prepare_process

SMALL, LARGE = 100_000, 1_000_000
# The spaces and batch size of each.
KINDS = {
    "Atari frames": (Spaces((84, 84, 4), 6), 32),
    "MuJoCo vectors": (Spaces((11,), 3, (-1.0,) * 3, (1.0,) * 3), 256),
}
# Many environments fill a buffer in few calls.
ENVS = 100
MEAN_EPISODE_STEPS = 1000
SECONDS_A_TURN = 0.3


class FilledReplay:
    def __init__(self, kind: str, capacity: int) -> None:
        self._spaces, self._batch_size = KINDS[kind]
        self._rng = np.random.default_rng(0)
        self._buffer = ReplayBuffer(self._spaces, ENVS, capacity, discount=0.99)
        self.samplers = {
            "uniform": UniformSampler(self._buffer),
            "prioritized": PrioritizedSampler(self._buffer, priority_exponent=0.5, importance_exponent=0.4),
        }
        self.add_a_lap()

    def add_a_lap(self) -> None:
        spaces = self._spaces
        observation = np.ones((ENVS, *spaces.observation_shape), spaces.observation_dtype)
        action = np.ones((ENVS, *spaces.action_shape), spaces.action_dtype)
        for call in range(self._buffer.capacity // ENVS):
            ended = self._rng.random(ENVS) < 1 / MEAN_EPISODE_STEPS
            self._buffer.add(Transition(observation, action, np.ones(ENVS), ended, ended, observation))
            # As in training, the priorities keep up with the buffer.
            if call % 10 == 9:
                self.draw_batch("prioritized")

    def draw_batch(self, sampler_name: str) -> None:
        """All that replay does for one update."""
        sampler = self.samplers[sampler_name]
        slots, _ = sampler.sample(self._rng, self._batch_size, 0.5)
        self._buffer.batch(slots)
        sampler.update(slots, self._rng.random(self._batch_size))


def run(options: Namespace) -> None:
    prepare_process()
    kinds = [kind for kind in KINDS if is_chosen(kind, options.only)]
    start_table(
        "Replay's speed",
        f"Microseconds to sample and gather a batch and set its priorities: the median of {options.repeats}"
        " turns.",
        *("Entries", "Batch", "Sampler", f"At {SMALL:,}", f"At {LARGE:,}", "Ratio"),
    )
    for kind in kinds:
        _time_sampling(kind, options.repeats)
    start_table(
        "Replay's memory",
        f"The megabytes that {SMALL:,} entries and their priorities add to a new process's resident memory.",
        *("Entries", "Just full", "After as many again", "Growth"),
    )
    for kind in kinds:
        # In this process, memory that was freed earlier would hide any growth.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            full, lapped = pool.submit(_megabytes_by_lap, kind).result()
        row(kind, figure(full), figure(lapped), f"{lapped / full - 1:.1%}")


def _time_sampling(kind: str, repeats: int) -> None:
    replays = FilledReplay(kind, SMALL), FilledReplay(kind, LARGE)
    for sampler in replays[0].samplers:
        turns = []
        for turn in range(1, repeats + 1):
            draws = (partial(replay.draw_batch, sampler) for replay in replays)
            turns.append([1e6 / calls_per_second(draw, SECONDS_A_TURN) for draw in draws])
            note(f"turn {turn}, {kind}, {sampler}: {' and '.join(map(figure, turns[-1]))} µs")
        small, large = map(median, zip(*turns, strict=True))
        row(kind, str(KINDS[kind][1]), sampler, figure(small), figure(large), figure(large / small))


def _resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def _megabytes_by_lap(kind: str) -> tuple[float, float]:
    prepare_process()
    empty = _resident_megabytes()
    replay = FilledReplay(kind, SMALL)
    full = _resident_megabytes()
    replay.add_a_lap()
    return full - empty, _resident_megabytes() - empty
