"""What the agents that learn from replay share: the buffer, and when to update."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch

from doubleq.agents.base import Agent
from doubleq.envs.base import Spaces, Transition
from doubleq.networks.devices import has_room
from doubleq.replay.buffer import Batch, ReplayBuffer
from doubleq.replay.samplers import UniformSampler
from doubleq.settings import ReplaySettings


class ReplayAgent(Agent):
    settings: ReplaySettings

    def __init__(
        self, spaces: Spaces, settings: ReplaySettings, rng: np.random.Generator, sequence_steps: int = 0
    ) -> None:
        super().__init__(spaces, settings, rng)
        capacity = min(settings.replay_capacity, settings.steps + settings.envs)
        self.replay = ReplayBuffer(
            spaces, settings.envs, capacity, settings.discount, settings.n_step, sequence_steps
        )
        self.sampler = UniformSampler(self.replay)
        self.updates = 0

    @abstractmethod
    def learn_from(self, batch: Batch, weights: np.ndarray) -> np.ndarray | None:
        """One update, which `updates` has counted. Returns each sample's error, if the sampler needs it."""

    def learn(self, transition: Transition) -> None:
        settings = self.settings
        self.replay.add(transition)
        due = int((self.steps - settings.learning_starts) * settings.updates_per_step)
        while self.updates < due and self.replay.ready:
            self.updates += 1
            slots, weights = self.sampler.sample(self.rng, settings.batch_size, self.steps / settings.steps)
            if (errors := self.learn_from(self.replay.batch(slots), weights)) is not None:
                self.sampler.update(slots, errors)

    def move_to(self, device: torch.device) -> None:
        super().move_to(device)
        # A batch of vectors is quicker to send than to gather there.
        if self.spaces.pixels and has_room(device, self.replay.frame_bytes):
            self.replay.move_frames(device)

    def state_dict(self) -> dict[str, Any]:
        own = {
            "updates": self.updates,
            "replay": self.replay.state_dict(),
            "sampler": self.sampler.state_dict(),
        }
        return super().state_dict() | own

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.updates = state["updates"]
        self.replay.load_state_dict(state["replay"])
        self.sampler.load_state_dict(state["sampler"])
