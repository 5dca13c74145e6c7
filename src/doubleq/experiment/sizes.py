"""Roughly how large a run's observations and networks are, found without building an agent."""

import functools
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from doubleq.own_code import load
from doubleq.settings import OffPolicySettings, OnPolicySettings, QLearningSettings, Settings

MOST_ATARI_ACTIONS = 18
# For a task that has no time limit.
ASSUMED_EPISODE_STEPS = 1000


class Task(NamedTuple):
    observation_bytes: int
    frame_bytes: int  # What replay keeps of an observation.
    actions: int
    time_limit: int


class Network(NamedTuple):
    weights: int  # In a snapshot.
    products: int  # For one observation.
    activations: int  # For one observation.


class _Encoder(NamedTuple):
    margin: int
    stride: int
    weights: int
    products_per_pixel: int
    activations_per_pixel: int


_ENCODERS = {
    "nature": _Encoder(margin=28, stride=8, weights=78_000, products_per_pixel=1100, activations_per_pixel=7),
    "data_efficient": _Encoder(0, 25, 54_000, 180, 5),
}
_ENCODER_CHANNELS = 64


@functools.cache
def task_of(env_id: str, settings: Settings) -> Task:
    if protocol := settings.protocol:
        frame = protocol.screen_size**2
        limit = protocol.max_frames // protocol.frame_skip
        return Task(frame * protocol.frame_stack, frame, MOST_ATARI_ACTIONS, limit)

    import gymnasium

    factory = settings.env_factory
    make: Callable[..., Any] = load(factory) if factory else functools.partial(gymnasium.make, env_id)
    with warnings.catch_warnings(action="ignore"), make(**settings.env_options) as env:
        size, actions = map(gymnasium.spaces.flatdim, (env.observation_space, env.action_space))
        return Task(
            4 * size, 4 * size, actions, (env.spec and env.spec.max_episode_steps) or ASSUMED_EPISODE_STEPS
        )


def side_read(encoder: str, screen_size: int) -> int:
    """How many of a frame's rows, and of its columns, reach the features. The last go unread."""
    kind = _ENCODERS[encoder]
    return screen_size - (screen_size - kind.margin) % kind.stride


def network_of(task: Task, settings: Settings) -> Network:
    encoder, features = Network(0, 0, task.observation_bytes // 4), task.observation_bytes // 4
    if protocol := settings.protocol:
        kind, pixels = _ENCODERS[settings.encoder], task.frame_bytes
        encoder = Network(kind.weights, kind.products_per_pixel * pixels, kind.activations_per_pixel * pixels)
        features = _ENCODER_CHANNELS * ((protocol.screen_size - kind.margin) // kind.stride) ** 2

    encoders, heads, outputs, copies = 1, 1, task.actions, 1
    if isinstance(settings, QLearningSettings):
        heads, copies = 1 + settings.dueling, 1 + settings.noisy
        outputs *= settings.atoms if settings.distributional else 1
    elif isinstance(settings, OffPolicySettings):
        heads = 1 + settings.critics
    elif isinstance(settings, OnPolicySettings):
        encoders = heads = 1 + (settings.has_critic and not settings.shared_network)

    hidden = sum((inputs + 1) * units for inputs, units in pairwise([features, *settings.hidden_sizes]))
    dense = copies * (heads * hidden + (settings.hidden_sizes[-1] + 1) * outputs)
    return Network(
        encoders * encoder.weights + dense,
        encoders * encoder.products + dense,
        encoders * encoder.activations + heads * sum(settings.hidden_sizes) + outputs,
    )
