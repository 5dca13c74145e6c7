"""Checks that a snapshot of a user's agent is the whole of its policy."""

import numpy as np
import torch

from doubleq.agents.base import Agent, Policy
from doubleq.agents.factory import make_agent
from doubleq.errors import DoubleqError
from doubleq.networks.devices import CPU
from doubleq.training.global_generators import (
    global_generators,
    seed_global_generators,
    set_global_generators,
)


def _restored(agent: Agent, seed: int) -> Policy:
    policy = make_agent(agent.spaces, agent.settings, np.random.default_rng(seed)).policy
    policy.load_state_dict(agent.policy.state_dict())
    return policy


def check_policy_is_whole(agent: Agent, observations: np.ndarray) -> None:
    """Otherwise evaluation would silently score networks that were never trained."""
    generators = global_generators()
    # `decide` runs on the processor, so an agent on a GPU is stood in for by a copy with other first weights.
    original = agent.policy if agent.device == CPU else _restored(agent, seed=1)
    decisions = []
    for policy in (original, _restored(agent, seed=0)):
        seed_global_generators(0)
        rngs = np.random.default_rng(0).spawn(len(observations))
        with torch.no_grad():
            decisions.append(policy.decide(torch.tensor(observations), rngs, agent.settings.evaluation))
    set_global_generators(generators)
    if not all(np.array_equal(one, other, equal_nan=True) for one, other in zip(*decisions, strict=True)):
        raise DoubleqError(
            f"{agent.settings.agent_class} decides by something that snapshots do not hold;"
            " make it a module, parameter or buffer of self.policy"
        )
