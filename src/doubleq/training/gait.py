"""Records how a trained MuJoCo body moves, so that the report can draw it without the policy."""

import itertools
from typing import Any

from doubleq.envs.factory import make_environment
from doubleq.envs.gymnasium_task import GymnasiumTask
from doubleq.files import write_text
from doubleq.records import RunFolder, snapshot_steps
from doubleq.seeds import run_stream
from doubleq.settings import Evaluation, Run
from doubleq.training.machine import prepare_process
from doubleq.training.snapshots import Snapshot
from doubleq.training.video import play

SECONDS_BETWEEN_POSES = 0.1
# Keeps the file under 15 kB, as it is committed with the published records.
MOST_NUMBERS = 1800


def record_gait(run: Run, folder: RunFolder) -> None:
    """One episode of the last snapshot. It does not explore, so no evaluation setting changes the file."""
    prepare_process()
    task = make_environment(run.env, run.settings)
    assert isinstance(task, GymnasiumTask)
    body: Any = task.env.unwrapped
    snapshot = Snapshot(folder.snapshot(snapshot_steps(run)[-1]), run.settings.agent_class)
    header = ["time", *(f"qpos{index}" for index in range(body.model.nq))]
    stride = max(1, round(SECONDS_BETWEEN_POSES / body.dt))
    rows = (
        [f"{value:z.3f}" for value in (step * body.dt, *body.data.qpos)]
        for step in play(task, snapshot, run_stream(run, "gait"), Evaluation())
        if step % stride == 0
    )
    lines = [header, *itertools.islice(rows, MOST_NUMBERS // len(header))]
    write_text(folder.gait, "".join(",".join(line) + "\n" for line in lines))
