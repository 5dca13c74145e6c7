"""The network of the on-policy agents."""

import math

import torch
from torch import Tensor, nn

from doubleq.envs.base import Spaces
from doubleq.maths.distributions import Categorical, Gaussian
from doubleq.networks.encoders import make_encoder
from doubleq.networks.layers import Dense, Perceptron
from doubleq.networks.precision import hidden_dtype
from doubleq.settings import OnPolicySettings


class Body(nn.Module):
    def __init__(self, spaces: Spaces, settings: OnPolicySettings) -> None:
        super().__init__()
        self.encoder = make_encoder(spaces, settings)
        sizes = [math.prod(self.encoder.layer_shapes[-1]), *settings.hidden_sizes]
        self.hidden = Perceptron(sizes, hidden_dtype(settings), getattr(torch, settings.activation))

    def forward(self, observation: Tensor) -> Tensor:
        return self.hidden(self.encoder(observation).flatten(1))


class ActorCritic(nn.Module):
    """Observations to a distribution over actions and a value [B]. With no critic, the value is 0."""

    def __init__(self, spaces: Spaces, settings: OnPolicySettings) -> None:
        super().__init__()
        self.actor_body = Body(spaces, settings)
        own_body = settings.has_critic and not settings.shared_network
        self.critic_body = Body(spaces, settings) if own_body else None
        self.actor = Dense(settings.hidden_sizes[-1], spaces.action_size, torch.float32)
        self.critic = Dense(settings.hidden_sizes[-1], 1, torch.float32) if settings.has_critic else None
        log_std = torch.full((spaces.action_size,), settings.initial_log_std)
        self.log_std = nn.Parameter(log_std) if spaces.continuous else None
        self.draw_noise = Gaussian.draw_noise if spaces.continuous else Categorical.draw_noise

        # A small last layer starts the policy alike in every state (Andrychowicz et al. 2021).
        gains: dict[nn.Module | None, float] = {self.actor: 0.01, self.critic: 1.0}
        for layer in self.modules():
            if isinstance(layer, Dense):
                nn.init.orthogonal_(layer.weight, gains.get(layer, math.sqrt(2)))
                nn.init.zeros_(layer.bias)

    def forward(self, observation: Tensor) -> tuple[Gaussian | Categorical, Tensor]:
        hidden = self.actor_body(observation)
        distribution = self._read_out(hidden)
        if self.critic is None:
            return distribution, hidden.new_zeros(len(hidden), dtype=torch.float32)
        value = self.critic(hidden if self.critic_body is None else self.critic_body(observation))
        return distribution, value[:, 0]

    def distribution(self, observation: Tensor) -> Gaussian | Categorical:
        return self._read_out(self.actor_body(observation))

    def _read_out(self, hidden: Tensor) -> Gaussian | Categorical:
        outputs = self.actor(hidden)
        return Categorical(outputs) if self.log_std is None else Gaussian(outputs, self.log_std)
