"""Every experiment from its module to its claims, figures and part of the paper."""

import functools
import importlib
import io
import pkgutil
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from doubleq.analysis.characters import as_latex, code_point
from doubleq.analysis.exact.summaries import select
from doubleq.exact import experiments, prediction, reinforce
from doubleq.exact.approximators import TileCoding
from doubleq.exact.control import QLearningControl, SarsaControl
from doubleq.exact.experiments import (
    control,
    divergence,
    estimators,
    policy_evaluation,
    policy_gradient,
    short_corridor,
)
from doubleq.exact.mountain_car import HIGH, LOW, MountainCar
from doubleq.exact.simulation import Simulator
from doubleq.exact.tasks import short_corridor as corridor

ROOT = Path(__file__).parents[2]
NAMES = [module.name for module in pkgutil.iter_modules(experiments.__path__)]


def run(name):
    return importlib.import_module(f"{experiments.__name__}.{name}").run(np.random.default_rng(0), smoke=True)


@functools.cache
def smoke(name):
    return {key: pd.read_csv(io.StringIO(table.to_csv(index=False))) for key, table in run(name).items()}


def analysis(name):
    return importlib.import_module(f"doubleq.analysis.exact.{name}")


def verdicts(name, **replacements):
    claims = analysis(name).findings(smoke(name) | replacements).claims
    return {claim.key.removeprefix(f"{name}."): claim.verdict for claim in claims}


@pytest.mark.parametrize("name", NAMES)
def test_an_experiment_repeats_exactly_and_fills_its_part_of_the_paper(name):
    for (key, table), again in zip(run(name).items(), run(name).values(), strict=True):
        assert key.startswith(name)
        assert table.to_csv() == again.to_csv()

    findings, figures = analysis(name).findings(smoke(name)), analysis(name).figures(smoke(name))
    text = (ROOT / "paper" / "exact" / f"{name}.tex").read_text(encoding="ascii")
    assert set(re.findall(r"\\val{(.*?)}", text)) <= set(findings.values)
    assert set(re.findall(r"\\verdict{(.*?)}", text)) == {claim.key for claim in findings.claims}
    assert set(re.findall(r"\\plot{(.*?)}", text)) == set(figures)
    assert rf"\input{{exact/{name}}}" in (ROOT / "paper" / "exact" / "all.tex").read_text()
    assert all(axes.has_data() for figure in figures.values() for axes in figure.axes)
    for claim in findings.claims:
        assert re.fullmatch(rf"{name}\.[a-z0-9_.]+", claim.key)
        assert len(claim.statement) <= 90
        assert all(code_point(character) not in as_latex(character) for character in claim.statement)
        assert np.isfinite(claim.measured).all()


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("estimators", ["bound_holds", "bound_tight", "double_bound"]),
        ("polynomial_fits", ["errors"]),
        ("roulette", ["double_closer"]),
        ("grid_world", ["single_overestimates", "double_underestimates"]),
        ("double_cost", ["memory"]),
        ("policy_evaluation", ["ab", "bound"]),
        ("divergence", ["baird", "tdc"]),
        ("policy_gradient", ["theorem", "baseline"]),
    ],
)
def test_claims_that_need_few_runs_hold_at_smoke_size(name, claims):
    assert {claim: verdicts(name)[claim] for claim in claims} == dict.fromkeys(claims, "reproduced")


def test_the_estimators_follow_their_closed_forms_and_the_lemma():
    rng = np.random.default_rng(0)
    tables = {
        "estimators_two_actions": estimators.two_actions(rng, 100_000),
        "estimators_lemma": estimators.lemma(rng, 100_000),
        "estimators_many_actions": estimators.many_actions(rng, 8000),
    }
    assert set(verdicts("estimators", **tables).values()) == {"reproduced"}
    normal = select(tables["estimators_lemma"], noise="normal")
    assert normal["mean"].to_numpy() == pytest.approx(normal["exact"].to_numpy(), abs=0.02)
    assert select(tables["estimators_lemma"], wrong=0)["gap"].tolist() == [0, 0, 4]


