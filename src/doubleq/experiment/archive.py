"""The archive: the small records of runs, without their weights, and the exact experiments' tables."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config
from doubleq.experiment.environments import game_of
from doubleq.experiment.folders import replacing_folder
from doubleq.experiment.stored import folders_of
from doubleq.files import locked, replacing, write_text
from doubleq.manifest import PlannedRun
from doubleq.records import RunFolder
from doubleq.seeds import identity
from doubleq.settings import Run

SCALE = "desk"  # Whose records are published and reported on, unless the user names another.
SCORE_DIGITS = 5


class NotPublishedError(DoubleqError):
    pass


class OtherSettingsError(NotPublishedError):
    pass


def _archived(run: Run, archive: Path) -> list[RunFolder]:
    """Only `publish` writes this key, so a folder of trained runs is never taken for an archive."""
    return [folder for folder in folders_of(run, archive) if "evaluation_key" in folder.read_record()]


def find_published(run: Run, user: Config) -> PlannedRun:
    """The archive's record of `run`. A baseline with other settings would make the comparison unfair."""
    archive = Path(user.archive)
    folders = _archived(run, archive)
    if not folders:
        raise NotPublishedError(f"{archive} has no {run}; list {run.agent} under 'agents' to train it")
    folder = min(folders, key=lambda each: len(_differences(each.read_run(), run)))
    record, theirs = folder.read_record(), folder.read_run()
    for key, (published, wanted) in _differences(theirs, run).items():
        raise OtherSettingsError(
            f"the published {run} has {key} {published}, and this study asks for {wanted};"
            f" it was trained at the {record['scale']} scale"
        )
    return PlannedRun(
        run=theirs,
        game=game_of(run),
        folder=Path(os.path.relpath(folder.path.resolve(), Path(user.results).resolve())).as_posix(),
        code_key=record["code_digest"],
        evaluation_key=record["evaluation_key"],
        kept=False,
        published=True,
    )


def _differences(one: Run, other: Run) -> dict[str, tuple[Any, Any]]:
    first, second = (run.settings.model_dump(exclude={"compile", "precision"}) for run in (one, other))
    return {key: (first.get(key), value) for key, value in second.items() if first.get(key) != value}


def _destination(user: Config) -> Path:
    if Path(user.archive).resolve() == Path(user.results).resolve():
        raise DoubleqError("the archive cannot be the results folder itself")
    return Path(user.archive)


def _with_rounded_scores(episodes: str) -> str:
    """Training episodes are most of the archive, and the report only counts them. Whole scores stay exact."""
    return re.sub(r"-?\d+\.\d{2,}(e[-+]\d+)?", lambda score: f"{float(score[0]):.{SCORE_DIGITS}g}", episodes)


def publish(planned: PlannedRun, user: Config) -> bool:
    """Copies a run's records, in place of any by earlier code. False if it is not yet evaluated."""
    source, archive = RunFolder(Path(user.results, planned.folder)), _destination(user)
    if not source.evaluation(planned.evaluation_key).exists():
        return False
    target = RunFolder(archive / planned.folder)
    with locked(archive, wait=True):
        for path in (source.evaluation(planned.evaluation_key), source.gait):
            if path.exists():
                with replacing(target.path / path.relative_to(source.path)) as file:
                    file.write(path.read_bytes())
        write_text(target.episodes, _with_rounded_scores(source.episodes.read_text()))
        # Last, as a folder counts only once it has this. The settings name the evaluation that was copied.
        published = planned.run.model_dump(mode="json")
        extra = {"evaluation_key": planned.evaluation_key, "scale": user.scale}
        target.write_record(source.read_record() | published | extra)
        evaluation = target.evaluation(planned.evaluation_key)
        for earlier in set(evaluation.parent.iterdir()) - {evaluation}:
            earlier.unlink()
        for other in _archived(planned.run, archive):
            if other != target and identity(other.read_run().settings) == identity(planned.run.settings):
                shutil.rmtree(other.path)
    return True


def exact_folder(name: str, scale: str) -> str:
    """Within the archive. It has no key, so a refactor leaves it in place."""
    return f"exact/{scale}/{name}"


def publish_exact(name: str, folder: str, user: Config) -> bool:
    """Copies an exact experiment's tables, in place of any earlier ones. False if it has not finished."""
    source, archive = Path(user.results, folder), _destination(user)
    if not (source / "done").exists():
        return False
    with locked(archive, wait=True), replacing_folder(archive / exact_folder(name, user.scale)) as target:
        for table in source.glob("*.csv"):
            shutil.copyfile(table, target / table.name)
    return True
