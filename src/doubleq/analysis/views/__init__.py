"""The views from which a study's section is built. Each has a template of the same name in paper/views."""

from collections.abc import Mapping
from typing import Protocol

import pandas as pd
from matplotlib.figure import Figure

from doubleq.analysis.claims import Findings
from doubleq.analysis.study import Study
from doubleq.analysis.views import (
    ablations,
    atari100k,
    benchmark,
    bias,
    critics,
    curves,
    double_gain,
    gaits,
    games,
    median,
    sensitivity,
    statistics,
    values,
    wall_clock,
)


class ViewModule(Protocol):
    def estimate(self, study: Study) -> dict[str, pd.DataFrame]:
        """Tables to write under these names. The other two read them back with `study.table`."""

    def findings(self, study: Study) -> Findings:
        r"""LaTeX for each of the template's `\own{<view>.<key>}`, and claims."""

    def figures(self, study: Study) -> dict[str, Figure]:
        r"""A figure for each of the template's `\studyplot{<name>}`."""


VIEWS: Mapping[str, ViewModule] = {
    "ablations": ablations,
    "atari100k": atari100k,
    "benchmark": benchmark,
    "bias": bias,
    "critics": critics,
    "curves": curves,
    "double_gain": double_gain,
    "gaits": gaits,
    "games": games,
    "median": median,
    "sensitivity": sensitivity,
    "statistics": statistics,
    "values": values,
    "wall_clock": wall_clock,
}
