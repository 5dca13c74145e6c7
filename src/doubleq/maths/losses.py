"""Losses, one value for each sample."""

import torch
from torch import Tensor


def huber(errors: Tensor) -> Tensor:
    """Half the square up to 1, then linear: its gradient is DQN's clipped TD error (Mnih et al. 2015)."""
    return torch.where(errors.abs() <= 1, 0.5 * errors.square(), errors.abs() - 0.5)


def kl_divergence(target: Tensor, logits: Tensor) -> Tensor:
    """KL(target || softmax(logits)) over the last axis."""
    log_target = target.clamp(min=torch.finfo(target.dtype).tiny).log()
    return (target * (log_target - logits.log_softmax(-1))).sum(-1)


def cosine_distance(predictions: Tensor, targets: Tensor) -> Tensor:
    """1 - cos(angle) over the last axis (Schwarzer et al. 2021, up to the constant)."""
    return 1 - torch.cosine_similarity(predictions, targets, dim=-1, eps=1e-3)


def surrogate_loss(ratios: Tensor, advantages: Tensor) -> Tensor:
    """-A pi(a|s) / pi_old(a|s). Where the two policies are equal, its gradient is the policy gradient."""
    return -ratios * advantages


def clipped_surrogate_loss(ratios: Tensor, advantages: Tensor, clip_range: Tensor | float) -> Tensor:
    """-min(ratio A, clip(ratio, 1 - c, 1 + c) A) (Schulman et al. 2017, equation 7)."""
    clipped = ratios.clamp(min=1 - clip_range).clamp(max=1 + clip_range)
    return -torch.minimum(ratios * advantages, clipped * advantages)
