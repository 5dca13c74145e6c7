"""`doubleq video`."""

import logging
from pathlib import Path
from typing import Annotated

from pydantic import Field

from doubleq.cli.runs import trusted_run
from doubleq.errors import DoubleqError
from doubleq.experiment.validation import validate
from doubleq.records import RunFolder, snapshot_steps
from doubleq.settings import Positive, Schema, Whole


class Options(Schema):
    step: Whole | None
    seed: Whole
    seconds: Annotated[Positive, Field(le=10**9)]


def video(
    folder: Path, trust_code: bool, out: Path | None, step: str | None, seed: str, seconds: str
) -> None:
    options = validate(Options, {"step": step, "seed": seed, "seconds": seconds})
    run, records = trusted_run(folder, trust_code), RunFolder(folder)
    saved = [each for each in snapshot_steps(run) if records.snapshot(each).exists()]
    if not saved:
        raise DoubleqError(f"{folder} holds no snapshot to film; published records come without weights")
    chosen = saved[-1] if options.step is None else options.step
    if chosen not in saved:
        nearest = min(saved, key=lambda each: abs(each - chosen))
        raise DoubleqError(f"{folder} has no snapshot at step {chosen}; the nearest is at {nearest}")
    out = out or folder / "video.mp4"
    if out.is_dir():
        raise DoubleqError(f"{out} is a folder; --out names the film's file")

    from doubleq.training.video import film

    length = film(run, records.snapshot(chosen), out, options.seed, options.seconds)
    logging.getLogger(__name__).info("%.1f s of the policy at step %s are in %s", length, f"{chosen:,}", out)
