"""The final score against the value of each setting that a study sweeps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from doubleq.analysis import drawing
from doubleq.analysis.captions import setup
from doubleq.analysis.claims import Findings
from doubleq.analysis.intervals import mean_over_tasks
from doubleq.analysis.latex import escape, listing
from doubleq.analysis.paging import even_parts
from doubleq.analysis.study import Study
from doubleq.analysis.style import new_figure

ROWS_A_PAGE = 4
LEAST_LOGARITHMIC_SPREAD = 8
MOST_NAMED_NUMBERS = 6
CHARACTERS_ACROSS = 66
# How far agents are set apart, as a share of the axis, so that their intervals do not hide each other.
DODGE = 0.02


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    rows = {}
    # The plain agent stands for a value only on tasks where that value made no variant of it.
    for point in study.sweep:
        for env in study.shared_envs(point.agent):
            key = point.base, point.setting, point.value, env
            if key not in rows or point.agent != point.base:
                rows[key] = {
                    "base": point.base,
                    "setting": point.setting,
                    "setting_value": point.value,
                    "number": point.number,
                    "agent": point.agent,
                    "env": env,
                    "seeds": len(study.cells[point.agent, env]),
                } | mean_over_tasks(study.finals("score", point.agent, [env]))._asdict()
    return {"sensitivity": pd.DataFrame(rows.values())}


def findings(study: Study) -> Findings:
    settings = dict.fromkeys(point.setting for point in study.sweep)
    return Findings(
        {
            "setup": setup(study, agents=[point.agent for point in study.sweep]),
            "settings": listing(rf"\texttt{{{escape(setting)}}}" for setting in settings),
            "agents": listing(escape(look.label) for look in study.base_looks.values()),
        }
    )


def figures(study: Study) -> dict[str, Figure]:
    table = study.table("sensitivity")
    parts = even_parts(list(table["env"].unique()), drawing.PANEL_COLUMNS - 1)
    rows = [(points, envs) for _, points in table.groupby("setting", sort=False) for envs in parts]
    return drawing.pages(
        "sensitivity", (_page(study, page, len(parts[0])) for page in even_parts(rows, ROWS_A_PAGE))
    )


def _page(study: Study, rows: Sequence[tuple[pd.DataFrame, Sequence[str]]], columns: int) -> Figure:
    figure, grid = new_figure(len(rows), columns, height=2 * len(rows), width=min(1, 0.6 * columns))
    for (points, envs), panels in zip(rows, grid, strict=True):
        for env, axes in zip(envs, panels, strict=False):
            _panel(axes, study, points[points["env"] == env], columns)
            drawing.panel_title(axes, study.env_title(env), columns)
        for axes in panels[len(envs) :]:
            axes.remove()
        panels[0].set_ylabel("Final score")
    drawing.legend_below(figure, [drawing.line_key(look) for look in study.base_looks.values()])
    return figure


def _panel(axes: Axes, study: Study, points: pd.DataFrame, columns: int) -> None:
    numeric = points["number"].notna().all()
    points = points.assign(x=points["number"] if numeric else pd.factorize(points["setting_value"])[0])
    _value_axis(axes, points.drop_duplicates("x").sort_values("x"), numeric=numeric, columns=columns)
    scale, by_base = axes.xaxis.get_transform(), points.sort_values("x").groupby("base", sort=False)
    span = np.ptp(scale.transform(points["x"].to_numpy(float)))
    shifts = DODGE * span * np.linspace(-1, 1, len(by_base)) * (len(by_base) > 1)
    for shift, (base, rows) in zip(shifts, by_base, strict=True):
        look = study.base_looks[base]
        x = scale.inverted().transform(scale.transform(rows["x"].to_numpy(float)) + shift)
        axes.vlines(x, rows["low"], rows["high"], color=look.color, linewidth=0.9)
        line = (0, look.dashes) if numeric else "none"
        axes.plot(x, rows["value"], color=look.color, linestyle=line, marker="o", markersize=3.5)
    axes.margins(x=0.08 if numeric else 0.25)
    drawing.score_axis(axes)


def _value_axis(axes: Axes, ticks: pd.DataFrame, *, numeric: bool, columns: int) -> None:
    x = ticks["x"]
    axes.set_xlabel(drawing.plain(ticks["setting"].iloc[0]))
    if numeric and x.min() > 0 and x.max() >= LEAST_LOGARITHMIC_SPREAD * x.min():
        axes.set_xscale("log")
    places = axes.xaxis.get_transform().transform(x.to_numpy(float))
    narrowest_gap = np.diff(places).min() / np.ptp(places)
    if numeric and (len(x) > MOST_NAMED_NUMBERS or narrowest_gap < 0.1):
        return
    texts = x.map("{:g}".format) if numeric else ticks["setting_value"]
    labels = [drawing.plain(text, 16) for text in texts]
    crowded = max(map(len, labels)) + 1 > narrowest_gap * CHARACTERS_ACROSS / columns
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(x, labels, **slant)
    axes.xaxis.set_minor_locator(NullLocator())
