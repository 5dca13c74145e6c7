"""Steps several environments in turn, and resumes them mid-episode."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from doubleq.envs.base import Environment, Transition
from doubleq.errors import DoubleqError
from doubleq.seeds import draw_seed


class Episode:
    """An episode in progress, with all that is needed to play it again.

    Saved simulator states miss things (MuJoCo's warm start, Q*bert's lives, the screen), and most
    environments have none. Replaying the actions from the reset is exact for all of them.
    """

    def __init__(self, env: Environment, seed: int) -> None:
        self.carry_over = env.carry_over()
        self.seed = seed
        self.first_observation = env.reset(seed)
        self.actions: list[Any] = []
        self.score = 0.0


class VectorEnvironment:
    """An environment whose episode ends is reset within the same step, so every transition is a real one."""

    def __init__(self, envs: Sequence[Environment], rngs: Sequence[np.random.Generator]) -> None:
        self._envs, self._rngs = envs, rngs
        self.spaces = envs[0].spaces
        self._episodes = [Episode(env, draw_seed(rng)) for env, rng in zip(envs, rngs, strict=True)]
        first = [episode.first_observation for episode in self._episodes]
        self.observation = np.array(first, self.spaces.observation_dtype)

    def step(self, actions: np.ndarray) -> tuple[Transition, list[tuple[float, int]]]:
        """The transition, and the score and length of each episode that it ended."""
        count, actions = len(self._envs), np.array(actions)  # Kept, and the agent may reuse its array.
        next_observation = np.empty_like(self.observation)
        rewards, terminals, ended = np.empty(count), np.zeros(count, bool), np.zeros(count, bool)
        restarted = []
        for index, (env, episode, action) in enumerate(zip(self._envs, self._episodes, actions, strict=True)):
            next_observation[index], points, rewards[index], terminals[index], over, cut = env.step(action)
            episode.score += points
            episode.actions.append(action)
            if over or cut or len(episode.actions) == env.time_limit:
                ended[index] = True
                restarted.append(index)

        transition = Transition(self.observation, actions, rewards, terminals, ended, next_observation)
        self.observation = next_observation.copy() if restarted else next_observation
        return transition, [self._restart(index) for index in restarted]

    def _restart(self, index: int) -> tuple[float, int]:
        finished = self._episodes[index]
        self._episodes[index] = Episode(self._envs[index], draw_seed(self._rngs[index]))
        self.observation[index] = self._episodes[index].first_observation
        return finished.score, len(finished.actions)

    def state_dict(self) -> dict[str, Any]:
        return {
            "observation": self.observation,
            "rngs": [rng.bit_generator.state for rng in self._rngs],
            "episodes": [
                {
                    "carry_over": np.frombuffer(episode.carry_over, np.uint8).copy(),
                    "seed": episode.seed,
                    "actions": np.array(episode.actions),
                }
                for episode in self._episodes
            ],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for index, (env, saved) in enumerate(zip(self._envs, state["episodes"], strict=True)):
            self._rngs[index].bit_generator.state = state["rngs"][index]
            env.restore_carry_over(np.asarray(saved["carry_over"]).tobytes())
            self._episodes[index] = episode = Episode(env, saved["seed"])
            episode.actions = list(np.asarray(saved["actions"]).copy())
            self.observation[index] = episode.first_observation
            for action in episode.actions:
                self.observation[index], points, *_ = env.step(action)
                episode.score += points
        if not np.array_equal(self.observation, state["observation"]):
            raise DoubleqError(
                "cannot resume: the environment does not repeat an episode from the same seed and actions"
            )
