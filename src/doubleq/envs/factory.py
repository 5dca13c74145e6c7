"""Builds the environment that a run names."""

import dataclasses

import gymnasium

from doubleq.envs.atari import AtariGame
from doubleq.envs.base import Environment
from doubleq.envs.gymnasium_task import GymnasiumTask
from doubleq.own_code import load
from doubleq.settings import AgentSettings


def make_environment(env_id: str, settings: AgentSettings) -> Environment:
    if settings.protocol:
        return AtariGame(env_id, settings.protocol)
    elif settings.env_factory:
        env = load(settings.env_factory)(**settings.env_options)
        return GymnasiumTask(env, env.spec and env.spec.max_episode_steps)
    else:
        spec = gymnasium.spec(env_id)
        bare = dataclasses.replace(
            spec, max_episode_steps=None, order_enforce=False, disable_env_checker=True
        )
        return GymnasiumTask(gymnasium.make(bare), spec.max_episode_steps)
