"""Action distributions. They sample from noise that is passed in, so a compiled graph holds no randomness."""

import math
from typing import NamedTuple

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from doubleq.maths.losses import kl_divergence
from doubleq.maths.targets import take_actions

_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


def _log_normal_density(z: Tensor, log_std: Tensor) -> Tensor:
    return -0.5 * z.square() - log_std - _HALF_LOG_TWO_PI


class Gaussian(NamedTuple):
    """Independent normal components: `mean` [B, size] and `log_std` [size]."""

    mean: Tensor
    log_std: Tensor

    @staticmethod
    def draw_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        return rng.standard_normal(shape)

    def sample(self, noise: Tensor) -> Tensor:
        """Zero noise gives the mode."""
        return self.mean + self.log_std.exp() * noise

    def log_probability(self, action: Tensor) -> Tensor:
        return _log_normal_density((action - self.mean) * (-self.log_std).exp(), self.log_std).sum(-1)

    def entropy(self) -> Tensor:
        return (self.log_std + 0.5 + _HALF_LOG_TWO_PI).sum().expand(len(self.mean))

    def divergence_from(self, *old: Tensor) -> Tensor:
        """KL(old || this) [B], where `old` are the fields of another of this kind."""
        mean, log_std = old
        spread = (2 * log_std).exp() + (mean - self.mean).square()
        return (self.log_std - log_std + 0.5 * spread * (-2 * self.log_std).exp() - 0.5).sum(-1)


class SquashedGaussian(NamedTuple):
    """tanh of independent normal components: `mean` and `log_std` [B, size]."""

    mean: Tensor
    log_std: Tensor

    def sample(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The action that standard normal `noise` gives, and its log density (Haarnoja et al. 2018, C)."""
        unsquashed = self.mean + self.log_std.exp() * noise
        # This is log(1 - tanh^2), but stays finite where tanh rounds to 1.
        log_slope = 2 * (math.log(2) - unsquashed - F.softplus(-2 * unsquashed))
        return unsquashed.tanh(), (_log_normal_density(noise, self.log_std) - log_slope).sum(-1)


class Categorical(NamedTuple):
    """A softmax over `logits` [B, actions]."""

    logits: Tensor

    @staticmethod
    def draw_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        return rng.gumbel(size=shape)

    def sample(self, noise: Tensor) -> Tensor:
        """The Gumbel-max trick. Zero noise gives the mode."""
        return (self.logits + noise).argmax(-1)

    def log_probability(self, action: Tensor) -> Tensor:
        return take_actions(self.logits.log_softmax(-1)[:, :, None], action)[:, 0]

    def entropy(self) -> Tensor:
        return -(self.logits.softmax(-1) * self.logits.log_softmax(-1)).sum(-1)

    def divergence_from(self, *old: Tensor) -> Tensor:
        """KL(old || this) [B], where `old` are the fields of another of this kind."""
        return kl_divergence(old[0].softmax(-1), self.logits)
