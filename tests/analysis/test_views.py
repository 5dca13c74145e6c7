"""What each view needs, and how it treats studies that are not a full grid."""

import subprocess
import sys
from functools import partial
from typing import get_args

import pytest
from analysis.synthetic import edit_evaluation, planned, study, write_records

from doubleq.analysis.aggregate import aggregate
from doubleq.analysis.captions import setup
from doubleq.analysis.latex import escape, number
from doubleq.analysis.looks import looks_of
from doubleq.analysis.study import studies_of
from doubleq.analysis.tables import Tables
from doubleq.analysis.views import VIEWS, atari100k, double_gain, median, values
from doubleq.data import published
from doubleq.errors import DoubleqError
from doubleq.experiment.views import View
from doubleq.manifest import AgentStyle, Manifest
from doubleq.resources import resource


def analysed(results, edit=lambda rows, run: rows, **config):
    manifest = planned(**config)
    write_records(manifest, results)
    for run in manifest.runs.values():
        edit_evaluation(run, results, partial(edit, run=run))
    aggregate(manifest, results)
    return studies_of(manifest, Tables(results / manifest.scale / "tables"))[0]


def test_every_view_has_a_module_and_a_template():
    assert set(VIEWS) == set(get_args(View))
    assert set(VIEWS) <= {path.stem for path in resource("paper").glob("views/*.tex")}


def test_checking_views_loads_no_heavy_library():
    script = (
        "import sys, doubleq.experiment.views; print({'pandas', 'matplotlib', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("view", "env", "also", "message"),
    [
        ("median", "CartPole-v1", [], "human score, and CartPole-v1 is not"),
        ("statistics", "Tetris", [], "human score, and ALE/Tetris-v5 is not"),
        ("atari100k", "Zaxxon", [], "Atari 100k, and ALE/Zaxxon-v5 is not"),
        ("double_gain", "Pong", [], "played by dqn and double_dqn"),
        ("ablations", "Pong", [], "the agent rainbow"),
        ("bias", "Pong", [{"agents": ["c51"], "envs": ["Alien"]}], "played by all"),
        ("sensitivity", "Pong", [], "a sweep"),
        ("critics", "Pong", [], "played by ddpg and td3"),
        ("gaits", "CartPole-v1", [], "MuJoCo tasks"),
        ("benchmark", "CartPole-v1", [{"agents": ["ppo"], "envs": ["Ant-v5"]}], "on Hopper"),
        ("median", "Pong", [{"envs": ["Alien"], "seeds": 3}], "same seeds"),
        ("median", "Pong", [{"envs": ["Alien"], "steps": 800}], "same steps"),
    ],
)
def test_views_that_cannot_be_filled_are_refused_when_planning(view, env, also, message):
    with pytest.raises(DoubleqError, match=f"studies.mine: the view '{view}' needs.*{message}"):
        planned(studies={"mine": study(["dqn"], [env], 2, [view], also=also)})


def test_agents_are_told_apart():
    agents = {name: AgentStyle(label="Same", color="#0072B2") for name in "abcde"}
    agents |= {"near": AgentStyle(label="Near", color="#0072B3")}
    agents |= {f"mine{index}": AgentStyle(label=str(index), color=None) for index in range(12)}
    manifest = Manifest(scale="smoke", agents=agents, studies={}, exact={})
    looks = looks_of(manifest, agents)
    assert len({(look.color, look.dashes) for look in looks.values()}) == len(agents)
    assert len({look.label for look in looks.values()}) == len(agents)
    assert looks["near"].dashes not in {looks[name].dashes for name in "abcde"}
    assert looks_of(manifest, ["mine7"])["mine7"].color == looks["mine7"].color


def test_captions_name_the_exceptions(tmp_path):
    sticky = {"agents": ["rainbow"], "envs": ["Pong"], "seeds": 1, "steps": 800}
    sticky["settings"] = {"protocol.sticky_probability": 0.25}
    mine = analysed(tmp_path, studies={"s": study(["dqn"], ["Pong", "Qbert"], 2, ["median"], also=[sticky])})
    caption = setup(mine).replace(r"\ensuremath", "").replace("{", "").replace("}", "")
    assert "Pong and Q*bert (Rainbow: Pong); 2 seeds (Rainbow: 1 seed)" in caption
    assert "400 steps, or 1,600 frames (Rainbow: 800 steps, or 3,200 frames)" in caption
    assert "(Rainbow: up to 30 no-ops, sticky actions with probability 0.25" in caption
    assert "One seed gives no band or interval" in caption
    assert "One seed" not in setup(mine, agents=["dqn"])


