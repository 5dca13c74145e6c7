"""Claims and their computed verdicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scipy import stats

Verdict = Literal["reproduced", "contradicted", "inconclusive"]
CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A measurement and its interval, whose ends are NaN where the data give none."""

    value: float
    low: float
    high: float

    @classmethod
    def exact(cls, value: float) -> Estimate:
        """A computed quantity with no sampling error."""
        return cls(float(value), float(value), float(value))

    @classmethod
    def from_summary(cls, mean: float, standard_error: float, count: int) -> Estimate:
        """Student's interval for a mean of `count` independent runs."""
        margin = stats.t.ppf((1 + CONFIDENCE) / 2, count - 1) * standard_error
        return cls(float(mean), float(mean - margin), float(mean + margin))


class Expected(NamedTuple):
    """The open range in which a claim puts the measured quantity."""

    text: str
    low: float
    high: float


def above(threshold: float) -> Expected:
    return Expected(f"> {threshold:.4g}", threshold, math.inf)


def below(threshold: float) -> Expected:
    return Expected(f"< {threshold:.4g}", -math.inf, threshold)


def near(value: float, tolerance: float) -> Expected:
    return Expected(f"{value:.4g} ± {tolerance:.2g}", value - tolerance, value + tolerance)


@dataclass(frozen=True)
class Claim:
    r"""A statement from the literature beside our measurement. The paper's `\verdict` finds it by `key`."""

    key: str
    statement: str
    source: str
    expected: Expected
    measured: Estimate

    @property
    def verdict(self) -> Verdict:
        """Reproduced if the interval lies inside the expected range, contradicted if wholly outside."""
        if self.expected.low < self.measured.low and self.measured.high < self.expected.high:
            return "reproduced"
        if self.measured.high <= self.expected.low or self.measured.low >= self.expected.high:
            return "contradicted"
        return "inconclusive"


@dataclass(frozen=True)
class Findings:
    r"""What one topic gives the report: LaTeX for each `\val{key}`, and claims."""

    values: Mapping[str, str]
    claims: Sequence[Claim] = field(default_factory=tuple)
