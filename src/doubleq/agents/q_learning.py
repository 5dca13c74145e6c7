"""DQN, and everything that its settings switch on: Rainbow's six parts, DrQ's augmentation and SPR's loss."""

import numpy as np
import torch
from torch import Tensor

from doubleq.agents.augmentation import augment, draw_augmentations, draw_dropout, dropout_multipliers
from doubleq.agents.base import Diagnostics
from doubleq.agents.q_policy import QPolicy
from doubleq.agents.replay_agent import ReplayAgent
from doubleq.agents.spr import SelfPrediction
from doubleq.envs.base import Spaces
from doubleq.maths.schedules import linear_schedule
from doubleq.maths.targets import take_actions
from doubleq.networks.layers import draw_factorized_noise
from doubleq.networks.optimizers import make_optimizer
from doubleq.networks.q_network import QNetwork
from doubleq.networks.targets import frozen_copy
from doubleq.replay.buffer import Batch
from doubleq.replay.samplers import PrioritizedSampler
from doubleq.settings import QLearningSettings


class QLearning(ReplayAgent):
    policy: QPolicy
    settings: QLearningSettings

    def __init__(self, spaces: Spaces, settings: QLearningSettings, rng: np.random.Generator) -> None:
        super().__init__(spaces, settings, rng, sequence_steps=settings.spr_steps)
        self.online = self.policy.network
        self.diagnostics = Diagnostics("loss", "action_value")
        self._updates_per_copy = max(1, round(settings.target_period * settings.updates_per_step))
        # A target that is copied after every update is the online network itself.
        self.target = self.online
        if self._updates_per_copy > 1:
            self.tensors["target"] = self.target = frozen_copy(self.online)
        if settings.spr_steps:
            self.tensors["spr"] = self.spr = SelfPrediction(self.online, spaces.action_size, settings)
            self.diagnostics = Diagnostics(*self.diagnostics.names, "spr_loss")
        learned = [weight for weight in self.tensors.parameters() if weight.requires_grad]
        self.tensors["optimizer"] = self.optimizer = make_optimizer(learned, settings)
        if settings.prioritized:
            self.sampler = PrioritizedSampler(
                self.replay, settings.priority_exponent, settings.importance_exponent
            )
        self.greedy = self.tensor_function(self._greedy)
        self.update = self.tensor_function(self._update)

    def make_policy(self) -> QPolicy:
        return QPolicy(self.spaces, self.settings)

    @torch.no_grad()
    def _greedy(self, observation: Tensor, noise: Tensor | None) -> tuple[Tensor]:
        return (self.policy.action_values(observation, noise).argmax(1),)

    def _update(self, batch: Batch, weights: Tensor, draws: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """One gradient step. Returns each sample's error, and the diagnostics."""
        settings, head = self.settings, self.policy.head
        with torch.no_grad():
            next_observation = self._augmented(batch.next_observation, draws, "next")
            evaluating = selecting = self._run(self.target, next_observation, draws, "target")[0]
            if settings.double:
                # Where the target is the online network and nothing is drawn, one pass serves for both.
                same = self.target is self.online and not (settings.noisy or settings.dropout)
                if not same:
                    selecting = self._run(self.online, next_observation, draws, "selection")[0]
            q_t = take_actions(evaluating, head.expectation(selecting).argmax(1))

        observation = self._augmented(batch.observation, draws, "online")
        outputs, latent = self._run(self.online, observation, draws, "online")
        q_tm1 = take_actions(outputs, batch.action)
        losses, errors = head.losses(q_tm1, batch.reward, batch.discount, q_t)
        measurements = [losses, head.expectation(q_tm1)]

        if settings.spr_steps:
            futures = self._augmented(batch.future_observations.flatten(0, 1), draws, "future")
            keep = self._dropout(draws, "future")
            spr_losses = self.spr.losses(
                self.online, latent, batch.future_actions, futures, batch.future_valid, keep
            )
            losses = losses + settings.spr_weight * spr_losses
            measurements.append(spr_losses)

        self.optimizer.minimize((weights * losses).mean())
        if settings.spr_steps:
            self.spr.follow(self.online)
        return errors, torch.stack(measurements).mean(1)

    def _augmented(self, frames: Tensor, draws: dict[str, Tensor], role: str) -> Tensor:
        return augment(frames, draws[f"{role}_augmentation"]) if self.settings.augment else frames

    def _dropout(self, draws: dict[str, Tensor], role: str) -> list[Tensor] | None:
        rate, shapes = self.settings.dropout, self.online.encoder.layer_shapes
        return dropout_multipliers(draws[f"{role}_dropout"], rate, shapes) if self.settings.dropout else None

    def _run(
        self, network: QNetwork, observation: Tensor, draws: dict[str, Tensor], role: str
    ) -> tuple[Tensor, Tensor]:
        """The outputs and the latent, with this pass's own noise and dropout."""
        latent = network.encode(observation, self._dropout(draws, role))
        return network.read_out(latent, draws.get(f"{role}_noise")), latent

    def draw(self) -> dict[str, np.ndarray]:
        """All the randomness of one update."""
        settings, rng, draws = self.settings, self.rng, {}
        passes = dict.fromkeys(("online", "selection", "target"), settings.batch_size)
        futures = {"future": settings.batch_size * settings.spr_steps} if settings.spr_steps else {}
        if settings.noisy:
            for role in passes:
                draws[f"{role}_noise"] = draw_factorized_noise(rng, self.online.noise_size)
        if settings.augment:
            strength = (settings.max_shift, settings.intensity_scale)
            for role, count in (dict.fromkeys(("online", "next"), settings.batch_size) | futures).items():
                draws[f"{role}_augmentation"] = draw_augmentations(rng, count, *strength)
        if settings.dropout:
            for role, count in (passes | futures).items():
                draws[f"{role}_dropout"] = draw_dropout(rng, count, self.online.encoder.layer_shapes)
        return draws

    def act(self, observation: np.ndarray) -> np.ndarray:
        settings, count = self.settings, len(observation)
        if settings.noisy:
            return self.greedy(observation, draw_factorized_noise(self.rng, self.online.noise_size))[0]
        else:
            progress = (self.steps - settings.learning_starts) / settings.epsilon_steps
            exploring = self.rng.random(count) < linear_schedule(1, settings.epsilon_final, progress)
            random = self.rng.integers(self.spaces.action_size, size=count)
            if exploring.all():
                return random
            return np.where(exploring, random, self.greedy(observation, None)[0])

    def learn_from(self, batch: Batch, weights: np.ndarray) -> np.ndarray:
        errors, measurements = self.update(batch, weights, self.draw())
        self.diagnostics.add(measurements)
        if self.target is not self.online and self.updates % self._updates_per_copy == 0:
            self.target.load_state_dict(self.online.state_dict())
        return errors
