import os
import shutil
from types import SimpleNamespace

import pytest
from support import preset_run

from doubleq.errors import DoubleqError
from doubleq.experiment import capacity, cluster, costs
from doubleq.experiment.config import Config
from doubleq.experiment.costs import GB, Cost
from doubleq.experiment.plan import plan
from doubleq.experiment.schedule import simulate
from doubleq.records import RunFolder
from doubleq.training import storage
from doubleq.training.trainer import Trainer


@pytest.fixture
def full_dqn():
    return preset_run("dqn", "Pong", "full")


@pytest.fixture
def machine(monkeypatch):
    def with_limits(memory, disk):
        monkeypatch.setattr(capacity, "machine_memory", lambda: memory * GB)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=disk * GB))

    return with_limits


@pytest.mark.parametrize(
    ("agent", "env"),
    [("dqn", "Alien"), ("der", "Alien"), ("a2c", "Alien"), ("trpo", "Alien"), ("sac", "Humanoid-v5")],
)
def test_the_estimate_of_disk_is_near_the_size_of_real_snapshots(agent, env, tmp_path):
    run, folder = preset_run(agent, env, "full", envs=1, steps=128, snapshots=2), RunFolder(tmp_path)
    Trainer(run, folder).close()
    assert costs.training_cost(run).disk == pytest.approx(3 * folder.snapshot(0).stat().st_size, rel=0.1)


@pytest.mark.parametrize(("agent", "env"), [("dqn", "Pong"), ("td3", "Ant-v5")])
def test_the_estimate_of_a_replay_is_near_the_size_of_a_full_one(agent, env, tmp_path):
    run = preset_run(agent, env, steps=5000, replay_capacity=1000)
    trainer = Trainer(run, RunFolder(tmp_path))
    trainer.close()
    trainer.agent.replay.added = 1000
    storage.save(path := tmp_path / "replay.pt", trainer.agent.replay.state_dict())
    assert costs.stored_bytes(run.env, run.settings) == pytest.approx(path.stat().st_size, rel=0.1)


def test_a_users_environment_is_sized_by_its_own_observations(tmp_path):
    (tmp_path / "wide.py").write_text(
        "import gymnasium\n"
        "def make(size: int):\n"
        "    env = gymnasium.make('CartPole-v1')\n"
        "    env.observation_space = gymnasium.spaces.Box(-1, 1, (size,))\n"
        "    return env\n"
    )
    wide = {"factory": f"{tmp_path}/wide.py:make", "options": {"size": 25_000}}
    study = {"agents": "dqn", "envs": "wide", "seeds": 1}
    (planned,) = plan(Config(scale="desk", environments={"wide": wide}, studies={"s": study})).runs.values()
    assert 10 * GB < costs.training_cost(planned.run).memory < 13 * GB


def test_a_replay_too_large_is_refused_unless_it_is_finished_or_goes_to_a_cluster(
    full_dqn, machine, tmp_path
):
    machine(memory=8, disk=100)
    runs = {tmp_path: full_dqn}
    with pytest.raises(DoubleqError, match=r"Pong-v5 seed 0 needs about 8\.\d GB of memory.* allows 8\.0 GB"):
        capacity.check_fits(runs, Config())
    capacity.check_fits(runs, Config(), cluster=True)
    capacity.check_fits(runs, Config(check_capacity=False))
    RunFolder(tmp_path).write_record({"finished": True})
    capacity.check_fits(runs, Config())


def test_disk_counts_the_checkpoints_only_of_the_runs_that_train_together(full_dqn, machine, tmp_path):
    runs = {tmp_path / str(seed): full_dqn for seed in range(10)}
    machine(memory=20, disk=35)
    assert capacity.shortfall(runs, Config(), at_once=64) is None
    machine(memory=30, disk=35)
    assert capacity.shortfall(runs, Config(), at_once=2) is None
    assert "42.7 GB for checkpoints, and 35.0 GB is free" in capacity.shortfall(runs, Config(), at_once=64)


@pytest.mark.parametrize(
    ("line", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "5000", "c/memory.max": "1"}),
        (
            "4:memory:/a/b",
            {"memory/a/b/memory.limit_in_bytes": "5000", "memory/memory.limit_in_bytes": "6000"},
        ),
        ("4:memory:/outside/a/container", {"memory/memory.limit_in_bytes": "5000"}),
    ],
)
def test_the_tightest_enclosing_cgroup_limits_memory(line, limits, tmp_path):
    assert capacity.machine_memory(tmp_path) > GB
    files = {"proc/self/cgroup": f"1:cpu:/c\n{line}"} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert capacity.machine_memory(tmp_path) == 5000


def test_jobs_wait_for_a_core_and_for_memory():
    jobs = [Cost(1, memory=1), Cost(10, memory=7), Cost(9, memory=7)]
    assert simulate(jobs, cores=1, memory=100) == (20, 7)
    assert simulate(jobs, cores=2, memory=100) == (10, 14)
    assert simulate(jobs, cores=2, memory=10) == (19, 8)


def test_a_retry_asks_for_more_within_limits():
    cost, user = Cost(seconds=3600, memory=7600 * costs.MB), Config(max_job_hours=10)
    assert [cluster.memory_request(cost, attempt) for attempt in (1, 2, 20)] == [8000, 10_000, 16_000]
    assert [cluster.minutes_request(cost, attempt, user) for attempt in (1, 2, 20)] == [130, 250, 600]


def test_only_small_jobs_share_a_gpu_and_only_where_the_cluster_can(full_dqn):
    small, sharing = preset_run("der", "Pong", "full"), Config(device="auto", gpu_share="shard:1")
    assert cluster.gpu_request(small, Config(gpu_share="shard:1")) == {}
    assert cluster.gpu_request(small, Config(device="cuda")) == {"gpu": 1}
    assert cluster.gpu_request(small, sharing) == {"gres": "shard:1"}
    assert cluster.gpu_request(full_dqn, sharing) == {"gpu": 1}


def test_what_a_shell_would_change_on_the_way_to_a_cluster_is_refused(monkeypatch):
    monkeypatch.setattr(cluster.sys, "executable", "/venv/bin/python")
    cluster.check_submittable(["my results", "settings={'n_step': 3}"])
    with pytest.raises(DoubleqError, match=r"cannot pass 'my \$results'"):
        cluster.check_submittable(["my $results"])
    monkeypatch.setattr(cluster.sys, "executable", "/my venv/bin/python")
    with pytest.raises(DoubleqError, match="no spaces"):
        cluster.check_submittable([])


def test_a_node_gets_the_plan_that_was_submitted(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    assert cluster.handed_over() is None
    manifest = plan(user := Config(scale="smoke", device="auto"))
    cluster.hand_over(user, manifest, tmp_path)
    assert cluster.handed_over() == (user, manifest)
