"""Self-predictive representations (Schwarzer et al. 2021): an auxiliary loss on the encoder."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from doubleq.maths.images import rescale_to_unit_range
from doubleq.maths.losses import cosine_distance
from doubleq.networks.layers import Convolution, Dense
from doubleq.networks.precision import hidden_dtype
from doubleq.networks.q_network import QNetwork
from doubleq.networks.targets import frozen_copy, move_towards
from doubleq.settings import QLearningSettings


class TransitionModel(nn.Module):
    """The next latent [B, rows, columns, channels], from this one and an action."""

    def __init__(self, channels: int, actions: int, dtype: torch.dtype) -> None:
        super().__init__()
        self._actions = actions
        self.first = Convolution(channels + actions, channels, kernel=3, stride=1, dtype=dtype, padding=1)
        self.norm_gain = nn.Parameter(torch.ones(channels))
        self.norm_bias = nn.Parameter(torch.zeros(channels))
        self.second = Convolution(channels, channels, kernel=3, stride=1, dtype=dtype, padding=1)

    def forward(self, latent: Tensor, action: Tensor) -> Tensor:
        one_hot = action[:, None] == torch.arange(self._actions, device=action.device)
        planes = one_hot[:, None, None].expand(*latent.shape[:3], -1).to(latent.dtype)
        hidden = self.first(torch.cat([latent, planes], dim=-1)).relu().float()
        # Batch normalisation. The model only ever runs in updates, so it needs no running statistics.
        rows = F.batch_norm(hidden.flatten(0, 2), None, None, self.norm_gain, self.norm_bias, training=True)
        return rescale_to_unit_range(self.second(rows.reshape(hidden.shape)).relu())


def project(network: QNetwork, latents: Tensor) -> Tensor:
    """The projection head is the first layer of the Q-network's streams, without noise."""
    first_layers = [stream.get_submodule("hidden.layers.0") for stream in network.streams]
    return torch.cat([layer(latents.flatten(1)) for layer in first_layers], dim=-1)


class SelfPrediction(nn.Module):
    def __init__(self, online: QNetwork, actions: int, settings: QLearningSettings) -> None:
        super().__init__()
        dtype, size = hidden_dtype(settings), len(online.streams) * settings.hidden_sizes[0]
        self._decay = settings.spr_target_decay
        self.transition = TransitionModel(online.encoder.layer_shapes[-1][-1], actions, dtype)
        self.predictor = Dense(size, size, dtype)
        # With no decay the target encoder is the online one, and needs no copy.
        self.target = frozen_copy(online) if self._decay else None

    def losses(
        self,
        online: QNetwork,
        latent: Tensor,
        actions: Tensor,
        observations: Tensor,
        valid: Tensor,
        keep: Sequence[Tensor] | None,
    ) -> Tensor:
        """The sum over K steps of 1 - cos(prediction, target): [B].

        `actions` and `valid` are [B, K], and `observations` the [B x K, ...] that followed those actions.
        """
        predicted = []
        for action in actions.unbind(1):
            latent = self.transition(latent, action)
            predicted.append(latent)
        predictions = self.predictor(project(online, torch.stack(predicted, dim=1).flatten(0, 1)))
        with torch.no_grad():
            target = online if self.target is None else self.target
            targets = project(target, target.encode(observations, keep))
        return (cosine_distance(predictions.float(), targets.float()).reshape(valid.shape) * valid).sum(1)

    def follow(self, online: QNetwork) -> None:
        """Moves the target encoder and projection towards the online ones."""
        if self.target is not None:
            move_towards(self.target, online, 1 - self._decay)
