"""How much training is left in a whole workflow."""

import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from doubleq.experiment.costs import training_cost
from doubleq.experiment.stored import snapshots_in
from doubleq.manifest import PlannedRun
from doubleq.records import RunFolder


class Forecast:
    """Extrapolates from the snapshots that have appeared since it was made."""

    def __init__(self, runs: Iterable[PlannedRun], results: Path) -> None:
        self._runs = [(RunFolder(results / planned.folder), planned.run) for planned in runs]
        self._start, self._at_start = time.monotonic(), self._cost_left()

    def _cost_left(self) -> float:
        left = 0.0
        for folder, run in self._runs:
            if not folder.is_finished():
                after_first = max(0, len(snapshots_in(folder)) - 1)
                left += training_cost(run).seconds * (1 - after_first / run.settings.snapshots)
        return left

    def line(self) -> str | None:
        """None until there is progress to go by, and once training is over."""
        left = self._cost_left()
        if not 0 < left < self._at_start:
            return None
        seconds = (time.monotonic() - self._start) * left / (self._at_start - left)
        done = 1 - left / self._at_start
        return f"{done:.0%} of all training done, about {timedelta(seconds=round(seconds))} left"
