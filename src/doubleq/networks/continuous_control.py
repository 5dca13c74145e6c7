"""The networks of DDPG, TD3 and SAC. Actions are in [-1, 1]."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from doubleq.envs.base import Spaces
from doubleq.networks.layers import Dense, Perceptron
from doubleq.networks.precision import hidden_dtype
from doubleq.settings import OffPolicySettings


class Regressor(nn.Module):
    """ReLU layers, then a linear output in fp32."""

    def __init__(self, inputs: int, outputs: int, settings: OffPolicySettings) -> None:
        super().__init__()
        self.hidden = Perceptron([inputs, *settings.hidden_sizes], hidden_dtype(settings))
        self.output = Dense(settings.hidden_sizes[-1], outputs, torch.float32)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.hidden(x))


class Critics(nn.Module):
    """Independent estimates of Q(s, a)."""

    def __init__(self, spaces: Spaces, settings: OffPolicySettings) -> None:
        super().__init__()
        inputs = spaces.observation_shape[0] + spaces.action_size
        self.members = nn.ModuleList(Regressor(inputs, 1, settings) for _ in range(settings.critics))

    def forward(self, observation: Tensor, action: Tensor, count: int | None = None) -> Sequence[Tensor]:
        """The values [B] by each of the first `count` critics; by default, by all."""
        pair = torch.cat([observation, action], dim=1)
        return [member(pair)[:, 0] for member in list(self.members)[:count]]
