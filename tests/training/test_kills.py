"""SIGKILL at random moments, then the same command. With KILLS=12, every agent is killed 12 times."""

import multiprocessing
import os
import random
import time

import pytest
from support import records

from doubleq.cli.main import main
from doubleq.records import RunFolder

KILLS = int(os.environ.get("KILLS", 2))
slow = pytest.mark.skipif("KILLS" not in os.environ, reason="set KILLS to kill every agent")
# New processes that need not import torch again.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["doubleq.cli.runs", "doubleq.training.loop"])


def kill_at_random(process, folder, rng, in_a_write):
    """Lets it make a checkpoint first, so that every attempt gets further. True if the kill cut a write."""
    partial, start = folder.path / ".checkpoint.pt.partial", time.time_ns()

    def has_checkpointed():
        return folder.checkpoint.exists() and folder.checkpoint.stat().st_mtime_ns > start

    for condition in (has_checkpointed, partial.exists)[: 1 + in_a_write]:
        while not condition():
            assert process.is_alive(), "it ended before it could be killed"
            time.sleep(0.0002)
    time.sleep(0 if in_a_write else rng.uniform(0, 0.03))
    process.kill()
    process.join()
    return partial.exists()


@pytest.mark.parametrize(
    ("agent", "env", "steps_per_kill", "settings"),
    [
        ("dqn", "CartPole-v1", 200, []),
        pytest.param(
            "rainbow", "Qbert", 60, ["learning_starts=20", "protocol.sticky_probability=0.25"], marks=slow
        ),
        pytest.param("spr", "Boxing", 3, ["learning_starts=0", "n_step=2", "spr_steps=2"], marks=slow),
        ("reinforce_baseline", "Walker2d-v5", 300, []),
        pytest.param("a2c", "Breakout", 100, [], marks=slow),
        pytest.param("trpo", "Ant-v5", 200, [], marks=slow),
        pytest.param("ppo", "Humanoid-v5", 150, [], marks=slow),
        pytest.param("td3", "Hopper-v5", 70, ["learning_starts=20"], marks=slow),
        ("sac", "Ant-v5", 50, ["learning_starts=20"]),
    ],
)
def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(
    agent, env, steps_per_kill, settings, tmp_path
):
    steps, folder, rng = steps_per_kill * (KILLS + 2), RunFolder(tmp_path / "broken"), random.Random(0)
    train = ["train", agent, env, "--scale", "smoke", "--set", f"steps={steps}", *settings, "--out"]
    main([*train, str(tmp_path / "unbroken")])
    cut_writes = 0
    for kill in range(KILLS):
        process = PROCESSES.Process(
            target=main, args=([*train, str(folder.path), "--checkpoint-seconds", "0.003"],)
        )
        process.start()
        cut_writes += kill_at_random(process, folder, rng, in_a_write=kill % 2)
        assert not folder.is_finished()
    main([*train, str(folder.path)])
    assert records(folder.path) == records(tmp_path / "unbroken")
    print(f"{agent}: {KILLS} kills, {cut_writes} of them in a checkpoint's write")
