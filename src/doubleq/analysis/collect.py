"""Reads run folders, and refuses any that would make an average incomplete."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doubleq.errors import DoubleqError
from doubleq.manifest import PlannedRun
from doubleq.records import RunFolder, episode_counts

EVALUATION_COLUMNS = dict.fromkeys(["step", "episode", "valued_states"], "int64") | dict.fromkeys(
    ["score", "value_estimate", "true_value"], "float64"
)
MACHINE_FIELDS = ("commit", "code_digest", "processor", "device", "precision", "compiled", "threads")


class RunSummary(NamedTuple):
    planned: PlannedRun
    snapshots: pd.DataFrame  # step, score, value_estimate, true_value, valued_states
    final_scores: np.ndarray  # Of the last snapshot's episodes, in order.
    provenance: dict[str, Any]
    simulators: dict[str, str]
    core_hours: float


def summarize(planned: PlannedRun, results: Path) -> RunSummary:
    folder = RunFolder(results / planned.folder)
    try:
        record = folder.read_record()
        if not record["finished"]:
            raise DoubleqError(f"training in {folder.path} has not finished")
        episodes = _read_evaluation(planned, folder.evaluation(planned.evaluation_key))
        training_episodes = folder.episodes.read_bytes().count(b"\n") - 1
    except FileNotFoundError as error:
        raise DoubleqError(f"{planned.run}: {error.filename} is missing") from None
    except DoubleqError as error:
        raise DoubleqError(f"{planned.run}: {error}") from None
    versions, steps = record["versions"], int(episodes["step"].max())
    provenance = {field: record[field] for field in MACHINE_FIELDS} | {
        "versions": ", ".join(f"{package} {version}" for package, version in versions.items()),
        "evaluation_key": planned.evaluation_key,
        "kept": planned.kept,
        "steps": steps,
        "training_episodes": training_episodes,
        "folder": planned.folder,
        "published": planned.published,
        "instruction_set": record.get("instruction_set"),
    }
    simulators = {name: versions[name] for name in ("gymnasium", "ale-py" if planned.game else "mujoco")}
    core_hours = record["seconds"] * record["threads"] / 3600
    finals = episodes[episodes["step"] == steps].sort_values("episode")["score"].to_numpy()
    return RunSummary(planned, snapshot_means(episodes), finals, provenance, simulators, core_hours)


def _read_evaluation(planned: PlannedRun, path: Path) -> pd.DataFrame:
    try:
        episodes = pd.read_csv(path, usecols=list(EVALUATION_COLUMNS), dtype=EVALUATION_COLUMNS)
    except ValueError as error:
        raise DoubleqError(f"{path} is damaged: {' '.join(str(error).split())}") from None
    due = episode_counts(planned.run)
    found: dict[int, list[int]] = {}
    for step, episode in zip(episodes["step"].tolist(), episodes["episode"].tolist(), strict=True):
        found.setdefault(step, []).append(episode)
    for step in sorted(due | found):
        numbers, count = sorted(found.get(step, [])), due.get(step, 0)
        if numbers != list(range(count)):
            raise DoubleqError(
                f"step {step:,} needs {count} distinct episodes, but {path} has {len(set(numbers))}"
                f" in {len(numbers)} rows"
            )
    if not np.isfinite(episodes["score"]).all():
        raise DoubleqError(f"{path} has a score that is not a finite number")
    return episodes


def snapshot_means(episodes: pd.DataFrame) -> pd.DataFrame:
    """Scores are means over episodes and values means over states. A NaN estimate stays NaN."""
    steps, snapshot = np.unique(episodes["step"], return_inverse=True)
    states = episodes["valued_states"].to_numpy()

    def mean(column: str, weights: np.ndarray) -> np.ndarray:
        weighted = np.where(weights > 0, episodes[column], 0) * weights
        with np.errstate(invalid="ignore"):
            return np.bincount(snapshot, weighted) / np.bincount(snapshot, weights)

    return pd.DataFrame(
        {
            "step": steps,
            "score": mean("score", np.ones_like(states)),
            "value_estimate": mean("value_estimate", states),
            "true_value": mean("true_value", states),
            "valued_states": np.bincount(snapshot, states).astype(int),
        }
    )


def check_simulators(study: str, runs: list[RunSummary]) -> None:
    """A simulator's release can change its physics or rewards, so scores across releases do not compare."""
    first: dict[str, RunSummary] = {}
    for run in runs:
        for simulator, version in run.simulators.items():
            other = first.setdefault(simulator, run)
            if other.simulators[simulator] != version:
                remedy = (
                    "list the published agents under 'agents', without keep_published, to train them again"
                    if run.planned.published or other.planned.published
                    else "delete the older runs to train them again"
                )
                raise DoubleqError(
                    f"study {study} mixes versions of {simulator}: {other.planned.run} used"
                    f" {other.simulators[simulator]} and {run.planned.run} used {version}; {remedy}"
                )
