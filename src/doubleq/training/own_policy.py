"""Checks that a snapshot of a user's agent is the whole of its policy."""

import numpy as np
import torch

from doubleq.agents.base import Agent
from doubleq.agents.factory import make_agent
from doubleq.errors import DoubleqError
from doubleq.networks.devices import CPU
from doubleq.training.loose_state import global_generators, seed_global_generators, set_global_generators


def check_policy_is_whole(agent: Agent, observations: np.ndarray) -> None:
    """Otherwise evaluation would silently score networks that were never trained."""
    if agent.device != CPU:
        return  # `decide` is written for evaluation, which runs on the processor.
    generators = global_generators()
    restored = make_agent(agent.spaces, agent.settings, np.random.default_rng(0)).policy
    restored.load_state_dict(agent.policy.state_dict())
    decisions = []
    for policy in (agent.policy, restored):
        seed_global_generators(0)
        rngs = np.random.default_rng(0).spawn(len(observations))
        with torch.no_grad():
            decisions.append(policy.decide(torch.tensor(observations), rngs, agent.settings.evaluation))
    set_global_generators(generators)
    if not all(np.array_equal(*pair, equal_nan=True) for pair in zip(*decisions, strict=True)):
        raise DoubleqError(
            f"{agent.settings.agent_class} decides by something that snapshots do not hold;"
            " make it a module, parameter or buffer of self.policy"
        )
