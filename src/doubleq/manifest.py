"""What one report covers: the link from a config to the analysis, which then reads only records."""

from functools import cached_property
from pathlib import Path
from typing import Literal

from doubleq.settings import Run, Schema


class Tracking(Schema):
    """Where a job mirrors its records, and the studies under which they show."""

    mode: Literal["off", "online", "offline"]
    project: str
    entity: str | None
    studies: tuple[str, ...] = ()


class JobOptions(Schema):
    """How a job runs. None of this is in a key, so changing it retrains nothing."""

    checkpoint_seconds: float | None
    device: str
    tracking: Tracking


class AgentStyle(Schema):
    label: str
    color: str | None


class PlannedRun(Schema):
    run: Run
    game: str | None
    folder: str  # Relative to the results folder.
    code_key: str
    evaluation_key: str
    kept: bool  # Trained by other code than today's, and kept by `keep_finished`.
    published: bool = False  # Taken from the archive, so no job trains or evaluates it.


class SweepPoint(Schema):
    """`agent` is `base` with one setting at one of its values."""

    agent: str
    base: str
    setting: str
    value: str
    number: float | None  # The value, if it is a number.


class PlannedStudy(Schema):
    title: str
    views: tuple[str, ...]
    runs: tuple[PlannedRun, ...]
    sweep: tuple[SweepPoint, ...] = ()


class OmittedStudy(Schema):
    """The agents that a study's config has and its report lacks."""

    title: str
    labels: tuple[str, ...]
    whole: bool  # The study has no section at all.


class Manifest(Schema):
    scale: str
    agents: dict[str, AgentStyle]
    studies: dict[str, PlannedStudy]
    exact: dict[str, str]  # Each experiment's folder, relative to the results folder.
    of_archive: bool = False  # The archive stands for the results folder, and holds the report too.
    omitted_studies: tuple[OmittedStudy, ...] = ()
    omitted_exact: tuple[str, ...] = ()

    def report_folder(self, results: Path) -> Path:
        """Where the tables, the figures and the PDF go."""
        return results if self.of_archive else results / self.scale

    @property
    def runs(self) -> dict[str, PlannedRun]:
        """By folder. A run that several studies share is here once."""
        return {planned.folder: planned for planned in self.evaluations.values()}

    @cached_property
    def studies_of(self) -> dict[str, list[str]]:
        """The studies that each run is in, by folder."""
        studies: dict[str, list[str]] = {}
        for name, study in self.studies.items():
            for planned in study.runs:
                studies.setdefault(planned.folder, []).append(name)
        return studies

    @property
    def evaluations(self) -> dict[tuple[str, str], PlannedRun]:
        """By folder and key, as studies that share a run may evaluate it differently."""
        runs = (planned for study in self.studies.values() for planned in study.runs)
        return {(planned.folder, planned.evaluation_key): planned for planned in runs}
