"""A ring of transitions that stores each frame once and serves n-step windows and sequences."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch

from doubleq.envs.base import Spaces, Transition
from doubleq.replay.frames import DeviceFrames, HostFrames, fill_from_file


class Batch(NamedTuple):
    """Arrays in replay, tensors inside an update. B transitions, and K steps of the sequence from each."""

    observation: Any  # [B, ...]
    action: Any  # [B], or [B, size] if continuous
    reward: Any  # [B], the discounted sum over the window
    discount: Any  # [B], gamma^(length of the window), or 0 after a terminal
    next_observation: Any  # [B, ...], at the end of the window
    future_actions: Any = None  # [B, K], starting with `action`
    future_observations: Any = None  # [B, K, ...], after each of those actions
    future_valid: Any = None  # [B, K], false once the episode or life is over


class ReplayBuffer:
    """All environments write in step. Transition `i` is row `i // envs` of environment `i % envs`.

    Indices count from the start of training and never wrap; a transition's slot is `i % capacity`.
    """

    def __init__(
        self,
        spaces: Spaces,
        envs: int,
        capacity: int,
        discount: float,
        n_step: int = 1,
        sequence_steps: int = 0,
    ) -> None:
        self._shape = spaces.observation_shape
        self._stack = self._shape[-1] if spaces.pixels else 1
        self._envs, self._n_step, self._sequence_steps = envs, n_step, sequence_steps
        # How many steps from a transition each frame lies: of its observation, and of the next.
        self._offsets = [np.arange(1 - self._stack, 1)[:, None] + later for later in (0, 1)]
        self._powers = discount ** np.arange(n_step + 1)
        self.capacity = capacity // envs * envs
        self.added = 0
        # One frame past the ring stays blank, to pad the stacks at the start of an episode.
        frame_size = math.prod(self._shape) // self._stack
        self._frames = HostFrames(np.zeros((self.capacity + 1, frame_size), spaces.observation_dtype))
        self._actions = np.zeros((self.capacity, *spaces.action_shape), spaces.action_dtype)
        self._rewards = np.zeros(self.capacity, np.float32)
        self._terminal = np.zeros(self.capacity, bool)
        self._ended = np.zeros(self.capacity, bool)
        self._earlier_frames = np.zeros(self.capacity, np.int8)
        # An episode's last frame has no slot, as no action follows it.
        self._final_frames: dict[int, np.ndarray] = {}

    @property
    def ready(self) -> range:
        """The transitions whose past frames are not overwritten and whose future is all written."""
        oldest = (
            self.added - self.capacity + (self._stack - 1) * self._envs if self.added > self.capacity else 0
        )
        lookahead = max(self._n_step, self._sequence_steps)
        return range(oldest, max(oldest, self.added - lookahead * self._envs))

    @property
    def frame_bytes(self) -> int:
        return self._frames.rows.nbytes

    def move_frames(self, device: torch.device) -> None:
        """Only while empty."""
        self._frames = DeviceFrames(self._frames.rows, device)

    def add(self, transition: Transition) -> None:
        start = self.added % self.capacity
        row = slice(start, start + self._envs)
        if self.added and self._stack > 1:
            above = (start - self._envs) % self.capacity
            previous = slice(above, above + self._envs)
            earlier = np.minimum(self._earlier_frames[previous] + 1, self._stack - 1)
            self._earlier_frames[row] = earlier * ~self._ended[previous]
        for env in self._ended[row].nonzero()[0].tolist():
            del self._final_frames[start + env]
        for env in np.nonzero(transition.ended)[0].tolist():
            self._final_frames[start + env] = self._newest_frames(transition.next_observation)[env].copy()
        self._frames.rows[row] = self._frames.receive(self._newest_frames(transition.observation))
        self._actions[row] = transition.action
        self._rewards[row] = transition.reward
        self._terminal[row] = transition.terminal
        self._ended[row] = transition.ended
        self.added += self._envs

    def batch(self, indices: np.ndarray) -> Batch:
        """The transitions at `indices` [B], which are all `ready`. Slots serve as indices too."""
        slots = indices % self.capacity
        reward, length, last = self._rewards[slots], 1, slots
        if self._n_step > 1:
            window, alive = self._window(slots, self._n_step)
            reward, length = (self._rewards[window] * alive) @ self._powers[:-1], alive.sum(1)
            last = self._shift(slots, length - 1)
        batch = Batch(
            observation=self._observations(slots, after_action=False),
            action=self._actions.take(slots, axis=0),
            reward=reward,
            discount=np.where(self._terminal[last], 0, self._powers[length]),
            next_observation=self._observations(last, after_action=True),
        )
        if not self._sequence_steps:
            return batch
        window, alive = self._window(slots, self._sequence_steps)
        futures = self._observations(window.ravel(), after_action=True)
        return batch._replace(
            future_actions=self._actions[window],
            future_observations=futures.reshape(*window.shape, *self._shape),
            future_valid=alive & ~self._terminal[window],
        )

    def _newest_frames(self, observations: np.ndarray) -> np.ndarray:
        return observations.reshape(self._envs, -1, self._stack)[:, :, -1]

    def _shift(self, slots: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return (slots + steps * self._envs) % self.capacity

    def _window(self, slots: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """The slots of `length` steps from each slot, and whether no stop comes before each: [B, length]."""
        window = self._shift(slots[:, None], np.arange(length))
        stops = self._terminal[window] | self._ended[window]
        return window, stops.cumsum(1) == stops

    def _observations(self, slots: np.ndarray, *, after_action: bool) -> np.ndarray:
        offsets = self._offsets[after_action]
        frames = self._shift(slots, offsets)
        if self._stack > 1:
            frames[offsets < -self._earlier_frames[slots]] = self.capacity
        planes = self._frames.gather(frames)
        if after_action and len(ended := self._ended[slots].nonzero()[0]):
            finals = [self._final_frames[slot] for slot in slots[ended].tolist()]
            planes[-1, ended] = self._frames.receive(np.array(finals))
        return self._frames.interleave(planes).reshape(len(slots), *self._shape)

    def _columns(self) -> dict[str, Any]:
        """Views of the filled part of the ring."""
        columns = {
            "frames": self._frames.rows,
            "actions": self._actions,
            "rewards": self._rewards,
            "terminal": self._terminal,
            "ended": self._ended,
            "earlier_frames": self._earlier_frames,
        }
        return {name: column[: min(self.added, self.capacity)] for name, column in columns.items()}

    def state_dict(self) -> dict[str, Any]:
        finals = np.array([self._final_frames[slot] for slot in sorted(self._final_frames)])
        columns = self._columns()
        # From a GPU, torch would save the whole ring behind this view, filled or not.
        columns["frames"] = torch.as_tensor(columns["frames"]).cpu()
        return {"added": self.added, "final_frames": finals, **columns}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.added = state["added"]
        for name, column in self._columns().items():
            fill_from_file(column, state[name])
        finals = np.asarray(state["final_frames"]).copy()
        self._final_frames = dict(zip(np.flatnonzero(self._ended).tolist(), finals, strict=True))
