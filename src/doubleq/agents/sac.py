"""Soft actor-critic with a learned temperature (Haarnoja et al. 2018, arXiv:1812.05905)."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from doubleq.agents.actor_policies import SquashedGaussianPolicy
from doubleq.agents.base import Diagnostics
from doubleq.agents.off_policy import OffPolicyActorCritic
from doubleq.envs.base import Spaces
from doubleq.networks.optimizers import make_optimizer
from doubleq.networks.targets import move_towards
from doubleq.replay.buffer import Batch
from doubleq.settings import SACSettings


class SAC(OffPolicyActorCritic):
    policy: SquashedGaussianPolicy
    settings: SACSettings

    def __init__(self, spaces: Spaces, settings: SACSettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng)
        self.log_temperature = nn.Parameter(torch.tensor(math.log(settings.initial_temperature)))
        self.tensors["log_temperature"] = nn.ParameterList([self.log_temperature])
        self.temperature_optimizer = make_optimizer(
            [self.log_temperature], settings, settings.temperature_rate
        )
        self.tensors["temperature_optimizer"] = self.temperature_optimizer
        self.diagnostics = Diagnostics(*self.diagnostics.names, "entropy", "temperature")
        self.update_actor = self.tensor_function(self._update_actor)

    def make_policy(self) -> SquashedGaussianPolicy:
        return SquashedGaussianPolicy(self.spaces, self.settings)

    def next_action(self, observation: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        action, log_probability = self.policy.distribution(observation).sample(noise)
        return action, -self.log_temperature.exp() * log_probability

    def _update_actor(self, observation: Tensor, noise: Tensor) -> tuple[Tensor]:
        policy, settings, temperature = self.policy, self.settings, self.log_temperature.exp()
        action, log_probability = policy.distribution(observation).sample(noise)
        loss = temperature.detach() * log_probability - policy.value(observation, action)
        self.actor_optimizer.minimize(loss.mean())

        entropy = -log_probability.detach().mean()
        target_entropy = settings.target_entropy * self.spaces.action_size
        self.temperature_optimizer.minimize(temperature * (entropy - target_entropy))
        move_towards(self.target_critics, policy.critics, settings.target_rate)
        return (torch.stack([entropy, temperature]),)

    def learn_from(self, batch: Batch, weights: np.ndarray) -> None:
        (of_critics,) = self.update_critics(batch, self.draw_noise(len(weights)))
        (of_actor,) = self.update_actor(batch.observation, self.draw_noise(len(weights)))
        self.diagnostics.add(np.concatenate([of_critics, of_actor]))
