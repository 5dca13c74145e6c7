import itertools

import numpy as np
import pytest
import torch
from support import check_against_eager, interrupted, preset_run, records, resumed

from doubleq.networks.tensor_function import TensorFunction
from doubleq.records import RunFolder
from doubleq.training.loop import train
from doubleq.training.snapshots import Snapshot

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
SPR = {"steps": 90, "target_period": 2, "spr_steps": 2, "spr_target_decay": 0.9, "dropout": 0.25}


@pytest.fixture
def layer():
    return torch.nn.Linear(1, 1, bias=False).cuda().requires_grad_(False)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_function_sees_fresh_noise_and_new_weights_and_keeps_its_old_results(layer, compiled):
    noisy, results = TensorFunction(lambda noise: (layer.weight[0] + noise,), layer, compiled=compiled), []
    for weight, noise in [(1.0, 0.5), (1.0, 0.25), (3.0, 0.25)]:
        layer.load_state_dict({"weight": torch.tensor([[weight]])})
        results += noisy(noise)
    assert np.concatenate(results).tolist() == [1.5, 1.25, 3.25]


def test_a_number_that_changes_between_calls_is_refused(layer):
    calls = itertools.count(1)
    with pytest.raises(TypeError, match="changes between calls"):
        TensorFunction(lambda x: (x * next(calls),), layer, compiled=True)(np.ones(3))


@pytest.mark.parametrize(
    ("agent", "env", "overrides"),
    [
        ("spr", "Boxing", SPR),
        ("reinforce", "CartPole-v1", {}),
        ("trpo", "Hopper-v5", {}),
        ("ppo", "Hopper-v5", {"anneal_clip_range": True}),
        ("td3", "Hopper-v5", {"steps": 110}),
        ("sac", "Hopper-v5", {"steps": 110}),
    ],
)
def test_graphs_learn_as_the_processor_does(agent, env, overrides):
    check_against_eager(agent, env, overrides, device="cuda")


@pytest.mark.parametrize(
    ("agent", "env", "overrides", "checkpoint_at", "killed_at"),
    [
        ("rainbow", "Breakout", {"replay_capacity": 100, "compile": True}, 270, 390),
        ("drq", "Boxing", {"steps": 88, "compile": False}, 83, 86),
        ("ppo", "Hopper-v5", {"compile": True}, 170, 400),
    ],
)
def test_a_resumed_run_has_the_bytes_of_an_unbroken_one(
    agent, env, overrides, checkpoint_at, killed_at, tmp_path
):
    run = preset_run(agent, env, **overrides)
    train(run, RunFolder(tmp_path / "unbroken"), "code", device="cuda")
    folder = resumed(run, tmp_path / "broken", checkpoint_at, killed_at, device="cuda")
    assert records(folder.path) == records(tmp_path / "unbroken")


@pytest.mark.parametrize(("first", "second"), [("cpu", "cuda"), ("cuda", "cpu")])
def test_a_checkpoint_moves_between_devices_and_policies_load_on_the_processor(first, second, tmp_path):
    run = preset_run("dqn", "Pong", compile=False)
    folder = interrupted(run, tmp_path, 250, 260, device=first)
    train(run, folder, "code", device=second)
    record = folder.read_record()
    assert record["seconds"] > 1000 and record["resumed_with"][0]["device"] != record["device"]
    assert all(weight.is_cpu for weight in Snapshot(folder.snapshot(400)).policy.parameters())
