"""What one report covers: the link from a config to the analysis, which then reads only records."""

from functools import cached_property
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


class Manifest(Schema):
    scale: str
    agents: dict[str, AgentStyle]
    studies: dict[str, PlannedStudy]
    exact: dict[str, str]  # Each experiment's folder, relative to the results folder.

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
