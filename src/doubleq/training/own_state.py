"""The state of a user's agent, found in its attributes, so that it resumes exactly without declaring any.

Each value is packed as a kind and contents that load with `weights_only`.
"""

import dataclasses
import random
import sys
import sysconfig
from collections import deque
from typing import Any

import numpy as np
import torch
from torch import Tensor

from doubleq.agents.base import Agent
from doubleq.agents.replay_agent import ReplayAgent
from doubleq.errors import DoubleqError
from doubleq.resources import PACKAGE
from doubleq.training.global_generators import global_generators, set_global_generators

Packed = tuple[str, Any]
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, deque, set, frozenset)}
_NOT_THE_USERS = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(PACKAGE))


class OwnState:
    def __init__(self, agent: Agent) -> None:
        """`agent` is fresh. What cannot be rebuilt from a file must be in the place where it is now."""
        self._agent = agent
        self._places: set[str] | None = None
        self._met: set[str] = set()
        self._within = {id(agent)}  # What is being packed, so that a reference back to it ends there.
        self._pack_attributes()
        self._places = set(self._met)

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self._agent.steps,
            "declared": self._pack(self._agent.state_dict(), "state_dict()"),
            "attributes": self._pack_attributes(),
            "generators": self._pack(global_generators(), "generators"),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._agent.load_state_dict(self._unpack(state["declared"]))
        self._fill(self._agent, state["attributes"])
        set_global_generators(self._unpack(state["generators"]))

    def _pack_attributes(self) -> dict[str, Packed]:
        agent = self._agent
        declared = {
            "tensors",
            "policy",
            "rng",
            *(("replay", "sampler") if isinstance(agent, ReplayAgent) else ()),
        }
        return {
            name: self._pack(value, f"self.{name}", scratch=True)
            for name, value in vars(agent).items()
            if name not in declared
        }

    def _pack(self, value: Any, place: str, *, scratch: bool = False) -> Packed:
        """An attribute of the agent itself may be `scratch`: made in `act`, and done with after `learn`."""
        match value:
            case np.ndarray() | np.generic() if value.dtype.kind in "biuf":
                return "array" if isinstance(value, np.ndarray) else "scalar", np.require(
                    np.asarray(value), None, ["C", "W"]
                )
            case _ if value is None or type(value) in (bool, int, float, str):
                return "plain", value
            case bytes():
                return "bytes", value.hex()
            case Tensor() if value.grad_fn is None or scratch:
                return "tensor" if value.is_cpu else "device tensor", value.detach()
            case _ if id(value) not in self._within:
                self._within.add(id(value))
                packed = self._pack_parts(value, place)
                self._within.remove(id(value))
                if packed:
                    return packed
        if not scratch:
            self._require_in_init(value, place)
        return "other", None

    def _pack_parts(self, value: Any, place: str) -> Packed | None:
        if (state := _state_of(value)) is not None:
            self._require_in_init(value, place)
            return "stateful", self._pack(state, f"{place}'s state")
        kind = type(value)
        if isinstance(value, dict):
            return "dict", [
                (self._pack(k, place), self._pack(v, f"{place}[{k!r}]")) for k, v in value.items()
            ]
        if hasattr(value, "_fields"):
            return "named tuple", (
                _name_of(kind),
                [self._pack(item, f"{place}.{k}") for k, item in value._asdict().items()],
            )
        if kind in _COLLECTIONS.values():
            items = [self._pack(item, f"{place}[{index}]") for index, item in enumerate(value)]
            return kind.__name__, (items, getattr(value, "maxlen", None))
        if _is_the_users(kind) and (hasattr(value, "__dict__") or dataclasses.is_dataclass(value)):
            names = (
                vars(value)
                if hasattr(value, "__dict__")
                else [each.name for each in dataclasses.fields(value)]
            )
            return "object", (
                _name_of(kind),
                {k: self._pack(getattr(value, k), f"{place}.{k}") for k in names},
            )
        return None

    def _require_in_init(self, value: Any, place: str) -> None:
        self._met.add(place)
        if self._places is not None and place not in self._places:
            cure = "detach it" if isinstance(value, Tensor) else "make it in __init__"
            raise DoubleqError(
                f"a checkpoint cannot hold the agent's {place}, a {type(value).__name__}; {cure}"
            )

    def _fill(self, owner: Any, attributes: dict[str, Packed]) -> None:
        for name, saved in attributes.items():
            object.__setattr__(owner, name, self._unpack(saved, getattr(owner, name, None)))

    def _unpack(self, saved: Packed, fresh: Any = None) -> Any:
        """Fills `fresh` in place where others may hold it, as an optimiser holds its weights."""
        kind, contents = saved
        match kind:
            case "plain":
                return contents
            case "bytes":
                return bytes.fromhex(contents)
            case "scalar":
                return np.asarray(contents)[()]
            case "array":
                return np.asarray(contents)
            case "tensor" | "device tensor":
                return _into(fresh, contents if kind == "tensor" else contents.to(self._agent.device))
            case "stateful":
                _set_state(fresh, self._unpack(contents))
            case "dict":
                fresh = fresh if isinstance(fresh, dict) else {}
                items = [(k := self._unpack(key), self._unpack(item, fresh.get(k))) for key, item in contents]
                fresh.clear()
                fresh.update(dict(items))
            case "named tuple":
                return tuple.__new__(_class_named(contents[0], tuple), self._unpack_items(contents[1], fresh))
            case "object":
                its_class = _class_named(contents[0], object)
                fresh = fresh if type(fresh) is its_class else object.__new__(its_class)
                self._fill(fresh, contents[1])
            case "deque":
                return deque(self._unpack_items(contents[0], fresh), contents[1])
            case _ if kind in _COLLECTIONS:
                return _COLLECTIONS[kind](self._unpack_items(contents[0], fresh))
        return fresh

    def _unpack_items(self, items: list[Packed], fresh: Any) -> list[Any]:
        olds = iter(fresh if isinstance(fresh, list | tuple | deque) else ())
        return [self._unpack(item, next(olds, None)) for item in items]


