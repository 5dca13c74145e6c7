"""Runs the commands that are timed."""

import os
import shlex
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
DOUBLEQ = (sys.executable, "-m", "doubleq")


class Child(NamedTuple):
    output: str
    seconds: float
    megabytes: float


def run_child(
    command: Sequence[object], variables: Mapping[str, str] | None = None, cwd: Path = ROOT
) -> Child:
    """Keeps a child quiet unless it fails, which ends the benchmark."""
    words, environment = [str(word) for word in command], {**os.environ, **(variables or {})}
    start = time.perf_counter()
    with Popen(words, cwd=cwd, env=environment, stdout=PIPE, stderr=STDOUT, text=True) as child:
        output = child.stdout.read()
        _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{shlex.join(words)}\nfailed with status {os.waitstatus_to_exitcode(status)}:\n{output}")
    return Child(output, time.perf_counter() - start, used.ru_maxrss / 1000)


@contextmanager
def pinned(cores: set[int]) -> Iterator[None]:
    """Moves this thread alone, and the children that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
