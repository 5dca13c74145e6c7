"""What the loop and evaluation need from an agent."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doubleq.envs.base import Spaces, Transition
from doubleq.errors import DoubleqError
from doubleq.networks.devices import CPU
from doubleq.networks.tensor_function import TensorFunction, to_device
from doubleq.settings import AgentSettings, Evaluation


class Policy(nn.Module, ABC):
    """All that a snapshot needs in order to act on the environment's own observations. It never learns."""

    low: Tensor
    high: Tensor

    def __init__(self, spaces: Spaces) -> None:
        super().__init__()
        self.spaces = spaces
        if spaces.continuous:
            self.register_buffer("low", torch.tensor(spaces.action_low))
            self.register_buffer("high", torch.tensor(spaces.action_high))

    def within_bounds(self, action: Tensor) -> Tensor:
        """Networks act in [-1, 1]. This clips to that range and maps it to the environment's own."""
        if not self.spaces.continuous:
            return action
        return (((self.high + self.low) + (self.high - self.low) * action) / 2).clamp(self.low, self.high)

    def evaluation_noise(
        self, draw: Callable[..., np.ndarray], rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> Tensor:
        """`draw(rng, shape)` for each episode, or zeros where evaluation does not sample its actions."""
        noise = np.zeros((len(rngs), self.spaces.action_size), np.float32)
        if evaluation.sample_actions:
            noise[:] = [draw(rng, noise.shape[1:]) for rng in rngs]
        return torch.from_numpy(noise)

    @abstractmethod
    def decide(
        self, observations: Tensor, rngs: Sequence[np.random.Generator], evaluation: Evaluation
    ) -> tuple[np.ndarray, np.ndarray]:
        """An action and a value estimate for each observation, with randomness from that one's generator.

        With no critic, the estimates are NaN.
        """


class Diagnostics:
    """Means of the updates' measurements since they were last taken."""

    def __init__(self, *names: str) -> None:
        self.names = names
        self.sums = np.zeros(len(names))
        self.count = 0

    def add(self, measurements: np.ndarray) -> None:
        if not math.isfinite(sum(measurements.tolist())):
            raise DoubleqError(
                f"training diverged: {dict(zip(self.names, measurements.tolist(), strict=True))}"
            )
        self.sums += measurements
        self.count += 1

    def take(self) -> list[float]:
        """Empty if there has been no update."""
        means = (self.sums / self.count).tolist() if self.count else []
        self.sums[:], self.count = 0, 0
        return means


class Agent(ABC):
    """`tensors` holds every network and optimiser. All randomness comes from `rng`."""

    def __init__(self, spaces: Spaces, settings: AgentSettings, rng: np.random.Generator) -> None:
        self.spaces, self.settings, self.rng = spaces, settings, rng
        self.device = CPU
        self.tensors = nn.ModuleDict()
        self.tensors["policy"] = self.policy = self.make_policy()
        self.diagnostics = Diagnostics()
        self.steps = 0

    @abstractmethod
    def make_policy(self) -> Policy:
        """What snapshots hold."""

    @abstractmethod
    def act(self, observation: np.ndarray) -> np.ndarray:
        """An action for each environment."""

    @abstractmethod
    def learn(self, transition: Transition) -> None:
        """Takes in the outcome of the last `act`, and updates if it is time to. `steps` has counted it."""

    def observe(self, transition: Transition) -> None:
        self.steps += len(transition.reward)
        self.learn(transition)

    def tensor_function(self, function: Callable[..., Sequence[Tensor]]) -> TensorFunction:
        return TensorFunction(function, self.tensors, compiled=self.settings.compile)

    def move_to(self, device: torch.device) -> None:
        """Called before the first step, and before a state is loaded."""
        self.device = device
        self.tensors.to(device)

    def as_tensor(self, value: Any) -> Tensor:
        """For code outside a tensor function: a copy on the agent's device, with floats as fp32."""
        return to_device(value, self.device)

    def state_dict(self) -> dict[str, Any]:
        return {
            "tensors": self.tensors.state_dict(),
            "rng": self.rng.bit_generator.state,
            "steps": self.steps,
            "diagnostics": [self.diagnostics.sums, self.diagnostics.count],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.tensors.load_state_dict(state["tensors"])
        self.rng.bit_generator.state = state["rng"]
        self.steps = state["steps"]
        self.diagnostics.sums[:], self.diagnostics.count = state["diagnostics"]
