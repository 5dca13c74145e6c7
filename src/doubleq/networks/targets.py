"""Target networks."""

import copy

import torch
from torch import nn


def frozen_copy[Network: nn.Module](online: Network) -> Network:
    return copy.deepcopy(online).requires_grad_(False)


@torch.no_grad()
def move_towards(target: nn.Module, online: nn.Module, rate: float) -> None:
    """Polyak averaging: target += rate (online - target)."""
    for theirs, weight in zip(target.parameters(), online.parameters(), strict=True):
        theirs.lerp_(weight, rate)
