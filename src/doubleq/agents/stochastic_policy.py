"""Acting on an actor-critic network, with the normalisers that it was trained under."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from doubleq.agents.base import Policy
from doubleq.envs.base import Spaces
from doubleq.networks.actor_critic import ActorCritic
from doubleq.networks.moments import RunningMoments
from doubleq.settings import Evaluation, OnPolicySettings


class StochasticPolicy(Policy):
    def __init__(self, spaces: Spaces, settings: OnPolicySettings) -> None:
        super().__init__(spaces)
        self.settings = settings
        self.network = ActorCritic(spaces, settings)
        self.return_moments = RunningMoments(())
        if settings.normalize_observations:
            self.observation_moments = RunningMoments(spaces.observation_shape)

    @property
    def reward_scale(self) -> float:
        """The unit in which the critic counts. Returns that do not vary have no natural one."""
        deviation = float(self.return_moments.variance) ** 0.5
        return deviation if deviation > 1e-6 else 1.0

    def normalize(self, observation: Tensor) -> Tensor:
        if self.settings.normalize_observations:
            observation = self.observation_moments.standardize(observation)
        return observation

    def decide(
        self, observations: Tensor, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> tuple[np.ndarray, np.ndarray]:
        distribution, values = self.network(self.normalize(observations))
        noise = self.evaluation_noise(self.network.draw_noise, rngs, evaluation)
        actions = self.within_bounds(distribution.sample(noise))
        return actions.numpy(), values.numpy() * (self.reward_scale if self.settings.has_critic else np.nan)
