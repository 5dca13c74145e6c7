"""`doubleq train` and `doubleq evaluate`."""

import logging
from pathlib import Path
from typing import Any

from doubleq.cli.options import given_config, parse_assignments
from doubleq.errors import DoubleqError
from doubleq.experiment.capacity import check_fits
from doubleq.experiment.config import Config, layers
from doubleq.experiment.environments import identify
from doubleq.experiment.keys import keys_of
from doubleq.experiment.plan import locate
from doubleq.experiment.presets import Presets, merge
from doubleq.experiment.validation import validate
from doubleq.records import RunFolder
from doubleq.settings import Run
from doubleq.tracking.live import mirroring


def train(
    agent: str,
    env: str,
    seed: str,
    steps: str | None,
    configfile: Path | None,
    config: list[str],
    assignments: list[str],
    out: Path | None,
    **options: Any,
) -> None:
    """`options` are keys of the config, and None where the command line leaves them out."""
    user = given_config(configfile, config, scale="desk")
    overrides = parse_assignments([*assignments, *([f"steps={steps}"] if steps else [])])
    options["settings"] = merge(user.settings, overrides)
    user = validate(
        Config, user.model_dump() | {key: value for key, value in options.items() if value is not None}
    )
    kind = identify(env, user.environments)
    settings = Presets(layers(user)).resolve(agent, kind)
    planned = locate(
        validate(Run, {"agent": agent, "env": kind.id, "seed": seed, "settings": settings}), user
    )
    folder = RunFolder(out or Path(user.results, planned.folder))
    kept = user.keep_finished and folder.record.exists()
    code_key = folder.read_record()["code_digest"] if kept else planned.code_key
    check_fits({folder.path: planned.run}, user)

    from doubleq.training import loop

    with mirroring(folder, user.job_options().tracking):
        loop.train(
            planned.run, folder, code_key, checkpoint_seconds=user.checkpoint_seconds, device=user.device
        )
    logging.getLogger(__name__).info("the run is in %s", folder.path)


def evaluate(folder: Path, assignments: list[str], trust_code: bool) -> None:
    run, overrides = trusted_run(folder, trust_code), parse_assignments(assignments)
    if others := overrides.keys() - {"evaluation"}:
        raise DoubleqError(f"only evaluation.* can be set after training, not {min(others)}")
    settings = validate(type(run.settings), merge(run.settings.model_dump(), overrides))

    from doubleq.training import evaluation

    evaluation.evaluate(
        run.model_copy(update={"settings": settings}), RunFolder(folder), keys_of(settings).evaluation
    )
    logging.getLogger(__name__).info("the episodes are in %s", RunFolder(folder).latest_evaluation)


def trusted_run(folder: Path, trust_code: bool) -> Run:
    """A folder may come from anyone, so the code that it names runs only when the user says so."""
    run = RunFolder(folder).read_run()
    if (named := run.settings.own_code) and not trust_code:
        raise DoubleqError(f"{folder} needs the code {' and '.join(named)}; give --trust-code to run it")
    # Gymnasium would import the module before the colon.
    if ":" in run.env and not run.settings.env_factory:
        raise DoubleqError(f"{folder} names the unknown environment {run.env!r}")
    return run
