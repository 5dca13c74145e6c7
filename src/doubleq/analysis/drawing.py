"""Marks and layouts that the studies' figures share."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from doubleq.analysis.characters import code_point
from doubleq.analysis.looks import Look
from doubleq.analysis.paging import even_parts
from doubleq.analysis.study import Study
from doubleq.analysis.style import FONT, GREY, TEXT_WIDTH_INCHES, new_figure

PANEL_COLUMNS = 4


def plain(text: str, width: int = 30) -> str:
    """A user's text: wrapped, never read as mathematics, and with code points for what the font lacks."""
    font = get_font(findfont(FONT))
    known = (c if c.isspace() or font.get_char_index(ord(c)) else code_point(c) for c in text)
    return textwrap.fill(" ".join("".join(known).split()), width).replace("$", r"\$")


def pages(name: str, figures: Iterable[Figure]) -> dict[str, Figure]:
    r"""The names by which the paper's `\studyplot` finds a figure that goes on over several pages."""
    return {name + f"_{page}" * (page > 1): figure for page, figure in enumerate(figures, 1)}


def lines(
    axes: Axes, curves: pd.DataFrame, looks: Mapping[str, Look], x: str = "time", **options: Any
) -> None:
    """Each agent's `line`, with its band from `low` to `high`."""
    if curves["line"].isna().all():
        return
    sns.lineplot(
        curves,
        x=x,
        y="line",
        hue="agent",
        style="agent",
        palette={agent: look.color for agent, look in looks.items()},
        dashes={agent: look.dashes or "" for agent, look in looks.items()},
        estimator=None,
        legend=False,
        ax=axes,
        **options,
    )
    opacity = 0.18 if len(looks) <= 5 else 0.1
    for agent, rows in curves.groupby("agent", sort=False):
        axes.fill_between(rows[x], rows["low"], rows["high"], color=looks[agent].color, alpha=opacity, lw=0)
    axes.set(xlabel="", ylabel="")


def time_axis(axes: Axes, *, atari: bool, labelled: bool = True) -> None:
    axes.set_xlabel(("Frames" if atari else "Steps") if labelled else "")
    axes.margins(x=0.02)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def grid_time_axis(axes: Axes, study: Study, envs: Sequence[str], index: int, columns: int) -> None:
    """Of the panel for `envs[index]`. Only a column's lowest is labelled, unless frames and steps mix."""
    atari = [bool(study.games[env]) for env in envs]
    time_axis(axes, atari=atari[index], labelled=len(set(atari)) > 1 or index + columns >= len(envs))


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1))


def line_key(look: Look) -> Line2D:
    return Line2D([], [], color=look.color, linestyle=(0, look.dashes), label=plain(look.label))


def legend_entries(figure: Figure, keys: Sequence[Artist]) -> dict[str, Any]:
    """The arguments for a legend with as many columns as fit across the figure."""
    labels = [str(key.get_label()) for key in keys]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    fitting = max(1, int(figure.get_figwidth() / (0.6 + 0.062 * longest)))
    if sum(0.6 + 0.062 * len(label) for label in labels) <= figure.get_figwidth():
        fitting = len(keys)
    rows = math.ceil(len(keys) / fitting)
    return {"handles": keys, "labels": labels, "ncols": math.ceil(len(keys) / rows), "handlelength": 2.6}


def legend_below(figure: Figure, keys: Sequence[Artist]) -> None:
    """The figure grows by the legend's height, so that many agents do not squeeze the panels."""
    legend = figure.legend(**legend_entries(figure, keys), loc="outside lower center")
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def note(axes: Axes, text: str) -> None:
    """Says why a panel is empty."""
    axes.text(0.5, 0.5, text, ha="center", color=GREY, transform=axes.transAxes)


def agent_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Names the rows 0, 1, ... from the top down."""
    axes.set_yticks(range(len(labels)), [plain(label) for label in labels])
    axes.set(ylim=(len(labels) - 0.5, -0.5), ylabel="")


def row_height(labels: Iterable[str]) -> float:
    """Inches for each row of `agent_rows`."""
    return 0.09 + 0.12 * max(plain(label).count("\n") + 1 for label in labels)


def reference_line(axes: Axes, level: float) -> None:
    axes.axvline(level, color=GREY, linewidth=0.7, zorder=0)


def task_grid(study: Study, curves: pd.DataFrame, envs: Sequence[str], ylabel: str) -> Figure:
    """A panel of learning curves for each of `envs`."""
    columns = len(even_parts(envs, PANEL_COLUMNS)[0])
    rows = math.ceil(len(envs) / columns)
    panel_height = 1.8 if rows == 1 else min(1.4, 7 / rows)
    width = min(1, 4.2 * columns / TEXT_WIDTH_INCHES)
    figure, grid = new_figure(rows, columns, height=0.25 + panel_height * rows, width=width)
    for index, (env, axes) in enumerate(zip(envs, grid.flat, strict=False)):
        lines(axes, curves[curves["env"] == env], study.looks, linewidth=1.3 if rows == 1 else 0.9)
        grid_time_axis(axes, study, envs, index, columns)
        panel_title(axes, study.env_title(env), columns)
        axes.set_ylabel("" if index % columns else ylabel)
        score_axis(axes)
    for axes in grid.flat[len(envs) :]:
        axes.remove()
    legend_below(figure, [line_key(look) for look in study.looks.values()])
    return figure


def panel_title(axes: Axes, title: str, columns: int) -> None:
    axes.set_title(plain(title, 68 // columns), fontsize=8 if columns == PANEL_COLUMNS else 9)


def score_axis(axes: Axes) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    if max(map(abs, axes.get_ylim())) >= 10_000:
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
