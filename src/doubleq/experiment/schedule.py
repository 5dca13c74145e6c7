"""How long jobs take together, when they start as the workflow starts them."""

import heapq
from collections.abc import Iterable

from doubleq.experiment.costs import Cost


def simulate(jobs: Iterable[Cost], cores: int, memory: int) -> tuple[float, int]:
    """The seconds until the last job ends, and the peak memory. The longest job that fits starts first."""
    waiting = sorted(jobs, reverse=True)
    running: list[tuple[float, int]] = []
    now, used, peak = 0.0, 0, 0
    while waiting or running:
        fitting = (job for job in waiting if not running or used + job.memory <= memory)
        if len(running) < cores and (job := next(fitting, None)):
            waiting.remove(job)
            heapq.heappush(running, (now + job.seconds, job.memory))
            used += job.memory
            peak = max(peak, used)
        else:
            now, freed = heapq.heappop(running)
            used -= freed
    return now, peak
