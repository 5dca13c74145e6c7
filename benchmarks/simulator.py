"""The section `simulator`: how near the on-policy agents come to the bare simulator's rate.

The two take turns every rollout, so that both see the same machine however its speed drifts.
"""

import itertools
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import hardware
from benchmarks.ours import cycle_steps
from benchmarks.output import figure, is_chosen, row, start_table
from benchmarks.workloads import HEADLINE
from doubleq.records import RunFolder
from doubleq.settings import OnPolicySettings, Run
from doubleq.training.machine import prepare_process
from doubleq.training.trainer import Trainer

WARM_UP_ROLLOUTS = 4


def run(options: Namespace) -> None:
    prepare_process()
    start_table(
        "On-policy agents, against the simulator",
        f"Steps a second, as the median of {options.repeats} turns. {hardware.SIMULATOR_EXPLANATION}",
        *("Work", "doubleq", "Bare simulator", "Share of it", "In each turn"),
    )
    for workload in (workload for group in HEADLINE for workload in group.workloads):
        run = workload.changed(*options.assignments).resolve()
        if isinstance(run.settings, OnPolicySettings) and is_chosen(workload.name, options.only):
            turns = [_rates(run, options.seconds) for _ in range(options.repeats)]
            shares = [ours / bare for ours, bare in turns]
            rates = (figure(median(side)) for side in zip(*turns, strict=True))
            row(workload.name, *rates, f"{median(shares):.0%}", ", ".join(f"{share:.0%}" for share in shares))


def _rates(run: Run, seconds: float) -> tuple[float, float]:
    settings, steps = run.settings, cycle_steps(run.settings)
    bare = itertools.cycle(hardware.steppers(run))
    with TemporaryDirectory() as scratch, closing(Trainer(run, RunFolder(Path(scratch)))) as trainer:
        _seconds_of(trainer.advance, WARM_UP_ROLLOUTS * steps // settings.envs)
        training, simulating, total_steps = 0.0, 0.0, 0
        while training + simulating < seconds:
            training += _seconds_of(trainer.advance, steps // settings.envs)
            simulating += _seconds_of(lambda: next(bare)(), steps)
            total_steps += steps
    return total_steps / training, total_steps / simulating


def _seconds_of(action: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        action()
    return time.perf_counter() - start
