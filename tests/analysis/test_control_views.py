"""The views of continuous control and of sweeps."""

import numpy as np
import pytest
from analysis.synthetic import (
    edit_evaluation,
    edit_record,
    planned,
    skip_without_opengl,
    study,
    write_records,
)

from doubleq import rendering
from doubleq.analysis.action_table import action_table
from doubleq.analysis.aggregate import aggregate
from doubleq.analysis.groups import groups_of
from doubleq.analysis.study import studies_of
from doubleq.analysis.tables import Tables
from doubleq.analysis.views import benchmark, critics, curves, gaits, sensitivity
from doubleq.errors import DoubleqError
from doubleq.records import RunFolder

ON_POLICY, OFF_POLICY = ["reinforce", "reinforce_baseline", "a2c", "trpo", "ppo"], ["ddpg", "td3", "sac"]
TASKS = ["Hopper-v5", "Walker2d-v5"]


def recorded(results, *arguments, **more):
    manifest = planned(studies={"s": study(*arguments, **more)})
    write_records(manifest, results)
    return manifest


def analysed(manifest, results):
    aggregate(manifest, results)
    return studies_of(manifest, Tables(results / "smoke" / "tables"))[0]


def test_the_share_of_the_published_return_counts_only_runs_of_its_length(tmp_path):
    others = [
        {"agents": ["ppo"], "envs": ["HalfCheetah-v5"], "steps": 512},
        {"agents": ["td3"], "steps": 200},
    ]
    agents = ["ppo", "reinforce_baseline"]
    manifest = recorded(tmp_path, agents, TASKS, 2, ["benchmark"], steps=1e6, also=others)
    for run in manifest.runs.values():
        score = {"Hopper-v5": 100, "Walker2d-v5": 600}.get(run.run.env, 1e6) + 2 * run.run.seed - 1
        edit_evaluation(run, tmp_path, lambda rows, score=score: rows.assign(score=score))
    claims = benchmark.findings(analysed(manifest, tmp_path)).claims
    assert [(claim.key, claim.verdict) for claim in claims] == [
        ("ppo_as_published", "contradicted"),
        ("reinforce_baseline_as_published", "reproduced"),
    ]
    shares = [700 / (2482.6 + 3410.3), 700 / (374.7 + 343.4)]
    assert [claim.measured.value for claim in claims] == pytest.approx(shares)


def test_missing_times_are_interpolated_and_reach_no_other_table(tmp_path):
    manifest = recorded(tmp_path, ["ppo"], ["CartPole-v1"], 3, ["wall_clock", "curves", "values"])
    analysed(manifest, tmp_path)
    before = {path: path.read_bytes() for path in (tmp_path / "smoke" / "tables").iterdir()}
    whole, partial, released = manifest.runs.values()
    edit_record(whole, tmp_path, seconds=99, snapshot_seconds={"0": 0, "256": 1, "512": 4})
    edit_record(partial, tmp_path, seconds=99, snapshot_seconds={"0": 0, "512": 6})
    edit_record(released, tmp_path, seconds=10)
    mine = analysed(manifest, tmp_path)
    assert list(mine.table("times")["seconds"]) == [0, 1, 4, 0, 3, 6, 0, 5, 10]
    assert list(np.flatnonzero(mine.table("times")["interpolated"])) == [4, 7, 8]
    assert list(mine.table("time_curves")["seconds"]) == pytest.approx([0, 3, 20 / 3])
    changed = {path.stem for path, content in before.items() if path.read_bytes() != content}
    assert changed == {"times", "time_curves", "compute"}


def test_eight_agents_are_split_by_family_and_only_fitting_ones_have_a_bias(tmp_path):
    off_policy = [{"agents": OFF_POLICY, "envs": TASKS[:1], "seeds": 3}]
    manifest = recorded(tmp_path, ON_POLICY, TASKS, 2, ["curves", "critics", "bias"], also=off_policy)
    mine = analysed(manifest, tmp_path)
    assert [list(group.looks) for group in groups_of(mine)] == [ON_POLICY, OFF_POLICY]
    hoppers = [axes for axes in curves.figures(mine)["curves"].axes if axes.get_title() == "Hopper-v5"]
    assert [len(axes.lines) for axes in hoppers] == [5, 3]
    assert hoppers[0].get_ylim() == pytest.approx(hoppers[1].get_ylim())
    assert list(mine.table("mean_biases")["agent"]) == ON_POLICY[1:] + OFF_POLICY
    assert set(mine.table("critic_curves")["agent"]) == {"ddpg", "td3"}
    assert [claim.measured.value for claim in critics.findings(mine).claims] == pytest.approx([4, 5], rel=0.1)


