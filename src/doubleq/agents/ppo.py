"""Proximal policy optimisation with the clipped objective (Schulman et al. 2017)."""

from torch import Tensor

from doubleq.agents.on_policy import OnPolicyAgent
from doubleq.maths.losses import clipped_surrogate_loss
from doubleq.settings import PPOSettings


class PPO(OnPolicyAgent):
    settings: PPOSettings

    def policy_losses(self, ratio: Tensor, advantage: Tensor, remaining: Tensor) -> Tensor:
        annealing = remaining if self.settings.anneal_clip_range else 1.0
        return clipped_surrogate_loss(ratio, advantage, self.settings.clip_range * annealing)
