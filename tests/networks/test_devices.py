import numpy as np
import pytest
import torch
from support import learn, preset_run

from doubleq.agents.factory import make_agent
from doubleq.envs.factory import make_environment
from doubleq.errors import DoubleqError
from doubleq.networks.devices import choose_device
from doubleq.networks.tensor_function import TensorFunction

AGENTS = [
    ("rainbow", "Pong", {"steps": 210}),
    ("spr", "Boxing", {"steps": 82, "spr_steps": 2, "spr_target_decay": 0.9, "dropout": 0.25}),
    ("reinforce", "CartPole-v1", {}),
    ("trpo", "Hopper-v5", {"steps": 128}),
    ("ppo", "Hopper-v5", {"steps": 128}),
    ("td3", "Hopper-v5", {"steps": 104}),
    ("sac", "Hopper-v5", {"steps": 104}),
]


@pytest.mark.parametrize(("agent", "env", "overrides"), AGENTS)
def test_tensor_functions_stay_on_their_device_and_never_read_a_value(agent, env, overrides, monkeypatch):
    """Capturing a CUDA graph needs both. The meta device has no values, and refuses the host's tensors."""
    run, calls, prepare = preset_run(agent, env, **overrides), {}, TensorFunction._prepare

    def recording(function, arguments):
        calls[function._function.__name__] = arguments
        return prepare(function, arguments)

    with monkeypatch.context() as patch:
        patch.setattr(TensorFunction, "_prepare", recording)
        spaces = learn(lambda _: make_environment(run.env, run.settings), run.settings).spaces
    elsewhere = make_agent(spaces, run.settings, np.random.default_rng(0))
    # Unlike a GPU, this device would otherwise get new parameters that the optimisers do not hold.
    monkeypatch.setattr(torch.__future__, "_swap_module_params_on_conversion", True)
    elsewhere.move_to(torch.device("meta"))
    assert any("update" in name for name in calls)
    for name, arguments in calls.items():
        outputs = elsewhere.tensor_function(getattr(elsewhere, name))._prepare(arguments)()
        assert all(output.is_meta for output in outputs)


def test_replay_on_a_device_serves_the_same_batches_and_checkpoints():
    run = preset_run("spr", "Breakout", steps=70, replay_capacity=40, **{"protocol.max_frames": 100})
    host = learn(lambda _: make_environment(run.env, run.settings), run.settings).replay
    moved = make_agent(
        make_environment(run.env, run.settings).spaces, run.settings, np.random.default_rng(0)
    ).replay
    moved.move_frames(torch.device("cpu"))
    moved.load_state_dict(host.state_dict())
    indices = np.array(host.ready)
    assert isinstance(moved.batch(indices).observation, torch.Tensor)
    for ours, theirs in zip(moved.batch(indices), host.batch(indices), strict=True):
        assert np.array_equal(ours, theirs)


def test_with_no_gpu_auto_is_the_processor_and_cuda_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(DoubleqError, match="finds no GPU"):
        choose_device("cuda")
