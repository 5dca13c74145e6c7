"""The config that a command line gives, as the workflow reads it."""

from pathlib import Path
from typing import Any

from doubleq.experiment.config import Config, typed_config
from doubleq.experiment.presets import merge
from doubleq.experiment.validation import read_assignments, validate


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    return merge({}, read_assignments(assignments, "--set"))


def given_config(configfile: Path | None, config: list[str], **defaults: Any) -> Config:
    """`defaults`, then `--configfile`, then `--config`."""
    user = typed_config(config, [configfile] if configfile else [])
    return validate(Config, defaults | user.model_dump(exclude_unset=True))