def test_table_accesses_match_a_count_by_hand():
    # Four actions: a row of each table to act, a row for the target, its evaluation, and the old value.
    costs = smoke("double_cost")["double_cost"]
    assert costs[["reads", "writes"]].to_numpy().tolist() == [[4 + 4 + 1, 1], [8 + 4 + 1 + 1, 1]]


def test_monte_carlo_and_td_reach_their_own_limits():
    curves, yardsticks = policy_evaluation.learning(np.random.default_rng(0), 40, 20_000)
    found = verdicts(
        "policy_evaluation", policy_evaluation_curves=curves, policy_evaluation_yardsticks=yardsticks
    )
    assert set(found.values()) == {"reproduced"}
    swapped = curves.replace({"learner": {"TD(0)": "Monte Carlo", "Monte Carlo": "TD(0)"}})
    found = verdicts(
        "policy_evaluation", policy_evaluation_curves=swapped, policy_evaluation_yardsticks=yardsticks
    )
    assert found["monte_carlo"] == found["td"] == "contradicted"


def test_td_follows_the_spiral_outwards_while_monte_carlo_goes_in():
    growth = divergence.spiral(np.random.default_rng(0), 30, 15_000)
    assert verdicts("divergence", divergence_spiral=growth)["spiral"] == "reproduced"
    assert select(growth, learner="Monte Carlo")["mean"].is_monotonic_decreasing


def test_without_importance_ratios_bairds_example_is_on_policy_and_stable(monkeypatch):
    def on_policy(v, steps, step_size, watch, ratios=None):
        prediction.td_zero(v, steps, step_size, watch)

    monkeypatch.setattr(divergence, "td_zero", on_policy)
    assert verdicts("divergence", **run("divergence"))["baird"] == "contradicted"


@pytest.mark.parametrize("features", ["tabular", "linear"])
@pytest.mark.parametrize("kind", control.CONTROL_LEARNERS)
def test_control_learns_the_slippery_grid(kind, features):
    rng, mdp = np.random.default_rng(0), control.slippery_grid(control.SIDE, control.GOAL)
    q = control.approximator(rng, features, 10, mdp.num_actions)
    learner = kind(Simulator(mdp), q, control.STEP_SIZES[features], epsilon=0.4)
    for _ in range(300):
        learner.play(rng, control.MAX_STEPS)
    assert np.median(control.progress(mdp, control.all_values(q, mdp.num_states))) > 0.8


@pytest.mark.parametrize("kind", [SarsaControl, QLearningControl])
def test_tile_coding_learns_mountain_car(kind):
    rng = np.random.default_rng(0)
    learner = kind(MountainCar(), TileCoding(LOW, HIGH, 5, 3), step_size=0.5 / 8, epsilon=0)
    lengths = [-learner.play(rng, 400).mean() for _ in range(50)]
    assert lengths[0] == 400
    assert np.mean(lengths[-10:]) < 230


def test_reinforce_is_unbiased_and_a_wrong_return_is_caught(monkeypatch):
    def verdict():
        means, _ = policy_gradient.sampled_gradients(np.random.default_rng(0), 2, 100_000)
        return verdicts("policy_gradient", policy_gradient_means=means)["unbiased"]

    assert verdict() == "reproduced"
    monkeypatch.setattr(reinforce, "returns", lambda steps, tail: [step.rewards for step in steps])
    assert verdict() == "contradicted"


@pytest.mark.parametrize("first_chance", [0.3, 0.85])
def test_reinforce_finds_the_corridors_optimum_from_either_side(first_chance):
    weights = short_corridor.weights_for(np.full(50, first_chance))
    learner = reinforce.Reinforce(Simulator(corridor()), np.tile(np.eye(2), (4, 1, 1)), weights)
    learner.train(np.random.default_rng(0), 1000, 2**-11)
    assert learner.policy()[:, 0, 1].mean() == pytest.approx(2 - np.sqrt(2), abs=0.04)


def test_the_manuals_example_prints_what_the_manual_says(capsys):
    manual = (ROOT / "docs" / "exact.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert printed
    assert printed == "".join(re.findall(r"```text\n(.*?)```", manual, re.DOTALL))
