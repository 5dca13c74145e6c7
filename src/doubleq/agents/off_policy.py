"""What DDPG, TD3 and SAC share: exploration, and the critics' update."""

import functools
from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor

from doubleq.agents.actor_policies import ActorPolicy
from doubleq.agents.base import Diagnostics
from doubleq.agents.replay_agent import ReplayAgent
from doubleq.envs.base import Spaces, Transition
from doubleq.networks.optimizers import make_optimizer
from doubleq.networks.targets import frozen_copy
from doubleq.replay.buffer import Batch
from doubleq.settings import OffPolicySettings


class OffPolicyActorCritic(ReplayAgent):
    policy: ActorPolicy
    settings: OffPolicySettings

    def __init__(self, spaces: Spaces, settings: OffPolicySettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng)
        actor, critics = self.policy.actor, self.policy.critics
        self.tensors["target_critics"] = self.target_critics = frozen_copy(critics)
        self.tensors["actor_optimizer"] = self.actor_optimizer = make_optimizer(actor.parameters(), settings)
        self.critic_optimizer = make_optimizer(critics.parameters(), settings)
        self.tensors["critic_optimizer"] = self.critic_optimizer
        self.diagnostics = Diagnostics("critic_loss", "action_value")
        self.explore = self.tensor_function(self._explore)
        self.update_critics = self.tensor_function(self._update_critics)

    @abstractmethod
    def next_action(self, observation: Tensor, noise: Tensor) -> tuple[Tensor, Tensor | float]:
        """The action at which the target is taken, and a bonus to add to its value."""

    @torch.no_grad()
    def targets(self, batch: Batch, noise: Tensor) -> Tensor:
        """r + discount (min_i Q'_i(s', a') + bonus). The minimum is TD3's clipped double Q-learning."""
        action, bonus = self.next_action(batch.next_observation, noise)
        q_t = functools.reduce(torch.minimum, self.target_critics(batch.next_observation, action))
        return batch.reward + batch.discount * (q_t + bonus)

    def _update_critics(self, batch: Batch, noise: Tensor) -> tuple[Tensor]:
        targets, q_tm1 = self.targets(batch, noise), self.policy.critics(batch.observation, batch.action)
        loss = torch.stack([(values - targets).square().mean() for values in q_tm1]).sum()
        self.critic_optimizer.minimize(loss)
        return (torch.stack([loss / len(q_tm1), q_tm1[0].mean()]),)

    @torch.no_grad()
    def _explore(self, observation: Tensor, noise: Tensor, warming_up: Tensor) -> tuple[Tensor, Tensor]:
        # The normal distribution function of normal noise is uniform.
        action = torch.where(warming_up, (noise / 2**0.5).erf(), self.policy.sample(observation, noise))
        return self.policy.within_bounds(action), action

    def draw_noise(self, count: int) -> np.ndarray:
        return self.rng.standard_normal((count, self.spaces.action_size), np.float32)

    def act(self, observation: np.ndarray) -> np.ndarray:
        warming_up = self.steps < self.settings.learning_starts
        action, self._unit_action = self.explore(observation, self.draw_noise(len(observation)), warming_up)
        return action

    def learn(self, transition: Transition) -> None:
        super().learn(transition._replace(action=self._unit_action))
