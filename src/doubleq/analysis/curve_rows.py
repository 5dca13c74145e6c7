"""Learning curves with a row of panels for each group of agents."""

from collections.abc import Callable, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from doubleq.analysis import drawing
from doubleq.analysis.groups import Group, groups_of
from doubleq.analysis.paging import even_parts
from doubleq.analysis.study import Study
from doubleq.analysis.style import TEXT_WIDTH_INCHES, new_figure

ROWS_A_PAGE = 3
PANEL_INCHES, LABEL_INCHES = 1.3, 0.75
# Lays out the horizontal axis of one environment's panel.
TimeAxis = Callable[[Axes, str], None]


def curve_rows(study: Study, curves: pd.DataFrame, time_axis: TimeAxis) -> list[Figure]:
    """A task has the same axes in every row, so that groups compare."""
    parts = even_parts(study.envs, drawing.PANEL_COLUMNS)
    rows = [
        (group, envs)
        for envs in parts
        for group in groups_of(study)
        if any((agent, env) in study.cells for agent in group.looks for env in envs)
    ]
    return [_page(study, curves, page, len(parts[0]), time_axis) for page in even_parts(rows, ROWS_A_PAGE)]


def _page(
    study: Study,
    curves: pd.DataFrame,
    rows: Sequence[tuple[Group, Sequence[str]]],
    columns: int,
    time_axis: TimeAxis,
) -> Figure:
    width = min(1, 4.2 * columns / TEXT_WIDTH_INCHES)
    figure, grid = new_figure(2 * len(rows), columns, height=1, width=width)
    layout, heights = grid[0, 0].get_gridspec(), []
    for index, (group, envs) in enumerate(rows):
        for axes in (*grid[2 * index], *grid[2 * index + 1, len(envs) :]):
            axes.remove()
        heights += [_heading(figure.add_subplot(layout[2 * index, :]), group), PANEL_INCHES]
        for env, axes in zip(envs, grid[2 * index + 1], strict=False):
            _panel(axes, curves[curves["env"] == env], group)
            time_axis(axes, env)
            drawing.panel_title(axes, study.env_title(env), columns)
        next(axes for axes in grid[2 * index + 1] if axes.axison).set_ylabel("Return")
    layout.set_height_ratios(heights)
    figure.set_figheight(sum(heights) + LABEL_INCHES * len(rows))
    return figure


def _heading(axes: Axes, group: Group) -> float:
    """Fills the axes with the group's legend, and returns the inches that it needs."""
    figure = axes.get_figure(root=True)
    assert figure
    legend = axes.legend(
        **drawing.legend_entries(figure, [drawing.line_key(look) for look in group.looks.values()]),
        title=drawing.plain(group.title, 60),
        title_fontproperties={"weight": "bold", "size": 8},
        loc="center",
        borderpad=0,
    )
    legend.set_in_layout(False)
    axes.set_axis_off()
    return legend.get_window_extent().height / figure.dpi


def _panel(axes: Axes, curves: pd.DataFrame, group: Group) -> None:
    shown = curves[curves["agent"].isin(group.looks)]
    drawing.lines(axes, shown, group.looks, linewidth=1.1)
    if shown.empty:
        drawing.note(axes, "Not run")
        axes.set_axis_off()
    for edge in ("line", "low", "high"):
        axes.update_datalim(curves[["time", edge]].to_numpy())
    axes.autoscale()
    drawing.score_axis(axes)
