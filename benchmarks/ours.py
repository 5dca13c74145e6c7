"""Times real training through `doubleq train`. Snapshots are written as it goes, so they are the clock."""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.output import note
from benchmarks.processes import DOUBLEQ, run_child
from benchmarks.workloads import SCALE, Workload
from doubleq.records import RunFolder, snapshot_steps
from doubleq.settings import OnPolicySettings, ReplaySettings, Settings
from doubleq.training import timing
from doubleq.training.loop import LEAST_SECONDS_BETWEEN_CHECKPOINTS

# Snapshots are evenly spaced and all before the first is warm-up. Random actions make that part quick for
# an agent with replay; the others need it to be a smaller share, and their snapshots are tiny.
SNAPSHOTS_WITH_REPLAY, SNAPSHOTS_ON_POLICY = 4, 8
WARM_UP_CYCLES = 2


class Training(NamedTuple):
    record: dict[str, Any]
    # For each snapshot, from the one before the first step.
    steps: list[int]
    seconds_since_launch: list[float]

    @property
    def window_seconds(self) -> float:
        return self.seconds_since_launch[-1] - self.seconds_since_launch[1]

    @property
    def rate(self) -> float:
        return (self.steps[-1] - self.steps[1]) / self.window_seconds

    @property
    def window_has_checkpoint(self) -> bool:
        began, warm, *_, ended = self.seconds_since_launch
        return warm < began + LEAST_SECONDS_BETWEEN_CHECKPOINTS < ended


def train(workload: Workload, variables: Mapping[str, str] | None = None) -> Training:
    with TemporaryDirectory() as scratch:
        folder, launch = RunFolder(Path(scratch)), time.time()
        options = ["--scale", SCALE, "--out", folder.path, "--set", *workload.assignments]
        run_child([*DOUBLEQ, "train", workload.agent, workload.env, *options], variables)
        steps = snapshot_steps(folder.read_run())
        seconds = [folder.snapshot(step).stat().st_mtime - launch for step in steps]
        return Training(folder.read_record(), steps, seconds)


def cycle_steps(settings: Settings) -> int:
    """The fewest steps after which the pattern of acting and updating repeats."""
    if isinstance(settings, OnPolicySettings):
        return settings.envs * settings.rollout_steps
    steps_per_update = math.ceil(1 / settings.updates_per_step)
    return math.lcm(settings.envs, steps_per_update * getattr(settings, "policy_delay", 1))


def _least_random_steps(settings: Settings) -> int:
    """Enough for replay to hold a whole transition, in whole cycles."""
    if not isinstance(settings, ReplaySettings):
        return 0
    cycle = cycle_steps(settings)
    return math.ceil(settings.envs * (settings.lookahead + 1) / cycle) * cycle


def until_first_update(workload: Workload) -> Workload:
    """The shortest run that acts on its network and makes every kind of update."""
    settings = workload.resolve().settings
    random_steps = _least_random_steps(settings)
    shortest = workload.changed(f"steps={random_steps + cycle_steps(settings)}", "snapshots=1")
    return shortest.changed(f"learning_starts={random_steps}") if random_steps else shortest


def prepare(workload: Workload, seconds: float) -> Workload:
    """Compiles what the workload needs, and sizes it so that its window is about `seconds` of cycles."""
    note(f"{workload.name}: compiling and sizing")
    run = workload.resolve()
    steps_wanted = seconds / timing.measure(timing.shortened(run), "cpu").learning_step
    cycle, random_steps = cycle_steps(run.settings), _least_random_steps(run.settings)
    snapshots = SNAPSHOTS_WITH_REPLAY if random_steps else SNAPSHOTS_ON_POLICY
    warm_up = WARM_UP_CYCLES * cycle
    between = max(round(steps_wanted / (snapshots - 1) / cycle) * cycle, random_steps + warm_up)
    sized = workload.changed(f"steps={snapshots * between}", f"snapshots={snapshots}")
    return sized.changed(f"learning_starts={between - warm_up}") if random_steps else sized