def test_scores_are_drawn_beside_random_play_where_it_is_known(tmp_path):
    mine = analysed(tmp_path, studies={"s": study(["dqn"], ["Pong", "CartPole-v1"], 2, ["values"])})
    *_, pong, cartpole = values.figures(mine)["values"].axes
    dotted = [
        [line.get_ydata()[0] for line in axes.lines if line.get_ls() == ":"] for axes in (pong, cartpole)
    ]
    assert dotted == [[-20.7], []]
    assert (pong.get_xlabel(), cartpole.get_xlabel()) == ("Frames", "Steps")


def test_the_games_that_leave_a_claim_in_doubt_are_named(tmp_path):
    biases = {("dqn", "pong"): [-1, 1, 2], ("double_dqn", "pong"): [-9, -9.1, -9.2]}
    biases["double_dqn", "qbert"] = [2, 3, 3.5]  # DQN's is about 3, as on Alien, where Double DQN's is 1.

    def plant(rows, run):
        seeds = biases.get((run.run.agent, run.game))
        return rows.assign(value_estimate=rows["true_value"] + seeds[run.run.seed]) if seeds else rows

    games = study(["dqn", "double_dqn"], ["Pong", "Alien", "Qbert"], 3, ["values"])
    found = values.findings(analysed(tmp_path, plant, studies={"s": games})).values
    assert (found["bias_in_doubt"], found["gap_in_doubt"]) == ("Pong", "Q{*}bert")
    assert (found["overestimating_runs"], found["runs"]) == (r"\ensuremath{8}", r"\ensuremath{9} runs")


def test_the_gain_is_also_given_without_the_game_that_differs_most(tmp_path):
    gains = {"pong": 0.1, "alien": -2, "qbert": 0.3}

    def plant(rows, run):
        random, human = (float(published("human_scores")[run.game][key]) for key in ("random", "human"))
        return rows.assign(score=random + (human - random) * gains[run.game] * (run.run.agent != "dqn"))

    games = study(["dqn", "double_dqn"], ["Pong", "Alien", "Qbert"], 1, ["double_gain"])
    mine = analysed(tmp_path, plant, studies={"s": games})
    found = double_gain.findings(mine).values
    assert (found["widest.game"], found["widest.gain"]) == ("Alien", r"\ensuremath{-2.00}")
    assert found["others.gain"] == r"\ensuremath{0.200}"
    labels = [text.get_text() for text in double_gain.figures(mine)["double_gain"].axes[0].texts]
    assert labels == ["0.0%"] * 3 + ["30.0%", "10.0%", "\N{MINUS SIGN}200.0%"]


def test_atari100k_compares_over_the_same_games(tmp_path):
    boxing = {"agents": ["spr"], "envs": ["Boxing"], "steps": 50_000}
    games = list(published("atari100k_scores"))
    mine = analysed(
        tmp_path, scale="full", studies={"s": study(["der"], games, 2, ["atari100k"], also=[boxing])}
    )
    theirs = mine.table("atari100k").query("whose == 'published' and agent == 'spr'").set_index("games")
    assert theirs.loc[26, "Median"] == pytest.approx(0.396, abs=0.001)
    assert theirs.loc[1, "Median"] == pytest.approx((35.7 - 0.1) / 12, abs=0.005)
    assert list(theirs["IQM"].isna()) == [False, True]
    (claim,) = atari100k.findings(mine).claims  # None for SPR, whose runs are short.
    assert (claim.key, claim.verdict) == ("der_iqm", "reproduced")
    panel = atari100k.figures(mine)["atari100k"].subfigs[1]
    assert "only 1 of the 26 games: Boxing" in panel.get_suptitle()
    assert panel.axes[0].get_yticklabels()[0].get_text() == "SPR (ours, 50,000 steps)"


@pytest.mark.parametrize(
    ("worse", "expected"),
    [([], (number(3), "0", "")), (["ALE/Qbert-v5"], (number(2), "1", escape("Q*bert")))],
)
def test_the_median_names_the_games_that_rainbow_loses(tmp_path, worse, expected):
    def edit(rows, run):
        return rows.assign(score=0) if run.run.agent == "rainbow" and run.run.env in worse else rows

    studies = {"s": study(["dqn", "rainbow"], ["Alien", "Pong", "Qbert"], 2, ["median"])}
    said = median.findings(analysed(tmp_path, edit, studies=studies)).values
    assert (said["wins"], said["loses"], said["lost"]) == expected
