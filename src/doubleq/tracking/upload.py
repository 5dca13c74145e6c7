"""Sends finished runs and reports to W&B."""

import logging
from collections.abc import Sequence
from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.manifest import Manifest, Tracking
from doubleq.records import RunFolder
from doubleq.tracking.process import Upload, failure_of, hang_up, start

# Longer than the client takes to give up on starting a run, as it then says why.
PATIENCE_SECONDS = 120.0


def upload_results(
    manifest: Manifest, results: Path, tracking: Tracking, *, trust_receipts: bool = True
) -> None:
    """The manifest's finished runs, and its report if there is one. Published runs are not the user's."""
    studies_of = {
        results / folder: manifest.studies_of[folder]
        for folder, planned in manifest.runs.items()
        if not planned.published and RunFolder(results / folder).is_finished()
    }
    scale = results / manifest.scale
    report = scale if (scale / "report.pdf").exists() else None
    if not studies_of and not report:
        raise DoubleqError(f"{results} has no finished run or report of the {manifest.scale} scale")
    _upload(studies_of, report, tracking, trust_receipts)


def upload_runs(folders: Sequence[Path], tracking: Tracking) -> None:
    for folder in folders:
        if not RunFolder(folder).read_record()["finished"]:
            raise DoubleqError(f"training in {folder} has not finished")
    _upload({folder: [] for folder in folders}, None, tracking, trust_receipts=False)


def _upload(
    studies_of: dict[Path, list[str]], report: Path | None, tracking: Tracking, trust_receipts: bool
) -> None:
    request = Upload(
        tracking=tracking,
        patience=PATIENCE_SECONDS,
        studies_of={folder.absolute(): tuple(studies) for folder, studies in studies_of.items()},
        report=report and report.absolute(),
        trust_receipts=trust_receipts,
    )
    log = logging.getLogger(__name__)
    what = f"{len(studies_of)} run{'s' * (len(studies_of) != 1)}{' and the report' if report else ''}"
    log.info("W&B (%s): mirroring %s in project %s", tracking.mode, what, tracking.project)
    process = start(request)
    try:
        if failure := failure_of(process, request):
            raise DoubleqError(f"W&B: {failure}")
    finally:
        hang_up(process)
    log.info("W&B (%s): up to date", tracking.mode)
