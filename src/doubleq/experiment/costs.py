"""Each job's time, memory and disk, estimated from its settings alone.

The times order the jobs and set their limits on a cluster. `doubleq plan` measures better ones.
"""

import functools
from typing import NamedTuple

from doubleq.experiment.sizes import network_of, task_of
from doubleq.records import episode_counts
from doubleq.settings import (
    OffPolicySettings,
    OnPolicySettings,
    QLearningSettings,
    ReplaySettings,
    Run,
    Settings,
    TRPOSettings,
)

MB, GB = 10**6, 10**9

PROCESS_MEMORY = 700 * MB  # Python, torch and the other libraries.
COMPILER_MEMORY = 700 * MB
GPU_LIBRARY_MEMORY = 3 * GB
OWN_AGENT_MEMORY = GB  # What a user's class holds is not in its settings.
SIMULATOR_MEMORY = 5 * MB
# Weights, target, gradients, two moments, and the copies that compiling and rounding make.
COPIES_OF_WEIGHTS, COPIES_IN_CHECKPOINT = 10, 4
BYTES_BESIDE_A_FRAME = 40  # Reward, flags and priority.

START_SECONDS, COMPILE_SECONDS = 5, 60
ATARI_STEP_SECONDS, TASK_STEP_SECONDS, CALL_SECONDS = 5e-4, 1e-4, 1e-4
PRODUCTS_PER_SECOND, WEIGHTS_STEPPED_PER_SECOND = 6e10, 5e8
# Between random play's few hundred steps and good play's many thousands.
ASSUMED_ATARI_EPISODE_STEPS = 1500


class Cost(NamedTuple):
    seconds: float
    memory: int
    disk: int = 0  # What stays.
    checkpoint: int = 0  # Until the job ends.


# The stages from records to the report, together.
REPORT_COST = Cost(seconds=20, memory=GB, disk=5 * MB)


def exact_cost(scale: str) -> Cost:
    """Of the average exact experiment. None takes more than a minute."""
    return Cost(seconds=2 if scale == "smoke" else 13, memory=GB)


class _Updates(NamedTuple):
    per_step: float
    batch: int
    passes: float  # Through the network for each sample, with a backward pass as two.


def _updates(settings: Settings) -> _Updates:
    if isinstance(settings, QLearningSettings):
        passes = 4 + settings.double + 3 * settings.spr_steps
        return _Updates(settings.updates_per_step, settings.batch_size, passes)
    if isinstance(settings, OffPolicySettings):
        return _Updates(settings.updates_per_step, settings.batch_size, 5)
    if isinstance(settings, OnPolicySettings):
        rollout = settings.envs * settings.rollout_steps
        batch = settings.batch_size or rollout
        if isinstance(settings, TRPOSettings):
            passes = 3 * (settings.epochs + settings.conjugate_gradient_steps)
            return _Updates(1 / rollout, rollout, passes)
        return _Updates(settings.epochs / batch, batch, 3)
    # An algorithm of the user's own is taken to be like DQN.
    return _Updates(per_step=0.25, batch=32, passes=4)


def learning_steps(settings: Settings) -> int:
    return max(0, settings.steps - getattr(settings, "learning_starts", 0))


def _acting_seconds(env_id: str, settings: Settings, at_once: int) -> float:
    products = network_of(task_of(env_id, settings), settings).products
    simulator = ATARI_STEP_SECONDS if settings.protocol else TASK_STEP_SECONDS
    return simulator + CALL_SECONDS / at_once + products / PRODUCTS_PER_SECOND


def stored_bytes(env_id: str, settings: Settings) -> int:
    """The replay or rollout, once it is full."""
    task = task_of(env_id, settings)
    beside = BYTES_BESIDE_A_FRAME + (0 if settings.protocol else 4 * task.actions)
    if isinstance(settings, ReplaySettings):
        return min(settings.replay_capacity, settings.steps) * (task.frame_bytes + beside)
    if isinstance(settings, OnPolicySettings):
        # REINFORCE holds each episode until it ends.
        waiting = 2 * _episode_steps(env_id, settings) if settings.algorithm == "reinforce" else 0
        return settings.envs * (settings.rollout_steps + waiting) * (task.observation_bytes + beside)
    return 0


def training_cost(run: Run, *, gpu: bool = False) -> Cost:
    cost = _training_cost(run.env, run.settings)
    return cost._replace(memory=cost.memory + gpu * GPU_LIBRARY_MEMORY)


@functools.cache
def _training_cost(env_id: str, settings: Settings) -> Cost:
    task, updates, stored = task_of(env_id, settings), _updates(settings), stored_bytes(env_id, settings)
    network = network_of(task, settings)
    update_seconds = (
        CALL_SECONDS
        + network.weights / WEIGHTS_STEPPED_PER_SECOND
        + updates.batch * updates.passes * network.products / PRODUCTS_PER_SECOND
    )
    seconds = (
        START_SECONDS
        + settings.compile * COMPILE_SECONDS
        + settings.steps * _acting_seconds(env_id, settings, settings.envs)
        + learning_steps(settings) * updates.per_step * update_seconds
    )
    memory = (
        _process_memory(settings, settings.envs)
        + settings.compile * COMPILER_MEMORY
        + stored
        + 4 * network.weights * COPIES_OF_WEIGHTS
        + 4 * network.activations * updates.batch * (4 + 2 * getattr(settings, "spr_steps", 0))
    )
    # The logs have a row for each episode, which may be as short as 20 steps.
    disk = (settings.snapshots + 1) * (4 * network.weights + 10_000) + settings.steps + 50_000
    return Cost(seconds, memory, disk, checkpoint=stored + 4 * network.weights * COPIES_IN_CHECKPOINT)


def _process_memory(settings: Settings, simulators: int) -> int:
    return PROCESS_MEMORY + bool(settings.agent_class) * OWN_AGENT_MEMORY + simulators * SIMULATOR_MEMORY


def _episode_steps(env_id: str, settings: Settings) -> int:
    limit = task_of(env_id, settings).time_limit
    return min(limit, ASSUMED_ATARI_EPISODE_STEPS) if settings.protocol else limit


def evaluation_steps(run: Run, episode_steps: float | None = None) -> float:
    """How long episodes last depends on what is learned, so without `episode_steps` this is a guess."""
    limit = task_of(run.env, run.settings).time_limit
    return sum(episode_counts(run).values()) * min(
        limit, episode_steps or _episode_steps(run.env, run.settings)
    )


def evaluation_cost(run: Run) -> Cost:
    settings, at_once = run.settings, min(10, run.settings.evaluation.episodes)
    weights = network_of(task_of(run.env, settings), settings).weights
    return Cost(
        seconds=START_SECONDS + evaluation_steps(run) * _acting_seconds(run.env, settings, at_once),
        memory=_process_memory(settings, 10) + 4 * weights * 3,
        disk=200 * sum(episode_counts(run).values()),
    )


def in_units(size: float) -> str:
    unit, name = next((pair for pair in ((1000 * GB, "TB"), (GB, "GB")) if size >= pair[0]), (MB, "MB"))
    return f"{size / unit:,.1f} {name}"
