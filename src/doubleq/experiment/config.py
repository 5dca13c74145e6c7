"""The schema of config files, and the layers in which they apply."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from doubleq.errors import DoubleqError
from doubleq.experiment.validation import parse_yaml, read_assignments, validate
from doubleq.experiment.views import View
from doubleq.manifest import JobOptions, Tracking
from doubleq.resources import resource
from doubleq.settings import Count, Positive, Schema, Whole

MOST_SEEDS = 10_000
MOST_SWEEP_VALUES = 100
# On the command line these are not YAML, in which `007` is 7 and `run #2` is `run`.
TEXT_KEYS = ("results", "archive", "wandb_project")

Scale = Literal["smoke", "quick", "desk", "full"]


def _plain(name: str) -> str:
    """Names go into paths and LaTeX keys. Labels and titles are free text."""
    if not (name.isascii() and name.replace("_", "").replace("-", "").isalnum() and len(name) <= 60):
        raise ValueError("a name has up to 60 letters, digits, '_' and '-'")
    return name


def _usable_folder(path: str) -> str:
    if set(path) & set("{}\n"):
        raise ValueError("Snakemake cannot use a folder with braces or line breaks in its name")
    try:
        # A leading dash would read as an option in the shell.
        return str(Path(path).absolute() if path.startswith("-") else Path(path).expanduser())
    except RuntimeError:
        raise ValueError("there is no such home folder") from None


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_seeds(value: Any) -> Any:
    """A count stands for the seeds 0 to count - 1."""
    if isinstance(value, list | tuple):
        return value
    if not (str(value).isdecimal() and 1 <= int(value) <= MOST_SEEDS):
        raise ValueError(f"give a list of seeds, or a count from 1 to {MOST_SEEDS}")
    return list(range(int(value)))


def _as_mapping(value: Any) -> Any:
    """A name on its own stands for all that it has."""
    if isinstance(value := _as_list(value), list):
        if any(isinstance(name, dict | list) for name in value):
            raise ValueError("give a list of studies, or a mapping as in {locomotion: [ppo], rainbow: null}")
        return dict.fromkeys(value)
    return value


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
    keep_published: bool = False
    checkpoint_seconds: Positive | None = None
    device: Literal["auto", "cpu", "cuda"] = "cpu"
    check_capacity: bool = True
    max_job_hours: Annotated[Positive, Field(ge=0.25)] = 24
    gpu_share: Annotated[str, Field(pattern=r"^\w+(:[\w.]+)?:\d+$")] | None = None
    # A tool that writes YAML 1.1 turns a bare `off` into false.
    wandb: Annotated[
        Literal["off", "online", "offline"], BeforeValidator(lambda value: "off" if value is False else value)
    ] = "off"
    wandb_project: Text = "doubleq"
    wandb_entity: Text | None = None
    agents: dict[Name, Preset] = {}
    environments: dict[Name, OwnEnvironment] = {}
    settings: Overrides = {}
    studies: dict[Name, Study] | None = None
    only: Annotated[dict[Name, Names | None] | None, BeforeValidator(_as_mapping)] = None
    exact: Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_distinct)] | None = None

    def job_options(self, studies: Iterable[str] = ()) -> JobOptions:
        tracking = Tracking(
            mode=self.wandb, project=self.wandb_project, entity=self.wandb_entity, studies=tuple(studies)
        )
        return JobOptions(checkpoint_seconds=self.checkpoint_seconds, device=self.device, tracking=tracking)


@functools.cache
def read_config(path: Path) -> Config:
    return validate(Config, parse_yaml(path) or {}, str(path))


def with_defaults(user: Config, **defaults: Any) -> Config:
    return validate(Config, defaults | user.model_dump(exclude_unset=True))


def user_config(given: Mapping[str, Any], files: Iterable[Path]) -> Config:
    """`files` in their order, then `given`."""
    merged: Any = {}
    for path in files:
        if not isinstance(content := parse_yaml(Path(path)) or {}, Mapping):
            raise DoubleqError(f"{path}: a config has keys at its top level, as in 'scale: desk'")
        merged = _overlay(merged, content)
    return validate(Config, _overlay(merged, given))


def typed_config(assignments: Iterable[str], files: Iterable[Path]) -> Config:
    """From what was typed after `--config`, and in `files`.

    Snakemake's own reading is not used: in it a repeated key wins, `no` is false and `010` is 8.
    """
    return user_config(read_assignments(assignments, "--config", TEXT_KEYS), files)


def _overlay(base: Any, top: Any) -> Any:
    """Unlike `presets.merge` it changes no key or text, as a sweep's keys have dots and "None" is a name."""
    if not (isinstance(base, Mapping) and isinstance(top, Mapping)):
        return top
    return dict(base) | {key: _overlay(base.get(key), value) for key, value in top.items()}


def layers(user: Config) -> list[Config]:
    """Later layers win."""
    folder = resource("config")
    return [read_config(folder / "agents.yaml"), read_config(folder / "scales" / f"{user.scale}.yaml"), user]
