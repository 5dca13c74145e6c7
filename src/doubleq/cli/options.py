"""The config that a command line gives, as the workflow reads it."""

from pathlib import Path
from typing import Any

from doubleq.experiment.config import Config, typed_config, with_defaults
from doubleq.experiment.presets import merge
from doubleq.experiment.validation import read_assignments


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    return merge({}, read_assignments(assignments, "--set"))


def given_config(configfile: Path | None, config: list[str], **defaults: Any) -> Config:
    """`defaults`, then `--configfile`, then `--config`."""
    return with_defaults(typed_config(config, [configfile] if configfile else []), **defaults)