def test_bias_is_refused_without_a_critic():
    with pytest.raises(DoubleqError, match="'bias' needs an agent with a critic"):
        planned(studies={"s": study(["reinforce"], ["CartPole-v1"], 2, ["bias"])})


def test_sensitivity_has_each_values_final_score_on_an_axis_that_fits(tmp_path):
    sweep = {"learning_rate": [1e-2, 1e-4], "discount": [0.9, 0.99], "max_gradient_norm": [None, 2]}
    manifest = recorded(tmp_path, ["ppo"], ["CartPole-v1"], 2, ["curves"], sweep=sweep)
    for run in manifest.runs.values():
        score = 1000 * run.run.settings.discount + run.run.seed
        edit_evaluation(run, tmp_path, lambda rows, score=score: rows.assign(score=score))
    mine = analysed(manifest, tmp_path)
    assert list(mine.table("sensitivity")["setting_value"]) == [
        "0.01",
        "0.0001",
        "0.9",
        "0.99",
        "null",
        "2.0",
    ]
    rate, discount, norm = sensitivity.figures(mine)["sensitivity"].axes
    assert (rate.get_xscale(), discount.get_xscale()) == ("log", "linear")
    assert discount.lines[0].get_xydata().tolist() == [[0.9, 900.5], [0.99, 990.5]]
    assert [label.get_text() for label in norm.get_xticklabels()] == ["null", "2.0"]
    assert [look.label for look in groups_of(mine)[0].looks.values()] == ["0.0001", "0.01"]


def test_the_action_table_has_the_right_leg_first_as_the_slips_say():
    rows = action_table(["Walker2d-v5"]).replace("\\_", "_").splitlines()[2:-1]
    joints = [f"{part}{side}_joint" for side in ("", "_left") for part in ("thigh", "leg", "foot")]
    assert [row.split(" & ")[2] for row in rows] == [rf"\texttt{{{joint}}}" for joint in joints]
    assert all(figure in rows[0] for figure in ("$-1$ to $1$", "{100}", "{-150}"))


def test_a_strip_shows_the_middle_of_the_first_seeds_poses(tmp_path):
    skip_without_opengl()
    manifest = recorded(tmp_path, ["ppo"], ["Hopper-v5"], 2, ["gaits"])
    # Far beyond the edge of the floor as the model draws it, and bending a knee.
    poses = "".join(f"{time},500,1.25,0,0,{-time / 10},0\n" for time in range(14))
    gait = RunFolder(tmp_path / next(iter(manifest.runs))).gait
    gait.write_text(f"time,a,b,c,d,e,f\n{poses}")
    (axes,) = gaits.figures(analysed(manifest, tmp_path))["gaits"].axes
    assert axes.texts[0].get_text() == "2.0\N{EN DASH}11.0 s"
    strip, side = np.asarray(axes.images[0].get_array(), int), gaits.FRAME_PIXELS
    first, last = strip[:, :side], strip[:, -side:]
    assert (first[..., 0] - first[..., 2] > 40).sum() > 100, "the brown body is not in the picture"
    assert (first[-1, :, 1] > first[-1, :, 2] + 10).all(), "the green floor is not in the picture"
    assert (first != last).any()

    gait.write_text(f"time,a,b,c,d,e,f\n{poses[:-9]}")
    with pytest.raises(DoubleqError, match=r"gait\.csv is damaged"):
        aggregate(manifest, tmp_path)


def test_a_driver_that_aborts_is_passed_over(monkeypatch):
    monkeypatch.delenv("MUJOCO_GL", raising=False)
    monkeypatch.setattr(rendering, "HEADLESS_BACKENDS", ("bad", "good"))
    monkeypatch.setattr(
        rendering, "_PROBE", "import os; os.environ['MUJOCO_GL'] == 'bad' and os.kill(os.getpid(), 9)"
    )
    assert rendering.find_backend() == "good"
