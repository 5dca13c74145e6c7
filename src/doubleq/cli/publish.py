"""`doubleq publish`."""

import logging
from pathlib import Path

from doubleq.cli.options import given_config
from doubleq.errors import DoubleqError
from doubleq.experiment import archive
from doubleq.experiment.plan import plan


def publish(configfile: Path | None, config: list[str]) -> None:
    given = given_config(configfile, config, scale=archive.SCALE)
    user = given.model_copy(update={"keep_published": False})  # It would hide the runs to be copied.
    manifest, log = plan(user), logging.getLogger(__name__)
    runs = [planned for planned in manifest.evaluations.values() if not planned.published]
    copied = sum(archive.publish(planned, user) for planned in runs)
    exact = sum(archive.publish_exact(name, folder, user) for name, folder in manifest.exact.items())
    if not copied and not exact:
        raise DoubleqError(f"none of the {len(runs)} runs at the {user.scale} scale is trained and evaluated")
    log.info("copied %d of %d runs to %s", copied, len(runs), user.archive)
    if manifest.exact:
        log.info("and %d of %d exact experiments", exact, len(manifest.exact))
