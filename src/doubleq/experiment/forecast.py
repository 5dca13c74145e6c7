"""How much training is left in a whole workflow."""

import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from doubleq.manifest import PlannedRun
from doubleq.records import RunFolder
from doubleq.settings import OffPolicySettings, QLearningSettings, Settings

# Rough milliseconds to learn from one sample. Only the ratios matter.
SAMPLE_COST = {"none": 0.003, "data_efficient": 0.08, "nature": 0.35}


def relative_cost(settings: Settings) -> float:
    simulator = 0.4 if settings.protocol else 0.1
    if isinstance(settings, QLearningSettings):
        passes = 1 + settings.noisy + settings.spr_steps
        samples = settings.updates_per_step * settings.batch_size * passes
    elif isinstance(settings, OffPolicySettings):
        samples = settings.updates_per_step * settings.batch_size * (2 + settings.critics)
    else:
        samples = getattr(settings, "epochs", 1)
    return settings.steps * (simulator + samples * SAMPLE_COST[settings.encoder])


class Forecast:
    """Extrapolates from the snapshots that have appeared since it was made."""

    def __init__(self, runs: Iterable[PlannedRun], results: Path) -> None:
        self._runs = [(RunFolder(results / planned.folder), planned.run.settings) for planned in runs]
        self._start, self._at_start = time.monotonic(), self._cost_left()

    def _cost_left(self) -> float:
        left = 0.0
        for folder, settings in self._runs:
            if not folder.is_finished():
                after_first = max(0, len(list(folder.snapshot(0).parent.glob("*.pt"))) - 1)
                left += relative_cost(settings) * (1 - after_first / settings.snapshots)
        return left

    def line(self) -> str | None:
        """None until there is progress to go by, and once training is over."""
        left = self._cost_left()
        if not 0 < left < self._at_start:
            return None
        seconds = (time.monotonic() - self._start) * left / (self._at_start - left)
        done = 1 - left / self._at_start
        return f"{done:.0%} of all training done, about {timedelta(seconds=round(seconds))} left"
