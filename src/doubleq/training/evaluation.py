"""Evaluates all of a finished run's snapshots, and carries on after an interruption."""

import logging
import time
from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.files import locked, write_text
from doubleq.records import RunFolder
from doubleq.rendering import is_mujoco_task
from doubleq.settings import Run
from doubleq.training.episodes import EpisodeResult, Evaluator
from doubleq.training.gait import record_gait
from doubleq.training.machine import prepare_process
from doubleq.training.progress import Progress

log = logging.getLogger(__name__)


def evaluate(run: Run, folder: RunFolder, key: str, *, wait: bool = False) -> None:
    """Writes the evaluation under its own key, which is kept, and as `evaluation.csv`; then any gait."""
    if not folder.is_finished():
        raise DoubleqError(f"{folder.path} holds no finished run; train it first")
    with locked(folder.path, wait=wait):
        path = folder.evaluation(key)
        if path.exists():
            log.info("already evaluated")
        else:
            start = time.monotonic()
            _play_snapshots(run, folder, path.with_suffix(".unfinished")).replace(path)
            log.info("evaluated in %.0f s", time.monotonic() - start)
        write_text(folder.latest_evaluation, path.read_text())
        if is_mujoco_task(run) and not folder.gait.exists():
            record_gait(run, folder)


def _play_snapshots(run: Run, folder: RunFolder, unfinished: Path) -> Path:
    prepare_process()
    evaluator = Evaluator(run, folder)
    lines = unfinished.read_text().splitlines() if unfinished.exists() else [",".join(EpisodeResult._fields)]
    done = {int(line.partition(",")[0]) for line in lines[1:]}
    progress = Progress(sum(evaluator.episode_counts.values()), "episodes", len(lines) - 1)
    for step in evaluator.episode_counts:
        if step not in done:
            lines += [",".join(map(str, result)) for result in evaluator.play(step)]
            write_text(unfinished, "\n".join(lines) + "\n")
            progress.update(len(lines) - 1)
    return unfinished
