"""DDPG (Lillicrap et al. 2016), and the three changes that make it TD3 (Fujimoto et al. 2018)."""

import numpy as np
from torch import Tensor

from doubleq.agents.actor_policies import DeterministicPolicy
from doubleq.agents.off_policy import OffPolicyActorCritic
from doubleq.envs.base import Spaces
from doubleq.networks.targets import frozen_copy, move_towards
from doubleq.replay.buffer import Batch
from doubleq.settings import DDPGSettings


class DDPG(OffPolicyActorCritic):
    settings: DDPGSettings

    def __init__(self, spaces: Spaces, settings: DDPGSettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng)
        self.tensors["target_actor"] = self.target_actor = frozen_copy(self.policy.actor)
        self.update_actor = self.tensor_function(self._update_actor)

    def make_policy(self) -> DeterministicPolicy:
        return DeterministicPolicy(self.spaces, self.settings)

    def next_action(self, observation: Tensor, noise: Tensor) -> tuple[Tensor, float]:
        settings = self.settings
        smoothing = (settings.target_noise * noise).clamp(
            -settings.max_target_noise, settings.max_target_noise
        )
        return (self.target_actor(observation).tanh() + smoothing).clamp(-1, 1), 0.0

    def _update_actor(self, observation: Tensor) -> tuple[Tensor]:
        policy = self.policy
        loss = -policy.value(observation, policy.actor(observation).tanh()).mean()
        self.actor_optimizer.minimize(loss)
        move_towards(self.target_actor, policy.actor, self.settings.target_rate)
        move_towards(self.target_critics, policy.critics, self.settings.target_rate)
        return (loss,)

    def learn_from(self, batch: Batch, weights: np.ndarray) -> None:
        self.diagnostics.add(self.update_critics(batch, self.draw_noise(len(weights)))[0])
        if self.updates % self.settings.policy_delay == 0:
            self.update_actor(batch.observation)
