"""Checks a user's agent class or environment factory, and its options, before any training."""

import filecmp
import functools
import inspect
import json
import typing
from annotationlib import Format, ForwardRef
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import permutations
from typing import Any

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from doubleq.errors import DoubleqError
from doubleq.experiment.code_digest import EVERYTHING, SOURCE, Roots, reached_code
from doubleq.experiment.names import unknown
from doubleq.experiment.validation import parse_yaml
from doubleq.own_code import load, split_reference
from doubleq.settings import AgentSettings

# Spaces, settings and the generator.
AGENT_ARGUMENTS = 3


def agent_options(reference: str, settings: AgentSettings) -> dict[str, Any]:
    agent = load(reference)
    if not (isinstance(agent, type) and "doubleq.agents.base" in {base.__module__ for base in agent.__mro__}):
        raise DoubleqError(f"{reference} must be a subclass of OwnAgent or of a built-in agent")
    if missing := sorted(getattr(agent, "__abstractmethods__", ())):
        raise DoubleqError(f"{reference} needs the method {' and '.join(missing)}")
    for base in agent.__mro__:
        needed = inspect.get_annotations(base).get("settings")
        if isinstance(needed, type) and not isinstance(settings, needed):
            raise DoubleqError(f"{reference} is a {base.__name__}, so it must extend a preset of that kind")
    return typed_options(reference, settings.options, AGENT_ARGUMENTS)


def check_helpers(settings: AgentSettings) -> None:
    """A run's agent and environment share a process, which has one module of each name."""
    for reference, other in permutations(settings.own_code, 2):
        (folder, start, _), (other_folder, _, _) = split_reference(reference), split_reference(other)
        if folder == other_folder:
            continue
        ours, theirs = Roots(SOURCE, folder), Roots(SOURCE, other_folder)
        imported = {module for module, _ in reached_code(start, EVERYTHING, {}, ours)}
        # A file that is named by its path is not imported by its name.
        for module in sorted(imported - {start} if ".py:" in reference else imported):
            one, another = ours.find(module), theirs.find(module)
            if one and another and not filecmp.cmp(one, another, shallow=False):
                raise DoubleqError(
                    f"{reference} and {other} share a run, so it cannot tell {one} and {another} apart;"
                    " rename one of those"
                )


def typed_options(reference: str, options: Mapping[str, Any], positional: int = 0) -> dict[str, Any]:
    """The options in the signature's types, so that `off` is false and a quoted `1e-4` a number."""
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
        return inspect.signature(function, annotation_format=Format.FORWARDREF)


def _is_unresolved(kind: Any) -> bool:
    return isinstance(kind, ForwardRef) or any(map(_is_unresolved, typing.get_args(kind)))


def _typed(reference: str, name: str, value: Any, parameter: inspect.Parameter | None) -> Any:
    kind = parameter.annotation if parameter else inspect.Parameter.empty
    if kind is inspect.Parameter.empty or isinstance(kind, str) or _is_unresolved(kind):
        kind = type(parameter.default) if parameter and isinstance(parameter.default, str | bool) else Any
    if str not in (kind, *typing.get_args(kind)) and isinstance(value, str):
        with suppress(DoubleqError):
            value = parsed if isinstance(parsed := parse_yaml(value), int | float) else value
    try:
        adapter = TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True))
        return json.loads(json.dumps(adapter.validate_python(value), allow_nan=False))
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
    except PydanticUserError, TypeError, ValueError:
        problem = "an option is text, a finite number, true or false, or a list or mapping of those"
    raise DoubleqError(f"{reference}: {name}: {problem} (got {value!r:.60})")
