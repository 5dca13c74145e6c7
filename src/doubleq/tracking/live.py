"""Mirrors a run's records while a job writes them."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from doubleq.manifest import Tracking
from doubleq.records import RunFolder
from doubleq.tracking.process import JOB_SUCCEEDED, Follow, failure_of, hang_up, last_written, start, tell

PATIENCE_SECONDS = 30.0


@contextmanager
def mirroring(folder: RunFolder, tracking: Tracking) -> Iterator[None]:
    """Whatever goes wrong with W&B is one line in the log, and never the job's failure."""
    if tracking.mode == "off":
        yield
        return
    request = Follow(
        tracking=tracking,
        patience=PATIENCE_SECONDS,
        folder=folder.path.absolute(),
        written_before=last_written(folder),
    )
    process = start(request)

    def report_failure() -> None:
        if failure := failure_of(process, request):
            logging.getLogger(__name__).warning(
                "W&B: %s. The records are safe, and `doubleq upload` sends them later", failure.rstrip(".")
            )

    reporter = threading.Thread(target=report_failure, daemon=True)
    reporter.start()
    try:
        yield
        tell(process, JOB_SUCCEEDED)
    finally:
        hang_up(process)
        reporter.join(PATIENCE_SECONDS + 30)  # Its own alarm ends it sooner, unless it never got going.
        process.kill()
        reporter.join()
