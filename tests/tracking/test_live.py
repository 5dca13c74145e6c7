import itertools
import os
import pty
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import command, on_policy_settings, records
from tracking.written import OFFLINE, ONLINE, TRAINING_ROWS, eventually, write_run

from doubleq.errors import DoubleqError
from doubleq.files import locked
from doubleq.records import RunFolder
from doubleq.settings import Run
from doubleq.tracking import live
from doubleq.tracking.live import mirroring
from doubleq.tracking.upload import upload_runs
from doubleq.training import storage
from doubleq.training.evaluation import evaluate
from doubleq.training.loop import train

RUN = Run(
    agent="ppo",
    env="CartPole-v1",
    seed=0,
    settings=on_policy_settings(steps=640, snapshots=2, evaluation={"episodes": 2}),
)


def light_job(folder, tracking, body):
    """A job that loads no torch."""
    script = f"""
import sys
from pathlib import Path
sys.path.append({os.fspath(Path(__file__).parents[1])!r})
from doubleq.manifest import Tracking
from doubleq.records import RunFolder
from doubleq.tracking.live import mirroring
from tracking.written import write_run

path = Path({os.fspath(folder)!r})
with mirroring(RunFolder(path), {tracking!r}):
    {body}
"""
    return [sys.executable, "-c", script]


def train_until_stopped(folder, monkeypatch):
    """Stops 10 steps after a checkpoint, which leaves rows that the next attempt cuts off."""
    save, calls = storage.save, itertools.count(1)

    def save_once(path, content):
        call = next(calls) if path == folder.checkpoint else None
        if call == 30:
            raise KeyboardInterrupt
        if call in (None, 20):
            save(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "save", save_once)
        train(RUN, folder, "code", checkpoint_seconds=1e-9)


def section(rows, name):
    found = [row for row in rows if any(key.startswith(name) for key in row)]
    return [{key.removeprefix(name): value for key, value in row.items()} for row in found]


def test_a_run_stopped_twice_has_one_unbroken_history_and_unchanged_records(
    server, tmp_path, monkeypatch, warnings
):
    folder, plain = RunFolder(tmp_path / "mirrored"), RunFolder(tmp_path / "plain")
    counts = []
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt), mirroring(folder, ONLINE):
            train_until_stopped(folder, monkeypatch)
        (training,) = server.runs.values()
        counts.append(len(training.rows))
        assert training.exit_code == 1
    with mirroring(folder, ONLINE):
        train(RUN, folder, "code")
        evaluate(RUN, folder, "key")
    upload_runs([folder.path], ONLINE)

    assert 0 < counts[0] < counts[1] < len(training.rows)
    assert (training.exit_code, warnings()) == (0, [])
    for name, path in {"train/": folder.episodes, "losses/": folder.diagnostics}.items():
        assert section(training.rows, name) == [
            pytest.approx(row) for row in pd.read_csv(path).to_dict("records")
        ]
    (evaluation,) = server.of_type("evaluate")
    assert [row["step"] for row in evaluation.rows if "evaluation/value_bias" in row] == [0, 320, 640]
    train(RUN, plain, "code")
    evaluate(RUN, plain, "key")
    assert records(folder.path) == records(plain.path)


def test_a_mirror_starts_while_its_job_runs_and_ends_when_that_is_killed(server, tmp_path):
    folder = write_run(tmp_path / "run", finished=False)
    storage.save(folder.checkpoint, {"log_sizes": [folder.episodes.stat().st_size, 0]})
    folder.record.unlink()
    job = light_job(folder.path, ONLINE, "write_run(path, finished=False); sys.stdin.read()")
    with subprocess.Popen(job, stdin=subprocess.PIPE) as process:
        eventually(lambda: any(b"train/score" in body for _, body in server.requests))
        process.kill()
    (run,) = server.runs.values()
    eventually(lambda: run.exit_code == 1)
    with locked(folder.path / "wandb", wait=True):
        assert run.rows == [row for row in TRAINING_ROWS if "train/score" in row]


@pytest.mark.parametrize("terminal", [False, True])
def test_with_no_key_the_job_finishes_unprompted_and_says_so_once(server, tmp_path, monkeypatch, terminal):
    monkeypatch.delenv("WANDB_API_KEY")
    keyboard, screen = pty.openpty() if terminal else os.pipe()[::-1]
    job = subprocess.run(
        light_job(tmp_path / "run", ONLINE, "write_run(path); print('done')"),
        stdin=screen,
        stdout=subprocess.PIPE,
        stderr=screen if terminal else subprocess.STDOUT,
        check=True,
    )
    said = (job.stdout + (os.read(keyboard, 4096) if terminal else b"")).decode().splitlines()
    os.close(keyboard)
    os.close(screen)
    said.remove("done")
    assert len(said) == 1
    assert said[0].startswith("W&B: nothing was sent, as there is no API key")
    assert server.requests == []


@pytest.mark.parametrize("path", ["graphql", "file_stream"])
def test_a_server_that_hangs_at_the_start_or_the_end_does_not_hold_the_job(
    server, tmp_path, monkeypatch, warnings, path
):
    monkeypatch.setattr(live, "PATIENCE_SECONDS", 0.5)
    server.faults[path] = "hang"
    with mirroring(RunFolder(tmp_path / "run"), ONLINE):
        write_run(tmp_path / "run")
        eventually(server.hanging.is_set)
    (warning,) = warnings()
    assert warning.startswith("W&B: gave up after waiting 0.5 s")


def test_a_refused_job_sends_nothing_of_the_run_that_it_found(server, tmp_path):
    folder = write_run(tmp_path / "run")
    with pytest.raises(DoubleqError, match="another run"), mirroring(folder, ONLINE):
        raise DoubleqError("another run")
    assert server.requests == []
    assert not (folder.path / "wandb").exists()


def test_offline_leaves_one_whole_run_that_wandb_sync_sends(server, tmp_path, warnings):
    folder = RunFolder(tmp_path / "run")
    with mirroring(folder, OFFLINE):
        write_run(folder.path, finished=False)
        storage.save(folder.checkpoint, {"log_sizes": [folder.episodes.read_text().index("20,"), 0]})
    write_run(folder.path)
    with mirroring(folder, OFFLINE):
        pass  # As when a job finds its run finished.
    assert (server.requests, warnings()) == ([], [])

    (offline,) = folder.path.glob("wandb/offline-run-*")
    assert command(sys.executable, "-m", "wandb", "sync", offline, cwd=tmp_path).returncode == 0
    (run,) = server.runs.values()
    assert (run.rows, run.config["agent"]) == (TRAINING_ROWS, "dqn")


def test_off_loads_no_client_and_writes_nothing(tmp_path):
    off = ONLINE.model_copy(update={"mode": "off"})
    job = light_job(tmp_path / "run", off, "write_run(path); print({'wandb', 'torch'} & sys.modules.keys())")
    assert command(*job).stdout == "set()\n"
    assert not (tmp_path / "run" / "wandb").exists()
