import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support import DOUBLEQ, check_against_eager, command

from doubleq.networks.compiler import compiler_version, trace
from doubleq.networks.recording import Recording
from doubleq.networks.tensor_function import TensorFunction
from doubleq.records import RunFolder

needs_compiler = pytest.mark.skipif(compiler_version() is None, reason="no C++ compiler")


@needs_compiler
@pytest.mark.parametrize(
    ("agent", "env", "overrides"),
    [
        # The annealed rate, the normaliser and the noise all change between calls.
        ("ppo", "Hopper-v5", {"anneal_clip_range": True}),
        # Every part of the value-based agent at once, with target copies and a moving SPR target.
        (
            "spr",
            "Boxing",
            {"steps": 90, "target_period": 2, "spr_steps": 2, "spr_target_decay": 0.9, "dropout": 0.25},
        ),
        # Large enough for its products to go to oneDNN.
        ("sac", "Hopper-v5", {"steps": 110, "hidden_sizes": (256, 256), "batch_size": 64}),
    ],
)
def test_compiled_training_follows_eager_training(agent, env, overrides):
    check_against_eager(agent, env, overrides)


@needs_compiler
@pytest.mark.parametrize(
    ("agent", "env"),
    [
        ("reinforce", "CartPole-v1"),
        *((agent, "Hopper-v5") for agent in ("a2c", "trpo", "ddpg", "td3")),
        *((agent, "Pong") for agent in ("dqn", "rainbow", "drq")),
    ],
)
def test_the_graph_that_is_compiled_freezes_no_noise_weight_or_schedule(agent, env, monkeypatch):
    """With BUILD=1 each graph is built as well, which takes minutes."""

    def traced_only(function, tensors, name):
        used = Recording(function, tensors).used
        graph = trace(function, used)
        return torch.no_grad()(lambda: graph(*used))

    if not os.environ.get("BUILD"):
        monkeypatch.setattr("doubleq.networks.tensor_function.compile_function", traced_only)
    check_against_eager(agent, env, {"steps": 110} if agent in ("ddpg", "td3", "drq") else {})


COUNTER = """
import sys, torch, torch.utils.cpp_extension
from doubleq.cli.main import label_log
from doubleq.networks.tensor_function import TensorFunction
label_log("")
torch.utils.cpp_extension.TORCH_LIB_PATH = sys.argv[1]
state = torch.nn.Module()
state.register_buffer("total", torch.zeros(()))
add = TensorFunction(lambda x: (state.total.add_(x),), state, compiled=True)
print(add(2.0)[0], add(3.0)[0], end=" ")
state.load_state_dict({"total": torch.tensor(10.0)})
print(add(1.0)[0])
print("with Dynamo" if "torch._dynamo" in sys.modules else "without", file=sys.stderr)
"""


@needs_compiler
def test_jobs_on_a_cold_cache_compile_once_and_see_loaded_state(tmp_path):
    libraries = tmp_path / "a folder with spaces"
    libraries.symlink_to(Path(torch.__file__).with_name("lib"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    jobs = [subprocess.Popen([sys.executable, "-c", COUNTER, libraries], **pipes) for _ in range(3)]
    outputs, logs = zip(*(job.communicate() for job in jobs), strict=True)
    assert outputs == ("2.0 5.0 11.0\n",) * 3, logs
    assert sum("compiled in" in log for log in logs) == 1
    assert sum("with Dynamo" in log for log in logs) == 1, "a job that compiles nothing should not import it"


@needs_compiler
def test_a_tensor_that_compiling_would_freeze_is_refused():
    stray = torch.ones(3)
    with pytest.raises(TypeError, match="freeze"):
        TensorFunction(lambda x: (x + stray,), torch.nn.Module(), compiled=True)(np.ones(3))


@needs_compiler
def test_a_number_that_changes_between_calls_is_refused():
    calls = itertools.count(1)
    with pytest.raises(TypeError, match="changes between calls"):
        TensorFunction(lambda x: (x * next(calls),), torch.nn.Module(), compiled=True)(np.ones(3))


@needs_compiler
def test_replacing_a_weights_storage_is_refused():
    layer = torch.nn.Linear(3, 1)

    def update(x):
        layer.weight.data = layer.weight.data + x
        return (x,)

    with pytest.raises(TypeError, match="in place"):
        TensorFunction(update, layer, compiled=True)(np.ones(3))


def test_trial_calls_leave_no_gradient_and_draw_nothing():
    weight, generator_state = torch.ones(3, requires_grad=True), torch.get_rng_state()

    def update():
        (weight * torch.randn_like(weight)).sum().backward()
        return (weight.grad,)

    trace(update, Recording(update, [weight]).used)
    assert weight.grad is None and torch.equal(torch.get_rng_state(), generator_state)


def test_without_a_compiler_training_is_eager_and_says_so(tmp_path):
    arguments = [
        "train",
        "ppo",
        "CartPole-v1",
        "--scale",
        "smoke",
        "--set",
        "compile=true",
        "--out",
        tmp_path,
    ]
    result = command(*DOUBLEQ, *arguments, CXX="no-such-compiler")
    assert "eagerly, as there is no C++ compiler" in result.stderr
    record = RunFolder(tmp_path).read_record()
    assert (record["finished"], record["compiled"], record["threads"]) == (True, False, 1)
