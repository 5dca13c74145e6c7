"""Trust region policy optimisation (Schulman et al. 2015), with the advantages of Schulman et al. (2016)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

from doubleq.agents.base import Diagnostics
from doubleq.agents.on_policy import OnPolicyAgent
from doubleq.envs.base import Spaces
from doubleq.maths.distributions import Categorical, Gaussian
from doubleq.maths.trust_region import line_search, natural_step
from doubleq.settings import TRPOSettings


class TRPO(OnPolicyAgent):
    """The actor takes one natural gradient step on a rollout. The optimiser trains the critic alone."""

    settings: TRPOSettings

    def __init__(self, spaces: Spaces, settings: TRPOSettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng)
        critic = set(self.optimized_weights())
        self._actor = [weight for weight in self.policy.parameters() if weight not in critic]
        self.diagnostics = Diagnostics("gain", "kl", "step_fraction", "value_loss", "entropy")
        self.linearize = self.tensor_function(self._linearize)
        self.fisher_product = self.tensor_function(self._fisher_product)
        self.try_weights = self.tensor_function(self._try_weights)

    def optimized_weights(self) -> list[nn.Parameter]:
        return [
            weight for name, weight in self.policy.network.named_parameters() if name.startswith("critic")
        ]

    def _objective(self) -> tuple[Tensor, Gaussian | Categorical]:
        """The surrogate to maximise, over the whole rollout, and the policy at its states."""
        distribution = self.policy.network.distribution(self.rollout.observation)
        policy_loss, _ = self.policy_loss(distribution, slice(None), None)
        return self.settings.entropy_weight * distribution.entropy().mean() - policy_loss, distribution

    def _flat_gradient(self, scalar: Tensor, *, create_graph: bool = False) -> Tensor:
        gradients = torch.autograd.grad(scalar, self._actor, create_graph=create_graph)
        return torch.cat([gradient.flatten() for gradient in gradients])

    def _linearize(self) -> tuple[Tensor, ...]:
        objective, distribution = self._objective()
        return parameters_to_vector(self._actor), objective, self._flat_gradient(objective), *distribution

    def _fisher_product(self, vector: Tensor) -> tuple[Tensor]:
        """The Hessian of the mean KL divergence from the present policy, damped, times `vector`."""
        new = self.policy.network.distribution(self.rollout.observation)
        kl = new.divergence_from(*(part.detach() for part in new)).mean()
        slope = (self._flat_gradient(kl, create_graph=True) * vector).sum()
        return (self._flat_gradient(slope) + self.settings.damping * vector,)

    @torch.no_grad()
    def _try_weights(self, weights: Tensor, old: tuple[Tensor, ...]) -> tuple[Tensor]:
        for weight, values in zip(self._actor, weights.split([w.numel() for w in self._actor]), strict=True):
            weight.copy_(values.view_as(weight))
        objective, new = self._objective()
        return (torch.stack([objective, new.divergence_from(*old).mean(), new.entropy().mean()]),)

    def _update(self, indices: Tensor, remaining: Tensor) -> tuple[Tensor]:
        value = self.policy.network(self.rollout.observation[indices])[1]
        loss = self.value_loss(value, indices)
        self.descend(self.settings.value_weight * loss, remaining)
        return (loss,)

    def step_actor(self) -> tuple[float, float, float, float]:
        """The surrogate's gain, the KL divergence, the fraction of the full step taken, and the entropy."""
        settings = self.settings
        max_kl = settings.max_kl * (self.remaining if settings.anneal_max_kl else 1)
        start, before, gradient, *old = self.linearize()
        step = natural_step(
            lambda vector: self.fisher_product(vector)[0],
            gradient.astype(float),
            max_kl,
            settings.conjugate_gradient_steps,
        )
        tried: list[float] = []

        def acceptable(fraction: float) -> bool:
            tried[:] = self.try_weights(start + fraction * step, tuple(old))[0].tolist()
            return bool(tried[0] > before and tried[1] <= max_kl)

        fraction = line_search(acceptable, settings.line_search_shrink, settings.line_search_steps)
        if not fraction:
            tried[:] = self.try_weights(start, tuple(old))[0].tolist()
        objective, kl, entropy = tried
        return objective - float(before), kl, fraction, entropy

    def improve(self) -> None:
        gain, kl, fraction, entropy = self.step_actor()
        value_loss = np.mean(list(self.minibatch_updates()))
        self.diagnostics.add(np.array([gain, kl, fraction, value_loss, entropy]))
