"""Why a run is yet to be trained or evaluated, and what earlier runs say about its cost."""

import csv
import statistics
from enum import StrEnum
from pathlib import Path

from doubleq.experiment.config import Config
from doubleq.experiment.stored import folders_of
from doubleq.manifest import PlannedRun
from doubleq.records import RunFolder, runs_folder
from doubleq.settings import Run


class Status(StrEnum):
    NEW = "new"
    RESUMES = "resumes"
    SETTINGS_CHANGED = "settings changed"
    CODE_CHANGED = "code changed"
    NOT_EVALUATED = "not yet evaluated"
    EVALUATION_CHANGED = "evaluation changed"
    FINISHED = "finished"
    PUBLISHED = "published"


def status_of(planned: PlannedRun, results: Path) -> Status:
    folder = RunFolder(results / planned.folder)
    if planned.published:
        return Status.PUBLISHED
    if folder.is_finished():
        if folder.evaluation(planned.evaluation_key).exists():
            return Status.FINISHED
        return Status.EVALUATION_CHANGED if folder.latest_evaluation.exists() else Status.NOT_EVALUATED
    if folder.checkpoint.exists():
        return Status.RESUMES
    others = [other.read_run() for other in folders_of(planned.run, results) if other != folder]
    if any(other.training() == planned.run.training() for other in others):
        return Status.CODE_CHANGED
    return Status.SETTINGS_CHANGED if others else Status.NEW


def known_episode_steps(run: Run, user: Config) -> float | None:
    """The mean length of an evaluation episode in earlier runs like this one, here or in the archive."""
    lengths = []
    for root in (user.results, user.archive):
        for record in Path(root, runs_folder(run)).glob("*/run.json"):
            theirs = RunFolder(record.parent).read_run().settings
            if theirs.protocol == run.settings.protocol and 0.5 <= theirs.steps / run.settings.steps <= 2:
                for path in record.parent.glob("evaluations/*.csv"):
                    lengths += [int(row["length"]) for row in csv.DictReader(path.read_text().splitlines())]
    return statistics.fmean(lengths) if lengths else None
