"""Learning curves on each task, and the final returns."""

import functools

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from doubleq.analysis.bands import band
from doubleq.analysis.captions import setup
from doubleq.analysis.claims import Findings
from doubleq.analysis.curve_rows import curve_rows
from doubleq.analysis.drawing import PANEL_COLUMNS, pages, task_grid, time_axis
from doubleq.analysis.groups import groups_of
from doubleq.analysis.intervals import mean_over_tasks
from doubleq.analysis.latex import flag, interval, number, significant
from doubleq.analysis.paging import even_parts
from doubleq.analysis.score_table import task_table
from doubleq.analysis.study import Study

PANELS_A_PAGE = 28
FINAL_HEADER = ["Seeds", "Final return", "Interval"]


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    finals = [
        {"agent": agent, "env": env, "seeds": len(study.cells[agent, env])}
        | mean_over_tasks(study.finals("score", agent, [env]))._asdict()
        for env in study.envs
        for agent in study.agents
        if (agent, env) in study.cells
    ]
    return {
        "score_curves": band(study.snapshots, "score", ["agent", "env"]),
        "final_scores": pd.DataFrame(finals),
    }


def final_cells(study: Study, agent: str, env: str) -> list[str]:
    final = mean_over_tasks(study.finals("score", agent, [env]))
    return [number(len(study.cells[agent, env])), significant(final.value), interval(final)]


def findings(study: Study) -> Findings:
    return Findings(
        {
            "setup": setup(study),
            "table": task_table(study, FINAL_HEADER, functools.partial(final_cells, study)),
            "has_table": flag("benchmark" not in study.views),
            "grouped": flag(len(groups_of(study)) > 1),
        }
    )


def figures(study: Study) -> dict[str, Figure]:
    if len(groups_of(study)) == 1 and not study.sweep:
        return pages("curves", grids(study, "Return"))

    def steps_axis(axes: Axes, env: str) -> None:
        time_axis(axes, atari=bool(study.games[env]))

    return pages("curves", curve_rows(study, study.table("score_curves"), steps_axis))


def grids(study: Study, ylabel: str) -> list[Figure]:
    curves = study.table("score_curves")
    parts = even_parts(study.envs, PANELS_A_PAGE, PANEL_COLUMNS)
    return [task_grid(study, curves, envs, ylabel) for envs in parts]
