"""Runs the commands that are timed."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOUBLEQ = (sys.executable, "-m", "doubleq")


def run_child(
    command: Sequence[object], variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Keeps a child quiet unless it fails, which ends the benchmark."""
    words = [str(word) for word in command]
    environment = {**os.environ, **(variables or {})}
    child = subprocess.run(words, cwd=ROOT, env=environment, capture_output=True, text=True)
    if child.returncode:
        sys.exit(f"{shlex.join(words)}\nfailed with status {child.returncode}:\n{child.stdout}{child.stderr}")
    return child


@contextmanager
def pinned(cores: set[int]) -> Iterator[None]:
    """Moves this thread alone, and the children that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
