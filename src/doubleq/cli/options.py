"""The config that a command line gives, as Snakemake would read it."""

from pathlib import Path
from typing import Any

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config, read_config
from doubleq.experiment.presets import merge
from doubleq.experiment.validation import parse_yaml, validate


def parse_assignments(assignments: list[str], flag: str = "--set") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = map(str.strip, assignment.partition("="))
        if not equals:
            raise DoubleqError(f"{flag} takes KEY=VALUE, not {assignment!r}")
        if key in values:
            raise DoubleqError(f"{key} is set twice")
        values[key] = parse_yaml(text)
    return merge({}, values)


def given_config(configfile: Path | None, config: list[str], **defaults: Any) -> Config:
    """`defaults`, then `--configfile`, then `--config`."""
    from_file = read_config(configfile).model_dump(exclude_unset=True, by_alias=True) if configfile else {}
    return validate(Config, merge(defaults | from_file, parse_assignments(config, "--config")))
