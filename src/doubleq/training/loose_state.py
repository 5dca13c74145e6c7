"""The state that a user's agent keeps outside its `state_dict`, so that it too resumes exactly."""

import copy
import random
from collections import deque
from typing import Any

import numpy as np
import torch
from torch import Tensor

from doubleq.agents.base import Agent

# `Agent.state_dict` has these.
_SAVED = {"tensors", "policy", "rng", "replay", "sampler"}


def seed_global_generators(seed: int) -> None:
    """Code that was written for other projects draws from these."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    torch.manual_seed(seed)


def global_generators() -> tuple[Any, ...]:
    return random.getstate(), np.random.get_state(), torch.get_rng_state()  # noqa: NPY002


def set_global_generators(states: tuple[Any, ...]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    torch.set_rng_state(states[2])


def loose_state(agent: Agent) -> dict[str, Any]:
    attributes = {name: _pack(value) for name, value in vars(agent).items() if name not in _SAVED}
    return {"attributes": attributes, "generators": _pack(global_generators())}


def load_loose_state(agent: Agent, state: dict[str, Any]) -> None:
    for name, saved in state["attributes"].items():
        setattr(agent, name, _unpack(saved, getattr(agent, name, None)))
    set_global_generators(_unpack(state["generators"], None))


def _pack(value: Any) -> tuple[str, Any]:
    """A kind and contents that load with `weights_only`. Other objects are left as `__init__` makes them."""
    match value:
        case _ if hasattr(value, "load_state_dict") and not isinstance(value, type):
            return "stateful", value.state_dict()
        case np.random.Generator():
            return "generator", value.bit_generator.state
        case np.ndarray() | np.generic() if value.dtype.kind in "biuf":
            return "array" if isinstance(value, np.ndarray) else "scalar", np.asarray(value, order="C")
        case Tensor():
            return "tensor", value.detach()
        case dict():
            return "dict", [(_pack(key), _pack(item)) for key, item in value.items()]
        case list() | tuple() | deque():
            kind = next(each for each in (list, tuple, deque) if isinstance(value, each))
            return kind.__name__, list(map(_pack, value))
        case None | bool() | int() | float() | str():
            return "plain", value
    return "other", None


def _unpack(saved: tuple[str, Any], fresh: Any) -> Any:
    """Fills `fresh` in place where other objects may hold it, as an optimiser holds its weights."""
    kind, contents = saved
    match kind:
        case "stateful":
            fresh.load_state_dict(contents)
        case "generator":
            fresh.bit_generator.state = contents
        case "scalar":
            return np.asarray(contents)[()]
        case "array" | "tensor":
            contents = np.asarray(contents) if kind == "array" else contents
            if getattr(fresh, "shape", None) != contents.shape or fresh.dtype != contents.dtype:
                return copy.deepcopy(contents)
            with torch.no_grad():
                fresh[...] = contents
        case "dict":
            mapping = {} if fresh is None else fresh
            keys = [_unpack(key, None) for key, _ in contents]
            items = [_unpack(item, mapping.get(key)) for key, (_, item) in zip(keys, contents, strict=True)]
            mapping.clear()
            mapping.update(zip(keys, items, strict=True))
            return mapping
        case "list" | "tuple" | "deque":
            olds = iter(fresh or ())
            items = [_unpack(item, next(olds, None)) for item in contents]
            if kind == "deque":
                return deque(items, getattr(fresh, "maxlen", None))
            return items if kind == "list" else getattr(fresh, "_make", tuple)(items)
        case "plain":
            return contents
    return fresh
