"""The schema of config files, and the layers in which they apply."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from doubleq.experiment.validation import parse_yaml, validate
from doubleq.experiment.views import View
from doubleq.manifest import JobOptions, Tracking
from doubleq.resources import resource
from doubleq.settings import Count, Positive, Schema, Whole

MOST_SEEDS = 10_000
MOST_SWEEP_VALUES = 100

Scale = Literal["smoke", "quick", "desk", "full"]


def _plain(name: str) -> str:
    """Names go into paths and LaTeX keys. Labels and titles are free text."""
    if not (name.isascii() and name.replace("_", "").replace("-", "").isalnum() and len(name) <= 60):
        raise ValueError("a name has up to 60 letters, digits, '_' and '-'")
    return name


def _usable_folder(path: str) -> str:
    if set(path) & set("{}\n"):
        raise ValueError("Snakemake cannot use a folder with braces or line breaks in its name")
    # A leading dash would read as an option in the shell.
    return str(Path(path).absolute() if path.startswith("-") else Path(path).expanduser())


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_seeds(value: Any) -> Any:
    """A count stands for the seeds 0 to count - 1."""
    if isinstance(value, list | tuple):
        return value
    if not (str(value).isdigit() and 1 <= int(value) <= MOST_SEEDS):
        raise ValueError(f"give a list of seeds, or a count from 1 to {MOST_SEEDS}")
    return list(range(int(value)))


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{value!r} is listed twice")
    return values


Name = Annotated[str, AfterValidator(_plain)]
Folder = Annotated[str, Field(min_length=1), AfterValidator(_usable_folder)]
Text = Annotated[str, Field(min_length=1, max_length=200)]
Names = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)]
Seeds = Annotated[
    tuple[Whole, ...],
    Field(min_length=1, max_length=MOST_SEEDS),
    BeforeValidator(_as_seeds),
    AfterValidator(_distinct),
]
Overrides = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]


class ConfigSchema(Schema):
    model_config = ConfigDict(coerce_numbers_to_str=True, serialize_by_alias=True)


class Preset(ConfigSchema):
    """`settings` apply everywhere; `atari` or `vector` then apply on that kind of environment."""

    extends: str | None = None
    algorithm: str | None = None
    agent_class: Annotated[str | None, Field(alias="class")] = None
    label: Text | None = None
    color: Annotated[str, Field(pattern="^#[0-9A-Fa-f]{6}$")] | None = None
    settings: Overrides = {}
    atari: Overrides = {}
    vector: Overrides = {}


class OwnEnvironment(ConfigSchema):
    factory: str
    options: Overrides = {}


class Block(ConfigSchema):
    """More runs for a study. What it leaves out is as in the study."""

    agents: Names | None = None
    envs: Names | None = None
    seeds: Seeds | None = None
    steps: Count | None = None
    settings: Overrides = {}


class Study(Block):
    agents: Names
    envs: Names
    seeds: Seeds
    title: Text | None = None
    views: Annotated[tuple[View, ...], BeforeValidator(_as_list), AfterValidator(_distinct)] = ("curves",)
    also: tuple[Block, ...] = ()
    published: Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_distinct)] = ()
    sweep: dict[str, Annotated[tuple[Any, ...], Field(min_length=2, max_length=MOST_SWEEP_VALUES)]] = {}


class Config(ConfigSchema):
    """One layer: the presets, a scale, or what the user gave to Snakemake."""

    scale: Scale = "quick"
    results: Folder = "results"
    archive: Folder = "results/published"
    keep_finished: bool = False
    checkpoint_seconds: Positive | None = None
    device: Literal["auto", "cpu", "cuda"] = "cpu"
    # Snakemake reads YAML 1.1, in which a bare `off` is false.
    wandb: Annotated[
        Literal["off", "online", "offline"], BeforeValidator(lambda value: "off" if value is False else value)
    ] = "off"
    wandb_project: Text = "doubleq"
    wandb_entity: Text | None = None
    agents: dict[Name, Preset] = {}
    environments: dict[Name, OwnEnvironment] = {}
    settings: Overrides = {}
    studies: dict[Name, Study] | None = None
    exact: Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_distinct)] | None = None

    def job_options(self, studies: Iterable[str] = ()) -> JobOptions:
        tracking = Tracking(
            mode=self.wandb, project=self.wandb_project, entity=self.wandb_entity, studies=tuple(studies)
        )
        return JobOptions(checkpoint_seconds=self.checkpoint_seconds, device=self.device, tracking=tracking)


@functools.cache
def read_config(path: Path) -> Config:
    return validate(Config, parse_yaml(path) or {}, str(path))


def user_config(merged: Mapping[str, Any], files: Iterable[Path]) -> Config:
    """Checks what Snakemake has merged from `files` and the command line."""
    for path in files:
        # Snakemake's own reader lets a repeated key win silently.
        parse_yaml(Path(path))
    return validate(Config, merged)


def layers(user: Config) -> list[Config]:
    """Later layers win."""
    folder = resource("config")
    return [read_config(folder / "agents.yaml"), read_config(folder / "scales" / f"{user.scale}.yaml"), user]
