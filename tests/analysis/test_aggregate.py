"""The tables, and the records that aggregation refuses."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analysis.synthetic import edit_evaluation, planned, study, write_records

from doubleq.analysis.aggregate import aggregate
from doubleq.analysis.tables import Tables
from doubleq.errors import DoubleqError
from doubleq.records import RunFolder

AGENTS, GAMES = ["dqn", "double_dqn", "rainbow"], ["Pong", "Alien"]
STUDIES = {"main": study(AGENTS, GAMES, 3, ["values", "median", "statistics", "bias"], title="Main")}


def aggregated(manifest, results):
    aggregate(manifest, results)
    return Tables(results / "smoke" / "tables")


@pytest.fixture
def manifest(tmp_path):
    manifest = planned(studies=STUDIES)
    write_records(manifest, tmp_path)
    return manifest


def test_scores_are_the_means_of_each_snapshots_episodes(manifest, tmp_path):
    run = manifest.studies["main"].runs[0]
    edit_evaluation(run, tmp_path, lambda rows: rows.assign(score=[0, 1, 2, 4, 9, 5]))
    tables = aggregated(manifest, tmp_path)
    assert list(tables["scores"]) == ["study", "agent", "env", "seed", "step", "score"]
    assert tables["scores"].head(3).to_numpy().tolist() == [
        ["main", "dqn", "ALE/Pong-v5", 0, step, score] for step, score in [(0, 0.5), (200, 3), (400, 7)]
    ]
    assert len(tables["scores"]) == 18 * 3
    assert len(tables["runs"]) == 18 and "seconds" not in tables["runs"]
    assert list(tables["median_curves"].query("agent == 'dqn'")["time"]) == [0, 800, 1600]


def test_claims_measure_what_was_planted(manifest, tmp_path):
    claims = aggregated(manifest, tmp_path)["claims"]
    assert list(claims) == ["claim", "source", "expected", "measured", "low", "high", "verdict"]
    assert list(claims["measured"]) == pytest.approx([3, 3 - 1, 3, 3 - 1, 0.8 - 0.4, 1.6 - 0.4], rel=0.1)
    assert set(claims["verdict"]) == {"reproduced"}


def test_a_planted_fault_turns_only_its_verdict(manifest, tmp_path):
    for run in manifest.runs.values():
        if run.run.agent == "double_dqn":
            edit_evaluation(
                run, tmp_path, lambda rows: rows.assign(value_estimate=rows["value_estimate"] + 5)
            )
    verdicts = aggregated(manifest, tmp_path)["claims"]["verdict"]
    assert list(verdicts) == ["reproduced", "contradicted"] * 2 + ["reproduced"] * 2


def test_one_game_that_goes_the_other_way_contradicts_every_game_and_not_the_mean(manifest, tmp_path):
    for run in manifest.runs.values():
        if (run.run.agent, run.game) == ("dqn", "pong"):
            bias = -0.5 + 0.01 * run.run.seed
            edit_evaluation(
                run, tmp_path, lambda rows, bias=bias: rows.assign(value_estimate=rows["true_value"] + bias)
            )
    claims = aggregated(manifest, tmp_path)["claims"]
    assert "DQN overestimates on every game" in claims["claim"][2]
    assert list(claims["verdict"][[0, 2, 3]]) == ["reproduced", "contradicted", "contradicted"]
    assert claims["measured"][2] == pytest.approx(-0.49)


def test_a_diverged_seed_is_not_dropped_from_an_average(manifest, tmp_path):
    edit_evaluation(
        manifest.studies["main"].runs[0], tmp_path, lambda rows: rows.assign(value_estimate=np.nan)
    )
    claim = aggregated(manifest, tmp_path)["claims"].iloc[0]
    assert np.isnan(claim["measured"]) and claim["verdict"] == "inconclusive"


def test_final_means_last_and_not_best(tmp_path):
    manifest = planned(studies={"walk": study(["ppo"], ["CartPole-v1"], 2, ["curves"])})
    write_records(manifest, tmp_path)
    for run, last in zip(manifest.runs.values(), (1, 3), strict=True):
        edit_evaluation(run, tmp_path, lambda rows, last=last: rows.assign(score=[0, 0, 90, 90, last, last]))
    final = aggregated(manifest, tmp_path)["final_scores"].iloc[0]
    assert list(final[["value", "low", "high"]]) == pytest.approx([2, 2 - 12.7062, 2 + 12.7062], abs=1e-3)


def test_duplicating_episodes_leaves_the_intervals_unchanged(manifest, tmp_path):
    doubled = planned(studies=STUDIES, settings={"evaluation.episodes": 4})
    for once, twice in zip(manifest.runs.values(), doubled.runs.values(), strict=True):
        folder = RunFolder(tmp_path / once.folder)
        shutil.copy(folder.evaluation(once.evaluation_key), folder.evaluation(twice.evaluation_key))
        edit_evaluation(
            twice, tmp_path, lambda rows: pd.concat([rows, rows.assign(episode=rows["episode"] + 2)])
        )
    before = dict(aggregated(manifest, tmp_path))
    after = aggregated(doubled, tmp_path)
    for name in ("claims", "aggregates", "profiles", "mean_biases", "median_curves", "value_curves"):
        assert (before[name]["low"] < before[name]["high"]).any()
        pd.testing.assert_frame_equal(before[name], after[name])


def test_two_processes_in_two_folders_give_the_same_bytes(tmp_path):
    manifest = planned(studies={"main": study(AGENTS[:2], GAMES, 3, ["statistics"])})
    outputs = []
    for hash_seed, name in enumerate(["here", "and there"]):
        scale = tmp_path / name / "smoke"
        write_records(manifest, scale.parent)
        script = (
            "import pathlib, sys; from doubleq.analysis import aggregate, plot, report, study;"
            "arguments = study.Manifest.model_validate_json(input()), pathlib.Path(sys.argv[1]);"
            "aggregate.aggregate(*arguments); plot.plot(*arguments); report.report(*arguments);"
            "assert 'torch' not in sys.modules"
        )
        subprocess.run(
            [sys.executable, "-c", script, scale.parent],
            input=manifest.model_dump_json().encode(),
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
            check=True,
        )
        paths = [scale / "report.pdf", *scale.glob("tables/*"), *scale.glob("figures/*")]
        outputs.append({path.name: path.read_bytes() for path in paths})
    assert {"aggregates.csv", "main-profiles.pdf"} < outputs[0].keys()
    assert outputs[0] == outputs[1]


def _edit_record(**changes):
    return lambda folder, _: folder.write_record(folder.read_record() | changes)


def _edit_lines(edit):
    return lambda _, path: path.write_text("\n".join(edit(path.read_text().splitlines())))


DAMAGE = {
    "holds no run": lambda folder, _: shutil.rmtree(folder.path),
    "has not finished": _edit_record(finished=False),
    r"evaluations.*is missing": lambda _, evaluation: evaluation.unlink(),
    "episodes.csv is missing": lambda folder, _: folder.episodes.unlink(),
    "step 200 needs 2 .* has 0": _edit_lines(lambda lines: lines[:3] + lines[5:]),
    "step 400 needs 2 .* has 1 in 1": _edit_lines(lambda lines: lines[:-1]),
    "step 400 needs 2 .* has 1 in 2": _edit_lines(lambda lines: [*lines[:-1], lines[-2]]),
    "is damaged": _edit_lines(lambda lines: [*lines[:-1], lines[-1][:12]]),
    "not a finite number": _edit_lines(lambda lines: [*lines[:-1], "400,1,nan,1,False,0,0,1"]),
    "used 0.9": _edit_record(versions={"gymnasium": "1.4.0", "ale-py": "0.9"}),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_refusals_name_the_run(manifest, tmp_path, message):
    run = manifest.studies["main"].runs[4]
    folder = RunFolder(tmp_path / run.folder)
    DAMAGE[message](folder, folder.evaluation(run.evaluation_key))
    with pytest.raises(DoubleqError, match=f"dqn ALE/Alien-v5 seed 1.*{message}") as refusal:
        aggregate(manifest, tmp_path)
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "smoke" / "tables").exists()


def test_the_version_of_an_unused_simulator_may_differ(manifest, tmp_path):
    folder = RunFolder(tmp_path / manifest.studies["main"].runs[0].folder)
    record = folder.read_record()
    folder.write_record(record | {"versions": record["versions"] | {"mujoco": "9"}})
    assert aggregated(manifest, tmp_path)["runs"]["versions"].nunique() == 2


def test_names_stay_text(tmp_path):
    agents = {name: {"extends": "dqn"} for name in ("1", "null", "NA")}
    studies = {name: study(list(agents), ["Pong"], 1, ["statistics"]) for name in ("007", "nan")}
    manifest = planned(agents=agents, studies=studies)
    write_records(manifest, tmp_path)
    tables = aggregated(manifest, tmp_path)
    assert set(tables["aggregates"]["study"]) == set(studies)
    assert set(tables["scores"]["agent"]) == set(agents)
    assert set(tables["improvement"]["baseline"]) == {"1"}
