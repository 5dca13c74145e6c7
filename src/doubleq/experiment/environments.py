"""What an environment's id stands for, found without loading any agent."""

import functools
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import ale_py
import gymnasium
from gymnasium.spaces import Box, Discrete

from doubleq.errors import DoubleqError
from doubleq.experiment.config import OwnEnvironment
from doubleq.experiment.names import unknown
from doubleq.experiment.own import typed_options
from doubleq.mujoco_log import route_mujoco_warnings
from doubleq.own_code import load
from doubleq.settings import Run

gymnasium.register_envs(ale_py)


class EnvironmentKind(NamedTuple):
    id: str
    game: str | None  # The ROM's name, if this is Atari.
    continuous: bool
    settings: Mapping[str, Any] = {}  # Those that build an environment of the user's own.


@functools.cache
def _atari_ids() -> dict[str, str]:
    """Each game's id, under the loose spellings that people use: `Pong`, `space_invaders`, `Q*bert`."""
    ids = [env_id for env_id in gymnasium.registry if env_id.startswith("ALE/")]
    return {_loose(gymnasium.spec(env_id).name): env_id for env_id in ids}


def _loose(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def identify(name: str, own: Mapping[str, OwnEnvironment] = {}) -> EnvironmentKind:
    """`name` is a key of `own`, a Gymnasium id, or `module:id` for an id that the module registers."""
    if name not in own and ":" not in name:
        return _registered(name)
    entry = own.get(name) or OwnEnvironment(factory=name)
    options = typed_options(entry.factory, entry.options)
    continuous = _is_continuous(name, functools.partial(load(entry.factory), **options))
    return EnvironmentKind(name, None, continuous, {"env_factory": entry.factory, "env_options": options})


def game_of(run: Run) -> str | None:
    return _registered(run.env).game if run.settings.protocol else None


@functools.cache
def _registered(name: str) -> EnvironmentKind:
    env_id = _atari_ids().get(_loose(name), name)
    if env_id not in gymnasium.registry:
        raise unknown("environment", name, _current_ids())
    spec = gymnasium.spec(env_id)
    if "ale_py" not in str(spec.entry_point):
        make = functools.partial(gymnasium.make, env_id, disable_env_checker=True)
        return EnvironmentKind(env_id, None, _is_continuous(env_id, make))
    if spec.namespace != "ALE":
        current = _atari_ids()[_loose(spec.kwargs["game"])]
        raise DoubleqError(
            f"use '{current}' for '{name}': the Atari protocol comes from the setting 'protocol'"
        )
    rom = ale_py.roms.get_rom_path(spec.kwargs["game"])
    if rom is None or ale_py.ALEInterface.isSupportedROM(rom) is None:
        raise DoubleqError(f"the emulator cannot play {env_id} with one player")
    return EnvironmentKind(env_id, spec.kwargs["game"], False)


def _current_ids() -> list[str]:
    """The newest version of each environment."""
    specs = [
        spec
        for spec in gymnasium.registry.values()
        if spec.namespace or "ale_py" not in str(spec.entry_point)
    ]
    return list(
        {
            (spec.namespace, spec.name): spec.id for spec in sorted(specs, key=lambda s: s.version or 0)
        }.values()
    )


def _is_continuous(env_id: str, make: Callable[[], Any]) -> bool:
    """Builds the environment, so that one that cannot be used is found before any training."""
    route_mujoco_warnings()
    try:
        with warnings.catch_warnings(action="ignore"):
            env = make()
    except Exception as error:
        raise DoubleqError(f"cannot build {env_id}: {' '.join(str(error).split())}") from None
    if not isinstance(env, gymnasium.Env):
        raise DoubleqError(f"the factory of {env_id} returns {type(env).__name__}, not a gymnasium.Env")
    with env:
        observations, actions = env.observation_space, env.action_space
    if not observations.is_np_flattenable or len(observations.shape or ()) > 2:
        raise DoubleqError(
            f"{env_id} has observations {observations}; outside Atari they must be vectors or discrete"
        )
    continuous = isinstance(actions, Box) and len(actions.shape) == 1 and actions.is_bounded()
    if not (continuous or isinstance(actions, Discrete)):
        raise DoubleqError(f"{env_id} has actions {actions}; they must be discrete, or a vector with bounds")
    return continuous
