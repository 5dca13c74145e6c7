"""Every agent's estimate less its true value, in one figure."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from doubleq.analysis import drawing
from doubleq.analysis.captions import setup, task_noun, value_caveats, without_critic
from doubleq.analysis.claims import Findings
from doubleq.analysis.intervals import mean_over_tasks
from doubleq.analysis.latex import listing
from doubleq.analysis.study import Study
from doubleq.analysis.style import new_figure


def _with_critics(study: Study) -> Study:
    lacking = without_critic(study)
    return study.only([agent for agent in study.agents if agent not in lacking], study.shared_envs())


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    study = _with_critics(study)
    envs = study.envs
    by_task, means = [], []
    for agent in study.agents:
        biases = study.finals("bias", agent, envs)
        by_task += [(agent, env, seeds.mean()) for env, seeds in zip(envs, biases, strict=True)]
        means.append({"agent": agent} | mean_over_tasks(biases)._asdict())
    return {
        "biases": pd.DataFrame(by_task, columns=["agent", "env", "bias"]),
        "mean_biases": pd.DataFrame(means),
    }


def findings(study: Study) -> Findings:
    means = study.table("mean_biases").set_index("agent")
    groups = {
        "above zero": means["low"] > 0,
        "below zero": means["high"] < 0,
        "across zero": (means["low"] <= 0) & (means["high"] >= 0),
        "missing": means["low"].isna(),
    }
    sides = [
        f"{side} for {listing(map(study.label, means.index[chosen]))}"
        for side, chosen in groups.items()
        if chosen.any()
    ]
    values = {"setup": setup(study, study.shared_envs()), "sides": "; ".join(sides), "task": task_noun(study)}
    return Findings(values | {"caveats": value_caveats(study)})


def figures(study: Study) -> dict[str, Figure]:
    study = _with_critics(study)
    by_task, means = study.table("biases"), study.table("mean_biases")
    labels, rows = [look.label for look in study.looks.values()], np.arange(len(study.agents))
    colours = {agent: look.color for agent, look in study.looks.items()}
    figure, ((axes,),) = new_figure(height=0.6 + (0.08 + drawing.row_height(labels)) * len(labels), width=0.9)
    by_task = by_task.assign(row=by_task["agent"].map(study.agents.index) - 0.17)
    sns.scatterplot(
        by_task, x="bias", y="row", hue="agent", palette=colours, s=11, alpha=0.6, lw=0, legend=False, ax=axes
    )
    axes.hlines(rows + 0.17, means["low"], means["high"], colors=list(colours.values()), linewidth=1.3)
    axes.scatter(means["value"], rows + 0.17, c=list(colours.values()), marker="D", s=18, linewidth=0)
    drawing.reference_line(axes, 0)
    drawing.agent_rows(axes, labels)
    axes.set_xlabel("Final estimate less true value")
    sizes = by_task["bias"].abs()
    if sizes.max() > 20 * max(1, sizes.median()):
        axes.set_xscale("symlog", linthresh=1)
        axes.autoscale(axis="x")
    return {"bias": figure}
