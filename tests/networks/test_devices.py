import numpy as np
import pytest
import torch
from support import learn, preset_run, records

from doubleq.agents.factory import make_agent
from doubleq.envs.factory import make_environment
from doubleq.errors import DoubleqError
from doubleq.networks.devices import choose_device
from doubleq.networks.tensor_function import TensorFunction
from doubleq.records import RunFolder
from doubleq.training.loop import train
from doubleq.training.snapshots import Snapshot

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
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


@needs_gpu
def test_a_graph_draws_fresh_noise_and_sees_new_weights():
    layer = torch.nn.Linear(1, 1, bias=False).cuda().requires_grad_(False)
    noisy = TensorFunction(lambda noise: (layer.weight[0] + noise,), layer, compiled=True)
    for weight, noise in [(1.0, 0.5), (1.0, 0.25), (3.0, 0.25)]:
        layer.load_state_dict({"weight": torch.tensor([[weight]])})
        assert noisy(noise)[0].tolist() == [weight + noise]


@needs_gpu
@pytest.mark.parametrize(("agent", "env", "overrides"), AGENTS)
def test_graphs_train_as_eager_code_does_and_the_policy_loads_on_the_processor(
    agent, env, overrides, tmp_path
):
    folders = [RunFolder(tmp_path / name) for name in ("eager", "graphed")]
    for folder, graphed in zip(folders, (False, True), strict=True):
        train(preset_run(agent, env, compile=graphed, **overrides), folder, "code", device="cuda")
    assert records(folders[0].path)["episodes.csv"] == records(folders[1].path)["episodes.csv"]
    eager, graphed = (Snapshot(max(each.path.glob("snapshots/*.pt"))).policy for each in folders)
    assert all(weight.is_cpu for weight in graphed.parameters())
    torch.testing.assert_close(graphed.state_dict(), eager.state_dict(), atol=1e-4, rtol=1e-3)
