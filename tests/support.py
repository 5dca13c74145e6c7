"""Short ways to set up runs."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

from doubleq.agents.factory import make_agent
from doubleq.envs.factory import make_environment
from doubleq.envs.vector import VectorEnvironment
from doubleq.experiment.config import Config, layers
from doubleq.experiment.environments import identify
from doubleq.experiment.presets import Presets
from doubleq.records import RunFolder
from doubleq.settings import ALGORITHMS, QLearningSettings, Run
from doubleq.training import storage
from doubleq.training.loop import train
from doubleq.training.trainer import Trainer

DOUBLEQ = [sys.executable, "-m", "doubleq"]


def preset_run(agent, env, scale="smoke", seed=0, **overrides):
    kind = identify(env)
    settings = Presets(layers(Config(scale=scale, settings=overrides))).resolve(agent, kind)
    return Run(agent=agent, env=kind.id, seed=seed, settings=settings)


def q_settings(**overrides):
    small = {
        "steps": 2000,
        "envs": 4,
        "hidden_sizes": (32,),
        "learning_rate": 3e-3,
        "replay_capacity": 4000,
        "learning_starts": 100,
        "target_period": 20,
        "epsilon_steps": 500,
        "discount": 0.9,
    }
    return QLearningSettings(**{"compile": False, "precision": "fp32"} | small | overrides)


def on_policy_settings(algorithm="ppo", **overrides):
    small = {"steps": 8000, "envs": 8, "hidden_sizes": (16,), "learning_rate": 1e-2, "discount": 0.9}
    shape = {"rollout_steps": 8, "epochs": 2 if algorithm == "ppo" else 1}
    if algorithm == "reinforce_baseline":
        algorithm, shape = "reinforce", shape | {"baseline": True}
    return ALGORITHMS[algorithm](**{"compile": False, "precision": "fp32"} | small | shape | overrides)


def off_policy_settings(agent, **overrides):
    small = {
        "steps": 3200,
        "envs": 8,
        "hidden_sizes": (32,),
        "batch_size": 64,
        "updates_per_step": 0.125,
        "learning_rate": 1e-2,
        "learning_starts": 400,
        "target_rate": 0.2,
        "discount": 0.9,
        "precision": "fp32",
    }
    return preset_run(agent, "Pendulum-v1", **small | overrides).settings


def task(env_id):
    return make_environment(env_id, on_policy_settings())


def vector_of(make_env, count, seed=0):
    return VectorEnvironment([make_env(i) for i in range(count)], np.random.default_rng(seed).spawn(count))


def play(agent, envs, steps):
    for _ in range(steps // len(envs.observation)):
        transition, _ = envs.step(agent.act(envs.observation))
        agent.observe(transition)
    return agent


def learn(make_env, settings, seed=0):
    """An agent that has trained for `settings.steps`."""
    envs = vector_of(make_env, settings.envs, seed)
    return play(make_agent(envs.spaces, settings, np.random.default_rng(seed)), envs, settings.steps)


def decide(agent, observation):
    """The greedy action and the value estimate for one observation."""
    with torch.no_grad():
        batch = torch.tensor(np.array([observation], np.float32))
        actions, values = agent.policy.decide(batch, [np.random.default_rng(0)], agent.settings.evaluation)
    return actions[0], values[0]


def weights(agent):
    return torch.nn.utils.parameters_to_vector(agent.tensors.parameters()).detach().cpu()


def check_against_eager(agent, env, overrides, device="cpu"):
    """Compiled on `device`, an agent acts and learns as it does eagerly on the processor."""
    runs = [preset_run(agent, env, precision="fp32", compile=flag, **overrides) for flag in (False, True)]
    settings = runs[0].settings
    envs = vector_of(lambda _: make_environment(runs[0].env, settings), settings.envs)
    eager, compiled = (make_agent(envs.spaces, run.settings, np.random.default_rng(0)) for run in runs)
    compiled.move_to(torch.device(device))
    errors = []
    while eager.steps < settings.steps:
        before, action = weights(eager), eager.act(envs.observation)
        assert compiled.act(envs.observation) == pytest.approx(action, abs=1e-4)
        transition, _ = envs.step(action)
        eager.observe(transition)
        compiled.observe(transition)
        if change := (weights(eager) - before).norm():
            errors.append((weights(compiled) - weights(eager)).norm() / change)
            # Rounding now and then flips a ReLU. Starting each update alike keeps that from growing.
            compiled.tensors.load_state_dict(eager.tensors.state_dict())
    assert len(errors) >= 4
    assert np.median(errors) < 1e-3 and max(errors) < 0.05


def interrupted(run, path, checkpoint_at, killed_at, device="cpu"):
    """Leaves the folder as a kill would: with rows and snapshots from after the checkpoint."""
    folder, advance = RunFolder(path), Trainer.advance

    def advance_then_die(trainer):
        advance(trainer)
        if trainer.agent.steps == checkpoint_at:
            storage.save(folder.checkpoint, trainer.state_dict() | {"seconds": 1000.0})
        if trainer.agent.steps == killed_at:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "advance", advance_then_die)
        train(run, folder, "code", checkpoint_seconds=1e9, device=device)
    return folder


def resumed(run, path, checkpoint_at, killed_at, device="cpu"):
    folder = interrupted(run, path, checkpoint_at, killed_at, device)
    assert not folder.is_finished()
    train(run, folder, "code", device=device)
    assert folder.read_record()["seconds"] > 1000, "it started again instead of resuming"
    return folder


def records(folder):
    """The bytes of every result in a run's folder. run.json is left out, as it holds the time taken."""
    paths = [path for pattern in ("*.csv", "snapshots/*.pt") for path in folder.glob(pattern)]
    assert paths
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def command(*arguments, cwd=None, **environment):
    return subprocess.run(
        list(map(str, arguments)),
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def wait_until(condition, process):
    """Fails if the process ends first."""
    while not condition():
        assert process.poll() is None, "the process ended before it could be interrupted"
        time.sleep(0.005)
