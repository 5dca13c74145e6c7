"""`doubleq publish`."""

import logging
from pathlib import Path

from doubleq.cli.options import given_config
from doubleq.errors import DoubleqError
from doubleq.experiment import archive
from doubleq.experiment.plan import plan


def publish(configfile: Path | None, config: list[str]) -> None:
    user = given_config(configfile, config, scale="desk")
    runs = [planned for planned in plan(user).evaluations.values() if not planned.published]
    copied = sum(archive.publish(planned, user) for planned in runs)
    if not copied:
        raise DoubleqError(f"none of the {len(runs)} runs at the {user.scale} scale is trained and evaluated")
    logging.getLogger(__name__).info("%d of %d runs are in %s", copied, len(runs), user.archive)
