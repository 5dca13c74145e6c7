"""What agents and the loop know about an environment."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Spaces:
    """Observations are float32 [size] or uint8 [height, width, stack]. Discrete actions have no bounds."""

    observation_shape: tuple[int, ...]
    action_size: int
    action_low: tuple[float, ...] = ()
    action_high: tuple[float, ...] = ()

    @property
    def pixels(self) -> bool:
        return len(self.observation_shape) == 3

    @property
    def continuous(self) -> bool:
        return bool(self.action_low)

    @property
    def observation_dtype(self) -> type[np.generic]:
        return np.uint8 if self.pixels else np.float32

    @property
    def action_shape(self) -> tuple[int, ...]:
        return (self.action_size,) if self.continuous else ()

    @property
    def action_dtype(self) -> type[np.generic]:
        return np.float32 if self.continuous else np.int64


class Transition(NamedTuple):
    """One step of every environment, as the learner sees it. The first axis is the environment."""

    observation: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    terminal: np.ndarray  # Nothing to bootstrap from: a death or a lost life, never a time limit.
    ended: np.ndarray  # The episode is over, and the next observation to act on is from a new one.
    next_observation: np.ndarray  # Before any reset.


class Environment(ABC):
    """One simulator. Whoever steps it applies `time_limit`, so that evaluation can play on past it."""

    spaces: Spaces
    time_limit: int

    @abstractmethod
    def reset(self, seed: int) -> np.ndarray:
        """Starts an episode that depends on nothing but the seed, the actions and `carry_over`."""

    @abstractmethod
    def step(self, action: Any) -> tuple[np.ndarray, float, float, bool, bool, bool]:
        """The observation, the points scored, the reward to learn from, and three flags.

        The flags say: terminal for learning, game over, cut short by the simulator itself.
        """

    def carry_over(self) -> bytes:
        """The state that survives a reset."""
        return b""

    def restore_carry_over(self, state: bytes) -> None:
        return None
