"""Any Gymnasium task with vector or discrete observations, MuJoCo included."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, flatdim, flatten

from doubleq.envs.base import Environment, Spaces

# Without a limit, a policy that walks into a wall would be evaluated for ever.
DEFAULT_TIME_LIMIT = 10_000


class GymnasiumTask(Environment):
    def __init__(self, env: gymnasium.Env, time_limit: int | None) -> None:
        self.env, self.time_limit = env, time_limit or DEFAULT_TIME_LIMIT
        self._observations, actions = env.observation_space, env.action_space
        self._is_flat = isinstance(self._observations, Box) and len(self._observations.shape) == 1
        shape = (flatdim(self._observations),)
        if isinstance(actions, Discrete):
            self._first_action = int(actions.start)
            self.spaces = Spaces(shape, int(actions.n))
        else:
            assert isinstance(actions, Box)
            self._first_action = 0
            self.spaces = Spaces(
                shape, actions.shape[0], tuple(actions.low.tolist()), tuple(actions.high.tolist())
            )

    def reset(self, seed: int) -> np.ndarray:
        return self._as_vector(self.env.reset(seed=seed)[0])

    def step(self, action: Any) -> tuple[np.ndarray, float, float, bool, bool, bool]:
        if self._first_action:
            action = action + self._first_action
        observation, reward, terminated, truncated, _ = self.env.step(action)
        points = float(reward)
        return self._as_vector(observation), points, points, terminated, terminated, truncated

    def _as_vector(self, observation: Any) -> np.ndarray:
        return observation if self._is_flat else np.asarray(flatten(self._observations, observation))
