"""Acting on the actor of DDPG, TD3 or SAC. Its critics give the value estimate."""

import functools
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from doubleq.agents.base import Policy
from doubleq.envs.base import Spaces
from doubleq.maths.distributions import Gaussian, SquashedGaussian
from doubleq.networks.continuous_control import Critics, Regressor
from doubleq.settings import DDPGSettings, Evaluation, OffPolicySettings


class ActorPolicy(Policy):
    outputs_per_action = 1

    def __init__(self, spaces: Spaces, settings: OffPolicySettings) -> None:
        super().__init__(spaces)
        self.settings = settings
        outputs = self.outputs_per_action * spaces.action_size
        self.actor = Regressor(spaces.observation_shape[0], outputs, settings)
        self.critics = Critics(spaces, settings)

    @abstractmethod
    def sample(self, observation: Tensor, noise: Tensor) -> Tensor:
        """An action in [-1, 1] from standard normal `noise`. Zero noise turns exploration off."""

    @abstractmethod
    def value(self, observation: Tensor, action: Tensor) -> Tensor:
        """The estimate that the actor climbs."""

    def decide(
        self, observations: Tensor, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> tuple[np.ndarray, np.ndarray]:
        actions = self.sample(observations, self.evaluation_noise(Gaussian.draw_noise, rngs, evaluation))
        return self.within_bounds(actions).numpy(), self.value(observations, actions).numpy()


class DeterministicPolicy(ActorPolicy):
    settings: DDPGSettings

    def sample(self, observation: Tensor, noise: Tensor) -> Tensor:
        return (self.actor(observation).tanh() + self.settings.exploration_noise * noise).clamp(-1, 1)

    def value(self, observation: Tensor, action: Tensor) -> Tensor:
        """The first critic's alone, as in TD3."""
        return self.critics(observation, action, count=1)[0]


class SquashedGaussianPolicy(ActorPolicy):
    outputs_per_action = 2

    def distribution(self, observation: Tensor) -> SquashedGaussian:
        mean, log_std = self.actor(observation).chunk(2, dim=1)
        return SquashedGaussian(mean, log_std.clamp(-20, 2))

    def sample(self, observation: Tensor, noise: Tensor) -> Tensor:
        return self.distribution(observation).sample(noise)[0]

    def value(self, observation: Tensor, action: Tensor) -> Tensor:
        return functools.reduce(torch.minimum, self.critics(observation, action))
