"""Environments whose right answers are known."""

import numpy as np

from doubleq.envs.base import Environment, Spaces


class Probe(Environment):
    """A one-hot state, and `rule(state, action, rng) -> (next state or None, reward)`."""

    def __init__(self, rule, states=1, actions=2, time_limit=10_000, bounds=((), ()), start=lambda rng: 0):
        self._rule, self._start, self.time_limit = rule, start, time_limit
        self._one_hot = np.eye(states, dtype=np.float32)
        self.spaces = Spaces((states,), actions, *bounds)

    def reset(self, seed):
        self._rng = np.random.default_rng(seed)
        self._state = self._start(self._rng)
        return self._one_hot[self._state]

    def step(self, action):
        following, reward = self._rule(self._state, action, self._rng)
        over = following is None
        self._state = self._state if over else following
        return self._one_hot[self._state], reward, reward, over, over, False


def endless(_, time_limit=5, **spaces):
    """Pays 1 for ever, so at a discount of 0.9 it is worth 10, whatever the time limit."""
    return Probe(lambda state, action, rng: (0, 1.0), time_limit=time_limit, **spaces)


def mortal(_, **spaces):
    """Pays 1 and then dies with probability 0.2: worth 1 / (1 - 0.9 x 0.8)."""
    return Probe(lambda state, action, rng: (None if rng.random() < 0.2 else 0, 1.0), **spaces)


def matching(_):
    """Pays 1 for the action that has the state's number."""
    return Probe(
        lambda s, a, rng: (None, float(a == s)), states=3, actions=3, start=lambda rng: rng.integers(3)
    )


def aiming(_):
    """One step, best at the action (7, -1.5). The middle of the bounds is (6, -1)."""

    def rule(state, action, rng):
        assert 2 <= action[0] <= 10 and -2 <= action[1] <= 0
        return None, -np.square((action - [7, -1.5]) / [4, 1]).sum()

    return Probe(rule, bounds=((2, -2), (10, 0)))


class Counting(Environment):
    """Observes (environment, episode, step). `script` gives each episode's (length, ending) in turn."""

    time_limit = 10_000
    spaces = Spaces((3,), 2)

    def __init__(self, index, script, reward=lambda episode, step: 1.0):
        self._index, self._script, self._reward, self._episode = index, script, reward, -1

    def reset(self, seed):
        self._episode, self._step = self._episode + 1, 0
        return self._observe()

    def step(self, action):
        length, ending = self._script[self._episode % len(self._script)]
        reward = self._reward(self._episode, self._step)
        self._step += 1
        dead, cut = (self._step == length and ending == kind for kind in ("death", "timeout"))
        return self._observe(), reward, reward, dead, dead, cut

    def _observe(self):
        return np.array([self._index, self._episode, self._step], np.float32)
