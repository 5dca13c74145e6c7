"""Acting on action values."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from doubleq.agents.base import Policy
from doubleq.agents.value_heads import CategoricalHead, ScalarHead
from doubleq.envs.base import Spaces
from doubleq.networks.q_network import QNetwork
from doubleq.settings import Evaluation, QLearningSettings


class QPolicy(Policy):
    def __init__(self, spaces: Spaces, settings: QLearningSettings) -> None:
        super().__init__(spaces)
        self.head: ScalarHead | CategoricalHead
        if settings.distributional:
            self.head = CategoricalHead(settings.atoms, settings.value_min, settings.value_max)
        else:
            self.head = ScalarHead()
        self.network = QNetwork(spaces, self.head.atoms, settings)

    def action_values(self, observation: Tensor, noise: Tensor | None = None) -> Tensor:
        return self.head.expectation(self.network(observation, noise))

    def decide(
        self, observations: Tensor, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> tuple[np.ndarray, np.ndarray]:
        """Epsilon-greedy, with noisy layers at their means. The estimate is max_a Q(s, a)."""
        values = self.action_values(observations).numpy()
        actions = values.argmax(1)
        for index, rng in enumerate(rngs):
            if rng.random() < evaluation.epsilon:
                actions[index] = rng.integers(self.spaces.action_size)
        return actions, values.max(1)
