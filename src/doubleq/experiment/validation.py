"""Reads YAML and checks it against a schema, with one clear line for what is wrong."""

import re
import typing
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError

from doubleq.errors import DoubleqError
from doubleq.experiment.names import unknown


def parse_yaml(source: Path | str) -> Any:
    """YAML 1.2, in which `1e-4` is a number and a repeated key is an error."""
    try:
        return YAML(typ="safe", pure=True).load(source)
    # A date such as 2024-13-01 is a ValueError.
    except (YAMLError, ValueError) as error:
        problem, mark = getattr(error, "problem", None) or str(error), getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise DoubleqError(
            f"{source}{line}: {' '.join(problem.partition(' with value')[0].split())}"
        ) from None


def read_assignments(assignments: Iterable[str], flag: str, text_keys: Container[str] = ()) -> dict[str, Any]:
    """`KEY=VALUE` words. A value is YAML, unless its key is one of `text_keys`."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = map(str.strip, assignment.partition("="))
        if not equals:
            raise DoubleqError(f"{flag} takes KEY=VALUE, not {assignment!r}")
        if key in values:
            raise DoubleqError(f"{key} is set twice")
        # As in Snakemake, quotes that the shell has left around a value mean nothing.
        text = re.sub(r"""^(['"])(.*)\1$""", r"\2", text)
        values[key] = text if key in text_keys else parse_yaml(text)
    return values


def validate[Model: BaseModel](schema: type[Model], content: Any, where: str = "") -> Model:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    *parents, last = first["loc"] or ("",)
    if first["type"] == "extra_forbidden":
        raise unknown("key", last, _keys_at(schema, parents), _place(where, parents))
    if first["type"] == "literal_error":
        choices = first["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        raise unknown("value", first["input"], choices, _place(where, first["loc"]))
    message = first["msg"].removeprefix("Value error, ").replace("Field required", "is missing")
    given = "" if isinstance(first["input"], dict | list) else f" (got {first['input']!r:.60})"
    raise DoubleqError(f"{_place(where, first['loc']) or 'config'}: {message}{given}")


def _place(where: str, path: typing.Sequence[str | int]) -> str:
    return ": ".join(filter(None, [where, ".".join(map(str, path))]))


def _keys_at(annotation: Any, path: list[str | int]) -> list[str]:
    """The fields of the model that `path` leads to."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return (
            _keys_at(fields[str(path[0])].annotation, path[1:])
            if path
            else [field.alias or name for name, field in fields.items()]
        )
    indexed = typing.get_origin(annotation) in (dict, list, tuple)
    return [key for inner in typing.get_args(annotation) for key in _keys_at(inner, path[indexed:])]
