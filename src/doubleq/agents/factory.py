"""Builds the policy and the agent that settings describe."""

from typing import Any

import numpy as np
import torch

from doubleq.agents.actor_policies import DeterministicPolicy, SquashedGaussianPolicy
from doubleq.agents.base import Agent, Policy
from doubleq.agents.ddpg import DDPG
from doubleq.agents.on_policy import OnPolicyAgent
from doubleq.agents.ppo import PPO
from doubleq.agents.q_learning import QLearning
from doubleq.agents.q_policy import QPolicy
from doubleq.agents.reinforce import Reinforce
from doubleq.agents.sac import SAC
from doubleq.agents.stochastic_policy import StochasticPolicy
from doubleq.agents.trpo import TRPO
from doubleq.envs.base import Spaces
from doubleq.own_code import load
from doubleq.seeds import draw_seed


def make_policy(spaces: Spaces, settings: Any) -> Policy:
    if settings.agent_class:
        return make_agent(spaces, settings, np.random.default_rng(0)).policy
    elif settings.algorithm == "q_learning":
        return QPolicy(spaces, settings)
    elif settings.algorithm == "ddpg":
        return DeterministicPolicy(spaces, settings)
    elif settings.algorithm == "sac":
        return SquashedGaussianPolicy(spaces, settings)
    else:
        return StochasticPolicy(spaces, settings)


def make_agent(spaces: Spaces, settings: Any, rng: np.random.Generator) -> Agent:
    """Torch's own generator draws the first weights, seeded from `rng`."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(draw_seed(rng))
        if settings.agent_class:
            return load(settings.agent_class)(spaces, settings, rng, **settings.options)
        elif settings.algorithm == "q_learning":
            return QLearning(spaces, settings, rng)
        elif settings.algorithm == "ddpg":
            return DDPG(spaces, settings, rng)
        elif settings.algorithm == "sac":
            return SAC(spaces, settings, rng)
        elif settings.algorithm == "reinforce":
            return Reinforce(spaces, settings, rng)
        elif settings.algorithm == "trpo":
            return TRPO(spaces, settings, rng)
        elif settings.algorithm == "ppo":
            return PPO(spaces, settings, rng)
        else:
            return OnPolicyAgent(spaces, settings, rng)
