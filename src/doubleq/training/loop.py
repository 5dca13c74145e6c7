"""Trains a run to its end, whatever has interrupted it before."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import torch

from doubleq.errors import DoubleqError
from doubleq.files import locked
from doubleq.networks.devices import choose_device
from doubleq.records import RunFolder
from doubleq.settings import Run, Settings
from doubleq.training import storage
from doubleq.training.machine import describe_machine, prepare_process
from doubleq.training.progress import Progress, working_clock
from doubleq.training.trainer import Trainer

log = logging.getLogger(__name__)

LEAST_SECONDS_BETWEEN_CHECKPOINTS = 10
CHECKPOINT_SHARE_OF_TIME = 0.01


def train(
    run: Run,
    folder: RunFolder,
    code_digest: str,
    *,
    wait: bool = False,
    checkpoint_seconds: float | None = None,
    device: str = "cpu",
) -> None:
    """With `wait`, a folder in use is waited for rather than refused."""
    with locked(folder.path, wait=wait):
        _check_folder(run, folder, code_digest)
        if folder.is_finished():
            log.info("already trained")
        else:
            prepare_process()
            chosen = choose_device(device)
            record = _describe_attempt(run, folder, code_digest, chosen)
            folder.write_record(record | {"seconds": None, "finished": False})
            times = _run_to_end(run, folder, checkpoint_seconds, chosen)
            folder.write_record(record | times | {"finished": True})
            log.info("trained in %.0f s", times["seconds"])
        folder.checkpoint.unlink(missing_ok=True)


def _check_folder(run: Run, folder: RunFolder, code_digest: str) -> None:
    """Refuses to mix two runs, or to write over files that are not ours."""
    if not folder.record.exists():
        for path in (folder.episodes, folder.diagnostics, folder.checkpoint, folder.snapshot(0).parent):
            if path.exists():
                raise DoubleqError(f"{path} exists, but not as part of a run; choose another folder")
        return
    theirs = folder.read_run().training()
    for key, value in run.training().items():
        if theirs.get(key) != value:
            raise DoubleqError(
                f"{folder.path} holds a run with {key} {theirs.get(key)}, not {value}; choose another folder"
            )
    if folder.read_record()["code_digest"] != code_digest:
        raise DoubleqError(
            f"{folder.path} was trained by code that has since changed; choose another folder,"
            " or give --keep-finished if the change is harmless"
        )


def _describe_attempt(run: Run, folder: RunFolder, code_digest: str, device: torch.device) -> dict[str, Any]:
    """The run's record. A resumed run keeps its first, and lists what was different in later attempts."""
    machine = describe_machine(run.settings, device)
    _announce(run.settings, machine)
    if not folder.checkpoint.exists():
        return run.model_dump(mode="json") | {"code_digest": code_digest} | machine | {"resumed_with": []}
    record = folder.read_record()
    changes = {key: value for key, value in machine.items() if record.get(key, value) != value}
    if changes and changes not in record["resumed_with"]:
        record["resumed_with"].append(changes)
    if others := sorted(changes.keys() - {"commit"}):
        names = ", ".join(others).replace("_", " ")
        log.warning("this run began with another %s, so it will not match an unbroken one", names)
    return record


def _announce(settings: Settings, machine: dict[str, Any]) -> None:
    if machine["compiled"]:
        mode = "compiled"
    elif settings.compile:
        mode = "eagerly, as there is no C++ compiler (install g++ to train faster)"
    else:
        mode = "eagerly, as compile is off"
    log.info("training for %s steps in %s; updates run %s", f"{settings.steps:,}", machine["precision"], mode)
    if settings.steps < settings.first_update:
        log.warning("nothing will be learned: the first update needs %s steps", f"{settings.first_update:,}")


def _run_to_end(
    run: Run, folder: RunFolder, checkpoint_seconds: float | None, device: torch.device
) -> dict[str, Any]:
    """The seconds that count towards the result, over all attempts: in all, and until each snapshot."""
    start = time.monotonic()
    state = _load_checkpoint(folder)
    trainer = Trainer(run, folder, state, device)
    if state:
        log.info("resuming from step %s", f"{trainer.agent.steps:,}")
    start -= state.get("seconds", 0)
    # Compiling and setting up are left out of these: whichever run comes first pays for all.
    working_start = working_clock() - state.get("working_seconds", state.get("seconds", 0))
    snapshot_seconds = state.get("snapshot_seconds", {"0": 0})
    del state
    progress = Progress(trainer.last_step, "steps", trainer.agent.steps)
    checkpoint_due = time.monotonic() + (checkpoint_seconds or LEAST_SECONDS_BETWEEN_CHECKPOINTS)
    with closing(trainer), _noticing_sigterm() as terminated:
        while trainer.agent.steps < trainer.last_step:
            trainer.advance()
            progress.update(step := trainer.agent.steps)
            if step in trainer.snapshot_steps:
                snapshot_seconds[str(step)] = round(working_clock() - working_start, 2)
            if (stopping := terminated.is_set()) or time.monotonic() >= checkpoint_due:
                before = time.monotonic()
                times = {
                    "seconds": before - start,
                    "working_seconds": working_clock() - working_start,
                    "snapshot_seconds": snapshot_seconds,
                }
                storage.save(folder.checkpoint, trainer.state_dict() | times)
                if stopping:
                    raise DoubleqError(f"stopped at step {step:,}; the same command carries on")
                pause = (time.monotonic() - before) / CHECKPOINT_SHARE_OF_TIME
                checkpoint_due = time.monotonic() + (
                    checkpoint_seconds or max(LEAST_SECONDS_BETWEEN_CHECKPOINTS, pause)
                )
    return {"seconds": round(time.monotonic() - start, 2), "snapshot_seconds": snapshot_seconds}


def _load_checkpoint(folder: RunFolder) -> dict[str, Any]:
    try:
        return storage.load(folder.checkpoint) if folder.checkpoint.exists() else {}
    except DoubleqError as error:
        raise DoubleqError(f"{error}; delete it to train this run from the start") from error


@contextmanager
def _noticing_sigterm() -> Iterator[threading.Event]:
    """Puts off SIGTERM until a step is whole. Schedulers may send it more than once."""
    terminated = threading.Event()
    previous = signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    try:
        yield terminated
    finally:
        signal.signal(signal.SIGTERM, previous)
