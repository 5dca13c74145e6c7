"""The files in a run's folder. docs/records.md gives their format."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doubleq.errors import DoubleqError
from doubleq.files import write_text
from doubleq.settings import Run

FORMAT_VERSION = 1


def check_format(content: dict[str, Any], path: Path) -> None:
    if content.get("format_version") != FORMAT_VERSION:
        raise DoubleqError(
            f"{path} has format version {content.get('format_version')}; this doubleq reads {FORMAT_VERSION}"
        )


def snapshot_steps(run: Run) -> list[int]:
    """Evenly spaced steps from 0 to the end, each rounded up to a whole step of all environments."""
    steps, envs, count = run.settings.steps, run.settings.envs, run.settings.snapshots
    return sorted({-(-steps * index // (count * envs)) * envs for index in range(count + 1)})


def episode_counts(run: Run) -> dict[int, int]:
    """How many evaluation episodes the snapshot at each step has."""
    evaluation, steps = run.settings.evaluation, snapshot_steps(run)
    final = evaluation.final_episodes or evaluation.episodes
    return dict.fromkeys(steps, evaluation.episodes) | {steps[-1]: final}


def runs_folder(run: Run) -> Path:
    """Where the runs of this agent and environment are, within a results folder."""
    return Path("runs", run.agent, re.sub(r"[^\w.-]", "_", run.env))


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def record(self) -> Path:
        return self.path / "run.json"

    @property
    def episodes(self) -> Path:
        return self.path / "episodes.csv"

    @property
    def diagnostics(self) -> Path:
        return self.path / "diagnostics.csv"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.pt"

    @property
    def latest_evaluation(self) -> Path:
        return self.path / "evaluation.csv"

    @property
    def gait(self) -> Path:
        return self.path / "gait.csv"

    def evaluation(self, key: str) -> Path:
        return self.path / "evaluations" / f"{key}.csv"

    def snapshot(self, step: int) -> Path:
        return self.path / "snapshots" / f"{step:010d}.pt"

    def read_record(self) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads(self.record.read_bytes())
        except FileNotFoundError:
            raise DoubleqError(f"{self.path} holds no run: there is no run.json") from None
        except ValueError as error:
            raise DoubleqError(f"{self.record} is damaged: {error}") from None
        check_format(record, self.record)
        return record

    def write_record(self, record: dict[str, Any]) -> None:
        write_text(self.record, json.dumps({"format_version": FORMAT_VERSION} | record, indent=2) + "\n")

    def read_run(self) -> Run:
        record = self.read_record()
        return Run.model_validate({field: record[field] for field in Run.model_fields})

    def is_finished(self) -> bool:
        return self.record.exists() and bool(self.read_record()["finished"])
