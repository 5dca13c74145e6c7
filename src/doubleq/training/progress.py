"""Progress and time left, as plain lines that read well when several jobs share a terminal."""

import logging
import time
from datetime import timedelta

from doubleq.networks import compiler

SECONDS_BETWEEN_LINES = 15


def working_clock() -> float:
    """Seconds, but for those spent compiling."""
    return time.monotonic() - sum(compiler.seconds_spent)


class Progress:
    def __init__(self, total: int, unit: str, done: int = 0) -> None:
        self._total, self._unit = total, unit
        self._last_time, self._last_done = working_clock(), done

    def update(self, done: int) -> None:
        """The rate is that since the last line, so that a slow start does not skew it for long."""
        seconds = working_clock() - self._last_time
        if seconds < SECONDS_BETWEEN_LINES or done == self._last_done:
            return
        rate = (done - self._last_done) / seconds
        left = timedelta(seconds=round((self._total - done) / rate))
        logging.getLogger(__name__).info(
            f"{done / self._total:.0%} of {self._total:,} {self._unit}, {rate:,.1f} a second, {left} left"
        )
        self._last_time, self._last_done = working_clock(), done
