"""MuJoCo's warnings."""

import functools
import logging


def route_mujoco_warnings() -> None:
    """By itself MuJoCo repeats each one, and writes a file into the working directory."""
    import mujoco

    mujoco.set_mju_user_warning(_warn_once)


@functools.cache
def _warn_once(message: str) -> None:
    # Deprecations are of Gymnasium's model files, which a user cannot mend.
    if "deprecated" not in message:
        logging.getLogger(__name__).warning("MuJoCo: %s", message)
