"""Our agents beside the published results of the Atari 100k benchmark, always over the same games."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, MaxNLocator

from doubleq.analysis import bootstrap, drawing
from doubleq.analysis.captions import setup
from doubleq.analysis.claims import Findings
from doubleq.analysis.latex import flag, listing, number
from doubleq.analysis.normalize import human_normalized, published_scores
from doubleq.analysis.paging import even_parts
from doubleq.analysis.score_table import our_columns, published_columns, score_table
from doubleq.analysis.study import Study
from doubleq.analysis.style import new_figure
from doubleq.analysis.views import curves
from doubleq.analysis.views.atari100k_claims import GAMES, checks
from doubleq.data import published
from doubleq.records import snapshot_steps
from doubleq.settings import AtariProtocol

STEPS = 100_000
PUBLISHED_COLOUR = "#BBBBBB"
STATISTICS = {"Median": bootstrap.median, "Mean": bootstrap.mean, "IQM": bootstrap.interquartile_mean}


def _groups(study: Study) -> dict[tuple[str, ...], list[str]]:
    """The agents that played each set of games."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for agent in study.agents:
        groups.setdefault(tuple(study.shared_envs(agent)), []).append(agent)
    return groups


def _departures(study: Study, agent: str) -> list[str]:
    """How the agent's runs differ from the benchmark's."""
    runs = [study.cells[agent, env][0].run for env in study.shared_envs(agent)]
    steps = snapshot_steps(runs[0])[-1]
    other_protocol = any(run.settings.protocol != AtariProtocol() for run in runs)
    return [f"{steps:,} steps"] * (steps != STEPS) + ["other protocol"] * other_protocol


def _label(study: Study, agent: str) -> str:
    return f"{study.looks[agent].label} ({', '.join(['ours', *_departures(study, agent)])})"


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    theirs = published_scores("atari100k_scores").apply(human_normalized)
    rows = []
    for group, (envs, agents) in enumerate(_groups(study).items()):
        for agent in agents:
            games = study.finals("normalized", agent, envs)
            rows.append((group, len(envs), "ours", agent, *(float(f(games)) for f in STATISTICS.values())))
        for agent, means in theirs.loc[[study.games[env] for env in envs]].items():
            # The IQM pools runs, so it cannot be worked out from the means of a subset.
            iqm = float(published("atari100k_agents")[agent]["iqm"]) if len(envs) == GAMES else math.nan
            rows.append((group, len(envs), "published", agent, means.median(), means.mean(), iqm))
    columns = ["group", "games", "whose", "agent", *STATISTICS]
    return curves.estimate(study) | {"atari100k": pd.DataFrame(rows, columns=columns)}


def findings(study: Study) -> Findings:
    theirs = {agent: _published_label(agent) for agent in published("atari100k_agents")}
    columns = our_columns(study, {agent: _label(study, agent) for agent in study.agents})
    columns += published_columns(study, "atari100k_scores", theirs)
    whole = [agent for agent in study.agents if len(study.shared_envs(agent)) == GAMES]
    like_published = [agent for agent in study.agents if not _departures(study, agent)]
    checked = [check for agent in like_published for check in checks(study, agent)]
    values = {
        "setup": setup(study),
        "table": score_table(study, columns),
        "steps": number(STEPS),
        "games": number(GAMES),
        "subset": flag(whole != study.agents),
        "departs": flag(any(_departures(study, agent) for agent in study.agents)),
        "headlines": listing(check.headline for check in checked),
        "accounts": " ".join(check.account for check in checked),
        "conclusions": " ".join(check.conclusion for check in checked),
        "single": flag(any(check.over_episodes for check in checked)),
    }
    return Findings(values, [claim for check in checked for claim in check.claims])


def _published_label(agent: str) -> str:
    return f"{published('atari100k_agents')[agent]['label']} (published)"


def figures(study: Study) -> dict[str, Figure]:
    groups = list(enumerate(_groups(study)))
    return drawing.pages("atari100k", (_page(study, part) for part in even_parts(groups, 2)))


def _page(study: Study, groups: Sequence[tuple[int, tuple[str, ...]]]) -> Figure:
    table = study.table("atari100k")
    names = zip(table["whose"] == "ours", table["agent"], strict=True)
    table[["label", "colour"]] = [
        (_label(study, agent), study.looks[agent].color)
        if ours
        else (_published_label(agent), PUBLISHED_COLOUR)
        for ours, agent in names
    ]
    parts = [table[table["group"] == group] for group, _ in groups]
    heights = [0.75 + 0.7 * drawing.row_height(part["label"]) * len(part) for part in parts]
    figure, ((placeholder,),) = new_figure(height=sum(heights))
    placeholder.remove()
    panels = figure.subfigures(len(groups), 1, squeeze=False, height_ratios=heights)
    for (_, envs), part, panel in zip(groups, parts, panels.flat, strict=True):
        shown = ["Mean"] if len(envs) == 1 else [name for name in STATISTICS if part[name].notna().all()]
        panel.suptitle(_games_title(study, envs), fontsize=9)
        for name, axes in zip(
            shown, panel.subplots(1, len(shown), squeeze=False, sharey=True)[0], strict=True
        ):
            rows = np.arange(len(part))
            sns.barplot(
                x=part[name].to_numpy(),
                y=rows,
                hue=rows,
                orient="y",
                palette=list(part["colour"]),
                saturation=1,
                errorbar=None,
                legend=False,
                ax=axes,
            )
            for bars in axes.containers:
                axes.bar_label(
                    bars, fmt=lambda score: Formatter.fix_minus(f"{score:z.3f}"), fontsize=6.5, padding=2
                )
            drawing.agent_rows(axes, list(part["label"]))
            axes.use_sticky_edges = part[name].min() >= 0
            axes.margins(x=0.25)
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.set_xlabel(name)
    return figure


def _games_title(study: Study, envs: Sequence[str]) -> str:
    if len(envs) == GAMES:
        return f"Human-normalized score on all {GAMES} games"
    names = ", ".join(map(study.env_title, envs)) if len(envs) <= 3 else "the same for all rows"
    return f"On only {len(envs)} of the {GAMES} games: {names}"
