"""Starts the process that talks to W&B. It has no terminal to prompt on, and ends itself when W&B hangs."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from doubleq.manifest import Tracking
from doubleq.records import RunFolder
from doubleq.settings import Schema

JOB_SUCCEEDED = "succeeded"

# W&B's other variables could send more than the records, or put them in another run.
_CONNECTION_VARIABLES = {
    "WANDB_API_KEY",
    "WANDB_BASE_URL",
    "WANDB_CACHE_DIR",
    "WANDB_CONFIG_DIR",
    "WANDB_CREDENTIALS_FILE",
    "WANDB_DATA_DIR",
    "WANDB_ENTITY",
    "WANDB_IDENTITY_TOKEN_FILE",
    "WANDB_INSECURE_DISABLE_SSL",
}


class Request(Schema):
    tracking: Tracking
    patience: float  # Seconds.


class Follow(Request):
    """Mirror a folder until standard input closes, and for at most `patience` after that."""

    folder: Path
    written_before: int  # `last_written` when the job began.


class Upload(Request):
    """Send what is there, and give up after `patience` without progress."""

    studies_of: dict[Path, tuple[str, ...]]
    report: Path | None  # A scale's folder.
    trust_receipts: bool


def last_written(folder: RunFolder) -> int:
    """Changes when a job starts to train or evaluate here, but not when it is refused."""
    paths = (folder.record, folder.evaluation("*").parent)
    return max((path.stat().st_mtime_ns for path in paths if path.exists()), default=0)


def start(request: Follow | Upload) -> subprocess.Popen[str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        # In a pod, the client would ask Kubernetes for the image's name and send it.
        if name in _CONNECTION_VARIABLES or not name.startswith(("WANDB_", "KUBERNETES_"))
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "doubleq.tracking.worker"],
        env=environment | {"WANDB_ERROR_REPORTING": "false"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    tell(process, request.model_dump_json())
    return process


def tell(process: subprocess.Popen[str], line: str) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):  # It has ended, and `failure_of` says why.
        print(line, file=process.stdin, flush=True)


def hang_up(process: subprocess.Popen[str]) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):
        process.stdin.close()


def failure_of(process: subprocess.Popen[str], request: Request) -> str | None:
    """Waits for the end, and says in one line what went wrong."""
    assert process.stdout
    with process.stdout:
        message = process.stdout.read().strip()
    if (status := process.wait()) == -signal.SIGALRM:
        return message or f"gave up after waiting {request.patience:g} s"
    return (message or f"its process ended with status {status}") if status else None
