"""Checks a user's agent class or environment factory, and its options, before any training."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from doubleq.errors import DoubleqError
from doubleq.experiment.names import unknown
from doubleq.experiment.validation import parse_yaml
from doubleq.own_code import load

# Spaces, settings and the generator.
AGENT_ARGUMENTS = 3


def agent_options(reference: str, options: Mapping[str, Any]) -> dict[str, Any]:
    agent = load(reference)
    if not (isinstance(agent, type) and "doubleq.agents.base" in {base.__module__ for base in agent.__mro__}):
        raise DoubleqError(f"{reference} must be a subclass of OwnAgent or of a built-in agent")
    if missing := sorted(getattr(agent, "__abstractmethods__", ())):
        raise DoubleqError(f"{reference} needs the method {' and '.join(missing)}")
    return typed_options(reference, options, AGENT_ARGUMENTS)


def typed_options(reference: str, options: Mapping[str, Any], positional: int = 0) -> dict[str, Any]:
    """The options in the signature's types, as Snakemake hands `1e-4` and `false` over as text."""
    signature = _signature(load(reference))
    parameters = list(signature.parameters.values())[positional:]
    named = {each.name: each for each in parameters if each.kind is not each.VAR_KEYWORD}
    for name in options.keys() - named.keys():
        if len(named) == len(parameters):
            raise unknown("option", name, named, reference)
    try:
        signature.bind(*[None] * positional, **options)
    except TypeError as error:
        raise DoubleqError(f"{reference} cannot be called: {error}") from None
    return {name: _typed(reference, name, value, named.get(name)) for name, value in options.items()}


@functools.cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function, eval_str=True)
    except NameError:
        # Names that are imported only for type checkers.
        return inspect.signature(function)


def _typed(reference: str, name: str, value: Any, parameter: inspect.Parameter | None) -> Any:
    kind = parameter.annotation if parameter else inspect.Parameter.empty
    if kind is inspect.Parameter.empty or isinstance(kind, str):
        kind = str if parameter and isinstance(parameter.default, str) else Any
    try:
        if (
            kind is not str
            and isinstance(value, str)
            and isinstance(parsed := parse_yaml(value), int | float)
        ):
            value = parsed
    except DoubleqError:
        pass
    try:
        adapter = TypeAdapter(
            kind, config=ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)
        )
        return json.loads(adapter.dump_json(adapter.validate_python(value)))
    except ValidationError as error:
        raise DoubleqError(f"{reference}: {name}: {error.errors()[0]['msg']} (got {value!r:.60})") from None
