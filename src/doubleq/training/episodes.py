"""Plays a snapshot's evaluation episodes. An evaluation's key covers all that this reaches."""

import math
from typing import Any, NamedTuple

import numpy as np

from doubleq.envs.base import Environment
from doubleq.envs.factory import make_environment
from doubleq.maths.returns import discounted_sums
from doubleq.records import RunFolder, episode_counts
from doubleq.seeds import draw_seed, run_stream
from doubleq.settings import Run
from doubleq.training.global_generators import seed_global_generators
from doubleq.training.snapshots import Snapshot

PARALLEL_EPISODES = 10
# A return counts as whole once what lies beyond the last step played has at most this weight.
NEGLIGIBLE_WEIGHT = 0.01
MOST_STEPS_PAST_LIMIT = 5000


class EpisodeResult(NamedTuple):
    """A row of evaluation.csv. The last three describe the states whose return is whole."""

    step: int
    episode: int
    score: float
    length: int
    truncated: bool
    value_estimate: float
    true_value: float
    valued_states: int


class EvaluationEpisode:
    """The score stops at the time limit. Play goes on until the returns of the states before it are whole."""

    def __init__(self, env: Environment, rng: np.random.Generator, discount: float) -> None:
        self.env, self.rng, self._discount = env, rng, discount
        self.observation = env.reset(draw_seed(rng))
        self.done = False
        self._score, self._length, self._game_over = 0.0, 0, False
        self._estimates: list[float] = []
        self._rewards: list[float] = []
        self._discounts: list[float] = []
        self._weight_beyond = 1.0

    def step(self, action: Any, estimate: float) -> None:
        self.observation, points, reward, terminal, over, cut = self.env.step(action)
        self._rewards.append(reward)
        self._discounts.append(0.0 if terminal else self._discount)
        if self._length != self.env.time_limit:
            self._estimates.append(estimate)
            self._score, self._length, self._game_over = self._score + points, self._length + 1, over
        if self._length == self.env.time_limit:
            self._weight_beyond *= self._discounts[-1]
        past_limit = len(self._rewards) - self._length
        self.done = (
            over or cut or self._weight_beyond <= NEGLIGIBLE_WEIGHT or past_limit == MOST_STEPS_PAST_LIMIT
        )

    def result(self, step: int, episode: int) -> EpisodeResult:
        discounts = np.array(self._discounts)
        returns = discounted_sums(np.array(self._rewards), discounts)[: self._length]
        # The margin allows for multiplying in the other order than `step` does.
        whole = np.cumprod(discounts[::-1])[::-1][: self._length] <= NEGLIGIBLE_WEIGHT * (1 + 1e-9)
        means = [
            float(x[whole].mean()) if whole.any() else math.nan for x in (np.array(self._estimates), returns)
        ]
        return EpisodeResult(
            step,
            episode,
            self._score,
            self._length,
            not self._game_over,
            means[0],
            means[1],
            int(whole.sum()),
        )


class Evaluator:
    def __init__(self, run: Run, folder: RunFolder, parallel: int = PARALLEL_EPISODES) -> None:
        self._run, self._folder = run, folder
        self.episode_counts = episode_counts(run)
        width = min(parallel, max(self.episode_counts.values()))
        self._envs = [make_environment(run.env, run.settings) for _ in range(width)]
        self._power_on = self._envs[0].carry_over()

    def play(self, step: int) -> list[EpisodeResult]:
        """Every episode has its own seed and runs to its end, so short ones are not favoured."""
        settings = self._run.settings
        if settings.agent_class:
            seed_global_generators(draw_seed(run_stream(self._run, "global", step)))
        snapshot = Snapshot(self._folder.snapshot(step), settings.agent_class)
        waiting, idle = list(reversed(range(self.episode_counts[step]))), list(self._envs)
        playing: dict[int, EvaluationEpisode] = {}
        results = []
        while waiting or playing:
            while waiting and idle:
                number, env = waiting.pop(), idle.pop()
                env.restore_carry_over(self._power_on)
                rng = run_stream(self._run, "evaluation", step, number)
                playing[number] = EvaluationEpisode(env, rng, settings.discount)
            observations = [episode.observation for episode in playing.values()]
            rngs = [episode.rng for episode in playing.values()]
            actions, estimates = snapshot.decide(observations, rngs, settings.evaluation)
            for (number, episode), action, estimate in zip(
                list(playing.items()), actions, estimates.tolist(), strict=True
            ):
                episode.step(action, estimate)
                if episode.done:
                    results.append(playing.pop(number).result(step, number))
                    idle.append(episode.env)
        return sorted(results)
