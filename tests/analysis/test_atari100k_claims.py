"""The claims of Atari 100k, with one run a game and with several."""

import math

import numpy as np
import pytest
from analysis.synthetic import edit_evaluation, planned, study, write_records

from doubleq.analysis.aggregate import aggregate
from doubleq.analysis.study import studies_of
from doubleq.analysis.tables import Tables
from doubleq.analysis.views import atari100k
from doubleq.data import published

GAMES = list(published("atari100k_scores"))
# Over 100 episodes their mean is 0, and its standard error 1 / sqrt(99).
SIGNS = np.tile([-1, 1], 50)


def findings(results, agent, games, seeds, final_scores, **config):
    """Earlier snapshots score a million, so that any leak from them shows."""
    manifest = planned(scale="full", studies={"s": study([agent], games, seeds, ["atari100k"])}, **config)
    write_records(manifest, results)
    for run in manifest.runs.values():
        last = final_scores(run)
        edit_evaluation(
            run, results, lambda rows, last=last: rows.assign(score=[*[1e6] * (len(rows) - len(last)), *last])
        )
    aggregate(manifest, results)
    return atari100k.findings(studies_of(manifest, Tables(results / "full" / "tables"))[0])


@pytest.mark.parametrize(("mean", "verdict"), [(20, "reproduced"), (17, "inconclusive"), (0, "contradicted")])
def test_one_run_on_boxing_is_judged_over_its_episodes(tmp_path, mean, verdict):
    (claim,) = findings(tmp_path, "spr", ["Boxing"], 1, lambda run: mean + 10 * SIGNS).claims
    margin = 1.9842 * 10 / math.sqrt(99)
    assert claim.measured == pytest.approx((mean, mean - margin, mean + margin), abs=1e-3)
    assert (claim.expected.text, claim.verdict) == ("> 15.7", verdict)
    assert "interval over episodes" in claim.statement


def test_several_runs_on_boxing_do_not_face_a_bar_for_one(tmp_path):
    assert not findings(tmp_path, "spr", ["Boxing"], 2, lambda run: 29 + run.run.seed + 10 * SIGNS).claims


def ladder(middle, signs):
    """The games' normalized scores climb evenly through `middle`. One in the middle has noisy episodes."""

    def final_scores(run):
        rank = GAMES.index(run.game) - 12.5
        random, human = (float(published("human_scores")[run.game][player]) for player in ("random", "human"))
        return random + (human - random) * (middle + 0.1 * rank + 0.7 * signs * (rank == 0.5))

    return final_scores


@pytest.mark.parametrize(
    ("iqm", "verdict", "side"), [(0.18, "reproduced", "is above"), (0.1, "contradicted", "is not above")]
)
def test_one_run_a_game_judges_those_runs_and_not_the_method(tmp_path, iqm, verdict, side):
    found = findings(tmp_path, "der", GAMES, 1, ladder(iqm, SIGNS))
    method, runs = found.claims
    assert (method.measured.value, method.verdict) == (pytest.approx(iqm), "inconclusive")
    # The IQM is the mean of 14 games, and the noisy one has a standard error of 0.07.
    margin = 1.96 * 0.07 / 14
    assert runs.measured == pytest.approx((iqm, iqm - margin, iqm + margin), abs=1e-3)
    assert runs.verdict == verdict
    assert rf"{side} the bar of \ensuremath{{0.133}}" in found.values["accounts"]


def test_too_few_episodes_give_the_iqm_no_interval(tmp_path):
    few = {"evaluation.final_episodes": 10}
    found = findings(tmp_path, "der", GAMES, 1, ladder(0.5, SIGNS[:10]), settings=few)
    assert [claim.verdict for claim in found.claims] == ["inconclusive"] * 2
