"""Tables read from runs' folders, only for the studies whose views show them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from doubleq.analysis.collect import RunSummary
from doubleq.errors import DoubleqError
from doubleq.experiment.views import cells_of
from doubleq.manifest import PlannedRun, PlannedStudy
from doubleq.records import RunFolder, snapshot_steps
from doubleq.rendering import is_mujoco_task

POSE_COLUMNS = ["agent", "env", "seed", "time", "coordinate", "position"]
EPISODE_COLUMNS = ["agent", "env", "seed", "episode", "score"]


def run_tables(
    study: PlannedStudy, summaries: Sequence[RunSummary], results: Path
) -> Iterator[tuple[str, pd.DataFrame]]:
    if "wall_clock" in study.views:
        yield "times", pd.concat(_times(planned, results) for planned in study.runs)
    if "gaits" in study.views:
        firsts = [runs[0] for runs in cells_of(study).values() if is_mujoco_task(runs[0].run)]
        poses = [_poses(each, results) for each in firsts if RunFolder(results / each.folder).gait.exists()]
        yield "poses", pd.concat(poses or [pd.DataFrame()]).reindex(columns=POSE_COLUMNS)
    if "atari100k" in study.views:
        alone = {runs[0].folder for runs in cells_of(study).values() if len(runs) == 1}
        episodes = [_final_episodes(summary) for summary in summaries if summary.planned.folder in alone]
        yield "final_episodes", pd.concat(episodes or [pd.DataFrame()]).reindex(columns=EPISODE_COLUMNS)


def _final_episodes(summary: RunSummary) -> pd.DataFrame:
    columns = {"episode": range(len(summary.final_scores)), "score": summary.final_scores}
    return pd.DataFrame(_names(summary.planned) | columns)


def _times(planned: PlannedRun, results: Path) -> pd.DataFrame:
    """A snapshot that was not timed lies on the line between its neighbours, or to the run's total."""
    record, steps = RunFolder(results / planned.folder).read_record(), snapshot_steps(planned.run)
    timed = {0: 0} | {int(step): seconds for step, seconds in record.get("snapshot_seconds", {}).items()}
    known = sorted(({steps[-1]: record["seconds"]} | timed).items())
    columns = {
        "step": steps,
        "seconds": np.interp(steps, *np.transpose(known)).round(2),
        "interpolated": [step not in timed for step in steps],
    }
    return pd.DataFrame(_names(planned) | columns)


def _poses(planned: PlannedRun, results: Path) -> pd.DataFrame:
    path = RunFolder(results / planned.folder).gait
    try:
        poses = pd.read_csv(path, dtype=float, index_col="time")
        if poses.empty or not np.isfinite(poses.to_numpy()).all():
            raise ValueError("a pose is missing")
    except ValueError:
        raise DoubleqError(f"{path} is damaged; delete it, and run doubleq evaluate on its folder") from None
    poses.columns = pd.RangeIndex(poses.shape[1], name="coordinate")
    return poses.stack().reset_index(name="position").assign(**_names(planned))


def _names(planned: PlannedRun) -> dict[str, object]:
    return planned.run.model_dump(include={"agent", "env", "seed"})
