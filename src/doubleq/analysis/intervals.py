"""Student's intervals over seeds. Verdicts rest on these, as they widen properly when seeds are few."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

from doubleq.analysis.claims import CONFIDENCE, Estimate

# For each task, one number from each seed.
Samples = Sequence[np.ndarray]
# The chance that one end of an interval is on the wrong side of the truth.
TAIL = (1 - CONFIDENCE) / 2


def mean_over_tasks(samples: Samples) -> Estimate:
    """Tasks count equally and are fixed: only the seeds are random."""
    return _sum_of_means([sample / len(samples) for sample in samples])


def mean_difference(first: Samples, second: Samples) -> Estimate:
    """The first agent's mean over tasks less the second's. Their runs are independent."""
    return _sum_of_means([each / len(first) for each in first] + [-each / len(second) for each in second])


def least_mean(samples: Samples) -> Estimate:
    """The least of the tasks' means."""
    return _least([[sample] for sample in samples])


def least_difference(first: Samples, second: Samples) -> Estimate:
    """The least over tasks of the first agent's mean less the second's."""
    return _least([[one, -other] for one, other in zip(first, second, strict=True)])


def _least(tasks: Sequence[Samples]) -> Estimate:
    """The low end needs no correction, as it is wrong only if that of the truly least task is.

    Any task can bring the high end down by chance, so there they share the risk, after Bonferroni.
    """
    value, low, _ = np.min([_sum_of_means(task) for task in tasks], axis=0)
    high = np.min([_sum_of_means(task, TAIL / len(tasks)).high for task in tasks])
    return Estimate(float(value), float(low), float(high))


def _sum_of_means(samples: Samples, tail: float = TAIL) -> Estimate:
    """Welch's interval, with Satterthwaite's degrees of freedom."""
    value = float(sum(sample.mean() for sample in samples))
    sizes = np.array([sample.size for sample in samples])
    # Seeds that all tie, as untrained agents do, show no more of the spread than one seed does.
    if sizes.min() < 2 or not math.isfinite(value) or not any(np.ptp(sample) for sample in samples):
        return Estimate(value, math.nan, math.nan)
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    freedom = 1 / ((variances / variances.sum()) ** 2 / (sizes - 1)).sum()
    margin = float(stats.t.ppf(1 - tail, freedom) * np.sqrt(variances.sum()))
    return Estimate(value, value - margin, value + margin)
