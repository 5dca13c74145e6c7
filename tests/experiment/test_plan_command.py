import re

import pytest
from support import preset_run

from doubleq.agents.base import Diagnostics
from doubleq.cli.main import main
from doubleq.experiment.config import Config
from doubleq.experiment.plan import plan
from doubleq.records import RunFolder
from doubleq.training import storage, timing, timing_cache


@pytest.fixture
def timed(monkeypatch, tmp_path):
    """The runs that were timed. Each takes 1 s a learning step, 0.5 s an idle one, and no time otherwise."""
    runs = []

    def measure_all(kinds, *_):
        runs.extend(kinds.values())
        for path in kinds:
            path.write_text("[0, 0.5, 1, 0]")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(timing_cache, "_measure_all", measure_all)
    return runs


def printed(capsys, studies, *options):
    main(["plan", "--cores", "2", "--config", "scale=smoke", f"studies={studies}", *options])
    return re.sub(" +", " ", capsys.readouterr().out)


def test_each_run_is_listed_with_its_reason_and_only_the_work_left_is_counted(timed, capsys, tmp_path):
    studies = {"s": {"agents": "dqn", "envs": "CartPole-v1", "seeds": 7}}
    runs = list(plan(Config(scale="smoke", studies=studies)).runs.values())

    def record(seed, suffix="", finished=True, **settings):
        folder, run = (
            RunFolder(tmp_path / "results" / (runs[seed].folder + suffix)),
            runs[seed].run.model_dump(),
        )
        folder.write_record(run | {"settings": run["settings"] | settings, "finished": finished})
        return folder

    storage.save(record(1, finished=False).checkpoint, {"agent": {"steps": 340}})
    record(2, "0", n_step=2)
    record(3, "0")
    record(4).latest_evaluation.touch()
    record(5)
    evaluation = record(6).evaluation(runs[6].evaluation_key)
    evaluation.parent.mkdir()
    evaluation.write_text("length\n9\n")

    output = printed(capsys, studies)
    assert re.findall(r"^dqn CartPole-v1 400 1 (.*) 0:(\S+) ", output, re.MULTILINE) == [
        ("new", "05:00"),
        ("resumes from step 340", "01:00"),
        ("settings changed", "05:00"),
        ("code changed", "05:00"),
        ("evaluation changed", "00:00"),
        ("not yet evaluated", "00:00"),
    ]
    assert "1 finished" in output and "Core-hours 0.27" in output and "Wall time 0:10:20" in output


def test_evaluations_share_of_the_time_is_given(timed, capsys, monkeypatch):
    def measure_all(kinds, *_):
        for path in kinds:
            path.write_text("[0, 0.5, 1, 0.04]")

    monkeypatch.setattr(timing_cache, "_measure_all", measure_all)
    settings = {"snapshots": 1, "evaluation": {"episodes": 2, "final_episodes": 2}}
    study = {"agents": "dqn", "envs": "CartPole-v1", "seeds": 1, "settings": settings}
    # Four episodes of 500 steps take 80 s, training 300 s and the report 20 s.
    assert "Evaluation 20% of those" in printed(capsys, {"s": study})


def test_a_kind_of_run_is_timed_once_for_all_games_seeds_and_later_plans(timed, capsys):
    study = {"agents": ["dqn", "rainbow"], "envs": ["Pong", "Boxing"], "seeds": 2}
    printed(capsys, {"s": study})
    printed(capsys, {"s": study | {"steps": 9000}})
    assert [run.agent for run in timed] == ["dqn", "rainbow"]


def test_a_study_that_cannot_fit_is_planned_with_a_warning(timed, capsys):
    study = {
        "agents": "dqn",
        "envs": "Pong",
        "seeds": 1,
        "steps": 1e10,
        "settings": {"replay_capacity": 1e10},
    }
    output = printed(capsys, {"s": study})
    assert re.search(r"Warning: .* needs about 71\.0 TB of memory", output) and "Core-hours" in output


@pytest.mark.parametrize("agent", ["dqn", "reinforce"])
def test_the_steps_that_are_timed_have_updates(agent, monkeypatch):
    """On a clock that only updates advance, as timing itself belongs in benchmarks."""
    updates, readings = [], iter(range(10**9))
    monkeypatch.setattr(Diagnostics, "add", lambda *_: updates.append(1))
    monkeypatch.setattr(timing.time, "process_time", lambda: len(updates) * 100 + next(readings) / 1000)
    run = preset_run(agent, "CartPole-v1", **({"learning_starts": 10**6} if agent == "dqn" else {}))
    measured = timing.measure(timing.shortened(run), "cpu")
    assert measured.learning_step > 100 * measured.idle_step > 0
