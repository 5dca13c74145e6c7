"""Final returns on MuJoCo beside those of Tianshou's benchmark (Weng et al. 2022)."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from doubleq.analysis.captions import setup
from doubleq.analysis.claims import Claim, Estimate, Findings, above
from doubleq.analysis.intervals import mean_over_tasks
from doubleq.analysis.latex import counted, escape, flag, listing, number, percent_span, significant
from doubleq.analysis.score_table import task_table
from doubleq.analysis.study import Study
from doubleq.analysis.views import curves
from doubleq.experiment.views import benchmark_row

STEPS = 1_000_000
LEAST_SHARE = 0.9
HEADER = [*curves.FINAL_HEADER, "Published", "Share"]


def estimate(study: Study) -> dict[str, pd.DataFrame]:
    rows = []
    for (agent, env), runs in study.cells.items():
        if theirs := benchmark_row(runs[0].run):
            ours, mean = study.finals("score", agent, [env])[0].mean(), float(theirs["mean"])
            share = ours / mean if study.settings(agent, env).steps == STEPS else math.nan
            cells = {f"published_{name}": cell for name, cell in theirs.items()}
            rows.append({"agent": agent, "env": env, "value": ours} | cells | {"share": share})
    return curves.estimate(study) | {"benchmark": pd.DataFrame(rows)}


def findings(study: Study) -> Findings:
    theirs = study.table("benchmark")
    by_cell, comparable = theirs.set_index(["agent", "env"]), theirs.dropna(subset="share")

    def cells(agent: str, env: str) -> list[str]:
        if (agent, env) not in by_cell.index:
            return [*curves.final_cells(study, agent, env), "--", "--"]
        mean, deviation, share = by_cell.loc[(agent, env), ["published_mean", "published_deviation", "share"]]
        percent = "--" if math.isnan(share) else rf"{number(100 * share)}\%"
        return [
            *curves.final_cells(study, agent, env),
            rf"{significant(mean)} $\pm$ {number(deviation)}",
            percent,
        ]

    claims = {agent: _claim(study, agent, rows) for agent, rows in comparable.groupby("agent", sort=False)}
    outcomes = {
        "reproduced": "lies above that mark for",
        "contradicted": "lies below it for",
        "inconclusive": "does not settle the matter for",
    }
    sides = [
        f"{words} {listing(map(study.label, agents))}"
        for verdict, words in outcomes.items()
        if (agents := [agent for agent, claim in claims.items() if claim.verdict == verdict])
    ]
    values = {
        "setup": setup(study),
        "table": task_table(study, HEADER, cells),
        "steps": number(STEPS),
        "least": number(100 * LEAST_SHARE),
        "seeds": listing(map(number, theirs["published_seeds"].unique())),
        "their_version": listing(theirs["published_version"].unique()),
        "our_version": listing(map(escape, dict.fromkeys(env.rpartition("-")[2] for env in theirs["env"]))),
        "sides": "; ".join(sides),
        "any_claim": flag(claims),
        "agents": counted(len(claims), "agent"),
        "reached": number(sum(claim.verdict == "reproduced" for claim in claims.values())),
        "shares": percent_span([claim.measured.value for claim in claims.values()]),
        "other_steps": flag(len(comparable) < len(theirs)),
        "reinforce": flag(theirs["agent"].str.startswith("reinforce").any()),
    }
    return Findings(values, list(claims.values()))


def _claim(study: Study, agent: str, theirs: pd.DataFrame) -> Claim:
    """The published mean counts as a fixed target, so the interval is that of our seeds alone."""
    envs = list(theirs["env"])
    ours = mean_over_tasks(study.finals("score", agent, envs))
    return Claim(
        f"{agent}_as_published",
        f"{study.looks[agent].label} reaches at least {LEAST_SHARE:.0%} of the published return"
        f" (our mean over theirs, on {', '.join(envs)})",
        "Weng et al. 2022",
        above(LEAST_SHARE),
        Estimate(*np.array(ours) / theirs["published_mean"].mean()),
    )


def figures(study: Study) -> dict[str, Figure]:
    return {}
