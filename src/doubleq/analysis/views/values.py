"""Value estimates against true values, above the scores: Figure 3 of van Hasselt et al. (2016)."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from doubleq.analysis import drawing
from doubleq.analysis.bands import QUANTILES, band
from doubleq.analysis.captions import setup, task_noun, value_caveats
from doubleq.analysis.claims import Claim, Estimate, Findings
from doubleq.analysis.intervals import mean_difference, mean_over_tasks
from doubleq.analysis.latex import counted, escape, flag, listing, number, significant, with_interval
from doubleq.analysis.paging import even_parts
from doubleq.analysis.score_table import task_table
from doubleq.analysis.study import Study
from doubleq.analysis.style import GREY, new_figure
from doubleq.analysis.views.double_claims import (
    DQN_AND_DOUBLE,
    Pair,
    bias_claims,
    every_task_claims,
    score_claim,
)
from doubleq.data import published

QUANTITIES = ("value_estimate", "true_value", "score")
TASKS_A_PAGE = 8
MOST_MARKERS = 12
RANDOM_PLAY: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.9}


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    return {"value_curves": value_curves(study)}


def value_curves(study: Study) -> pd.DataFrame:
    bands = {name: band(study.snapshots, name, ["agent", "env"], quantiles=True) for name in QUANTITIES}
    return pd.concat(bands, names=["quantity"]).reset_index("quantity")


def findings(study: Study) -> Findings:
    paired = study.shared_envs(*DQN_AND_DOUBLE.agents)
    values = described(study) | {"paired": flag(paired), "several": flag(len(paired) > 1)}
    if not paired:
        return Findings(values)
    claims = [*bias_claims(study, DQN_AND_DOUBLE), *every_task_claims(study), score_claim(study)]
    return Findings(values | compared(study, DQN_AND_DOUBLE, claims) | _task_by_task(study), claims)


def described(study: Study) -> dict[str, str]:
    """The caption's parts, and the table of final values."""

    def cells(agent: str, env: str) -> list[str]:
        guess, truth, score, bias = (
            mean_over_tasks(study.finals(column, agent, [env])) for column in (*QUANTITIES, "bias")
        )
        return [
            significant(guess.value),
            significant(truth.value),
            with_interval(bias),
            significant(score.value),
        ]

    return {
        "setup": setup(study),
        "caveats": value_caveats(study),
        "table": task_table(
            study, ["Estimate", "True value", "Bias", "Score"], cells, task_noun(study).title()
        ),
        "quantiles": " to ".join(rf"{number(100 * share)}\%" for share in QUANTILES),
    }


def compared(study: Study, pair: Pair, claims: Sequence[Claim]) -> dict[str, str]:
    """The claims' measurements, and on how many tasks the biases go their way."""
    envs = study.shared_envs(*pair.agents)
    single, double = ([seeds.mean() for seeds in study.finals("bias", agent, envs)] for agent in pair.agents)
    return {claim.key: with_interval(claim.measured) for claim in claims} | {
        "task": task_noun(study),
        "tasks": counted(len(envs), task_noun(study)),
        "overestimated": number(sum(bias > 0 for bias in single)),
        "reduced": number(sum(ours < theirs for ours, theirs in zip(double, single, strict=True))),
    }


def _task_by_task(study: Study) -> dict[str, str]:
    """How many of DQN's runs overestimate, and which tasks keep a claim about every task from holding."""
    envs = study.shared_envs(*DQN_AND_DOUBLE.agents)
    single, double = (study.finals("bias", agent, envs) for agent in DQN_AND_DOUBLE.agents)

    def in_doubt(estimates: Sequence[Estimate]) -> str:
        doubtful = (env for env, each in zip(envs, estimates, strict=True) if not each.low > 0)
        return listing(escape(study.env_title(env)) for env in doubtful)

    gaps = [mean_difference([one], [other]) for one, other in zip(single, double, strict=True)]
    return {
        "runs": counted(sum(map(len, single)), "run"),
        "overestimating_runs": number(sum(int((seeds > 0).sum()) for seeds in single)),
        "bias_in_doubt": in_doubt([mean_over_tasks([seeds]) for seeds in single]),
        "gap_in_doubt": in_doubt(gaps),
    }


def figures(study: Study) -> dict[str, Figure]:
    return drawing.pages("values", draw(study, study.table("value_curves")))


def draw(study: Study, curves: pd.DataFrame) -> list[Figure]:
    return [_page(study, curves, envs) for envs in even_parts(study.envs, TASKS_A_PAGE)]


def _page(study: Study, curves: pd.DataFrame, envs: Sequence[str]) -> Figure:
    columns = len(even_parts(envs, drawing.PANEL_COLUMNS)[0])
    blocks = math.ceil(len(envs) / columns)
    figure, grid = new_figure(
        2 * blocks,
        columns,
        height=2.9 if blocks == 1 else 6.9,
        width=min(1, 0.7 * columns),
        height_ratios=[3, 2] * blocks,
    )
    humans = published("human_scores")
    random = {env: float(humans[game]["random"]) for env in envs if (game := study.games[env]) in humans}
    panels = list(zip(grid[::2].flat, grid[1::2].flat, strict=True))
    for index, (env, (above, below)) in enumerate(zip(envs, panels, strict=False)):
        guess, truth, score = (
            curves[(curves["env"] == env) & (curves["quantity"] == name)] for name in QUANTITIES
        )
        _draw_values(above, study, guess, truth)
        drawing.lines(below, score, study.looks)
        if env in random:
            below.axhline(random[env], **RANDOM_PLAY, zorder=0)
        drawing.score_axis(below)
        above.sharex(below)
        drawing.grid_time_axis(below, study, envs, index, columns)
        above.tick_params(labelbottom=False)
        drawing.panel_title(above, study.env_title(env), columns)
        if index % columns == 0:
            above.set_ylabel("Value")
            below.set_ylabel("Score")
    for above, below in panels[len(envs) :]:
        above.remove()
        below.remove()
    kinds = [
        Line2D([], [], color=GREY, label="Estimate"),
        Line2D([], [], color=GREY, label="True value", lw=0.6, marker="o", markersize=3, mfc="white"),
        *[Line2D([], [], **RANDOM_PLAY, label="Random play")] * bool(random),
    ]
    figure.align_ylabels()
    drawing.legend_below(figure, [*map(drawing.line_key, study.looks.values()), *kinds])
    return figure


def _draw_values(axes: Axes, study: Study, guess: pd.DataFrame, truth: pd.DataFrame) -> None:
    if truth["line"].isna().all():
        drawing.note(axes, "No whole returns")
    drawing.lines(axes, truth, study.looks, linewidth=0.6)
    for line in axes.lines:
        stride = 1 + len(line.get_path()) // MOST_MARKERS
        line.set(marker="o", markersize=3, mfc="white", mec=line.get_color(), mew=0.7, markevery=stride)
    drawing.lines(axes, guess, study.looks)
    # Estimates that blow up would flatten all else.
    if guess["line"].max() > 10 * max(1, truth["line"].abs().max()):
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.autoscale(axis="y")
