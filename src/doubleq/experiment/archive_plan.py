"""The report that the archive can fill: the planned studies, cut down to the agents that are all there."""

import logging
from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.experiment.archive import NotPublishedError, OtherSettingsError, exact_folder, find_published
from doubleq.experiment.config import Config
from doubleq.experiment.plan import chosen_agents, plan_with
from doubleq.manifest import Manifest, PlannedRun
from doubleq.settings import Run


def plan_archive(user: Config) -> Manifest:
    """Runs are found by their settings, and no key of the code is worked out."""
    chosen_agents(user)  # The report covers the whole archive, but a misspelt `only` is still an error.
    within = user.model_copy(update={"results": user.archive, "only": None})
    mismatches: dict[str, str] = {}

    def place(run: Run, baseline: bool) -> PlannedRun | None:
        try:
            return find_published(run, within)
        except NotPublishedError as error:
            if isinstance(error, OtherSettingsError):
                mismatches.setdefault(run.agent, str(error))
            return None

    def tables(name: str) -> str | None:
        folder = exact_folder(name, user.scale)
        return folder if Path(user.archive, folder).is_dir() else None

    manifest = plan_with(within, place, tables)
    if not manifest.studies and not manifest.exact:
        advice = next(iter(mismatches.values()), "train some, then run doubleq publish")
        raise DoubleqError(
            f"{user.archive} has no agent with all its runs of the {user.scale} scale; {advice}"
        )
    for mismatch in mismatches.values():
        logging.getLogger(__name__).warning("left out: %s", mismatch)
    return manifest.model_copy(update={"of_archive": True})
