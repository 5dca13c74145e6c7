"""The median human-normalized score against frames: Figure 1 of Hessel et al. (2018)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from doubleq.analysis import drawing
from doubleq.analysis.bands import WINDOW, band, moving_average
from doubleq.analysis.captions import setup
from doubleq.analysis.claims import Claim, Estimate, Findings, above
from doubleq.analysis.intervals import mean_difference, mean_over_tasks
from doubleq.analysis.latex import counted, escape, flag, floating_table, listing, number, with_interval
from doubleq.analysis.looks import Look
from doubleq.analysis.study import Study
from doubleq.analysis.style import new_figure

SOURCE = "Hessel et al. 2018"


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    rows = study.snapshots[study.snapshots["env"].isin(study.shared_envs())]
    medians = rows.groupby(["agent", "seed", "time"], sort=False)["normalized"].median().reset_index()
    medians["smoothed"] = medians.groupby(["agent", "seed"])["normalized"].transform(moving_average)
    return {"median_curves": band(medians, "smoothed", ["agent"])}


def final_medians(study: Study, agent: str) -> np.ndarray:
    """Each seed's median over games. No two seeds share a run, so these are independent."""
    return np.median(study.finals("normalized", agent, study.shared_envs()), axis=0)


def lead(study: Study, agent: str, other: str) -> Estimate:
    return mean_difference([final_medians(study, agent)], [final_medians(study, other)])


def described(study: Study, reference: str) -> dict[str, str]:
    """The caption's parts, and a table of final medians beside that of `reference`."""
    several = len(study.agents) > 1
    header = ["Agent", "Final median", *[rf"Less that of \agentcell{{{study.label(reference)}}}"] * several]
    rows = [
        [
            rf"\agentcell{{{study.label(agent)}}}",
            with_interval(mean_over_tasks([final_medians(study, agent)])),
            *["" if agent == reference else with_interval(lead(study, agent, reference))] * several,
        ]
        for agent in study.agents
    ]
    return {
        "setup": setup(study, study.shared_envs()),
        "games": counted(len(study.shared_envs()), "game"),
        "window": number(WINDOW),
        "table": floating_table(header, rows, "l" + "r" * (len(header) - 1)),
    }


def game_by_game(study: Study) -> dict[str, str]:
    """How many games Rainbow wins, and which it loses: a median can hide those."""
    envs = study.shared_envs()
    rainbow, dqn = (np.mean(study.finals("score", agent, envs), axis=1) for agent in ("rainbow", "dqn"))
    lost = [escape(study.env_title(env)) for env, behind in zip(envs, rainbow < dqn, strict=True) if behind]
    return {"wins": number(int((rainbow > dqn).sum())), "loses": flag(lost), "lost": listing(lost)}


def findings(study: Study) -> Findings:
    paired = {"dqn", "rainbow"} <= set(study.agents)
    values = described(study, "dqn" if paired else study.agents[0]) | {"paired": flag(paired)}
    if not paired:
        return Findings(values)
    claim = Claim(
        "rainbow_above_dqn",
        "Rainbow ends above DQN (gap in median human-normalized score)",
        f"{SOURCE}, Fig. 1",
        above(0),
        lead(study, "rainbow", "dqn"),
    )
    return Findings(values | game_by_game(study) | {"lead": with_interval(claim.measured)}, [claim])


def figures(study: Study) -> dict[str, Figure]:
    return {"median": draw(study, study.looks)}


def draw(study: Study, looks: Mapping[str, Look]) -> Figure:
    figure, ((axes,),) = new_figure(
        height=2.7 if len(looks) > 4 else 2.2, width=1 if len(looks) > 4 else 0.75
    )
    drawing.lines(axes, study.table("median_curves"), looks)
    drawing.time_axis(axes, atari=True)
    axes.set_ylabel("Median human-\nnormalized score")
    drawing.legend_below(figure, [drawing.line_key(look) for look in looks.values()])
    return figure
