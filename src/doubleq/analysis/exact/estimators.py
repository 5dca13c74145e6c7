"""The single and double estimators: Mannor et al.'s example, Lemma 1, Theorem 1 and Figure 1."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from doubleq.analysis.claims import Claim, Estimate, Expected, Findings, below, near
from doubleq.analysis.exact.drawing import COLOURS, margins, reference
from doubleq.analysis.exact.summaries import estimate, farthest_from_zero, highest, last, select, with_margin
from doubleq.analysis.latex import number, table
from doubleq.analysis.style import BLACK, DOUBLE, SKY, new_figure, shared_legend

SINGLE_NAME, DOUBLE_NAME = "Single estimator", "Double estimator"
LEMMA, THEOREM, FIGURE = "van Hasselt 2010, Lemma 1", "van Hasselt 2016, Thm. 1", "van Hasselt 2016, Fig. 1"
ROUNDING = 1e-9


def worst_deviation(rows: pd.DataFrame) -> Estimate:
    return farthest_from_zero(estimate(row, row["exact"]) for _, row in rows.iterrows())


def sampled_claims(tables: Mapping[str, pd.DataFrame]) -> list[Claim]:
    lemma, many = tables["estimators_lemma"], tables["estimators_many_actions"]
    return [
        Claim(
            "estimators.two_actions",
            "The larger of two sample means has bias 1/√(πn) (worst deviation)",
            "Mannor et al. 2007; closed form",
            near(0, 0.01),
            worst_deviation(select(tables["estimators_two_actions"], estimator=SINGLE_NAME)),
        ),
        Claim(
            "estimators.lemma_strict",
            "The double estimator underestimates if it can pick a worse action (highest bias)",
            LEMMA,
            below(0),
            highest(estimate(row) for _, row in lemma[lemma["wrong"] > 0].iterrows()),
        ),
        Claim(
            "estimators.lemma_equal",
            "The double estimator is unbiased if it cannot pick a worse action (worst bias)",
            LEMMA,
            near(0, 0.02),
            farthest_from_zero(estimate(row) for _, row in lemma[lemma["wrong"] == 0].iterrows()),
        ),
        Claim(
            "estimators.single_grows",
            "The maximum's bias grows with the actions as its integral says (worst deviation)",
            FIGURE,
            near(0, 0.06),
            worst_deviation(select(many, estimator=SINGLE_NAME)),
        ),
        Claim(
            "estimators.double_flat",
            "The double estimator has no bias for 2 to 1,024 equal actions (worst bias)",
            FIGURE,
            near(0, 0.06),
            worst_deviation(select(many, estimator=DOUBLE_NAME)),
        ),
    ]


def theorem_claims(cases: pd.DataFrame) -> list[Claim]:
    def miss(errors: pd.Series) -> Estimate:
        """A construction counts only if it also meets the theorem's premises."""
        return Estimate.exact(max(errors.abs().max(), cases["premise_violation"].max()))

    return [
        Claim(
            "estimators.bound_holds",
            "Zero-sum errors have a maximum of at least √(C/(m\N{MINUS SIGN}1)) (least found / bound)",
            THEOREM,
            Expected("at least 1", 1 - ROUNDING, np.inf),
            Estimate.exact((cases["least_found"] / cases["bound"]).min()),
        ),
        Claim(
            "estimators.bound_tight",
            "That bound is attained (distance of the construction from it)",
            THEOREM,
            near(0, ROUNDING),
            miss(cases["tight"] - cases["bound"]),
        ),
        Claim(
            "estimators.double_bound",
            "Under the same conditions the double estimate can have no error",
            THEOREM,
            near(0, ROUNDING),
            miss(cases["double"]),
        ),
    ]


def findings(tables: Mapping[str, pd.DataFrame]) -> Findings:
    cases, widest = (
        tables["estimators_theorem"],
        last(tables["estimators_many_actions"], estimator=SINGLE_NAME),
    )
    columns = {
        "bound": r"Bound $\sqrt{C/(m-1)}$",
        "least_found": "Least maximum found",
        "tight": "Maximum, constructed",
        "double": "Double estimate, constructed",
    }
    shown = cases.iloc[::2]
    values = {
        "estimators.repetitions": number(tables["estimators_lemma"]["count"].max()),
        "estimators.figure_repetitions": number(tables["estimators_figure"]["count"].max()),
        "estimators.many_repetitions": number(widest["count"]),
        "estimators.widest": with_margin(widest, 3),
        "estimators.widest_exact": number(widest["exact"], 3),
        "estimators.draws": number(cases["draws"].max()),
        "estimators.theorem": table(
            ["Actions $m$", *map(number, shown["actions"])],
            ([title, *(number(value, 4) for value in shown[column])] for column, title in columns.items()),
            "l" + "r" * len(shown),
        ),
    }
    return Findings(values, sampled_claims(tables) + theorem_claims(cases))


def points(axes: Axes, rows: pd.DataFrame, x: str, color: str, marker: str = "o", label: str = "") -> None:
    """Sampled means with their intervals, over the exact curve."""
    axes.plot(rows[x], rows["exact"], color=BLACK, linewidth=0.8, label="Exact")
    axes.errorbar(rows[x], rows["mean"], margins(rows), fmt=marker, color=color, markersize=3.5, label=label)


def bias_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    figure, ((left, right),) = new_figure(1, 2, height=2.3)
    for name, rows in tables["estimators_two_actions"].groupby("estimator", sort=False):
        points(left, rows, "samples", color=COLOURS[name], label=name)
    left.set_xscale("log", base=2)
    left.set_xticks(rows["samples"], rows["samples"])
    left.set(title="Two equal actions", xlabel="Samples of each action, $n$", ylabel="Bias")
    lemma = tables["estimators_lemma"]
    reference(right, 0)
    points(right, select(lemma, noise="normal"), "gap", color=DOUBLE)
    points(right, select(lemma, noise="uniform"), "gap", color=SKY, marker="s", label="Double, bounded noise")
    right.set(title="One action ahead of four", xlabel="Lead of the best action", ylabel="Bias")
    shared_legend(figure)
    return figure


def actions_figure(bars: pd.DataFrame) -> Figure:
    figure, ((axes,),) = new_figure(height=2.1)
    for name, shift in ((SINGLE_NAME, -0.2), (DOUBLE_NAME, 0.2)):
        rows = select(bars, estimator=name)
        places = np.arange(len(rows)) + shift
        style = {"color": COLOURS[name], "label": name, "error_kw": {"linewidth": 0.8}}
        axes.bar(places, rows["mean"], 0.4, yerr=margins(rows), **style)
        if name == SINGLE_NAME:
            axes.plot(places, rows["exact"], "D", color=BLACK, markersize=2.5, label="Exact integral")
    reference(axes, 0)
    axes.set_xticks(np.arange(len(rows)), rows["actions"])
    axes.set(xlabel="Number of actions, $m$", ylabel="Error")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def figures(tables: Mapping[str, pd.DataFrame]) -> dict[str, Figure]:
    return {
        "estimators_bias": bias_figure(tables),
        "estimators_actions": actions_figure(tables["estimators_figure"]),
    }
