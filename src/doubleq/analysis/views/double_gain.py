"""DQN against Double DQN on each game: Figure 4 of van Hasselt et al. (2016), beside the published one."""

from functools import partial
from typing import cast

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, Formatter

from doubleq.analysis import drawing
from doubleq.analysis.captions import setup
from doubleq.analysis.claims import Findings
from doubleq.analysis.intervals import mean_difference
from doubleq.analysis.latex import counted, escape, flag, number, significant, with_interval
from doubleq.analysis.looks import Look
from doubleq.analysis.normalize import game_title, human_normalized, published_scores
from doubleq.analysis.study import Study
from doubleq.analysis.style import DOUBLE, GREY, INDIGO, SINGLE, new_figure
from doubleq.analysis.views.double_claims import PAIR, score_claim

PUBLISHED_LOOKS = {
    "dqn": Look("DQN", SINGLE, ()),
    "double_dqn": Look("Double DQN", DOUBLE, ()),
    "double_dqn_tuned": Look("Double DQN (tuned)", INDIGO, ()),
}
PUBLISHED_TITLE = "Published (van Hasselt et al. 2016): human starts, best snapshot of 200M frames"
# Above this multiple of the human's score, the axis is logarithmic.
LINEAR_UP_TO = 1
MOST_LEVEL_NAMES = 6
MOST_LABELLED_BARS = 12


def _agents(study: Study) -> list[str]:
    envs = study.shared_envs(*PAIR)
    return [agent for agent in PUBLISHED_LOOKS if all((agent, env) in study.cells for env in envs)]


def _published() -> pd.DataFrame:
    table = published_scores("double_dqn_scores")
    return table[list(PUBLISHED_LOOKS)].apply(human_normalized, yardsticks=table)


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    envs = study.shared_envs(*PAIR)
    rows = [
        (agent, env, seeds.mean())
        for agent in _agents(study)
        for env, seeds in zip(envs, study.finals("normalized", agent, envs), strict=True)
    ]
    return {"double_gain": pd.DataFrame(rows, columns=["agent", "env", "normalized"])}


def _ours(study: Study) -> pd.DataFrame:
    table = study.table("double_gain").pivot(index="env", columns="agent", values="normalized")
    return table[_agents(study)].rename(index=study.games)


def findings(study: Study) -> Findings:
    claim = score_claim(study)
    values = {
        "setup": setup(study, study.shared_envs(*PAIR), _agents(study)),
        "linear_up_to": number(100 * LINEAR_UP_TO),
        "gain": with_interval(claim.measured),
        "published.all_games": number(len(_published())),
    }
    values |= {f"ours.{agent}_above_random": number((_ours(study)[agent] > 0).sum()) for agent in PAIR}
    for whose, table in {"ours": _ours(study), "published": _published().dropna()}.items():
        values |= {f"{whose}.{agent}": number(100 * table[agent].median(), 1) for agent in PAIR} | {
            f"{whose}.games": counted(len(table), "game"),
            f"{whose}.wins": number((table["double_dqn"] > table["dqn"]).sum()),
        }
    return Findings(values | _without_the_widest_gap(study), [claim])


def _without_the_widest_gap(study: Study) -> dict[str, str]:
    """A game whose human and random scores are close can make up the whole mean."""
    envs = study.shared_envs(*PAIR)
    if len(envs) < 2:
        return {"several": flag(False)}
    single, double = (study.finals("normalized", agent, envs) for agent in PAIR)
    gains = [one.mean() - other.mean() for one, other in zip(double, single, strict=True)]
    widest = int(np.argmax(np.abs(gains)))
    del single[widest], double[widest]
    return {
        "several": flag(True),
        "widest.game": escape(study.env_title(envs[widest])),
        "widest.gain": significant(gains[widest]),
        "others.gain": with_interval(mean_difference(double, single)),
    }


def figures(study: Study) -> dict[str, Figure]:
    ours = _ours(study)
    heights = [2.8 if len(ours) > MOST_LEVEL_NAMES else 1.7, 2.8]
    figure, ((above,), (below,)) = new_figure(2, 1, height=sum(heights), height_ratios=[1, 1.1])
    figure.set_layout_engine("constrained", hspace=0.06)
    _bars(above, ours, {agent: study.looks[agent] for agent in ours}, "Ours: the final snapshot")
    _bars(below, _published(), PUBLISHED_LOOKS, PUBLISHED_TITLE)
    return {"double_gain": figure}


def _percent(share: float, decimals: int = 0) -> str:
    return Formatter.fix_minus(f"{share:z,.{decimals}%}")


def _bars(axes: Axes, table: pd.DataFrame, looks: dict[str, Look], title: str) -> None:
    table = table.sort_values(table.columns[-1], ascending=False, kind="stable").rename(index=game_title)
    bars = table.rename_axis(index="game", columns="agent").reset_index().melt("game", value_name="score")
    palette = {agent: look.color for agent, look in looks.items()}
    sns.barplot(
        bars,
        x="game",
        y="score",
        hue="agent",
        palette=palette,
        saturation=1,
        lw=0,
        errorbar=None,
        width=min(0.8, 0.25 * len(table)),
        ax=axes,
    )
    keys = []
    for container, look in zip(cast(list[BarContainer], axes.containers), looks.values(), strict=True):
        hatch = ("/" if look.dashes[:1] == (4,) else ".") * 2 * len(look.dashes)
        keys.append(Patch(facecolor=look.color, hatch=hatch))
        for bar in container:
            bar.set_hatch(hatch)
        if table.size <= MOST_LABELLED_BARS:  # One long bar would leave the rest unreadable.
            axes.bar_label(container, fmt=partial(_percent, decimals=1), fontsize=6, padding=2)
            axes.margins(y=0.15)
    axes.axhline(0, color=GREY, linewidth=0.7, zorder=0)
    axes.set(xlabel="", ylabel="Normalized score", xlim=(-0.6, len(table) - 0.4))
    labels = [drawing.plain(look.label) for look in looks.values()]
    axes.legend(keys, labels, loc="lower center", bbox_to_anchor=(0.5, 0.96), ncols=len(keys))
    # The title goes above the legend.
    axes.set_title(title, pad=8 + 10 * max(label.count("\n") + 1 for label in labels))
    if len(table) > MOST_LEVEL_NAMES:
        axes.tick_params(axis="x", labelrotation=90, labelsize=6, length=0)
    if bars["score"].max() > 10 * LINEAR_UP_TO:
        axes.set_yscale("symlog", linthresh=LINEAR_UP_TO)
        axes.autoscale(axis="y")
        axes.yaxis.set_major_locator(FixedLocator([-10, -1, 0, 1, 10, 100, 1000]))
        axes.yaxis.set_major_formatter(lambda share, _: _percent(share))
    else:
        drawing.as_percent(axes.yaxis)
