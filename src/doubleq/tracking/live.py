"""Mirrors a run's records while a job writes them."""

from collections.abc import Iterator
from contextlib import contextmanager

from doubleq.errors import DoubleqError
from doubleq.manifest import Tracking
from doubleq.records import RunFolder


@contextmanager
def mirroring(folder: RunFolder, tracking: Tracking) -> Iterator[None]:
    if tracking.mode != "off":
        raise DoubleqError("W&B is not available")
    yield
