import shutil
from pathlib import Path

import pytest

from doubleq.cli.main import main
from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config
from doubleq.experiment.plan import plan
from doubleq.experiment.validation import validate
from doubleq.records import RunFolder


def planned(top=None, **study):
    mine = {"agents": ["ppo"], "envs": ["CartPole-v1"], "seeds": 1} | study
    return plan(validate(Config, {"scale": "smoke", "studies": {"mine": mine}} | (top or {})))


def test_a_sweep_varies_one_setting_at_a_time_and_shares_the_agents_own_runs():
    manifest = planned(sweep={"clip_range": ["1e-1", 0.2], "epochs": [2, 3], "hidden_sizes": [[8], [8, 8]]})
    study = manifest.studies["mine"]
    values = [
        (r.run.settings.clip_range, r.run.settings.epochs, r.run.settings.hidden_sizes) for r in study.runs
    ]
    assert values == [
        (0.1, 2, (64, 64)),
        (0.2, 2, (64, 64)),
        (0.2, 3, (64, 64)),
        (0.2, 2, (8,)),
        (0.2, 2, (8, 8)),
    ]
    assert [point.number for point in study.sweep] == [0.1, 0.2, 2, 3, None, None]
    assert study.runs[1] == planned().studies["mine"].runs[0]
    assert manifest.agents[study.runs[0].run.agent].label == "PPO, clip_range 0.1"
    assert study.views == ("curves", "sensitivity")


def test_a_sweep_wins_over_the_users_general_settings():
    runs = planned({"settings": {"epochs": 7}}, sweep={"epochs": [1, 2]}).runs.values()
    assert [each.run.settings.epochs for each in runs] == [1, 2]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"epocs": [1, 2]}, "did you mean 'epochs'"),
        ({"learning_rate": ["1e-3", 0.001]}, "0.001 is listed twice"),
        ({"epochs": [1]}, "at least 2"),
        ({"epochs": [1, 0]}, "greater than or equal to 1"),
    ],
)
def test_a_bad_sweep_is_refused(sweep, message):
    with pytest.raises(DoubleqError, match=message):
        planned(sweep=sweep)


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Holds seed 0 of DQN, whose own folder is gone."""
    monkeypatch.chdir(tmp_path)
    Path("dqn.yaml").write_text("scale: smoke\nstudies: {a: {agents: [dqn], envs: [CartPole-v1], seeds: 2}}")
    main(["train", "dqn", "CartPole-v1", "--scale", "smoke"])
    (folder,) = Path("results/runs").glob("*/*/*")
    main(["evaluate", str(folder)])
    main(["publish", "--configfile", "dqn.yaml"])
    shutil.move("results/runs", "elsewhere")
    return Path("results/published")


def test_a_published_baseline_is_read_in_place_of_training(archive):
    Path("my results").mkdir()
    baseline, mine = planned({"results": "my results"}, published="dqn").studies["mine"].runs
    assert (baseline.published, baseline.run.agent, mine.published) == (True, "dqn", False)
    evaluation = RunFolder(Path("my results", baseline.folder)).evaluation(baseline.evaluation_key)
    (original,) = Path("elsewhere").glob("*/*/*/evaluation.csv")
    assert evaluation.read_bytes() == original.read_bytes()
    assert not list(archive.rglob("*.pt"))

    with pytest.raises(DoubleqError, match="has no dqn CartPole-v1 seed 1"):
        planned(published="dqn", seeds=2)
    with pytest.raises(DoubleqError, match="has steps 400, and this study asks for 999"):
        planned(published="dqn", steps=999)
    with pytest.raises(DoubleqError, match="has evaluation"):
        planned(published="dqn", settings={"evaluation.episodes": 9})
    with pytest.raises(DoubleqError, match="has no dqn"):
        planned({"archive": shutil.copytree("elsewhere", "trained/runs").partition("/")[0]}, published="dqn")


@pytest.mark.parametrize("keep", ["false", "true"])
def test_publishing_again_replaces_the_record_of_earlier_code(archive, keep):
    (current,) = archive.glob("runs/*/*/*")
    current.rename(current.with_name("seed0-earlier-code"))
    shutil.move("elsewhere", "results/runs")
    main(["publish", "--configfile", "dqn.yaml", "--config", f"keep_published={keep}"])
    assert list(archive.glob("runs/*/*/*")) == [current]
