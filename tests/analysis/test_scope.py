"""What the closing section and the compute appendix say of each study."""

import re

import pytest
from analysis.synthetic import edit_record, planned, study, write_records

from doubleq.analysis.aggregate import aggregate
from doubleq.analysis.appendices import compute_values, provenance
from doubleq.analysis.captions import study_values
from doubleq.analysis.scope import budget_values, scope_values
from doubleq.analysis.study import studies_of
from doubleq.analysis.tables import Tables
from doubleq.data import published
from doubleq.resources import resource

PAIR = ["dqn", "double_dqn"]
SIX_GAMES = ["Alien", "SpaceInvaders", "TimePilot", "Zaxxon", "WizardOfWor", "Asterix"]


def plain(latex):
    return re.sub(r"\\(ensuremath|agentcell)|[{}]", "", latex)


def scope(scale, *arguments, **more):
    """The gaps, and the table. They need no records."""
    (mine,) = studies_of(planned(scale=scale, studies={"s": study(*arguments, **more)}), None)
    return plain(scope_values(mine)["scope.gaps"]), plain(budget_values([mine])["budgets"])


def test_every_original_has_its_paper_and_its_limits():
    bibliography = "".join(path.read_text() for path in resource("paper").glob("*.bib"))
    for row in published("originals").values():
        assert f"{{{row['citation']}," in bibliography
        assert (resource("paper") / "limits" / f"{row['view']}.tex").exists()


def test_a_small_study_names_each_gap():
    gaps, table = scope("desk", PAIR, SIX_GAMES[:2], 1, ["values"])
    assert r"0.80\% as long" in gaps and "network for DQN and Double DQN" in gaps and "fewer games" in gaps
    assert "Ours & 2 & 1 & 1,600,000 frames & Data-efficient; 256" in table
    assert "Fig. 3 & 6 & 6 & 200,000,000 frames & Nature; 512" in table


def test_the_papers_own_budget_leaves_no_gap():
    gaps, table = scope("full", PAIR, SIX_GAMES, 1, ["values"])
    assert gaps == "" and "hasselt2016" in table


def test_only_the_agent_that_differs_is_named():
    longer = {"agents": ["sac"], "steps": 2e6, "settings": {"hidden_sizes": [32]}}
    gaps, table = scope("full", ["ppo"], ["Hopper-v5"], 1, ["benchmark"], also=[longer])
    assert "longer than" in gaps and "network for SAC is" in gaps and "as long" not in gaps
    assert "Ours: PPO & 1 & 1 & 1,000,000 steps & 64, 64" in table


@pytest.mark.parametrize(
    ("agents", "env", "view"),
    [(PAIR, "CartPole-v1", "values"), (PAIR[:1], "Pong", "values"), (PAIR, "Pong", "curves")],
)
def test_a_study_that_follows_no_paper_cites_none(agents, env, view):
    gaps, table = scope("smoke", agents, [env], 1, [view])
    assert gaps == "" and "cite" not in table


def unread(*arguments, **more):
    (mine,) = studies_of(planned(scale="desk", studies={"s": study(*arguments, 1, ["games"], **more)}), None)
    return plain(scope_values(mine)["scope.unread"])


def test_a_study_says_what_its_encoder_misses():
    assert "The encoder reads only the first 75 of a frame's 84 rows" in unread(PAIR, ["Pong"])
    assert "Breakout" not in unread(PAIR, ["Pong"])
    assert "paddle in Breakout" in unread(PAIR, ["Pong", "Breakout"])
    assert "The encoder of DQN reads" in unread(["dqn", "spr"], ["Pong"])


def test_the_paddle_is_named_only_if_it_is_missed():
    said = unread(PAIR, ["Breakout"], settings={"protocol.screen_size": 80})
    assert "75 of a frame's 80" in said and "paddle" not in said
    assert unread(PAIR, ["Breakout"], settings={"protocol.screen_size": 75}) == ""
    assert unread(["ppo"], ["Hopper-v5"]) == ""


def test_core_hours_count_threads_and_a_shared_run_once(tmp_path):
    studies = {
        "one": study(["ppo"], ["CartPole-v1"], 1, ["wall_clock"]),
        "two": study(["ppo"], ["CartPole-v1"], 2, ["curves"]),
    }
    manifest = planned(studies=studies)
    write_records(manifest, tmp_path)
    shared, other = manifest.runs.values()
    edit_record(shared, tmp_path, seconds=1800, threads=4)
    edit_record(other, tmp_path, seconds=900, device="cuda")
    aggregate(manifest, tmp_path)
    tables = Tables(tmp_path / "smoke" / "tables")
    table = plain(compute_values(studies_of(manifest, tables), tables)["compute"])
    assert "PPO & 1 & 512 & 2.00 & Imaginary " in table
    assert "PPO & 2 & 1,024 & 2.25 & Imaginary and cuda" in table
    assert "Total & 2 & 1,024 & 2.25" in table


@pytest.mark.parametrize(("halved", "said"), [(0, False), (2, True), (3, False)])
def test_a_study_says_when_its_runs_differ_in_precision(tmp_path, halved, said):
    manifest = planned(studies={"one": study(["ppo"], ["CartPole-v1"], 3, ["curves"])})
    write_records(manifest, tmp_path)
    for run in list(manifest.runs.values())[:halved]:
        edit_record(run, tmp_path, precision="bf16")
    aggregate(manifest, tmp_path)
    (only,) = studies_of(manifest, Tables(tmp_path / "smoke" / "tables"))
    sentence = "Hidden layers computed in bf16 in 2 runs of PPO, and in fp32 in the rest. "
    assert plain(study_values(only)["mixed_precision"]) == sentence * said


def test_processors_of_one_name_are_told_apart_by_their_instruction_sets(tmp_path):
    manifest = planned(studies={"one": study(["ppo"], ["CartPole-v1"], 3, ["curves"])})
    write_records(manifest, tmp_path)
    for run, name in zip(manifest.runs.values(), ["AVX2", "AVX512"], strict=False):
        edit_record(run, tmp_path, instruction_set=name)
    aggregate(manifest, tmp_path)
    table = provenance(Tables(tmp_path / "smoke" / "tables")["runs"])
    assert [table.count(f"Imaginary{name}, cpu") for name in (" (AVX2)", " (AVX512)", "")] == [1, 1, 1]