def _into(fresh: Any, value: Tensor) -> Tensor:
    if not (isinstance(fresh, Tensor) and fresh.requires_grad):
        return value
    with torch.no_grad():
        return fresh.copy_(value)


def _state_of(value: Any) -> Any:
    match value:
        case np.random.Generator():
            return value.bit_generator.state
        case np.random.RandomState() | torch.Generator():
            return value.get_state()
        case random.Random():
            return value.getstate()
        case _ if hasattr(value, "load_state_dict") and not isinstance(value, type):
            return value.state_dict()
    return None


def _set_state(value: Any, state: Any) -> None:
    match value:
        case np.random.Generator():
            value.bit_generator.state = state
        case np.random.RandomState():
            value.set_state(state)
        case torch.Generator():
            value.set_state(state.clone())
        case random.Random():
            value.setstate(state)
        case _:
            value.load_state_dict(state)


def _is_the_users(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return file is not None and not file.startswith(_NOT_THE_USERS)


def _name_of(kind: type) -> tuple[str, str]:
    """The name that its module has for it, which for a named tuple need not be its own."""
    for name, each in vars(sys.modules[kind.__module__]).items():
        if each is kind:
            return kind.__module__, name
    raise DoubleqError(
        f"a checkpoint cannot hold a {kind.__name__}; define that class at the top of its file"
    )


def _class_named(name: tuple[str, str], base: type) -> Any:
    """Only among the classes that are loaded already, so a checkpoint imports nothing."""
    kind = getattr(sys.modules.get(name[0]), name[1], None)
    if not (isinstance(kind, type) and (issubclass(kind, tuple) if base is tuple else _is_the_users(kind))):
        raise DoubleqError(f"the checkpoint holds a {name[1]}, which the agent's code no longer defines")
    return kind
