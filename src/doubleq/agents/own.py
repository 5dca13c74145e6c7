"""What lets a user's agent be one class."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

from doubleq.agents.base import Agent, Policy
from doubleq.envs.base import Spaces
from doubleq.settings import Evaluation

Decision = tuple[np.ndarray, np.ndarray]


class OwnAgent(Agent):
    """An agent that decides for its policy. Networks set as attributes of `self.policy` go into snapshots."""

    def make_policy(self) -> Policy:
        return _Delegate(self.spaces, self.decide)

    @abstractmethod
    def decide(
        self, observations: Tensor, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> Decision:
        """As `Policy.decide`. In evaluation, only what is under `self.policy` has its trained values."""


class _Delegate(Policy):
    def __init__(self, spaces: Spaces, decide: Callable[..., Decision]) -> None:
        super().__init__(spaces)
        self._decide = decide

    def decide(
        self, observations: Tensor, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> Decision:
        return self._decide(observations, rngs, evaluation)
