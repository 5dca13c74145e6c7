"""Return against the time spent training."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from doubleq.analysis.bands import band
from doubleq.analysis.captions import machines, setup
from doubleq.analysis.claims import Findings
from doubleq.analysis.curve_rows import curve_rows
from doubleq.analysis.drawing import pages
from doubleq.analysis.latex import flag, listing, number, significant
from doubleq.analysis.score_table import task_table
from doubleq.analysis.study import Study

# Where agents' training times differ by more than this factor, the axis is logarithmic.
MOST_LINEAR_SPREAD = 5
UNITS = {"Hours": 3600, "Minutes": 60, "Seconds": 1}


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    rows = study.table("scores").merge(study.table("times"))
    curves = band(rows.assign(time=rows["step"]), "score", ["agent", "env"]).rename(columns={"time": "step"})
    seconds = rows.groupby(["agent", "env", "step"], as_index=False)["seconds"].mean()
    return {"time_curves": curves.merge(seconds)}


def findings(study: Study) -> Findings:
    ends = study.table("time_curves").groupby(["agent", "env"]).last()

    def cells(agent: str, env: str) -> list[str]:
        steps, seconds = ends.loc[(agent, env), ["step", "seconds"]]
        return [number(steps), significant(seconds / 60), significant(steps / seconds) if seconds else "--"]

    used = machines(study.table("runs"))
    return Findings(
        {
            "setup": setup(study),
            "table": task_table(study, ["Steps", "Minutes", "Steps a second"], cells),
            "machines": listing(used),
            "mixed": flag(len(used) > 1),
            "interpolated": flag(study.table("times")["interpolated"].any()),
            "logarithmic": flag(_logarithmic(study)),
        }
    )


def _logarithmic(study: Study) -> bool:
    ends = study.table("time_curves").groupby(["env", "agent"])["seconds"].max().groupby("env")
    return bool((ends.max() > MOST_LINEAR_SPREAD * ends.min()).any())


def figures(study: Study) -> dict[str, Figure]:
    curves, logarithmic = study.table("time_curves"), _logarithmic(study)
    longest = curves["seconds"].max()
    unit = next((unit for unit, seconds in UNITS.items() if longest >= 2 * seconds), "Seconds")
    curves = curves.assign(time=curves["seconds"] / UNITS[unit])

    def time_axis(axes: Axes, env: str) -> None:
        axes.set_xlabel(unit)
        if logarithmic:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(numticks=10))
            axes.xaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_locator=NullLocator())

    return pages(
        "wall_clock", curve_rows(study, curves[curves["time"] > 0] if logarithmic else curves, time_axis)
    )
